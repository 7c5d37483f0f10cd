//! Placeholders and computed values, which stop only the answers that depend on them.

use crate::support::*;

const PRIORITIES: &str = "50:\n- spot.c.io\n10:\n- steady.c.io\n";

/// A cluster whose group `spot` has these fields in its `spec`, in a file of its own.
fn repository(spec: &str) -> Dir {
    let dir = Dir::new();
    dir.write("cluster.yaml", cluster() + &sized("steady", 10, ""))
        .write("spot.yaml", group("spot", spec));
    dir
}

#[test]
fn a_placeholder_that_cannot_change_the_configmap_stops_only_other_answers() {
    let literal = repository("autoscalePriority: 50");
    let expected = literal.run("render .").exits(0).stdout;
    for field in [
        "maxPrice: $(BID)",
        "maxPrice: {{ .bid }}",
        "maxSize: ${MAX}",
        "machineType: '{{ .type }}'",
        "subnets: [$SUBNET]",
        "nodeLabels:\n  team: {{ .team }}",
    ] {
        let dir = repository(&format!("autoscalePriority: 50\n{field}"));
        for command in ["render .", "render cluster.yaml spot.yaml"] {
            let run = dir.run(command).exits(0).hides("--exclude");
            assert_eq!(run.stdout, expected, "{field}");
        }
        let live = Dir::new();
        live.write("live.yaml", &expected);
        dir.run(&format!(
            "diff . --live {}",
            live.path("live.yaml").display()
        ))
        .exits(0);
        let check = dir.run("check . --format json").exits(1);
        assert_eq!(check.rules_above_note(), ["misread-input"], "{field}");
        for command in ["explain .", "simulate ."] {
            dir.run(command).refuses("unrendered template");
        }
    }
}

#[test]
fn import_keeps_a_placeholder() {
    for field in ["maxPrice: $(BID)", "maxPrice: {{ .bid }}"] {
        let dir = repository(field);
        dir.write("configmap.yaml", configmap(PRIORITIES));
        dir.run("import . --yes").exits(0);
        let edited = dir.read("spot.yaml");
        assert!(edited.contains(field), "{edited}");
        assert!(edited.contains("autoscalePriority: 50"), "{edited}");
    }
}

#[test]
fn a_placeholder_in_the_clusters_version_does_not_stop_render() {
    let dir = repository("autoscalePriority: 50");
    let expected = dir.run("render .").exits(0).stdout;
    let cluster = cluster().replace("1.33.4", "${VERSION}");
    dir.write("cluster.yaml", cluster + &sized("steady", 10, ""));
    assert_eq!(dir.run("render .").exits(0).stdout, expected);
}

#[test]
fn a_placeholder_that_can_change_the_configmap_stops_render() {
    for spec in [
        "autoscalePriority: ${PRIORITY}",
        "autoscalePriority: {{ .priority }}",
        "autoscalePriority: 50\nautoscale: $(SCALES)",
        "autoscalePriority: 50\ntaints:\n  {{ include \"rest\" . }}",
        "autoscalePriority: 50\nmanager: Karpenter\nminSize: ${MIN}",
    ] {
        repository(spec)
            .run("render .")
            .refuses("unrendered template")
            .hides("--exclude");
    }
}

#[test]
fn a_placeholder_for_a_zone_on_gce_stops_render() {
    let cluster = cluster().replace("aws", "gce");
    let groups = sized("a", 10, "zones: [us-east1-b]") + &sized("b", 20, "zones: [$ZONE]");
    pipe(cluster + &groups, "render -").refuses("unrendered template");
}

#[test]
fn a_template_beside_its_output_is_not_a_conflict() {
    let dir = repository("autoscalePriority: 50\nmaxPrice: $(BID)");
    dir.write("zz-rendered.yaml", spot("spot", 50, ""));
    let check = dir.run("check . --format json").exits(1);
    assert_eq!(check.rules_above_note(), ["misread-input"]);
    dir.run("render .").refuses("unrendered template");
}

#[test]
fn excluding_a_file_that_also_has_a_group_is_not_suggested() {
    let dir = repository("autoscalePriority: 50");
    let autoscaler = deployment("v1.33.0", "--expander=$EXPANDER");
    dir.write("spot.yaml", spot("spot", 50, "") + &autoscaler);
    dir.run("render .")
        .exits(0)
        .says("unrendered template")
        .hides("--exclude");
}

#[test]
fn a_terraform_string_with_a_single_interpolation_is_that_expression() {
    for values in [
        r#"["${file("values.yaml")}"]"#,
        r#"["${file("${path.module}/values.yaml")}"]"#,
        r#""${[(file("values.yaml"))]}""#,
    ] {
        let release = format!(
            r#"resource "helm_release" "scaler" {{
  chart     = "cluster-autoscaler"
  namespace = "kube-system"
  values    = {values}
}}
"#
        );
        let file = "autoDiscovery: {clusterName: c}\nextraArgs: {expander: priority}\n\
                    expanderPriorities: |\n  10:\n    - (\n";
        let run = Dir::new()
            .write("main.tf", release)
            .write("values.yaml", file)
            .run("check . --format json");
        assert_eq!(run.exits(1).rules(), ["invalid-pattern"], "{values}");
    }
}

#[test]
fn two_namespaces_agree_only_if_they_are_the_same_expression() {
    for (flag, namespace, expected) in [
        ("${NS}", "${NS}", None),
        ("$(NS)", "$(NS)", None),
        ("kube-system", "{{ .Release.Namespace }}", None),
        ("${NS}", "${OTHER}", Some("misread-input")),
        ("${NS}", "kube-system", Some("misread-input")),
        ("kube-system", "${Release_Namespace}", Some("misread-input")),
        (
            "kube-system",
            "{{ .Release.Namespace }}-x",
            Some("misread-input"),
        ),
    ] {
        let configmap = format!(
            "apiVersion: v1
kind: ConfigMap
metadata:
  name: {CONFIGMAP}
  namespace: {namespace}
data:
  priorities: '10: [.*]'
"
        );
        let flags = format!("--expander=priority --namespace={flag}");
        let run = Dir::new()
            .write("configmap.yaml", configmap)
            .write("deployment.yaml", deployment("v1.33.0", &flags))
            .run("check . --format json");
        assert_eq!(
            run.rules_above_note(),
            expected.as_slice(),
            "{flag} and {namespace}"
        );
    }
}
