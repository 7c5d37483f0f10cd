//! Properties of `review` that hold for randomly generated clusters.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::review::between;
use crate::support::*;

/// The spec of a group, drawn from few values so that groups often compete for the same pods.
fn spec() -> impl Strategy<Value = Vec<&'static str>> {
    let choices: [&[&str]; 7] = [
        &[
            "autoscalePriority: 10",
            "autoscalePriority: 50",
            "autoscalePriority: 90",
        ],
        &["", "maxPrice: '1'"],
        &["minSize: 0", "minSize: 1"],
        &["maxSize: 9", "maxSize: 9", "maxSize: 1"],
        &[
            "subnets: [us-east-1a]",
            "subnets: [us-east-1b]",
            "subnets: [us-east-1a, us-east-1b]",
        ],
        &[
            "",
            "",
            "taints: ['a=b:NoSchedule']",
            "nodeLabels: {pool: db}",
        ],
        &[
            "machineType: m6i.large",
            "machineType: m6i.large",
            "machineType: m7g.large",
        ],
    ];
    Vec::from(choices.map(prop::sample::select))
}

fn documents(specs: &[Vec<&str>]) -> Vec<String> {
    specs
        .iter()
        .enumerate()
        .map(|(n, spec)| group(&format!("g{n}"), &spec.join("\n")))
        .chain([cluster()])
        .collect()
}

/// For each class of pods, whether it always falls back.
fn always_falls_back(manifests: &str) -> BTreeMap<String, bool> {
    let run = pipe(manifests, "simulate - --allow spot-min-size --format json");
    // A generated cluster may have no Spot group, and then there is nothing to simulate.
    if run.code == Some(2) {
        return BTreeMap::new();
    }
    BTreeMap::from_iter(run.rows("pods", |class| {
        (class["name"].to_string(), class["falls_back"] == "always")
    }))
}

fn loses_a_fallback(base: &str, head: &str) -> bool {
    let before = always_falls_back(base);
    let after = always_falls_back(head);
    before
        .iter()
        .any(|(class, always)| *always && after.get(class) == Some(&false))
}

proptest! {
    #![proptest_config(Config {
        cases: 120,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn review_fails_whenever_simulate_loses_a_fallback(
        base in prop::collection::vec(spec(), 2..6),
        changes in prop::collection::vec((0..6_usize, spec()), 1..3),
    ) {
        let mut head = base.clone();
        for (index, spec) in changes {
            if index < head.len() {
                head[index] = spec;
            } else {
                head.push(spec);
            }
        }
        let base = documents(&base).concat();
        let head = documents(&head).concat();
        if loses_a_fallback(&base, &head) {
            between(&base, &head, "--fail-on error").exits(1);
        }
    }

    #[test]
    fn reordering_reformatting_and_moving_manifests_is_no_change(
        mut specs in prop::collection::vec(spec(), 1..5),
    ) {
        let dir = Dir::new();
        dir.write("base/all.yaml", documents(&specs).concat());
        for spec in &mut specs {
            spec.reverse();
        }
        for (n, document) in documents(&specs).iter().rev().enumerate() {
            dir.write(&format!("head/moved/{n}.json"), to_json(document)[0].to_string());
        }
        dir.run("review head --base-path base --fail-on note")
            .exits(0)
            .prints("1 cluster unchanged");
    }
}
