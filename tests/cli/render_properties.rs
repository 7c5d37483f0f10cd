//! A seeded property test: the rendered patterns give every group the priority in its manifest.
//! It matches with `regex_automata` directly, so that a bug in our matching cannot hide one here.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use regex_automata::meta::Regex;

use crate::support::*;

/// Group names with priorities. The names are made from so few parts that one often contains
/// another, or differs from it only where that has a dot.
fn similar_groups() -> impl Strategy<Value = BTreeMap<String, i64>> {
    let name =
        prop::string::string_regex("(gpu-|x)?(nodes|m5[.x-]large|a[.a]a)(-a|[.]c[.]io)?").unwrap();
    let priority = prop_oneof![0..4_i64, -1..32_768_i64];
    prop::collection::btree_map(name, priority, 1..12)
}

fn gce_id(zone: &str, name: &str) -> String {
    let zones = "https://www.googleapis.com/compute/v1/projects/p/zones";
    let instance_group = format!("{zone}-{name}-c.io").replace('.', "-");
    format!("{zones}/us-x1-{zone}/instanceGroups/{instance_group}")
}

/// The IDs under which the autoscaler knows a group.
fn ids(cloud: &str, name: &str) -> Vec<String> {
    match cloud {
        "aws" => vec![format!("{name}.c.io")],
        "hetzner" => vec![name.to_owned()],
        _ => vec![gce_id("a", name), gce_id("b", name)],
    }
}

fn manifests(cloud: &str, priorities: &BTreeMap<String, i64>) -> String {
    let mut text = cluster().replace("aws", &format!("{cloud}\n  project: p"));
    for (name, priority) in priorities {
        let spec = format!("autoscalePriority: {priority}\nzones: [us-x1-a, us-x1-b]");
        text += &group(name, &spec);
    }
    text
}

/// The compiled patterns of each priority in a rendered ConfigMap.
fn compile_tiers(rendered: &str) -> BTreeMap<i64, Regex> {
    let object = &to_json(rendered)[0];
    let payload = object["data"]["priorities"].as_str().unwrap();
    let tiers: BTreeMap<i64, Vec<String>> = serde_yaml::from_str(payload).unwrap();
    tiers
        .into_iter()
        .map(|(priority, patterns)| (priority, Regex::new_many(&patterns).unwrap()))
        .collect()
}

fn highest_match(tiers: &BTreeMap<i64, Regex>, id: &str) -> Option<i64> {
    let (priority, _) = tiers.iter().rfind(|(_, patterns)| patterns.is_match(id))?;
    Some(*priority)
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn each_group_gets_the_priority_in_its_manifest(
        mut priorities in similar_groups(),
        cloud in prop::sample::select(&["aws", "gce", "hetzner"]),
        style in prop::sample::select(&["auto", "anchored"]),
    ) {
        // GCE turns dots into dashes, so `m5.large` and `m5-large` could not both exist.
        priorities.retain(|name, _| cloud != "gce" || !name.contains("m5-"));
        prop_assume!(!priorities.is_empty());
        let manifests = manifests(cloud, &priorities);

        let rendered = pipe(&manifests, &format!("render - --style {style}")).exits(0).stdout;
        let tiers = compile_tiers(&rendered);
        for (name, &priority) in &priorities {
            for id in ids(cloud, name) {
                prop_assert_eq!(highest_match(&tiers, &id), Some(priority), "{} in\n{}", id, rendered);
            }
        }

        let repository = manifests + "---\n" + &rendered;
        pipe(repository, "check - --fail-on error --autoscaler-version 1.34").exits(0);
    }
}
