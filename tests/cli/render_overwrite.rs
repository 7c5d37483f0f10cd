//! Which existing files `render -o` may replace, and what it keeps from them.

use std::fs;
use std::os::unix::fs::symlink;

use crate::manifest_errors::recorded;
use crate::render_to_file::{WRITE, with_fleet};
use crate::support::*;

#[test]
fn refuses_a_manifest_by_any_name_and_what_is_no_file() {
    let dir = with_fleet();
    symlink("fleet.yaml", dir.path("soft")).unwrap();
    fs::hard_link(dir.path("fleet.yaml"), dir.path("hard")).unwrap();
    for target in ["fleet.yaml", "soft", "hard"] {
        dir.pipe(fleet(), &format!("render - -o {target}"))
            .refuses("holds a manifest");
    }
    assert_eq!(dir.read("fleet.yaml"), fleet());
    dir.run("render fleet.yaml -o .")
        .refuses("not a regular file");
    dir.run("render fleet.yaml -o absent/out.yaml")
        .refuses("cannot write absent/out.yaml");
    symlink("loop", dir.path("loop")).unwrap();
    dir.run("render fleet.yaml -o loop")
        .refuses("symbolic links");
}

#[test]
fn refuses_a_file_that_holds_other_work() {
    let dir = with_fleet();
    for (text, loss) in [
        (
            "replicaCount: 2\nextraArgs: {expander: priority}".to_owned(),
            "other Helm values",
        ),
        (
            configmap("1: [a]") + "---\nkind: Deployment",
            "other Kubernetes objects",
        ),
        (
            configmap("1: [a]").replace(CONFIGMAP, "settings"),
            "other Kubernetes objects",
        ),
        (
            read(project("testdata/karpenter/pools.yaml")),
            "other Kubernetes objects",
        ),
    ] {
        dir.write("out.yaml", &text).run(WRITE).refuses(loss);
        assert_eq!(dir.read("out.yaml"), text);
    }
}

#[test]
fn replaces_its_own_output_in_any_format() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet() + &group("pool", "manager: Karpenter"));
    for format in [
        "yaml",
        "json",
        "priorities",
        "helm-values",
        "karpenter",
        "yaml",
    ] {
        dir.run(&format!("{WRITE} --format {format}")).exits(0);
        dir.run(&format!("{WRITE} --format {format} --check"))
            .exits(0);
    }
}

#[test]
fn refuses_a_file_that_only_looks_like_its_output() {
    let dir = with_fleet();
    for text in [
        "80: http\n443: https\n".to_owned(),
        configmap("1: [a]") + &configmap("1: [b]"),
    ] {
        dir.write("old", &text)
            .pipe(fleet(), "render - -o old")
            .refuses("refusing to overwrite");
        assert_eq!(dir.read("old"), text);
    }
}

#[test]
fn keeps_the_labels_annotations_and_leading_comment_of_the_old_file() {
    let old = "\
# Owned by the platform team.
---
apiVersion: v1
kind: ConfigMap
metadata:
  labels: {team: platform, tier: old, app.kubernetes.io/managed-by: kops, k8s-app: cluster-autoscaler}
  annotations:
    note: it's ours
    kubectl.kubernetes.io/last-applied-configuration: '{}'
  name: cluster-autoscaler-priority-expander
data:
  # Spot first.
  priorities: '50: [.*spot.*]'
";
    let new = "\
# Owned by the platform team.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-autoscaler-priority-expander
  namespace: kube-system
  labels:
    team: platform
    tier: new
  annotations:
    note: it's ours
data:
  priorities: |-
    10:
      - ondemand.c.io
    50:
      - spot.c.io
";
    let dir = with_fleet();
    dir.write("out.yaml", old)
        .run(&format!("{WRITE} --label tier=new"))
        .exits(0)
        .says("this comment is dropped");
    assert_eq!(dir.read("out.yaml"), new);
    dir.run(&format!("{WRITE} --check")).quiet();
    dir.run(&format!("{WRITE} --check --label tier=newer"))
        .exits(1);
}

#[test]
fn check_ignores_what_users_added_however_they_wrote_it() {
    let dir = with_fleet();
    dir.run(WRITE).quiet();
    let edited = dir.read("out.yaml").replace(
        "metadata:\n",
        "metadata:\n  labels: {k8s-app: \"scaler\"}\n",
    );
    dir.write("out.yaml", format!("# Generated.\n{edited}"))
        .run(&format!("{WRITE} --check"))
        .quiet();
    dir.run(WRITE).quiet();
    assert_eq!(dir.read("out.yaml"), format!("# Generated.\n{edited}"));

    dir.write("out.yaml", edited.replace("50:", "60:"))
        .run(&format!("{WRITE} --check"))
        .exits(1);
}

#[test]
fn refuses_a_format_that_has_no_place_for_what_users_added() {
    let dir = with_fleet();
    dir.run(&format!("{WRITE} --label team=a")).quiet();
    let old = format!("# Ours.\n{}", dir.read("out.yaml"));
    dir.write("out.yaml", &old);
    dir.run(&format!("{WRITE} --format priorities"))
        .refuses("no place for its labels");
    dir.run(&format!("{WRITE} --format json"))
        .refuses("no place for its comment");
    assert_eq!(dir.read("out.yaml"), old);
}

#[test]
fn output_never_replaces_what_is_not_ours() {
    let dir = recorded();
    let ours = configmap("1: [a]");
    dir.write("template", ours.replace("[a]", "[{{ .name }}]"))
        .write("notes", format!("Apply {CONFIGMAP} by hand\n"));
    dir.write("comment", "# to do\n")
        .write("binary", b"\xFF\x00\x01")
        .write("ports", "80: [http]\nhost: a");
    dir.write("more-data", ours.clone() + "  other: x\n")
        .write("broken-pair", ours + "---\nkind: Deployment\n\t}");
    for name in [
        "values.yaml",
        "deployment-conflict.yaml",
        "template",
        "notes",
        "comment",
        "binary",
        "ports",
        "more-data",
        "broken-pair",
    ] {
        let before = fs::read(dir.path(name)).unwrap();
        dir.run(&format!("render base.yaml --format helm-values -o {name}"))
            .refuses("refusing to overwrite");
        assert_eq!(fs::read(dir.path(name)).unwrap(), before);
    }
}

#[test]
fn output_replaces_an_empty_broken_or_conflicted_file_of_ours() {
    let dir = recorded();
    let ours = dir.run("render base.yaml --label team=a").stdout;
    let conflict = ours.replace(
        "    10:\n",
        "<<<<<<< HEAD\n    10:\n=======\n    20:\n>>>>>>> other\n",
    );
    let json = dir.run("render base.yaml --format json").stdout;
    for old in [
        "",
        " \n",
        &conflict,
        &ours.replace("  namespace", "   namespace"),
        &json[..json.len() - 12],
    ] {
        dir.write("out", old)
            .run("render base.yaml --label team=a -o out")
            .quiet();
        assert_eq!(dir.read("out"), ours);
    }
}

#[test]
fn tiers_are_not_replaced_by_a_tie() {
    let dir = Dir::like("testdata/recorded/faults/safety/overwrite");
    let by_hand = dir.read("priority-expander.yaml");
    for old in [
        by_hand,
        json_configmap("50: [a]"),
        "expanderPriorities:\n  '50': [a]".to_owned(),
    ] {
        dir.write("out", &old)
            .run("render m.yaml -o out")
            .refuses("missing-priority");
        assert_eq!(dir.read("out"), old);
    }
}
