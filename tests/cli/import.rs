//! Today's priorities into the manifests.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::groups::status_configmap;
use crate::servers::kubeconfig;
use crate::support::mock::Mock;
use crate::support::*;

fn plain(names: &[&str]) -> String {
    names.iter().map(|name| group(name, "")).collect()
}

fn with(manifests: &str, payload: &str) -> Dir {
    let dir = Dir::new();
    dir.write("m.yaml", manifests)
        .write("cm.yaml", configmap(payload));
    dir
}

/// Imports, and gives each group with its priority by the manifests alone.
#[track_caller]
fn imported(dir: &Dir, options: &str) -> Vec<String> {
    dir.run(&format!("import . --yes {options}")).exits(0);
    dir.run("explain m.yaml --format json").ladder()
}

#[test]
fn it_shows_a_diff_and_writes_only_when_told() {
    let manifests = cluster() + &plain(&["ondemand", "spot"]);
    let dir = with(&manifests, "10: [.*]\n50: [spot]");
    dir.run("import .")
        .quiet()
        .prints("@@ -18,6 +18,7 @@")
        .prints(" spec:\n+  autoscalePriority: 10\n   role: Node\n")
        .prints("--yes");
    assert_eq!(dir.read("m.yaml"), manifests);
    fs::set_permissions(dir.path("m.yaml"), fs::Permissions::from_mode(0o640)).unwrap();
    assert_eq!(imported(&dir, ""), ["spot.c.io 50", "ondemand.c.io 10"]);
    assert_eq!(
        fs::metadata(dir.path("m.yaml"))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    dir.run("import . --yes")
        .quiet()
        .prints("already. Next: kops-priority diff . --compare groups")
        .hides("@@");
}

#[test]
#[ignore = "needs git"]
fn the_diff_is_a_patch() {
    let manifests = cluster_with_custom("'10': [.*]\n'50':\n- spot")
        + &plain(&["a", "b", "spot"])
        + &sized("c", 3, "");
    let dir = Dir::new();
    dir.write("m.yaml", manifests)
        .bash("cp m.yaml old; kops-priority import m.yaml | git apply -p0; mv m.yaml patched; mv old m.yaml")
        .exits(0);
    imported(&dir, "--exclude patched");
    assert_eq!(dir.read("patched"), dir.read("m.yaml"));
}

#[test]
fn every_source_serves() {
    let (manifests, expected) = (cluster() + &plain(&["a", "b"]), ["b.c.io 7", "a.c.io 3"]);
    let dir = Dir::new();
    dir.write("m.yaml", &manifests).write(
        "values.yaml",
        "extraArgs: {expander: priority}\nexpanderPriorities: {3: [^a], 7: [^b]}",
    );
    assert_eq!(imported(&dir, ""), expected);
    let dir = with(&manifests, "1: [.*]");
    assert_eq!(
        imported(
            dir.write(".live", configmap("3: [^a]\n7: [^b]")),
            "--live .live"
        ),
        expected
    );

    let custom = cluster_with_custom("# why\n'3': [^a]\n'7':\n- ^b # best")
        .replace("Config: false", "Config: true");
    let dir = Dir::new();
    assert_eq!(
        imported(dir.write("m.yaml", custom + &plain(&["a", "b"])), ""),
        expected
    );
    assert!(
        dir.read("m.yaml")
            .starts_with(&(cluster_left_to_kops() + "---"))
            && dir.read("m.yaml").matches("autoscale: true").count() == 2
    );
    dir.run("import . --yes").quiet().prints("already");
}

#[test]
fn it_says_what_will_not_be_as_it_was() {
    let dir = with(
        &(cluster() + &plain(&["a", "b", "c", "rest"])),
        "0: [^a]\n40000: [^b]\n99999: [^c, gone]",
    );
    dir.run("import .")
        .exits(0)
        .says("40000 becomes 32766 and 99999 becomes 32767")
        .says("`gone` at 99999")
        .says("`rest`");
    assert_eq!(
        imported(&dir, ""),
        ["c.c.io 32767", "b.c.io 32766", "a.c.io 0", "rest.c.io -1"]
    );
}

#[test]
fn what_cannot_be_proved_changes_no_file() {
    let aliased = "---\nkind: List\nitems:\n".to_owned()
        + &["a}, spec: &shared {role: Node}", "b}, spec: *shared"]
            .map(|rest| {
                format!("- {{apiVersion: kops.k8s.io/v1alpha2, kind: InstanceGroup, metadata: {{name: {rest}}}\n")
            })
            .concat();
    for (manifests, payload, cause) in [
        (cluster() + &plain(&["a"]), "'1': [a]", "would not load"),
        (
            cluster() + &plain(&["a"]),
            "1: [elsewhere]",
            "gives no group",
        ),
        (
            cluster() + &plain(&["a"]) + &group("b", "maxSize: {{ .size }}"),
            "1: [a]",
            "template",
        ),
        (
            cluster_left_to_kops() + &plain(&["nodes", "gpu-nodes"]),
            "1: [.*]\n2: [^nodes]",
            "cannot be kept",
        ),
        (
            cluster() + &aliased,
            "1: [^a]",
            "set `autoscalePriority: 1` by hand",
        ),
    ] {
        let dir = with(&manifests, payload);
        dir.run("import . --yes").refuses(cause);
        assert_eq!(dir.read("m.yaml"), manifests);
    }
    let manifests = cluster() + &plain(&["a"]);
    pipe(&manifests, "import -").refuses("nothing to import");
    let dir = with(&manifests, "1: [.*]");
    dir.pipe(plain(&["b"]), "import . - --yes")
        .refuses("standard input is never edited")
        .says("written: none");
    assert_eq!(
        (dir.read("m.yaml"), entries(dir.path("")).len()),
        (manifests, 2)
    );
}

#[test]
#[ignore = "needs mkfifo"]
fn a_file_that_changes_meanwhile_is_left_alone_and_so_are_the_others() {
    let dir = with(&(cluster() + &plain(&["a"])), "1: [.*]");
    dir.write("z.yaml", plain(&["z"]));
    // The live copy is opened after the manifests have been read.
    let script = "mkfifo live; (exec 3>live; echo '# new' >>z.yaml; cat cm.yaml >&3) & kops-priority import m.yaml z.yaml --live live --yes";
    dir.bash(script)
        .refuses("z.yaml: it has changed since we read it")
        .says("written: none; not written: z.yaml and m.yaml");
    assert!(
        !dir.read("m.yaml").contains("autoscalePriority")
            && dir.read("z.yaml").ends_with("# new\n")
    );
}

#[test]
fn all_clusters_are_imported_or_none() {
    let dir = Dir::new();
    for (name, payload) in [("c", "5: [.*]"), ("d", "'5': [.*]")] {
        dir.write(
            &format!("{name}/m.yaml"),
            (cluster() + &plain(&["a"])).replace("c.io", &format!("{name}.io")),
        );
        dir.write(&format!("{name}/cm.yaml"), configmap(payload));
    }
    dir.run("import . -A --yes").refuses("d.io: ");
    assert!(!dir.read("c/m.yaml").contains("autoscalePriority"));
    dir.write("d/cm.yaml", configmap("5: [.*]"))
        .run("import . -A --yes")
        .exits(0)
        .prints("Edited 2 files");
}

#[test]
fn a_pool_of_hypershift_gets_its_annotation() {
    let pool = |name: &str, more: &str| {
        format!(
            "---\napiVersion: hypershift.openshift.io/v1beta1\nkind: NodePool\nmetadata:\n  name: {name}\n  namespace: ns\n{more}spec: {{clusterName: c, autoScaling: {{min: 1, max: 3}}}}\n"
        )
    };
    let dir = with(
        &(pool("a", "") + &pool("b", "  annotations:\n    team: x\n")),
        "3: [a$]\n7: [b$]",
    );
    assert_eq!(
        imported(&dir, ""),
        ["MachineDeployment/ns-c/b 7", "MachineDeployment/ns-c/a 3"]
    );
}

/// One document in block YAML, flow YAML, JSON or indented JSON.
fn spelled(document: &str, style: usize) -> String {
    let value = &to_json(document)[0];
    match style {
        0 => document.replace("spec:\n", "spec: # mine\n  # ünïcode\n"),
        1 => format!(
            "---\n{}\n",
            value
                .to_string()
                .replace("\":", ": ")
                .replace("{\"", "{")
                .replace(",\"", ", ")
        ),
        2 => format!("---\n{value}\n"),
        _ => format!("---\n{value:#}\n"),
    }
}

fn saved(text: &str, encoding: usize, is_crlf: bool, has_last_break: bool) -> Vec<u8> {
    let text = if has_last_break {
        text
    } else {
        text.trim_end()
    }
    .replace('\n', if is_crlf { "\r\n" } else { "\n" });
    let marked = format!("\u{FEFF}{text}");
    match encoding {
        0 => text.into(),
        1 => marked.into(),
        2 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        _ => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 100, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_ranking_stays_and_so_does_every_other_byte(
        groups in prop::collection::vec((0..4_usize, prop::option::of(prop_oneof![-1..3_i64, 32_760..32_775_i64])), 1..6),
        (encoding, is_crlf, has_last_break) in (0..4_usize, any::<bool>(), any::<bool>()),
    ) {
        let mut tiers: std::collections::BTreeMap<i64, Vec<String>> = [(1, vec!["^first".to_owned()])].into();
        let mut text = cluster() + &plain(&["first"]);
        for (n, (style, priority)) in groups.into_iter().enumerate() {
            text += &spelled(&group(&format!("g{n}"), "maxSize: 3"), style);
            priority.into_iter().for_each(|priority| tiers.entry(priority).or_default().push(format!("^g{n}")));
        }
        let (dir, old) = (Dir::new(), saved(&text, encoding, is_crlf, has_last_break));
        dir.write("m.yaml", &old).write("cm.yaml", configmap(&serde_yaml::to_string(&tiers).unwrap()));
        dir.run("import . --yes").exits(0);
        dir.run("diff m.yaml --live cm.yaml --compare groups").exits(0);

        let new = fs::read(dir.path("m.yaml")).unwrap();
        let mut undone = encoding_rs::UTF_8.decode(&new).0.into_owned();
        prop_assert_eq!(&saved(&undone.replace('\r', ""), encoding, is_crlf, has_last_break), &new);
        let added = regex_automata::meta::Regex::new(r#"\r?\n  autoscalePriority: -?\d+|"?autoscalePriority"?: -?\d+,\s+"#).unwrap();
        while let Some(found) = added.find(&undone) {
            undone.replace_range(found.range(), "");
        }
        prop_assert_eq!(saved(&undone.replace('\r', ""), encoding, is_crlf, has_last_break), old);
    }
}

#[test]
fn a_custom_config_goes_whole_in_every_spelling() {
    let first = cluster().replace(
        "    enabled",
        "    customPriorityExpanderConfig: {'5': [\n      a, # ]\n    ]}\n    enabled",
    );
    for (custom, style) in [cluster_with_custom("'5': [a]"), first]
        .iter()
        .flat_map(|own| [0, 2, 3].map(|style| (own, style)))
    {
        let dir = Dir::new();
        dir.write("cluster.yaml", spelled(custom, style))
            .write("m.yaml", plain(&["a"]))
            .run("import . --yes")
            .exits(0);
        assert_eq!(dir.read("cluster.yaml"), spelled(&cluster(), style));
    }
}

/// Runs an import that must stop, and checks that it leaves `m.yaml` alone.
#[track_caller]
fn refused(dir: &Dir, arguments: &str, cause: &str) -> Run {
    let before = dir.read("m.yaml");
    let run = dir.run(&format!("import {arguments} --yes")).refuses(cause);
    assert_eq!(dir.read("m.yaml"), before);
    run
}

/// The lines that follow the diff.
fn summary(run: &Run) -> Vec<&str> {
    run.stdout
        .lines()
        .filter(|line| !line.starts_with([' ', '+', '-', '@']))
        .collect()
}

/// A server with the payload `50: [spot]`, `10: [ondemand]` that gives this answer for the status ConfigMap.
fn serve(dir: &Dir, status_code: u16, status: &str) -> Mock {
    let status = to_json(&status_configmap(status))[0].to_string();
    let server = Mock::routing(move |path| match path.rsplit('/').next().unwrap() {
        CONFIGMAP => (200, json_configmap("50: [spot]\n10: [ondemand]")),
        "cluster-autoscaler-status" => (status_code, status.clone()),
        _ => (200, r#"{"items": []}"#.to_owned()),
    });
    dir.write(".kube/config", kubeconfig("admin", server.address));
    server
}

#[test]
fn it_says_where_both_sides_came_from() {
    let dir = Dir::new();
    dir.write("cluster.yaml", cluster())
        .write("m.yaml", plain(&["spot"]))
        .write("cm.yaml", configmap("5: [spot]"));
    assert_eq!(
        summary(&dir.run("import .").quiet()),
        [
            "Read the priorities from the ConfigMap in cm.yaml, and the manifests of c.io from cluster.yaml and m.yaml.",
            "Every group would rank as before. To edit 1 file, run this command again with --yes."
        ]
    );
    let _server = serve(&dir, 403, "");
    dir.write(
        ".kops-priority.yaml",
        "clusters: {c.io: {files: [cluster.yaml, m.yaml, cm.yaml]}}",
    );
    assert_eq!(
        summary(&dir.run("import --fetch --yes").exits(0)),
        [
            "Read the priorities from the live copy from context admin, and the manifests of c.io from the files \
             listed in .kops-priority.yaml.",
            "Edited 1 file; every group ranks as before. Next: kops-priority diff --compare groups"
        ]
    );
    assert_eq!(dir.read("m.yaml"), prioritized(&[("spot", 50)]));
}

/// Groups as `import` leaves them.
fn prioritized(priorities: &[(&str, i64)]) -> String {
    let edit = |&(name, priority): &(&str, i64)| {
        group(name, "").replace(
            "spec:\n",
            &format!("spec:\n  autoscalePriority: {priority}\n"),
        )
    };
    priorities.iter().map(edit).collect()
}

#[test]
fn it_warns_that_a_context_without_fetch_is_not_read() {
    let manifests = cluster() + &plain(&["a"]);
    let dir = with(&manifests, "5: [a]");
    let run = dir
        .run("import . --context prod")
        .exits(0)
        .prints("from the ConfigMap in cm.yaml");
    run.says("warning: the cluster is not read")
        .says("add --fetch");
    assert_eq!(dir.read("m.yaml"), manifests);
}

#[test]
fn a_known_group_without_a_manifest_must_keep_its_rank() {
    let dir = with(
        &(cluster() + &plain(&["ondemand", "spot"])),
        "50: [spot]\n10: [ondemand]",
    );
    dir.write(".ids", "spot.c.io\nspot-legacy\n");
    for option in ["--group spot-legacy", "--groups .ids"] {
        refused(
            &dir,
            &format!(". {option}"),
            "`spot-legacy` (from priority 50 to no priority)",
        );
    }
    dir.write(".idsc.io", "spot-legacy\n");
    refused(&dir, ". -A --groups .ids{cluster}", "c.io: `spot-legacy`");

    // A group that ranks last, before and after, is no obstacle.
    dir.run("import . --group other")
        .quiet()
        .prints("Every group would rank as before");

    let run = dir
        .run("import . --group spot-legacy --allow unmatched-group --yes")
        .quiet();
    run.prints("every group whose manifest was read ranks as before");
    assert_eq!(
        dir.read("m.yaml"),
        cluster() + &prioritized(&[("ondemand", 10), ("spot", 50)])
    );
}

#[test]
fn a_known_group_must_not_be_lifted_or_left_behind_either() {
    let dir = with(&(cluster() + &plain(&["a", "b"])), "50: [^a]");
    refused(
        &dir,
        ". --group extra.c.io",
        "`extra.c.io` (from no priority to priority 50)",
    );
    refused(
        &dir,
        ". --group tied-with-b",
        "`tied-with-b` would rank differently",
    );
}

#[test]
fn fetch_adds_the_groups_in_the_status_if_it_can_be_read() {
    let dir = Dir::new();
    dir.write("m.yaml", cluster() + &plain(&["ondemand", "spot"]));
    let _server = serve(
        &dir,
        200,
        "nodeGroups:\n- name: spot.c.io\n- name: ondemand.c.io\n- name: spot-legacy",
    );
    refused(
        &dir,
        ". --fetch",
        "`spot-legacy` (from priority 50 to no priority)",
    );

    for code in [403, 500] {
        let _server = serve(&dir, code, "");
        dir.run("import . --fetch")
            .exits(0)
            .says("going on without the autoscaler's own group ids");
    }

    // A group that the autoscaler does not list yet still gets its priority.
    let _server = serve(&dir, 200, "nodeGroups:\n- name: ondemand.c.io");
    dir.run("import . --fetch --yes")
        .quiet()
        .prints("every group ranks as before");
    assert_eq!(
        dir.read("m.yaml"),
        cluster() + &prioritized(&[("ondemand", 10), ("spot", 50)])
    );
}

#[test]
fn unmatched_groups_still_tie_where_kops_lists_only_some_of_them() {
    let custom = cluster_with_custom("'50': [spot.c.io]").replace("Config: false", "Config: true");
    let dir = Dir::new();
    dir.write(
        "m.yaml",
        custom + &plain(&["batch", "spot"]) + &group("web", "autoscale: true"),
    );
    dir.run("import . --yes")
        .exits(0)
        .prints("every group ranks as before");
    assert_eq!(
        dir.run("explain m.yaml --format json").ladder(),
        ["spot.c.io 50", "batch.c.io 0", "web.c.io 0"]
    );
}

#[test]
fn the_help_says_what_is_wrong_with_kops_patterns() {
    let hetzner = cluster_left_to_kops().replace("aws", "hetzner");
    let dir = with(
        &(hetzner + &plain(&["cheap", "dear"])),
        "50: [cheap]\n10: [dear]",
    );
    refused(
        &dir,
        ".",
        "kops's pattern `cheap.c.io` does not match the group's id, which is `cheap`",
    )
    .hides("anchored");

    let gce = cluster_left_to_kops().replace("aws", "gce\n  project: p");
    let long = format!("spot-{}", "x".repeat(55));
    let zoned = group(&long, "zones: [us-east1-b]") + &group("ondemand", "zones: [us-east1-b]");
    let dir = with(&(gce + &zoned), "50: [spot]\n10: [ondemand]");
    refused(
        &dir,
        ".",
        &format!("kops's pattern `{long}.c.io` does not match the group's id"),
    )
    .hides("anchored");

    let dir = with(
        &(cluster_left_to_kops() + &plain(&["nodes", "gpu-nodes"])),
        "1: [.*]\n2: [^nodes]",
    );
    refused(
        &dir,
        ".",
        "not anchored, so `nodes.c.io` also matches `gpu-nodes.c.io`",
    );

    let dir = with(
        &(cluster() + &group("a", "autoscale: true") + &plain(&["b"])),
        "1: [^a]\n2: [^b]",
    );
    refused(
        &dir,
        ". --style kops",
        "kops leaves out `b`, which has no `autoscale` field",
    );
}

#[test]
fn the_suggested_command_carries_the_options_and_works() {
    let dir = Dir::new();
    dir.write("m.yaml", cluster() + &plain(&["ondemand", "spot"]));
    dir.write("extra.tmpl.yaml", group("b", "maxSize: {{ .size }}"));
    dir.write(".kops-priority.yaml", "not a project file");
    let server = serve(&dir, 403, "");
    dir.write(".other", kubeconfig("prod.io", server.address));
    let run = dir.run(
        "import . --yes --fetch --cluster c.io --exclude *.tmpl.yaml --exclude=-x --no-config --style anchored -n scaler \
         --autoscaler-version 1.33 --allow two-owners,misread-input --group other --kubeconfig .other \
         --context prod.io --request-timeout 1m",
    );
    let run = run.exits(0);
    let command = run.stdout.split_once("Next: kops-priority ").unwrap().1;
    assert_eq!(
        command,
        "diff . --cluster c.io --exclude '*.tmpl.yaml' --exclude=-x --no-config --style anchored --namespace scaler \
         --autoscaler-version 1.33 --allow two-owners --allow misread-input --group other --kubeconfig .other \
         --context prod.io --request-timeout 1m --compare groups\n"
    );
    assert_eq!(
        dir.read("m.yaml"),
        cluster() + &prioritized(&[("ondemand", 10), ("spot", 50)])
    );
    server.requests();
    dir.run(&command.replace('\'', ""))
        .exits(0)
        .prints("in sync");
    assert!(server.requests()[0].contains("/namespaces/scaler/"));
}

#[test]
fn the_suggested_command_keeps_a_pipe_only_if_it_held_manifests() {
    let dir = Dir::new();
    dir.write("m.yaml", plain(&["a"]))
        .write("cluster.yaml", cluster())
        .write(".live", configmap("5: [a]"));
    dir.pipe(cluster(), "import - m.yaml --live .live --yes")
        .prints("diff - m.yaml --live .live --compare groups\n");
    dir.pipe(configmap("5: [a]"), "import . - -A --yes")
        .prints("diff . -A --compare groups\n");
    dir.pipe(configmap("5: [a]"), "import . --live - --yes")
        .prints("diff . --compare groups\n");
}

#[test]
fn it_says_which_groups_replace_a_wildcard_that_it_deletes() {
    let dir = Dir::new();
    dir.write(
        "cluster.yaml",
        cluster_with_custom("'50': [.*spot.*]\n'10': [ondemand.c.io]"),
    );
    dir.write("m.yaml", plain(&["ondemand", "spot-a", "spot-b"]))
        .write("left-out.yaml", plain(&["spot-c"]));
    let run = dir.run("import cluster.yaml m.yaml --yes").exits(0).says(
        "warning: the pattern `.*spot.*` is replaced by a priority on `spot-a` and `spot-b`; any other group that it \
         matches loses priority 50",
    );
    assert_eq!(run.stderr.matches("warning").count(), 1);
    assert_eq!(
        summary(&run),
        [
            "Read the priorities from customPriorityExpanderConfig in cluster.yaml, and the manifests of c.io from \
             cluster.yaml and m.yaml.",
            "Edited 2 files; every group whose manifest was read ranks as before. Next: kops-priority diff \
             cluster.yaml m.yaml --compare groups"
        ]
    );
    assert_eq!(dir.read("cluster.yaml"), cluster());
    assert_eq!(
        dir.read("m.yaml"),
        prioritized(&[("ondemand", 10), ("spot-a", 50), ("spot-b", 50)])
    );
}

#[test]
fn it_does_not_delete_a_pattern_for_a_group_that_may_be_missing() {
    let manifests = cluster_with_custom("'50': [a.c.io, gpu.c.io, fixed.c.io]")
        + &plain(&["a"])
        + &group("fixed", "autoscale: false");
    let dir = Dir::new();
    dir.write("m.yaml", &manifests);
    refused(
        &dir,
        "m.yaml",
        "the pattern `gpu.c.io` matches no group in the input",
    )
    .hides("the pattern `fixed.c.io`");
    dir.write(".live", configmap("50: [a.c.io, gpu.c.io]"));
    refused(&dir, "m.yaml --live .live", "--allow unmatched-pattern");
    assert_eq!(imported(&dir, "--allow unmatched-pattern"), ["a.c.io 50"]);

    // A project file accounts for every group, so the pattern is really unused.
    dir.write("m.yaml", &manifests)
        .write(".kops-priority.yaml", "clusters: {c.io: {files: [m.yaml]}}");
    dir.run("import --yes")
        .exits(0)
        .says("`gpu.c.io` at 50")
        .prints("every group ranks as before");
}

#[test]
fn it_does_not_delete_a_custom_config_that_disagrees_with_the_configmap() {
    let manifests = cluster_with_custom("'50': [a.c.io]\n'10': [b.c.io]") + &plain(&["a", "b"]);
    with(&manifests, "2: [^a]\n1: [^b]").run("import .").quiet();

    let dir = with(&manifests, "1: [^a]\n2: [^b]");
    refused(
        &dir,
        ".",
        "ranks the groups differently from the ConfigMap in cm.yaml",
    )
    .says("--allow two-owners");
    dir.run("import m.yaml --live cm.yaml")
        .exits(0)
        .says("is removed without being imported");
    assert_eq!(
        imported(&dir, "--allow two-owners"),
        ["b.c.io 2", "a.c.io 1"]
    );
}

#[test]
fn it_stops_at_a_source_that_is_not_read_as_it_is_written() {
    let misnamed = configmap("2: [^a]").replace(CONFIGMAP, "my-priority-expander");
    for (source, rule) in [
        (misnamed, "wrong-location"),
        (configmap("2: [^b]\n2: [^a]"), "duplicate-priority"),
    ] {
        let dir = Dir::new();
        dir.write("m.yaml", cluster() + &plain(&["a", "b"]))
            .write("cm.yaml", source);
        refused(&dir, ".", &format!("--allow {rule}"));
        assert_eq!(
            imported(&dir, &format!("--allow {rule}")),
            ["a.c.io 2", "b.c.io 0"]
        );
    }
}

#[test]
fn a_zero_is_written_where_render_would_take_its_absence_for_a_loss() {
    let dir = with(
        &(cluster() + &plain(&["a", "b", "rest"])),
        "-5: [^a]\n7: [^b]",
    );
    dir.run("import . --yes").exits(0);
    assert_eq!(
        dir.read("m.yaml"),
        cluster() + &prioritized(&[("a", 0), ("b", 7)]) + &plain(&["rest"])
    );
    dir.run("render . -o cm.yaml").exits(0);

    let dir = Dir::new();
    dir.write(
        "m.yaml",
        cluster_with_custom("'0': [.*]") + &plain(&["a", "b"]),
    )
    .run("import . --yes")
    .exits(0);
    assert_eq!(
        dir.read("m.yaml"),
        cluster() + &prioritized(&[("a", 0), ("b", 0)])
    );
    dir.run("import . --yes").quiet().prints("already");
    dir.run("render .").exits(0);
}
