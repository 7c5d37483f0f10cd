//! What kustomizations and releases do to the files that they list.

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

#[test]
fn a_release_has_an_environment_for_each_file_that_its_template_fits() {
    let dir = Dir::new();
    let release = "releases:\n- chart: autoscaler/cluster-autoscaler\n  values: [values.yaml, 'values-{{ .Environment.Name }}.yaml']\n";
    dir.write("helmfile.yaml", release)
        .write("values.yaml", "extraArgs: {expander: priority}");
    dir.write(
        "values-dev.yaml",
        "autoDiscovery: {clusterName: dev}\nexpanderPriorities: {1: [a]}",
    );
    assert_eq!(rules(&dir), [""; 0]);
    dir.write("helmfile.yaml", format!("{release}  installed: false"))
        .run("check .")
        .exits(1)
        .prints("turned off");
    dir.write("helmfile.yaml", release).write(
        "values.yaml",
        "extraArgs: {expander: priority}\nreplicaCount: 0",
    );
    dir.run("check .")
        .exits(1)
        .prints("turned off by the Helm values");
    dir.write("values.yaml", "extraArgs: {expander: least-waste}");
    assert_eq!(rules(&dir), ["expander-not-priority"]);
}

#[test]
fn a_directory_from_which_argo_cd_picks_files_is_not_judged() {
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {source: {path: base, directory: {exclude: a.yaml}}}";
    let dir = Dir::new();
    dir.write("app.yaml", application)
        .write("base/a.yaml", configmap("1: [a]"))
        .run("check .")
        .exits(2)
        .prints("not judged");
}
