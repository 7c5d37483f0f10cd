//! `check --fix`.

use serde_json::json;

use crate::support::*;

#[track_caller]
fn mends(name: &str, before: &str, after: &str) {
    let dir = Dir::new();
    dir.write(name, before)
        .run("check .")
        .prints("--fix mends this");
    assert_eq!(dir.read(name), before);
    dir.run("check . --fix --allow expander-not-priority")
        .exits(0)
        .says(&format!("fixed {name}"));
    assert_eq!(dir.read(name), after);
}

#[test]
fn a_quoted_priority_is_mended_wherever_the_payload_stands() {
    let heredoc = format!(
        "resource \"kubernetes_config_map\" \"a\" {{\n  metadata {{\n    name = \"{CONFIGMAP}\"\n    namespace = \"kube-system\"\n  }}\n  data = {{\n    priorities = <<-EOT\n      KEY: [a]\n    EOT\n  }}\n}}\n"
    );
    let values = "extraArgs: {expander: priority}\nexpanderPriorities: ";
    for (name, text, key) in [
        ("a.yaml", configmap("KEY: [a] # why"), "\"010\""),
        (
            "a.yaml",
            configmap("KEY:\n- a").replace('\n', "\r\n"),
            "'10'",
        ),
        ("a.json", json_configmap("KEY: [a]"), "\\\"10\\\""),
        ("values.yaml", format!("{values}|-\n  KEY: [a]"), "'10'"),
        ("values.yaml", format!("{values}'KEY: [a]'"), "''10''"),
        ("main.tf", heredoc, "\"10\""),
    ] {
        mends(name, &text.replace("KEY", key), &text.replace("KEY", "10"));
    }
    mends(
        "a.yaml",
        &configmap("{\"10\":[\"a\"]}"),
        &configmap("{10: [\"a\"]}"),
    );
}

#[test]
fn a_manifest_is_mended_until_nothing_with_one_remedy_is_left() {
    let (a, b) = (
        group("a", "autoscale: true\nautoscalePriority: 1"),
        group("b", "autoScalePriority: 2"),
    );
    let mended = b
        .replace("autoScale", "autoscale")
        .replace("spec:\n", "spec:\n  autoscale: true\n");
    mends(
        "m.yaml",
        &(cluster_left_to_kops() + &a + &b),
        &(cluster_left_to_kops() + &a + &mended),
    );
    for (separator, right) in [("--- \n", "---\n"), ("--- # spot\n", "---\n# spot\n")] {
        mends(
            "m.yaml",
            &(cluster() + &a.replace("---\n", separator)),
            &(cluster() + &a.replace("---\n", right)),
        );
    }
}

#[test]
fn what_has_no_one_remedy_is_left_and_reported() {
    let shared =
        "x: &tiers |\n  '1': [a]\nextraArgs: {expander: priority}\nexpanderPriorities: *tiers\n"
            .to_owned();
    for (text, code) in [
        (configmap("1: ['(']"), 1),
        (
            fleet() + &group("a", "autoscalePriority: 1\nautoScalePriority: 2"),
            1,
        ),
        (
            configmap("'1': [a] # kops-priority: allow quoted-priority"),
            0,
        ),
        (shared, 1),
    ] {
        let dir = Dir::new();
        dir.write("values.yaml", &text)
            .run("check . --fix")
            .exits(code)
            .hides("--fix mends");
        assert_eq!(dir.read("values.yaml"), text);
    }
    let dir = Dir::new();
    dir.write("saved", configmap("'1': [a]"))
        .run("check --live saved --fix")
        .exits(1)
        .hides("fixed");
    pipe(configmap("'1': [a]"), "check - --fix").refuses("is no file");
}

#[test]
fn each_report_carries_the_fix() {
    let check = |format: &str| {
        pipe(
            configmap("'10': [a]"),
            &format!("check - --format {format}"),
        )
        .exits(1)
    };
    check("text").prints("  -    '10': [a]\n  +    10: [a]\n");
    let edit = json!({"file": "<stdin>", "line": 9, "column": 5, "end_line": 9, "end_column": 9, "text": "10"});
    assert_eq!(
        check("json").json()["findings"][0]["fix"],
        json!({"edits": [edit]})
    );
    let region = json!({"startLine": 9, "startColumn": 5, "endLine": 9, "endColumn": 9});
    let replacements = json!([{"deletedRegion": region, "insertedContent": {"text": "10"}}]);
    assert_eq!(
        check("sarif").json()["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"],
        replacements
    );
}

