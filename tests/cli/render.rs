//! The ConfigMap that `render` prints: its layout, pattern styles, custom configs and warnings.

use serde_json::json;

use crate::support::*;

pub fn payload(manifests: &str, options: &str) -> String {
    pipe(
        manifests,
        &format!("render - --format priorities {options}"),
    )
    .exits(0)
    .stdout
}

#[test]
fn writes_a_block_scalar_with_ascending_integer_keys() {
    let manifests =
        cluster() + &groups(&[("d", 100), ("c", 50), ("b", 50), ("a", -1)]) + &group("unset", "");
    let expected =
        "-1:\n  - a.c.io\n0:\n  - unset.c.io\n50:\n  - b.c.io\n  - c.c.io\n100:\n  - d.c.io";
    assert_eq!(
        pipe(manifests, "render -").quiet().stdout,
        configmap(expected)["---\n".len()..]
    );
}

#[test]
fn json_holds_the_same_object() {
    assert_eq!(
        pipe(fleet(), "render - --format json").quiet().json(),
        to_json(&configmap(PAYLOAD))[0]
    );
}

#[test]
fn metadata_stays_text() {
    let run = pipe(
        fleet(),
        "render - --namespace on --label a=yes --label b=1_000 --annotation x.io/c=k=010",
    );
    let expected = "  namespace: 'on'\n  labels:\n    a: 'yes'\n    b: '1_000'\n  annotations:\n    x.io/c: k=010\n";
    assert!(run.quiet().stdout.replace('"', "'").contains(expected));
}

#[test]
fn a_label_that_the_api_server_would_refuse_gets_a_warning() {
    pipe(fleet(), "render - --label a=b/c")
        .exits(0)
        .says("will refuse the value of the label a");
}

#[test]
fn lists_only_the_groups_that_the_autoscaler_manages() {
    let others = [
        group("fixed", "autoscale: false"),
        group("karpenter", "manager: Karpenter"),
        group("master", "").replace("Node", "Master"),
        group("bastion", "").replace("Node", "Bastion"),
    ];
    assert_eq!(payload(&(fleet() + &others.concat()), ""), PAYLOAD);
    pipe(cluster() + &others.concat(), "render -").refuses("the autoscaler manages no group");
}

#[test]
fn auto_anchors_only_what_would_lift_another_group() {
    let lifting = cluster() + &groups(&[("nodes", 50), ("gpu-nodes", 10)]);
    assert_eq!(
        payload(&lifting, ""),
        "10:\n  - gpu-nodes.c.io\n50:\n  - ^nodes\\.c\\.io$"
    );
    let harmless = cluster() + &groups(&[("nodes", 10), ("gpu-nodes", 50)]);
    assert_eq!(
        payload(&harmless, ""),
        "10:\n  - nodes.c.io\n50:\n  - gpu-nodes.c.io"
    );
}

#[test]
fn anchored_escapes_every_entry() {
    assert_eq!(
        payload(&fleet(), "--style anchored"),
        "10:\n  - ^ondemand\\.c\\.io$\n50:\n  - ^spot\\.c\\.io$"
    );
}

#[test]
fn style_kops_keeps_the_faults_of_kops_and_names_them() {
    let listed = |name, priority| {
        group(
            name,
            &format!("autoscale: true\nautoscalePriority: {priority}"),
        )
    };
    let manifests =
        cluster() + &listed("nodes", 100) + &listed("gpu-nodes", 50) + &groups(&[("spot", 70)]);
    let run = pipe(manifests, "render - --style kops --format priorities").exits(0);
    assert_eq!(run.stdout, "100:\n- nodes.c.io\n50:\n- gpu-nodes.c.io");
    run.says("overmatching-pattern")
        .says("priority 70 of `spot` has no effect");
    pipe(fleet(), "render - --style kops").refuses("its payload is empty");
}

#[test]
fn a_custom_config_wins_with_its_patterns_in_order() {
    let manifests = cluster_with_custom("\"100\": [spot, '[a-z]+demand', 'yes']\n010: [.*]")
        + &groups(&[("spot", 5)]);
    let run = pipe(manifests, "render - --format priorities")
        .exits(0)
        .says("replaces every autoscalePriority");
    assert_eq!(
        run.stdout,
        "8:\n  - .*\n100:\n  - spot\n  - '[a-z]+demand'\n  - 'yes'"
    );
}

#[test]
fn an_empty_custom_config_falls_back_to_the_groups() {
    for empty in ["{}", "null"] {
        assert_eq!(
            payload(&(cluster_with_custom(empty) + &groups(&[("a", 5)])), ""),
            "5:\n  - a.c.io"
        );
    }
}

#[test]
fn a_custom_pattern_that_go_rejects_is_an_error_at_its_place() {
    pipe(cluster_with_custom("10:\n- ok\n- '*spot*'"), "render -")
        .refuses("<stdin>:16:")
        .says(".*spot.*");
    pipe(cluster_with_custom("high: [a]"), "render -").refuses("`high` is no integer");
    pipe(cluster_with_custom("10: spot"), "render -").refuses("must be a list");
    pipe(cluster_with_custom("10: [5]"), "render -").refuses("must be a string");
}

#[test]
fn awkward_custom_patterns_stay_in_a_block_and_read_back() {
    for pattern in [
        "trailing ",
        "a\tb",
        "🙂",
        "a: b",
        "a #b",
        "it's",
        "010",
        "~",
        "- x",
        "a\nb",
        "\"",
        "!x",
        "&x",
    ] {
        let manifests = cluster_with_custom(&format!("10: [{}]", json!(pattern)));
        let rendered = pipe(manifests, "render -")
            .exits(0)
            .prints("priorities: |-\n")
            .stdout;
        let run = pipe(rendered, "explain - --format json --group none").exits(0);
        assert_eq!(run.json()["idle_patterns"][0]["pattern"], pattern);
    }
}

#[test]
fn warns_and_still_renders() {
    let spot = groups(&[("spot", 50)]);
    for (manifests, warning) in [
        (cluster_left_to_kops() + &spot, "two-owners"),
        (
            cluster().replace(": priority", ": random") + &spot,
            "expander-not-priority",
        ),
        (spot, "no Cluster document"),
    ] {
        pipe(manifests, "render -")
            .exits(0)
            .prints("- spot.c.io")
            .says(warning);
    }
}

#[test]
fn allow_silences_a_warning() {
    pipe(
        cluster_left_to_kops() + &groups(&[("spot", 50)]),
        "render - --allow two-owners",
    )
    .quiet();
}

#[test]
fn the_namespace_is_not_guessed_between_two_autoscalers() {
    let other = deployment("v1.34.0", "--expander=priority --namespace=scaling")
        .replace("name: scaler", "name: other");
    let manifests = fleet() + &deployment("v1.34.0", "--expander=priority") + &other;
    pipe(&manifests, "render -").refuses("cannot tell the namespace");
    pipe(&manifests, "render - --namespace scaling")
        .exits(0)
        .prints("namespace: scaling");
}
