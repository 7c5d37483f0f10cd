//! What kustomizations and releases do to the files that they list.

use crate::support::*;

pub fn rules(dir: &Dir) -> Vec<String> {
    dir.run("check . --format json").rules()
}

fn with_base(payload: &str, overlays: &[&str]) -> Dir {
    let dir = Dir::new();
    dir.write(
        "base/all.yaml",
        configmap(payload) + &deployment("v1.35.0", "--expander=priority"),
    );
    dir.write("base/kustomization.yaml", "resources: [all.yaml]");
    for (n, edits) in overlays.iter().enumerate() {
        dir.write(
            &format!("overlay-{n}/kustomization.yaml"),
            format!("resources: [../base]\n{edits}"),
        );
    }
    dir
}

#[test]
fn an_overlay_renames_and_moves_the_configmap() {
    for (overlays, expected) in [
        (&["namespace: kube-system", ""][..], &[][..]),
        (&["namePrefix: dev-"], &["wrong-location"]),
        (
            &["replicas: [{name: scaler, count: 0}]"],
            &["expander-not-priority"],
        ),
        (&["", "nameSuffix: -dev"], &["wrong-location"]),
        (
            &["namespace: other", "namespace: other"],
            &["wrong-location", "wrong-location"],
        ),
        (&["namespace: other", ""], &["wrong-location"]),
    ] {
        assert_eq!(
            rules(&with_base("1: [a]", overlays)),
            expected,
            "{overlays:?}"
        );
    }
    let dir = with_base("1: [a]", &["namespace: kube-system"]);
    dir.write(
        "base/kustomization.yaml",
        "namespace: other\nresources: [all.yaml]",
    )
    .run("check .")
    .exits(0);
    dir.write(
        "base/kustomization.yaml",
        "resources: [all.yaml, ../overlay-0, .]",
    )
    .run("check .")
    .exits(1);
}

#[test]
fn an_overlay_pins_the_version_that_must_load_the_payload() {
    let pin =
        |tag: &str| format!("images: [{{name: example.com/cluster-autoscaler, newTag: {tag}}}]");
    for (overlays, code) in [
        (["", ""], 0),
        ([&pin("v1.36.0"), &pin("v1.36.0")], 0),
        (["", &pin("v1.32.0")], 1),
    ] {
        with_base("\"1\": [a]", &overlays)
            .run("check .")
            .exits(code);
    }
}