#[test]
fn a_slip_in_a_short_or_a_nested_field_is_found_and_mended_if_it_is_clear() {
    for (wrong, right) in [
        ("taint: ['a=b:NoSchedule']", "taints: ['a=b:NoSchedule']"),
        ("nodeLabel: {a: b}", "nodeLabels: {a: b}"),
        (
            "mixedInstancesPolicy: {onDemandAbovebase: 100}",
            "mixedInstancesPolicy: {onDemandAboveBase: 100}",
        ),
    ] {
        mends(
            "m.yaml",
            &(fleet() + &group("g", wrong)),
            &(fleet() + &group("g", right)),
        );
    }
    pipe(fleet() + &group("g", "mixSize: 3"), "check -")
        .exits(1)
        .prints("misread-input")
        .hides("--fix mends");
}

#[test]
fn no_fix_makes_two_of_one_key() {
    let (dir, text) = (Dir::new(), configmap("'010': [a]\n10: [b]"));
    dir.write("a.yaml", &text).run("check . --fix").exits(1);
    assert_eq!(dir.read("a.yaml"), text);

    let text = cluster_left_to_kops() + &group("a", "autoScale: false\nautoscalePriority: 1");
    dir.write("a.yaml", &text).run("check . --fix").exits(1);
    assert_eq!(dir.read("a.yaml"), text.replace("autoScale:", "autoscale:"));
}

/// `check` reports the key `misspelled` without a fix, and `--fix` leaves the file as it is.
#[track_caller]
fn offers_no_fix(text: &str, misspelled: &str) {
    let dir = Dir::new();
    dir.write("m.yaml", text);
    for arguments in ["check m.yaml", "check m.yaml --fix"] {
        dir.run(arguments)
            .exits(1)
            .prints(&format!("{misspelled}` is not a field"))
            .hides("--fix mends");
        assert_eq!(dir.read("m.yaml"), text);
    }
}

#[test]
fn a_key_of_a_group_is_renamed_only_if_its_value_has_the_right_type() {
    for (key, value) in [
        ("nodeLabel", "team=web"),
        ("nodeLabel", "{gpu: true}"),
        ("cloudLabel", "[a]"),
        ("subnet", "us-east-1a"),
        ("taint", "[{key: a}]"),
        ("autoScalePriority", "'10'"),
        ("autoScalePriority", "40000"),
        ("autoScale", "maybe"),
        ("Manager", "Autoscaler"),
        ("maxsize", "1.5"),
        ("maxprice", "0.2"),
        ("machineTypes", "[m6i.large]"),
        ("mixedInstancePolicy", "{instances: m6i.large}"),
    ] {
        offers_no_fix(&(fleet() + &group("g", &format!("{key}: {value}"))), key);
    }
    offers_no_fix(
        &(fleet() + &group("g", "mixedInstancesPolicy: {instanceRequirement: 4}")),
        "instanceRequirement",
    );
}

#[test]
fn a_key_of_a_cluster_or_of_helm_values_is_renamed_only_if_its_value_has_the_right_type() {
    for (key, value) in [
        ("balanceSimilarNodeGroup", "'true'"),
        ("maxNodeProvisionTimes", "soon"),
        ("customPriorityExpandersConfig", "{'10': spot}"),
    ] {
        offers_no_fix(
            &format!("{}    {key}: {value}\n{}", cluster(), groups(&[("a", 1)])),
            key,
        );
    }
    offers_no_fix(
        &fleet().replace("kubernetesVersion: 1.33.4", "kubernetesversion: 1.33"),
        "kubernetesversion",
    );
    offers_no_fix(
        &fleet().replace("cloudProvider: aws", "cloudprovider: {aws: {}}"),
        "cloudprovider",
    );
    offers_no_fix(
        "extraArgs: {expander: priority}\nexpanderPriorites: [spot]\n",
        "expanderPriorites",
    );

    let v1alpha3 = fleet()
        .replace("v1alpha2", "v1alpha3")
        .replace("cloudProvider: aws", "cloudProvider: {aws: {}}");
    mends(
        "m.yaml",
        &v1alpha3.replace("cloudProvider", "cloudprovider"),
        &v1alpha3,
    );
}

fn node_pool(annotation: &str, spec: &str) -> String {
    format!(
        "apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: workers
  namespace: clusters
  annotations: {{kops-priority/{annotation}}}
spec: {{clusterName: demo, {spec}}}
"
    )
}

