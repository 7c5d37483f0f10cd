//! Compares `simulate` with the runs of a real cluster-autoscaler 1.30.0 in `testdata/recorded/autoscaler`.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;
use crate::why::{log, recorded, scaled_up_group};

/// The autoscaler scanned once a second in these runs.
const TWO_SCANS_IN_SECONDS: f64 = 2.0;

/// What the real autoscaler did in a run.
struct Observed {
    /// The time from the first attempt to the first attempt on the On-Demand group, if there was one.
    seconds_to_fallback: Option<f64>,
    spot_groups: usize,
}

fn observe(run: &str) -> Observed {
    let log = log(run);
    let mut first_attempt = None;
    let mut seconds_to_fallback = None;
    let mut spot_groups = BTreeSet::new();
    for line in log.lines() {
        let Some(group) = scaled_up_group(line) else {
            continue;
        };
        let time = seconds_since_midnight(line);
        let start = *first_attempt.get_or_insert(time);
        if group.contains("spot") {
            spot_groups.insert(group);
        } else if group.contains("ondemand") {
            seconds_to_fallback.get_or_insert(time - start);
        }
    }
    Observed {
        seconds_to_fallback,
        spot_groups: spot_groups.len(),
    }
}

/// Reads the time from a line that starts like `I1225 16:15:10.185468`.
fn seconds_since_midnight(line: &str) -> f64 {
    let time = line.split(' ').nth(1).unwrap();
    let parts: Vec<f64> = time.split(':').map(|part| part.parse().unwrap()).collect();
    parts[0] * 3600.0 + parts[1] * 60.0 + parts[2]
}

/// Simulates the failure of all Spot groups, with the autoscaler flags of a run.
fn simulate(run: &str, spot_groups: usize, options: &str) -> Value {
    let input =
        configmap("50: [spot]\n10: [ondemand]") + &deployment("v1.30.0", &recorded(run, "flags"));
    let groups: String = (0..spot_groups)
        .map(|n| format!("--group spot-{n} "))
        .collect();
    let arguments =
        format!("simulate - {groups} --group ondemand --unavailable spot --format json {options}");
    pipe(input, &arguments).json()
}

/// Allows the observed time to be outside the range by five percent or two scans, whichever is more.
#[track_caller]
fn assert_near_range(run: &str, observed: &Observed, range: &Value) {
    let (Some(min), Some(max)) = (range["min"].as_f64(), range["max"].as_f64()) else {
        panic!("{run}: {range} is not a range");
    };
    let seconds = observed.seconds_to_fallback.unwrap();
    let tolerance = TWO_SCANS_IN_SECONDS.max(0.05 * seconds);
    assert!(
        (min - tolerance..=max + tolerance).contains(&seconds),
        "{run}: {seconds} s is not near {range}"
    );
}

#[test]
fn real_fallback_times_are_near_the_simulated_range() {
    for (run, options) in [
        ("fallback-timeout-1", ""),
        ("fallback-timeout-1-default-v", ""),
        ("fallback-grpc-timeout-1", ""),
        ("fallback-no-machine-nonempty-1", ""),
        ("fallback-timeout-3", ""),
        ("fallback-advice-backoff-3", ""),
        ("fallback-quick-1", "--fails-after 6s"),
        ("fallback-quick-3", "--fails-after 6s"),
        ("fallback-quick-3-mid-scan", "--fails-after 5.5s"),
        ("fallback-refused-3", "--fails-after 1ms"),
    ] {
        let observed = observe(run);
        let simulated = simulate(run, observed.spot_groups, options);
        assert_eq!(simulated["falls_back"], "always", "{run}");
        assert_near_range(run, &observed, &simulated["seconds"]);
    }
}

#[test]
fn simulate_says_never_where_the_real_autoscaler_kept_retrying_spot_groups() {
    for run in ["fallback-never-3", "fallback-edge-3"] {
        let observed = observe(run);
        assert_eq!(observed.seconds_to_fallback, None, "{run}");
        assert_eq!(observed.spot_groups, 3, "{run}");
        assert_eq!(simulate(run, 3, "")["falls_back"], "never", "{run}");
    }
}

#[test]
fn with_balancing_many_pods_fall_back_after_one_round() {
    let run = "fallback-balanced-3";
    let observed = observe(run);
    let simulated = simulate(run, observed.spot_groups, "");
    assert_near_range(run, &observed, &simulated["with_many_pods"]["seconds"]);
}
