//! Where we follow Helm or kustomize, `check` of the sources agrees with `check` of what the real one prints, or says
//! that it cannot judge them.

use std::collections::BTreeSet;

use crate::support::*;

/// Tells whether the sources were judged.
fn agrees(dir: &Dir, sources: &str, render: &str) -> bool {
    let alarms = |run: &Run| -> BTreeSet<String> {
        run.findings()
            .iter()
            .filter(|own| !own.starts_with("note"))
            .map(|own| own.split(' ').nth(1).unwrap().to_owned())
            .collect()
    };
    let ours = dir.run(&format!("check {sources} --format json"));
    let real = dir.pipe(dir.bash(render).exits(0).stdout, "check - --format json");
    let is_judged = ours.json()["unjudged"][0].is_null();
    assert!(
        if is_judged {
            alarms(&ours).is_superset(&alarms(&real)) && ours.code == real.code
        } else {
            ours.code != Some(0)
        },
        "{ours:#?}\n{real:#?}"
    );
    is_judged
}

#[test]
#[ignore = "needs kustomize"]
fn overlays_agree_with_kustomize() {
    let generator = |options: &str| {
        format!(
            "configMapGenerator: [{{name: {CONFIGMAP}, namespace: kube-system, behavior: replace, literals: ['priorities=\"5\": [a]']{options}}}]"
        )
    };
    let patch = |path: &str, value: &str| {
        format!(
            "patches: [{{target: {{kind: Deployment}}, patch: '- {{op: add, path: /spec/template/spec/containers/0/{path}, value: {value}}}'}}]"
        )
    };
    for (overlay, is_judged) in [
        (String::new(), true),
        ("namespace: other".to_owned(), true),
        ("namePrefix: dev-".to_owned(), true),
        ("replicas: [{name: scaler, count: 0}]".to_owned(), true),
        (
            "images: [{name: example.com/cluster-autoscaler, newTag: v1.22.0}]".to_owned(),
            true,
        ),
        (generator(""), true),
        (patch("resources", "{}"), true),
        (patch("args/-", "--expander=random"), false),
    ] {
        let dir = Dir::new();
        dir.write(
            "base/all.yaml",
            configmap("1: [a]") + &deployment("v1.33.0", "--expander=priority,least-waste"),
        );
        dir.write("base/kustomization.yaml", "resources: [all.yaml]")
            .write(
                "prod/kustomization.yaml",
                format!("resources: [../base]\n{overlay}"),
            );
        assert_eq!(
            agrees(&dir, ".", "kustomize build prod"),
            is_judged,
            "{overlay}"
        );
    }
}

#[test]
#[ignore = "needs helm"]
fn values_agree_with_helm() {
    let common = "autoDiscovery: {clusterName: c.io}\nextraArgs: {expander: priority}\nexpanderPriorities: |-\n  1: [a]\n";
    for layer in [
        "replicaCount: 2",
        "extraArgs: {expander: random}",
        "extraArgs: {expander: null}",
        "extraArgs: {expander: 'least-waste,priority'}",
        "expanderPriorities: \"'1': [a]\"",
        "expanderPriorities: '1: [(]'",
        "customArgs: [--expander=random]",
    ] {
        let dir = Dir::new();
        dir.write("values.yaml", common)
            .write("values-prod.yaml", layer);
        let render = format!(
            "helm template scaler '{}' -n kube-system -f values.yaml -f values-prod.yaml",
            project("testdata/chart").display()
        );
        assert!(
            agrees(&dir, "values.yaml values-prod.yaml", &render),
            "{layer}"
        );
    }
}