#[test]
fn a_key_of_a_node_pool_is_renamed_only_if_the_result_is_valid() {
    let priority = "autoscale-priority: '5'";
    let scaling = "autoScaling: {min: 1, max: 5}";
    offers_no_fix(
        &node_pool("autoscale-priorty: 5", scaling),
        "autoscale-priorty",
    );
    offers_no_fix(&node_pool(priority, "autoscaling: true"), "autoscaling");
    offers_no_fix(
        &node_pool(priority, "autoscaling: {min: 1, max: 5}, replicas: 2"),
        "autoscaling",
    );
    let misspelled = node_pool("autoscale-priorty: '5'", "autoscaling: {min: 1, max: 5}");
    mends("m.yaml", &misspelled, &node_pool(priority, scaling));
}

#[test]
fn a_value_of_the_wrong_type_does_not_stop_the_other_fixes() {
    let dir = Dir::new();
    let unfixable = sized("b", 50, "subnet: us-east-1a");
    dir.write("cluster.yaml", cluster())
        .write("a.yaml", group("a", "autoscalepriority: 10"))
        .write("b.yaml", &unfixable);
    let run = dir.run("check . --fix").exits(1).says("fixed a.yaml");
    snapbox::assert_data_eq!(
        run.stdout,
        snapbox::str![[r#"
warning[misread-input]: `subnet` is not a field, and is ignored in silence
  --> b.yaml:13:3
   |
13 |   subnet: us-east-1a
   |   ^^^^^^
   |
   = help: did you mean `subnets`? Its value must be a list of strings

judged our rendering of c.io
1 warning

"#]]
    );
    assert_eq!(dir.read("a.yaml"), group("a", "autoscalePriority: 10"));
    assert_eq!(dir.read("b.yaml"), unfixable);
}

#[test]
fn a_fix_that_would_break_its_file_does_not_stop_the_others_in_that_file() {
    // The value is a string, as it must be, but kops spells the cloud in lowercase.
    let unfixable = cluster().replace("cloudProvider: aws", "cloudprovider: AWS");
    let dir = Dir::new();
    dir.write(
        "m.yaml",
        unfixable.clone() + &group("a", "autoscalepriority: 10"),
    );
    let run = dir.run("check . --format json").exits(1);
    assert_eq!(
        run.rules(),
        ["misread-input", "no-patterns", "ignored-priority"]
    );
    assert_eq!(
        run.rows("findings", |finding| !finding["fix"].is_null()),
        [false, false, true]
    );
    dir.run("check . --fix")
        .exits(1)
        .prints("`cloudprovider` is not a field")
        .hides("--fix mends");
    assert_eq!(
        dir.read("m.yaml"),
        unfixable + &group("a", "autoscalePriority: 10")
    );
}

#[test]
fn autoscale_is_not_added_against_a_misspelled_key() {
    let doubtful = cluster_left_to_kops() + &group("a", "autoScale: 'false'\nautoscalePriority: 1");
    let dir = Dir::new();
    dir.write("a.yaml", &doubtful)
        .write("b.yaml", group("b", "autoscalePriority: 2"));
    dir.run("check . --fix")
        .exits(1)
        .prints("Its value must be true or false")
        .hides("--fix mends");
    assert_eq!(dir.read("a.yaml"), doubtful);
    assert!(dir.read("b.yaml").contains("autoscale: true"));

    // Once the key is renamed, kops does not write the ConfigMap, and the groups need no `autoscale`.
    let misspelled = fleet().replace("createPriority", "CreatePriority");
    pipe(&misspelled, "check -")
        .exits(1)
        .hides("+  autoscale: true");
    mends("m.yaml", &misspelled, &fleet());
}

#[test]
fn thousands_of_fixes_in_one_file_are_made_at_once() {
    let groups = |key: &str| {
        String::from_iter((0..5_000).map(|n| group(&format!("g{n}-a"), &format!("{key}: 1"))))
    };
    let dir = Dir::new();
    dir.write("m.yaml", cluster() + &groups("autoScalePriority"));
    let run = dir.run("check . --fix").exits(0).prints("no findings");
    assert_eq!(run.stderr.matches("fixed m.yaml").count(), 1);
    assert!(dir.read("m.yaml") == cluster() + &groups("autoscalePriority"));
}

#[test]
fn a_report_limits_the_findings_that_have_a_fix() {
    let many = String::from_iter((0..150).map(|n| sized(&format!("g{n}-a"), 1, "Zones: [a]")));
    let run = pipe(cluster() + &many, "check - --format json")
        .exits(1)
        .prints("50 more");
    assert_eq!(run.rules(), ["misread-input"; 101]);
}
