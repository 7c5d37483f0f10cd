//! How values files are layered, by hand or by a release of helmfile, Argo CD, Flux or Terraform.

use crate::autoscaler_settings::findings;
use crate::kustomize_overlays::rules;
use crate::support::*;

#[test]
fn a_directory_is_layered_as_helm_would_get_it() {
    let dir = Dir::new();
    dir.write(
        "values.yaml",
        "extraArgs: {expander: priority}\nexpanderPriorities: {1: [a]}",
    );
    dir.write("values-prod.yaml", "extraArgs: {expander: random}")
        .write("values-test.yaml", "extraArgs: {expander: priority}");
    assert_eq!(findings(&dir, "."), ["warning expander-not-priority 1:23"]);
    assert!(findings(&dir, "values-prod.yaml values.yaml").is_empty());
    assert_eq!(findings(&dir, "values.yaml values-prod.yaml").len(), 1);

    dir.write(
        "a",
        "extraArgs: {expander: priority}\nexpanderPriorities: {1: ['('], 2: [b]}",
    )
    .write("b", "expanderPriorities: {1: [a]}");
    assert_eq!(
        dir.run("explain a b --group a --group b --format json")
            .quiet()
            .ladder(),
        ["b 2", "a 1"]
    );
}

#[test]
fn a_release_takes_its_files_and_its_parameters() {
    let dir = Dir::new();
    dir.write(
        "charts/scaler.yaml",
        "expanderPriorities: {1: [a]}\nautoDiscovery: {clusterName: a}",
    );
    let argo = "kind: Application\nspec:\n  sources:\n  - chart: cluster-autoscaler\n    helm:\n      valueFiles: [$own/charts/scaler.yaml]\n      parameters: [{name: extraArgs.expander, value: NAME}]";
    let helmfile = "releases:\n- chart: autoscaler/cluster-autoscaler\n  values: [../charts/scaler.yaml, {extraArgs: {expander: NAME}}]";
    for release in [argo, helmfile] {
        assert!(
            findings(
                dir.write("apps/release.yaml", release.replace("NAME", "priority")),
                "."
            )
            .is_empty()
        );
        let run = dir
            .write("apps/release.yaml", release.replace("NAME", "price"))
            .run("check . --format json");
        assert_eq!(
            run.rows("findings", |finding| finding["file"].clone()),
            ["apps/release.yaml"]
        );
    }
    let flux = "kind: HelmRelease\nspec: {valuesFrom: [{name: more}], values: {replicaCount: 2, expanderPriorities: {1: [a]}}}";
    assert_eq!(
        pipe(flux, "check - --format json").findings(),
        ["warning misread-input 2:8"]
    );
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

#[test]
fn no_layer_that_may_take_the_expander_or_the_configmap_away_passes() {
    let values = "autoDiscovery: {clusterName: c.io}\nextraArgs: {expander: priority}\nexpanderPriorities: '1: [a]'";
    let release = |body: &str| format!("resource \"helm_release\" \"a\" {{\n{body}\n}}");
    let ours = "chart = \"cluster-autoscaler\"\nvalues = [file(\"values.yaml\")]";
    let random = "[{name = \"extraArgs.expander\", value = \"random\"}]";
    let helmfile = "releases: [{name: a, chart: a/cluster-autoscaler, values: [values.yaml]";
    for (file, text, expected) in [
        (
            "values-prod.yaml",
            "extraArgs:\n".to_owned(),
            "expander-not-priority",
        ),
        (
            "values-prod.yaml",
            "extraArgs: {namespace: other}".to_owned(),
            "release's namespace",
        ),
        (
            "main.tf",
            release(&format!("{ours}\nset_wo = {random}")),
            "expander-not-priority",
        ),
        (
            "main.tf",
            release(&format!(
                "{ours}\nset = [{{name = \"extraArgs\", value = \"null\"}}]"
            )),
            "not judged",
        ),
        (
            "override.tf",
            release(&format!("set = {random}")),
            "not judged",
        ),
        (
            "helmfile.yaml",
            format!("{helmfile}, secrets: [gone.yaml]}}]"),
            "not judged",
        ),
        (
            "helmfile.yaml",
            format!("{helmfile}}}]\nhelmDefaults: {{args: [--set=a=b]}}"),
            "not judged",
        ),
    ] {
        let run = Dir::new()
            .write("values.yaml", values)
            .write(file, text)
            .run("check . --format json");
        assert!(
            run.code != Some(0) && run.stdout.contains(expected),
            "{run:#?}"
        );
    }
}
