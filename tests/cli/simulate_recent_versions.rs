//! Compares `simulate` with recorded runs of cluster-autoscaler 1.34.5, 1.35.2 and 1.36.1 and their
//! AWS provider.

use std::path::Path;

use serde_json::Value;

use crate::support::*;

/// The runs whose pods stayed pending for a reason that the manifests do not show.
const CAUSE_NOT_IN_MANIFESTS: [&str; 4] = [
    "denied-resize",
    "denied-describe",
    "cores-limit",
    "asg-absent",
];

fn simulate(run: &Path, truth: &Value) -> Value {
    let mut arguments = "simulate cluster.yaml --pod pod.yaml --format json".to_owned();
    if let Some(time) = truth["fails_after"].as_str() {
        arguments += &format!(" --fails-after {time}");
    }
    Dir::like(run.to_str().unwrap()).run(&arguments).json()
}

fn compare(run: &Path) {
    let truth: Value = serde_json::from_str(&read(run.join("truth.json"))).unwrap();
    if truth["pods"] == 0 || CAUSE_NOT_IN_MANIFESTS.contains(&file_name(run)) {
        return;
    }
    let report = simulate(run, &truth);
    let starts_with_reclaim = truth["events"][0][1] == "reclaimed";
    let Some(seconds) = truth["seconds_to_fallback"].as_u64() else {
        let answer = if starts_with_reclaim {
            &report["after_reclaim"]
        } else {
            &report
        };
        assert!(
            answer["falls_back"] == "sometimes" || answer["falls_back"] == "never",
            "{run:?}"
        );
        return;
    };

    let was_refused = seconds > 0 && truth["fails_after"].is_null();
    if was_refused {
        assert_eq!(report["falls_back"], "always", "{run:?}");
    }
    if truth["seconds_from"] == "the first scale-up" {
        let max = report["seconds"]["max"].as_u64().unwrap();
        assert!(seconds <= max, "{run:?}: {seconds} is later than {max}");
    }
}

#[test]
fn no_run_contradicts_the_simulation() {
    for version in ["1.34.5", "1.35.2", "1.36.1"] {
        let runs = entries(project(&format!(
            "testdata/recorded/aws-{version}/fallback"
        )));
        assert!(!runs.is_empty());
        for run in runs {
            compare(&run);
        }
    }
}
