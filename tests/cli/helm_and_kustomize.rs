//! Compares `check` of Helm values and kustomize overlays with `check` of what the real tool renders from them.
//!
//! The two must agree, unless `check` reports that it cannot check the sources.

use crate::support::*;

#[derive(Debug, PartialEq)]
enum Outcome {
    Agrees,
    NotChecked,
}

/// Panics if `check` claims to have checked the sources, but misses a problem in the rendered manifests.
fn compare(dir: &Dir, sources: &str, render_command: &str) -> Outcome {
    let of_sources = dir.run(&format!("check {sources} --format json"));
    let rendered = dir.bash(render_command).exits(0).stdout;
    let of_rendered = dir.pipe(rendered, "check - --format json");
    let both = format!("{of_sources:#?}\n{of_rendered:#?}");

    if !of_sources.json()["unjudged"][0].is_null() {
        assert!(matches!(of_sources.code, Some(1 | 2)), "{both}");
        return Outcome::NotChecked;
    }
    assert_eq!(of_sources.code, of_rendered.code, "{both}");
    let reported = of_sources.rules_above_note();
    for rule in of_rendered.rules_above_note() {
        assert!(reported.contains(&rule), "{rule} is missing: {both}");
    }
    Outcome::Agrees
}

fn compare_overlay(overlay: &str) -> Outcome {
    let base = configmap("1: [a]") + &deployment("v1.33.0", "--expander=priority,least-waste");
    let dir = Dir::new();
    dir.write("base/all.yaml", base);
    dir.write("base/kustomization.yaml", "resources: [all.yaml]");
    dir.write(
        "prod/kustomization.yaml",
        format!("resources: [../base]\n{overlay}"),
    );
    compare(&dir, ".", "kustomize build prod")
}

/// Returns an overlay that adds a value to the autoscaler's container.
fn container_patch(path: &str, value: &str) -> String {
    format!(
        "patches:
- target: {{kind: Deployment}}
  patch: '- {{op: add, path: /spec/template/spec/containers/0/{path}, value: {value}}}'"
    )
}

#[test]
#[ignore = "needs kustomize"]
fn overlays_agree_with_kustomize() {
    let generator = r#"configMapGenerator:
- name: cluster-autoscaler-priority-expander
  namespace: kube-system
  behavior: replace
  literals: ['priorities="5": [a]']"#;
    for overlay in [
        "",
        "namespace: other",
        "namePrefix: dev-",
        "replicas: [{name: scaler, count: 0}]",
        "images: [{name: example.com/cluster-autoscaler, newTag: v1.22.0}]",
        generator,
        &container_patch("resources", "{}"),
    ] {
        assert_eq!(compare_overlay(overlay), Outcome::Agrees, "{overlay}");
    }
}

#[test]
#[ignore = "needs kustomize"]
fn a_patch_of_the_autoscaler_flags_is_reported_as_not_checked() {
    let overlay = container_patch("args/-", "--expander=random");
    assert_eq!(compare_overlay(&overlay), Outcome::NotChecked);
}
