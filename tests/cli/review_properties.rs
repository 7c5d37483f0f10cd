//! Properties of `review` that hold for randomly generated clusters.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::review::between;
use crate::support::*;

/// The spec of a group, from so few values that groups compete.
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
            "zones: [us-east-1a]",
            "zones: [us-east-1b]",
            "zones: [us-east-1a, us-east-1b]",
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

/// Each kind of pod, and whether it always falls back.
fn sure_kinds(manifests: &str) -> Vec<(String, bool)> {
    let run = pipe(manifests, "simulate - --allow spot-min-size --format json");
    if run.code == Some(2) {
        Vec::new()
    } else {
        run.rows("pods", |own| {
            (own["name"].to_string(), own["falls_back"] == "always")
        })
    }
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_simulate_loses_is_worse(base in prop::collection::vec(spec(), 2..6), changes in prop::collection::vec((0..6_usize, spec()), 1..3)) {
        let mut head = base.clone();
        for (at, spec) in changes {
            head.splice(at.min(head.len())..(at + 1).min(head.len()), [spec]);
        }
        let (base, head) = (documents(&base).concat(), documents(&head).concat());
        let after = sure_kinds(&head);
        if sure_kinds(&base).into_iter().any(|(name, is_sure)| is_sure && after.contains(&(name, false))) {
            between(&base, &head, "--fail-on error").exits(1);
        }
    }

    #[test]
    fn order_format_and_files_change_nothing(mut specs in prop::collection::vec(spec(), 1..5)) {
        let dir = Dir::new();
        dir.write("base/all.yaml", documents(&specs).concat());
        specs.iter_mut().for_each(|spec| spec.reverse());
        for (n, document) in documents(&specs).iter().rev().enumerate() {
            dir.write(&format!("head/moved/{n}.json"), to_json(document)[0].to_string());
        }
        dir.run("review head --base-path base --fail-on note").exits(0).prints("1 cluster unchanged");
    }
}
