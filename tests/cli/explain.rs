//! The ladder.

use serde_json::json;

use crate::support::*;

#[test]
fn the_highest_match_wins_and_unmatched_groups_come_last() {
    let run = pipe(
        configmap("1: [a]\n9: [ab]\n5: [b]"),
        "explain - --format json --group z --group a --group ab",
    );
    let expected = [
        json!(["ab", 9, "ab"]),
        json!(["a", 1, "a"]),
        json!(["z", null, null]),
    ];
    assert_eq!(
        run.rows("groups", |group| json!([
            group["id"],
            group["priority"],
            group["pattern"]
        ])),
        expected
    );
}

#[test]
fn the_market_follows_the_manifest() {
    for (spec, market) in [
        ("", "on-demand"),
        ("maxPrice: ''", "on-demand"),
        ("maxPrice: '0.1'", "spot"),
        ("gcpProvisioningModel: SPOT", "spot"),
        (
            "maxPrice: '0.1'\nmixedInstancesPolicy: {instances: [a]}",
            "on-demand",
        ),
        (
            "mixedInstancesPolicy: {onDemandAboveBase: 100}",
            "on-demand",
        ),
        ("mixedInstancesPolicy: {onDemandAboveBase: 0}", "spot"),
        (
            "mixedInstancesPolicy: {onDemandAboveBase: 0, onDemandBase: 1}",
            "mixed",
        ),
        ("mixedInstancesPolicy: {onDemandAboveBase: 20}", "mixed"),
    ] {
        let run = pipe(cluster() + &group("a", spec), "explain - --format json");
        assert_eq!(run.json()["groups"][0]["market"], market, "{spec}");
    }
}

#[test]
fn text_fits_a_terminal_even_with_the_ids_of_gce() {
    let spec = "autoscalePriority: 5\nzones: [us-central1-a]\nmachineType: n2-standard-8\nminSize: 1\nmaxSize: 20";
    let manifests =
        cluster().replace("aws", "gce\n  project: a-long-project-name") + &group("workers", spec);
    let run = pipe(manifests, "explain -")
        .quiet()
        .prints("a-workers-c-io")
        .prints("1-20")
        .prints("n2-standard-8");
    assert!(
        run.stdout.lines().all(|line| line.chars().count() <= 80),
        "{}",
        run.stdout
    );
}

#[test]
fn a_payload_that_does_not_load_gives_no_priorities() {
    let run = pipe(
        configmap("9: [a]\n1: ['(']"),
        "explain - --format json --group a",
    )
    .exits(1)
    .says("invalid-pattern");
    assert_eq!(run.ladder(), ["a null"]);
}
