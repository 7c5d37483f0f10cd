//! The model of `simulate` against runs of a real cluster-autoscaler 1.30.0.

use serde_json::Value;

use crate::support::*;
use crate::why::{log, recorded};

/// The autoscaler scanned once a second in these runs.
const TWO_SCANS: f64 = 2.0;

/// Seconds from the first attempt to the first one on the On-Demand group, and the number of Spot groups.
fn real(run: &str) -> (Option<f64>, usize) {
    let log = log(&format!("fallback-{run}"));
    let attempts = log.lines().filter_map(|line| {
        let group = line
            .split_once("] Scale-up: setting group ")?
            .1
            .split(' ')
            .next()?;
        Some((
            line[6..21]
                .split(':')
                .fold(0.0, |sum, part| sum * 60.0 + part.parse::<f64>().unwrap()),
            group,
        ))
    });
    let attempts: Vec<(f64, &str)> = attempts.collect();
    let spot: std::collections::BTreeSet<_> = attempts
        .iter()
        .map(|own| own.1)
        .filter(|id| id.contains("spot"))
        .collect();
    (
        attempts
            .iter()
            .find(|own| own.1.contains("ondemand"))
            .map(|own| own.0 - attempts[0].0),
        spot.len(),
    )
}

fn modelled(run: &str, count: usize, options: &str) -> Value {
    let flags = recorded(&format!("fallback-{run}"), "flags");
    let groups: String = (0..count).map(|n| format!("--group spot-{n} ")).collect();
    let input = configmap("50: [spot]\n10: [ondemand]") + &deployment("v1.30.0", &flags);
    pipe(
        input,
        &format!("simulate - {groups} --group ondemand --unavailable spot --format json {options}"),
    )
    .json()
}

fn assert_within(run: &str, seconds: f64, range: &Value) {
    let [min, max] = ["min", "max"].map(|end| {
        range[end]
            .as_f64()
            .unwrap_or_else(|| panic!("{run}: {range}"))
    });
    let slack = TWO_SCANS.max(0.05 * seconds);
    assert!(
        (min - slack..=max + slack).contains(&seconds),
        "{run}: {seconds} s is not near {range}"
    );
}

#[test]
fn real_times_lie_within_five_percent_or_two_scans_of_our_range() {
    for (run, options) in [
        ("timeout-1", ""),
        ("timeout-1-default-v", ""),
        ("grpc-timeout-1", ""),
        ("no-machine-nonempty-1", ""),
        ("timeout-3", ""),
        ("advice-backoff-3", ""),
        ("quick-1", "--fails-after 6s"),
        ("quick-3", "--fails-after 6s"),
        ("quick-3-mid-scan", "--fails-after 5.5s"),
        ("refused-3", "--fails-after 1ms"),
    ] {
        let (seconds, count) = real(run);
        let result = modelled(run, count, options);
        assert_eq!(result["falls_back"], "always", "{run}");
        assert_within(run, seconds.unwrap(), &result["seconds"]);
    }
}

#[test]
fn where_the_real_one_went_round_we_say_never() {
    for run in ["never-3", "edge-3"] {
        assert_eq!(real(run), (None, 3));
        assert_eq!(modelled(run, 3, "")["falls_back"], "never", "{run}");
    }
}

#[test]
fn with_balancing_many_pods_fall_back_after_one_round() {
    let (seconds, count) = real("balanced-3");
    assert_within(
        "balanced-3",
        seconds.unwrap(),
        &modelled("balanced-3", count, "")["with_many_pods"]["seconds"],
    );
}
