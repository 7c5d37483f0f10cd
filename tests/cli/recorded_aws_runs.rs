//! Compares `explain` and `simulate` with recorded runs of cluster-autoscaler 1.30.0 and its AWS provider.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::support::*;

fn truth(run: &Path) -> Value {
    serde_json::from_str(&read(run.join("truth.json"))).unwrap()
}

fn answer(run: &Path, arguments: &str) -> Value {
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
        .map(|own| own.as_str().unwrap())
        .collect()
}

#[test]
fn our_first_choice_is_the_real_one() {
    let runs = entries(project("testdata/recorded/aws/first-choice"));
    let mut sure = 0;
    for run in &runs {
        let (truth, ours) = (truth(run), answer(run, "explain"));
        let priority = |id: &str| {
            &ours["groups"]
                .as_array()
                .unwrap()
                .iter()
                .find(|own| own["id"] == id)
                .unwrap()["priority"]
        };
        let fitting = strings(&ours["pods"][0]["groups"]);
        let top = BTreeSet::from_iter(
            fitting
                .iter()
                .copied()
                .filter(|id| priority(id) == priority(fitting[0])),
        );
        let is_sure = ours["pods"][0]["unsure"][0].is_null();
        let may_doubt = !truth["live_nodes"][0].is_null() || file_name(run) == "type-unknown";
        assert!(
            top == BTreeSet::from_iter(strings(&truth["top"])) || (may_doubt && !is_sure),
            "{run:?}: {top:?}"
        );
        sure += usize::from(is_sure);
    }
    assert!(sure * 2 > runs.len(), "{sure}");
}

#[test]
fn real_fallbacks_lie_in_our_range() {
    for run in entries(project("testdata/recorded/aws/fallback")) {
        let truth = truth(&run);
        let option = truth["fails_after"]
            .as_str()
            .map(|time| format!("--fails-after {time}"))
            .unwrap_or_default();
        let ours = answer(&run, &format!("simulate {option}"));
        let ours = if file_name(&run).ends_with("balanced") {
            &ours["with_many_pods"]
        } else {
            &ours
        };
        let seconds = truth["seconds_to_fallback"].as_u64();
        assert_eq!(ours["falls_back"] == "always", seconds.is_some(), "{run:?}");
        if seconds.is_some() && truth["seconds_from"] == "the first scale-up" {
            assert!(
                (ours["seconds"]["min"].as_u64()..=ours["seconds"]["max"].as_u64())
                    .contains(&seconds),
                "{run:?}"
            );
        }
    }
}
