//! Payloads and patterns are parsed as Go's libraries parse them, according to those libraries' recorded answers.
//!
//! The autoscaler changed its YAML library in 1.35, so each payload has two answers.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::support::*;

/// The rules whose errors mean that the autoscaler rejects the whole payload.
const REJECTING_RULES: [&str; 3] = ["invalid-payload", "quoted-priority", "invalid-pattern"];

fn recorded_answers(name: &str) -> Value {
    serde_json::from_str(&testdata::read(&format!("recorded/{name}"))).unwrap()
}

fn is_rejected(payload: &str, version: &str) -> bool {
    let arguments = format!("check --live - --format json --autoscaler-version {version}");
    let run = pipe(json_configmap(payload), &arguments);
    run.rows("findings", rejects_payload).contains(&true)
}

fn rejects_payload(finding: &Value) -> bool {
    finding["severity"] == "error" && REJECTING_RULES.contains(&finding["rule"].as_str().unwrap())
}

/// Returns the highest priority of each pattern. A diff against a missing ConfigMap lists them all.
fn our_priorities(payload: &str, version: &str) -> BTreeMap<String, i64> {
    let dir = Dir::new();
    dir.write("none", "apiVersion: v1\nkind: List\nitems: []");
    let arguments = format!("diff - --live none --format json --autoscaler-version {version}");
    let run = dir.pipe(json_configmap(payload), &arguments);

    let mut priorities = BTreeMap::new();
    for change in run.rows("changes", Value::clone) {
        let pattern = change["pattern"].as_str().unwrap();
        priorities.insert(pattern.to_owned(), change["desired"].as_i64().unwrap());
    }
    priorities
}

/// Returns the highest priority of each pattern, or `None` if Go rejected the payload.
fn go_priorities(answer: &Value) -> Option<BTreeMap<String, i64>> {
    let mut priorities = BTreeMap::new();
    for (priority, patterns) in answer["tiers"].as_object()? {
        let priority: i64 = priority.parse().unwrap();
        // Go prints an empty tier as null.
        for pattern in patterns.as_array().into_iter().flatten() {
            let pattern = pattern.as_str().unwrap().to_owned();
            let highest = priorities.entry(pattern).or_insert(priority);
            *highest = priority.max(*highest);
        }
    }
    Some(priorities)
}

fn sorted_strings(array: &Value) -> Vec<String> {
    let mut strings: Vec<String> = serde_json::from_value(array.clone()).unwrap();
    strings.sort();
    strings
}

/// Returns the sorted ids of the groups to which `explain` gives priority 1.
fn matched_ids(run: &Run) -> Vec<String> {
    let mut groups = run.rows("groups", Value::clone);
    groups.retain(|group| group["priority"] == 1);
    sorted_strings(&groups.iter().map(|group| group["id"].clone()).collect())
}

#[test]
fn every_recorded_payload_loads_as_it_does_with_both_yaml_libraries() {
    for case in recorded_answers("payloads.json").as_array().unwrap() {
        let payload = case["payload"].as_str().unwrap();
        for (key, version) in [("until_1_34", "1.34"), ("from_1_35", "1.35")] {
            let answer = &case[key];
            assert_eq!(
                is_rejected(payload, version),
                answer["loads"] == false,
                "{version}: {case}"
            );
            if let Some(expected) = go_priorities(answer) {
                assert_eq!(
                    our_priorities(payload, version),
                    expected,
                    "{version}: {case}"
                );
            }
        }
    }
}

#[test]
fn every_recorded_pattern_matches_the_same_ids_as_in_go() {
    let answers = recorded_answers("regexps.json");
    let ids = sorted_strings(&answers["ids"]);
    let group_options: Vec<String> = ids.iter().map(|id| format!("--group={id}")).collect();
    let mut arguments = vec!["explain", "configmap.json", "--format", "json"];
    arguments.extend(group_options.iter().map(String::as_str));

    let dir = Dir::new();
    for case in answers["cases"].as_array().unwrap() {
        dir.write(
            "configmap.json",
            json_configmap(&format!("1: [{}]", case["pattern"])),
        );
        let run = dir.run_with(&arguments);
        if case["compiles"] == true {
            assert_eq!(
                matched_ids(&run.exits(0)),
                sorted_strings(&case["matches"]),
                "{case}"
            );
        } else {
            run.exits(1).says("invalid-pattern");
        }
    }
}

#[test]
fn an_empty_flow_mapping_followed_by_a_colon_is_accepted() {
    assert!(!is_rejected("{}:", "1.34"));
}

#[test]
fn an_unknown_directive_after_the_document_is_rejected() {
    assert!(is_rejected("1: [a]\n%BAD", "1.34"));
}

#[test]
fn an_invalid_timestamp_is_rejected() {
    assert!(is_rejected("1: [!!timestamp 2001-13-40]", "1.34"));
}

#[test]
fn without_a_known_version_a_payload_must_load_in_every_version() {
    pipe(configmap("\"10\": [a]"), "check -")
        .exits(1)
        .prints("error[quoted-priority]");
    pipe(configmap("1.5: [a]"), "check -")
        .exits(1)
        .prints("error[invalid-payload]");
}
