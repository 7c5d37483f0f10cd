//! How kustomize overlays change the ConfigMap and the Deployment of their base.

use crate::support::*;

fn rules(dir: &Dir) -> Vec<String> {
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

fn rules_for_overlays(overlays: &[&str]) -> Vec<String> {
    rules(&with_base("1: [a]", overlays))
}

#[test]
fn overlays_that_keep_the_name_and_the_namespace_pass() {
    assert_eq!(rules_for_overlays(&["namespace: kube-system", ""]), [""; 0]);
}

#[test]
fn an_overlay_that_renames_the_configmap_is_reported() {
    assert_eq!(
        rules_for_overlays(&["namePrefix: dev-"]),
        ["wrong-location"]
    );
    assert_eq!(
        rules_for_overlays(&["", "nameSuffix: -dev"]),
        ["wrong-location"]
    );
}

#[test]
fn each_overlay_that_moves_the_configmap_is_reported() {
    assert_eq!(
        rules_for_overlays(&["namespace: other", ""]),
        ["wrong-location"]
    );
    assert_eq!(
        rules_for_overlays(&["namespace: other", "namespace: other"]),
        ["wrong-location", "wrong-location"]
    );
}

#[test]
fn an_overlay_that_scales_the_autoscaler_to_zero_is_reported() {
    assert_eq!(
        rules_for_overlays(&["replicas: [{name: scaler, count: 0}]"]),
        ["expander-not-priority"]
    );
}

#[test]
fn the_namespace_of_an_overlay_overrides_that_of_its_base() {
    let dir = with_base("1: [a]", &["namespace: kube-system"]);
    dir.write(
        "base/kustomization.yaml",
        "namespace: other\nresources: [all.yaml]",
    );
    dir.run("check .").exits(0);
}

#[test]
fn a_cycle_of_kustomizations_fails_the_check() {
    let dir = with_base("1: [a]", &["namespace: kube-system"]);
    dir.write(
        "base/kustomization.yaml",
        "resources: [all.yaml, ../overlay-0, .]",
    );
    dir.run("check .").exits(1);
}

#[test]
fn the_payload_must_load_in_the_version_that_each_overlay_pins() {
    // The base runs 1.35, which accepts a quoted priority.
    let payload = "\"1\": [a]";
    let newer = "images: [{name: example.com/cluster-autoscaler, newTag: v1.36.0}]";
    let older = "images: [{name: example.com/cluster-autoscaler, newTag: v1.32.0}]";
    with_base(payload, &["", ""]).run("check .").exits(0);
    with_base(payload, &[newer, newer]).run("check .").exits(0);
    with_base(payload, &["", older]).run("check .").exits(1);
}

/// An overlay that renames the ConfigMap of a hidden base, beside a ConfigMap that passes.
fn with_hidden_base() -> Dir {
    let dir = with_base("1: [a]", &[]);
    dir.write(".base/priorities.yaml", configmap("1: [a]"));
    dir.write(".base/kustomization.yaml", "resources: [priorities.yaml]");
    dir.write(
        "prod/kustomization.yaml",
        "resources: [../.base]\nnamePrefix: prod-",
    );
    dir
}

#[test]
fn a_hidden_base_is_followed() {
    assert_eq!(rules(&with_hidden_base()), ["wrong-location"]);
}

#[test]
fn a_hidden_base_that_is_excluded_is_skipped() {
    let dir = with_hidden_base();
    dir.run("check . --exclude .base").exits(0);
    dir.run("check . --exclude priorities.yaml").exits(0);

    for (file, text) in [
        (".kops-priorityignore", ".base/"),
        (".base/.kops-priorityignore", "priorities.yaml"),
        (
            ".kops-priority.yaml",
            "exclude: [.base]\nclusters: {prod: {files: [.]}}",
        ),
    ] {
        let dir = with_hidden_base();
        dir.write(file, text);
        dir.run("check .").exits(0);
    }
}

#[test]
fn a_hidden_component_is_applied() {
    let dir = with_base("1: [a]", &["components: [../.rename]"]);
    dir.write(
        ".rename/kustomization.yaml",
        "kind: Component\nnamePrefix: dev-",
    );
    assert_eq!(rules(&dir), ["wrong-location"]);
}

#[test]
fn a_hidden_patch_is_reported_like_any_other() {
    let patch = configmap("2: [b]");
    let hidden = with_base("1: [a]", &["patches: [{path: .patch.yaml}]"]);
    hidden.write("overlay-0/.patch.yaml", &patch);
    hidden
        .run("check .")
        .exits(1)
        .prints("this kustomize patch may change");
    hidden.run("check . --exclude .patch.yaml").exits(0);
}
