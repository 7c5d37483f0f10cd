//! Compares `explain` and `simulate` with recorded runs of cluster-autoscaler 1.30.0 and its AWS provider.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// What the real autoscaler did in this run.
fn recorded_outcome(run: &Path) -> Value {
    serde_json::from_str(&read(run.join("truth.json"))).unwrap()
}

fn predict(run: &Path, arguments: &str) -> Value {
    let daemons = if run.join("daemonsets.yaml").exists() {
        "--pod daemonsets.yaml"
    } else {
        ""
    };
    Dir::like(run.to_str().unwrap())
        .run(&format!(
            "{arguments} cluster.yaml --pod pod.yaml {daemons} --format json"
        ))
        .json()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item.as_str().unwrap())
        .collect()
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

fn priority<'a>(explanation: &'a Value, id: &str) -> &'a Value {
    let groups = explanation["groups"].as_array().unwrap();
    let group = groups.iter().find(|group| group["id"] == id).unwrap();
    &group["priority"]
}

#[test]
fn explain_predicts_the_first_choice_of_the_real_autoscaler() {
    let runs = entries(project("testdata/recorded/aws/first-choice"));
    let mut certain_count = 0;
    for run in &runs {
        let outcome = recorded_outcome(run);
        let explanation = predict(run, "explain");
        let is_certain = explanation["pods"][0]["unsure"][0].is_null();
        // The manifests do not describe running nodes or unknown machine types. There, a prediction
        // may be wrong if it says that it is uncertain.
        let may_be_uncertain =
            !outcome["live_nodes"][0].is_null() || file_name(run) == "type-unknown";
        if is_certain || !may_be_uncertain {
            let expected = BTreeSet::from_iter(strings(&outcome["top"]));
            assert_eq!(first_choices(&explanation), expected, "{run:?}");
        }
        if is_certain {
            certain_count += 1;
        }
    }
    assert!(
        certain_count * 2 > runs.len(),
        "only {certain_count} predictions are certain"
    );
}

#[test]
fn real_fallback_times_lie_in_the_simulated_range() {
    for run in entries(project("testdata/recorded/aws/fallback")) {
        let outcome = recorded_outcome(&run);
        let report = match outcome["fails_after"].as_str() {
            Some(time) => predict(&run, &format!("simulate --fails-after {time}")),
            None => predict(&run, "simulate"),
        };
        let simulated = if file_name(&run).ends_with("balanced") {
            &report["with_many_pods"]
        } else {
            &report
        };
        let Some(seconds) = outcome["seconds_to_fallback"].as_u64() else {
            assert_ne!(simulated["falls_back"], "always", "{run:?}");
            continue;
        };
        let is_timeout = outcome["fails_after"].is_string();
        let expected = if is_timeout { "sometimes" } else { "always" };
        assert_eq!(simulated["falls_back"], expected, "{run:?}");
        if outcome["seconds_from"] == "the first scale-up" {
            let min = simulated["seconds"]["min"].as_u64().unwrap();
            let max = simulated["seconds"]["max"].as_u64().unwrap();
            assert!((min..=max).contains(&seconds), "{run:?}: {seconds}");
        }
    }
}
