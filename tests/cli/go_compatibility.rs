//! Payloads and patterns load as they do in Go, by the recorded answers of its libraries.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::*;

fn recorded(name: &str) -> Value {
    serde_json::from_str(&read(project("testdata/recorded").join(name))).unwrap()
}

fn is_rejected(payload: &str, version: &str) -> bool {
    let run = pipe(
        json_configmap(payload),
        &format!("check --live - --format json --autoscaler-version {version}"),
    );
    let voids = |finding: &Value| {
        let rule = finding["rule"].as_str().unwrap();
        finding["severity"] == "error"
            && ["invalid-payload", "quoted-priority", "invalid-pattern"].contains(&rule)
    };
    run.rows("findings", voids).contains(&true)
}

/// Each pattern's highest priority, which a diff against no ConfigMap lists.
fn loaded(payload: &str, version: &str) -> BTreeMap<String, i64> {
    let dir = Dir::new();
    dir.write("none", "apiVersion: v1\nkind: List\nitems: []");
    let run = dir.pipe(
        json_configmap(payload),
        &format!("diff - --live none --format json --autoscaler-version {version}"),
    );
    let pair = |change: &Value| {
        (
            change["pattern"].as_str().unwrap().to_owned(),
            change["desired"].as_i64().unwrap(),
        )
    };
    run.rows("changes", pair).into_iter().collect()
}

#[test]
fn every_recorded_payload_loads_as_in_both_generations() {
    for case in recorded("payloads.json").as_array().unwrap() {
        for (generation, version) in [("until_1_34", "1.34"), ("from_1_35", "1.35")] {
            let (payload, answer) = (case["payload"].as_str().unwrap(), &case[generation]);
            assert_eq!(
                is_rejected(payload, version),
                answer["loads"] == false,
                "{version}: {case}"
            );

            let Some(tiers) = answer["tiers"].as_object() else {
                continue;
            };
            let mut expected = BTreeMap::new();
            for (key, patterns) in tiers {
                for pattern in patterns.as_array().into_iter().flatten() {
                    let highest = expected
                        .entry(pattern.as_str().unwrap().to_owned())
                        .or_insert(i64::MIN);
                    *highest = key.parse::<i64>().unwrap().max(*highest);
                }
            }
            assert_eq!(loaded(payload, version), expected, "{version}: {case}");
        }
    }
}

#[test]
fn every_recorded_pattern_matches_as_in_go() {
    let recorded = recorded("regexps.json");
    let sorted = |ids: &Value| {
        let mut ids: Vec<String> = serde_json::from_value(ids.clone()).unwrap();
        ids.sort();
        ids
    };
    let dir = Dir::new();
    let ids: Vec<String> = sorted(&recorded["ids"])
        .iter()
        .map(|id| format!("--group={id}"))
        .collect();
    for case in recorded["cases"].as_array().unwrap() {
        dir.write(
            "configmap.json",
            json_configmap(&format!("1: [{}]", case["pattern"])),
        );
        let arguments = ["explain", "configmap.json", "--format", "json"]
            .into_iter()
            .chain(ids.iter().map(|id| &**id));
        let run = dir.run_with(&arguments.collect::<Vec<_>>());
        if case["compiles"] == true {
            let matched = run.exits(0).rows("groups", |group| {
                (group["priority"] == 1).then(|| group["id"].clone())
            });
            assert_eq!(
                sorted(&matched.into_iter().flatten().collect()),
                sorted(&case["matches"]),
                "{case}"
            );
        } else {
            run.exits(1).says("invalid-pattern");
        }
    }
}

/// One case of each kind on which we once disagreed with Go.
#[test]
fn rare_corners_load_as_in_go() {
    for (payload, rejected) in [
        ("{}:", false),
        ("1: [a]\n%BAD", true),
        ("1: [!!timestamp 2001-13-40]", true),
    ] {
        assert_eq!(is_rejected(payload, "1.34"), rejected, "{}", json!(payload));
    }
}

#[test]
fn with_no_version_known_it_must_load_in_every_one() {
    for (payload, rule) in [
        ("\"10\": [a]", "quoted-priority"),
        ("1.5: [a]", "invalid-payload"),
    ] {
        pipe(configmap(payload), "check -")
            .exits(1)
            .prints(&format!("error[{rule}]"));
    }
}
