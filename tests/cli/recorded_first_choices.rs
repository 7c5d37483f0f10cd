//! Compares `explain` with the first choices of cluster-autoscaler 1.34 to 1.36 and its AWS provider.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn run_on(run: &Path, command: &str, options: &str) -> Run {
    Dir::like(run.to_str().unwrap()).run(&format!(
        "{command} cluster.yaml --pod pod.yaml --format json {options}"
    ))
}

fn strings(list: &Value) -> Vec<&str> {
    let items = list.as_array().unwrap();
    items.iter().map(|item| item.as_str().unwrap()).collect()
}

fn priority<'a>(explanation: &'a Value, id: &str) -> &'a Value {
    let groups = explanation["groups"].as_array().unwrap();
    let group = groups.iter().find(|group| group["id"] == id).unwrap();
    &group["priority"]
}

/// The groups with the highest priority among those that fit the pod.
fn first_choices(explanation: &Value) -> BTreeSet<&str> {
    let fitting = strings(&explanation["pods"][0]["groups"]);
    let mut choices = BTreeSet::new();
    for id in &fitting {
        if priority(explanation, id) == priority(explanation, fitting[0]) {
            choices.insert(*id);
        }
    }
    choices
}

/// Returns how our answer differs from a recorded run, if it does.
fn disagreement(run: &Path, options: &str) -> Option<String> {
    let outcome: Value = serde_json::from_str(&read(run.join("truth.json"))).unwrap();
    let explanation = run_on(run, "explain", options).json();

    // The manifests do not describe running nodes or unknown machine types.
    let may_be_unsure =
        !outcome["live_nodes"][0].is_null() || file_name(run).starts_with("type-unknown");
    if may_be_unsure && !explanation["pods"][0]["unsure"][0].is_null() {
        return None;
    }

    let expected = BTreeSet::from_iter(strings(&outcome["top"]));
    if expected.is_empty() {
        let rule = if outcome["error"].is_null() {
            "no-group-fits"
        } else {
            "no-template"
        };
        let rules = run_on(run, "check", options).rules_above_note();
        if rules.iter().any(|reported| reported == rule) {
            return None;
        }
        return Some(format!("no group could grow, but `check` lacks {rule}"));
    }

    let actual = first_choices(&explanation);
    if actual == expected {
        return None;
    }
    Some(format!("{actual:?} instead of {expected:?}"))
}

fn assert_agreement(version: &str, options: &str) {
    let runs = entries(project(&format!(
        "testdata/recorded/aws-{version}/first-choice"
    )));
    assert!(!runs.is_empty());
    let mut disagreements = Vec::new();
    for run in &runs {
        if let Some(difference) = disagreement(run, options) {
            disagreements.push(format!("{}: {difference}", file_name(run)));
        }
    }
    assert!(disagreements.is_empty(), "{disagreements:#?}");
}

#[test]
fn first_choices_agree_with_autoscaler_1_34() {
    assert_agreement("1.34.5", "");
}

#[test]
fn first_choices_agree_with_autoscaler_1_35() {
    assert_agreement("1.35.2", "");
}

#[test]
fn first_choices_agree_with_autoscaler_1_36() {
    assert_agreement("1.36.1", "--kops-version 1.36");
}
