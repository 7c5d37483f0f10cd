//! Rendering priorities as the weights of Karpenter's NodePools, and comparing those weights.

use serde_json::json;

use crate::cluster::start;
use crate::docs::blocks;
use crate::support::*;

const INSTALL_CRD: &str =
    "kubectl create -f crd.yaml; kubectl wait --for condition=Established -f crd.yaml";

fn pools(priorities: impl IntoIterator<Item = i64>) -> String {
    let pool = |(n, priority)| {
        group(
            &format!("p{n:03}"),
            &format!("manager: Karpenter\nautoscalePriority: {priority}"),
        )
    };
    cluster()
        + &priorities
            .into_iter()
            .enumerate()
            .map(pool)
            .collect::<String>()
}

fn weights(manifests: &str) -> Vec<i64> {
    let rendered = pipe(manifests, "render - --format karpenter")
        .exits(0)
        .stdout;
    to_json(&rendered)
        .iter()
        .map(|pool| pool["spec"]["weight"].as_i64().unwrap())
        .collect()
}

#[test]
fn a_pool_holds_only_its_name_and_weight() {
    let run = pipe(
        pools([30]) + &groups(&[("other", 5)]),
        "render - --format karpenter",
    )
    .quiet();
    assert_eq!(
        run.stdout,
        "apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata:\n  name: p000\nspec:\n  weight: 30\n"
    );
}

#[test]
fn weights_keep_the_numbers_or_else_the_order_and_ties() {
    assert_eq!(weights(&pools([1, 100, 30, 30])), [1, 100, 30, 30]);
    assert_eq!(weights(&pools([0, 500, -7, 500, 30])), [2, 4, 1, 4, 3]);
    assert_eq!(weights(&pools(101..=200)), Vec::from_iter(1..=100));
    pipe(pools(0..=100), "render - --format karpenter").refuses("101 distinct priorities");
}

#[test]
fn a_static_pool_is_left_out() {
    let fixed = group("fixed", "manager: Karpenter\nminSize: 1");
    assert_eq!(weights(&(pools([7]) + &fixed)), [7]);
    pipe(pools([7]) + &fixed, "render - --format karpenter").says("note: `fixed` is left out");
    pipe(fleet(), "render - --format karpenter").refuses("no Karpenter pool");
}

#[test]
fn diff_compares_the_weights_alone() {
    let dir = Dir::new();
    dir.write("fleet.yaml", pools([30]));
    let pool = |name: &str, spec: &str| {
        format!(
            "---\napiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
        )
    };
    let diff = |live: String| dir.pipe(live, "diff fleet.yaml --karpenter --live - --format json");
    diff(pool("p000", "weight: 30, limits: {cpu: 1k}") + &pool("foreign", "weight: 1")).quiet();
    for (live, status, weight) in [
        (pool("p000", "weight: 31"), "drift", Some(31)),
        (pool("p000", ""), "drift", None),
        (pool("foreign", "weight: 30"), "missing", None),
    ] {
        let report = diff(live).exits(1).json();
        assert_eq!(report["status"], status);
        assert_eq!(
            report["groups"],
            json!([{"id": "p000", "live": weight, "desired": 30}])
        );
    }
    diff(String::new()).refuses("is empty");
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn on_a_real_server_only_the_weight_is_ours() {
    let (_server, dir) = start("testdata/karpenter");
    let diff = "diff example --karpenter";
    dir.run(diff).refuses("no CRD");

    let by_kops =
        "kubectl apply --server-side --force-conflicts --field-manager kops -f pools.yaml";
    dir.bash(INSTALL_CRD).exits(0);
    dir.run(diff).exits(1).prints("missing");
    dir.bash(by_kops).exits(0);
    dir.run(diff).exits(1).prints("drift");

    let spec = || {
        dir.bash("kubectl get nodepool spot -o json")
            .exits(0)
            .json()["spec"]
            .clone()
    };
    let mut expected = spec();
    expected["weight"] = json!(50);
    let ours = "kops-priority render example --format karpenter | kubectl apply --server-side --field-manager kops-priority -f -";
    dir.bash(&[ours, ours, by_kops].join("\n")).exits(0);
    dir.run(diff).quiet();
    assert_eq!(spec(), expected);

    dir.bash(
        r#"kubectl patch nodepool spot --type merge -p '{"spec": {"limits": {"cpu": "1k"}}}'"#,
    )
    .exits(0);
    dir.run(diff).quiet();
    dir.bash("kubectl get nodepools -o yaml | kops-priority diff example --karpenter --live -")
        .quiet();
    dir.bash(r#"kubectl patch nodepool spot --type merge -p '{"spec": {"weight": 5}}'"#)
        .exits(0);
    assert_eq!(
        dir.run(&format!("{diff} --format json")).json()["groups"],
        json!([{"id": "spot", "live": 5, "desired": 50}])
    );
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn pools_from_client_side_apply_need_the_merge_patch() {
    let (_server, dir) = start("testdata/karpenter");
    dir.bash(&format!("{INSTALL_CRD}; kubectl apply -f pools.yaml"))
        .exits(0);
    let [apply, patch, diff] = &blocks("docs/karpenter.md", "sh")[..] else {
        panic!("the page has changed")
    };
    dir.bash(&format!("cd example\n{patch}{patch}{diff}"))
        .exits(0)
        .prints("in sync");
    dir.bash(&format!("cd example\n{apply}{apply}"))
        .exits(1)
        .says("Required value");
}
