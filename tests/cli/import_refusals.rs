//! `import` stops, and edits nothing, when it cannot show that every group keeps its rank.

use crate::import::{imported, plain, prioritized, serve, with};
use crate::support::*;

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

/// Runs an import that must stop, and checks that it leaves `m.yaml` alone.
#[track_caller]
fn refused(dir: &Dir, arguments: &str, cause: &str) -> Run {
    let before = dir.read("m.yaml");
    let run = dir.run(&format!("import {arguments} --yes")).refuses(cause);
    assert_eq!(dir.read("m.yaml"), before);
    run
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
