//! A seeded property test: the rendered patterns give every group the priority in its manifest.
//! It matches with `regex_automata` directly, so that a bug in our matching cannot hide one here.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex_automata::meta::Regex;
use serde_json::Value;

use crate::support::*;

/// Names from so few parts that one is often inside another, or differs only where a dot is.
fn look_alikes() -> impl Strategy<Value = BTreeMap<String, i64>> {
    let name =
        proptest::string::string_regex("(gpu-|x)?(nodes|m5[.x-]large|a[.a]a)(-a|[.]c[.]io)?")
            .unwrap();
    proptest::collection::btree_map(name, prop_oneof![0..4_i64, -1..32_768_i64], 1..12)
}

fn ids(cloud: &str, name: &str) -> Vec<String> {
    let on_gce = |zone| {
        let name = format!("{zone}-{name}-c.io").replace('.', "-");
        format!(
            "https://www.googleapis.com/compute/v1/projects/p/zones/us-x1-{zone}/instanceGroups/{name}"
        )
    };
    match cloud {
        "aws" => vec![format!("{name}.c.io")],
        "hetzner" => vec![name.to_owned()],
        _ => ["a", "b"].map(on_gce).into(),
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_group_gets_the_priority_that_it_asked_for(
        mut wishes in look_alikes(),
        cloud in prop::sample::select(&["aws", "gce", "hetzner"]),
        style in prop::sample::select(&["auto", "anchored"]),
    ) {
        // GCE turns dots into dashes, and would refuse the second of two such groups.
        wishes.retain(|name, _| cloud != "gce" || !name.contains("m5-"));
        prop_assume!(!wishes.is_empty());
        let spec = |priority| format!("autoscalePriority: {priority}\nzones: [us-x1-a, us-x1-b]");
        let manifests = cluster().replace("aws", &format!("{cloud}\n  project: p"))
            + &wishes.iter().map(|(name, priority)| group(name, &spec(priority))).collect::<String>();

        let rendered = pipe(&manifests, &format!("render - --style {style}")).exits(0).stdout;
        let payload = to_json(&rendered)[0]["data"]["priorities"].as_str().unwrap().to_owned();
        let tiers: BTreeMap<i64, Vec<String>> = serde_yaml::from_str(&payload).unwrap();
        let tiers: Vec<_> = tiers.iter().map(|(key, patterns)| (key, Regex::new_many(patterns).unwrap())).collect();
        for (name, wish) in &wishes {
            for id in ids(cloud, name) {
                let highest = tiers.iter().rfind(|(_, patterns)| patterns.is_match(&id)).map(|&(key, _)| key);
                prop_assert_eq!(highest, Some(wish), "{} in\n{}", id, payload);
            }
        }
        pipe(manifests + "---\n" + &rendered, "check - --fail-on error --autoscaler-version 1.34").exits(0);
    }
}
