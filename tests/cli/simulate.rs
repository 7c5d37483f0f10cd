//! Whether and when the autoscaler falls back.

use serde_json::{Value, json};

use crate::support::*;

fn spot_groups(count: usize) -> String {
    let failing: String = (0..count)
        .map(|n| spot(&format!("spot{n}"), 50, ""))
        .collect();
    cluster() + &failing + &sized("ondemand", 40, "")
}

fn simulate(manifests: &str, options: &str) -> Run {
    pipe(manifests, &format!("simulate - --format json {options}"))
}

fn times([min, median, max]: [u64; 3]) -> Value {
    json!({"min": min, "median": median, "max": max})
}

#[test]
fn the_table_in_the_docs_is_what_the_model_gives() {
    let page = read(project("docs/simulate.md"));
    let rows = page
        .lines()
        .skip_while(|line| !line.starts_with("| an attempt fails after"))
        .skip(2);
    let rows: Vec<Vec<&str>> = rows
        .take_while(|line| line.starts_with('|'))
        .map(|line| line.split('|').map(str::trim).collect())
        .collect();
    assert_eq!(rows.len(), 3);
    for row in rows {
        let cell = |count: usize| {
            let result = simulate(&spot_groups(count), &format!("--fails-after {}", row[1])).json();
            let (min, max) = (&result["seconds"]["min"], &result["seconds"]["max"]);
            match result["falls_back"].as_str().unwrap() {
                "always" if min == max => min.to_string(),
                "always" => format!("{min} to {max}"),
                other => other.to_owned(),
            }
        };
        assert_eq!([1, 2, 3].map(cell), row[2..5]);
        let first: usize = row[5].strip_prefix("n = ").unwrap().parse().unwrap();
        assert!(
            cell(first) == "never" && cell(first - 1) != "never",
            "{row:?}"
        );
    }
}

#[test]
fn a_fallback_may_be_unsure_or_undecided() {
    let options = "--fails-after 1m --node-group-backoff-reset-timeout 30m";
    assert_eq!(
        simulate(&spot_groups(20), options).exits(1).json()["falls_back"],
        "sometimes"
    );
    simulate(&spot_groups(26), options).refuses("cannot tell");
}

#[test]
fn the_failure_time_defaults_by_cloud_and_version() {
    let (aws, timed) = (
        spot_groups(1),
        spot_groups(1).replace("    enabled", "    maxNodeProvisionTime: 7m\n    enabled"),
    );
    for (manifests, options, seconds) in [
        (&aws, "", 60),
        (&aws, "--autoscaler-version 1.23", 900),
        (&aws.replace("aws", "hetzner"), "", 0),
        (&aws.replace("aws", "azure"), "", 900),
        (&timed.replace("aws", "azure"), "", 420),
        (
            &timed.replace("aws", "azure"),
            "--max-node-provision-time 1m30s",
            90,
        ),
    ] {
        assert_eq!(
            simulate(manifests, options).json()["fails_after_seconds"],
            seconds
        );
    }
}

#[test]
fn each_timer_counts() {
    for (options, seconds) in [
        ("--scan-interval 1m", 5760),
        ("--initial-node-group-backoff-duration 16m", 1820),
        ("--initial-node-group-backoff-duration 10m", 3640),
    ] {
        assert_eq!(
            simulate(&spot_groups(2), &format!("--fails-after 15m {options}")).json()["seconds"]["min"],
            seconds
        );
    }
    for options in [
        "--max-node-group-backoff-duration 15m",
        "--node-group-backoff-reset-timeout 20m",
    ] {
        assert_eq!(
            simulate(&spot_groups(2), &format!("--fails-after 15m {options}")).json()["falls_back"],
            "never"
        );
    }
}

#[test]
fn candidates_are_chosen_as_in_the_autoscaler() {
    let same_tier = simulate(&(spot_groups(1) + &sized("peer", 50, "")), "").json();
    assert_eq!(
        (&same_tier["seconds"]["min"], &same_tier["seconds"]["max"]),
        (&json!(0), &json!(92))
    );

    for size in ["maxSize: 0", "minSize: 3\nmaxSize: 3"] {
        let with_full = spot_groups(1) + &group("full", &format!("autoscalePriority: 99\n{size}"));
        assert_eq!(
            simulate(&with_full, "").json()["seconds"],
            times([10, 70, 92])
        );
    }

    let unmatched = simulate(
        &configmap("9: [a]\n1: [b]"),
        "--group a --group b --group z --unavailable a|b --fails-after 1m",
    );
    assert_eq!(
        (&unmatched.json()["fallback"], &unmatched.json()["seconds"]),
        (&json!(["z"]), &times([140, 160, 180]))
    );
    assert_eq!(
        simulate(&spot_groups(1), "--unavailable .").exits(1).json()["falls_back"],
        "never"
    );
}

#[test]
fn within_fails_a_slower_fallback() {
    simulate(&spot_groups(3), "--within 3m56s").exits(0);
    simulate(&spot_groups(3), "--within 3m55s").exits(1);
}

#[test]
fn the_seed_decides_the_picture() {
    let picture = |seed: u32| {
        pipe(spot_groups(5), &format!("simulate - --seed {seed}"))
            .exits(0)
            .stdout
    };
    assert_eq!(picture(7), picture(7));
    assert_ne!(picture(7), picture(8));
}

#[test]
fn unavailable_groups_must_exist() {
    simulate(&spot_groups(1), "--unavailable spot --unavailable gpu")
        .refuses("`gpu` matches no group");
    simulate(&spot_groups(1), "--unavailable (").refuses("--unavailable");
    simulate(&fleet(), "").refuses("shows no Spot group");
    simulate(&configmap("1: [a]"), "--unavailable a").refuses("no node group is known");
}

#[test]
fn absurd_durations_get_an_error_or_an_answer() {
    for flag in [
        "fails-after",
        "max-node-provision-time",
        "scan-interval",
        "initial-node-group-backoff-duration",
        "max-node-group-backoff-duration",
        "node-group-backoff-reset-timeout",
    ] {
        for bad in ["0", "-5m", "5", "1d", "9999999999h"] {
            simulate("", &format!("--{flag} {bad}")).refuses(flag);
        }
        for extreme in ["1ns", "2562047h"] {
            pipe(spot_groups(3), &format!("simulate - --{flag} {extreme}")).prints("falls back");
        }
    }
}

#[test]
fn check_and_simulate_agree() {
    let verdicts = (1..14).chain([27]).map(|count| {
        let is_slow = simulate(&spot_groups(count), "--within 30m").code == Some(1);
        let rules = pipe(spot_groups(count), "check - --format json").rules();
        assert_eq!(
            rules.contains(&"slow-fallback".to_owned()),
            is_slow,
            "{count} groups"
        );
        is_slow
    });
    assert_eq!(verdicts.collect::<std::collections::BTreeSet<_>>().len(), 2);
}

#[test]
fn a_payload_that_does_not_load_is_no_sure_fallback() {
    let input = spot_groups(27) + &configmap("\"50\": [spot]\n40: [.*]");
    assert_eq!(
        simulate(&input, "").exits(1).says("quoted-priority").json()["loads"],
        false
    );
    assert_eq!(
        pipe(&input, "check - --format json").rules(),
        ["quoted-priority"]
    );
}

#[test]
fn the_advice_on_fewer_groups_fits_the_cloud() {
    pipe(spot_groups(2), "simulate -").hides("mixedInstancesPolicy");
    pipe(spot_groups(2), "simulate - --within 1m").prints("mixedInstancesPolicy");
    let on_gce = spot_groups(2)
        .replace("aws", "gce")
        .replace("role: Node", "role: Node\n  zones: [us-x1-a]");
    pipe(on_gce, "simulate - --within 1m")
        .prints("each zone")
        .hides("mixedInstancesPolicy");
}

#[test]
fn a_cluster_with_spot_is_not_skipped_for_a_pattern_that_misses_it() {
    let other =
        (cluster() + &spot("cheap", 50, "") + &sized("dear", 10, "")).replace("c.io", "d.io");
    let input = cluster() + &spot("spot", 50, "") + &sized("dear", 10, "") + &other;
    pipe(input, "simulate - -A --unavailable spot")
        .exits(2)
        .says("d.io: --unavailable `spot` matches no group");
}

#[test]
fn a_minimum_size_of_spot_makes_the_fallback_unsure_unless_it_is_allowed() {
    let manifests = cluster()
        + &spot("spot", 50, "").replace("minSize: 0", "minSize: 2")
        + &sized("ondemand", 10, "");
    for (options, verdict) in [
        ("", "sometimes"),
        ("--allow spot-min-size", "always"),
        ("--autoscaler-version 1.36", "always"),
    ] {
        assert_eq!(
            pipe(&manifests, &format!("simulate - --format json {options}")).json()["falls_back"],
            verdict
        );
    }
    assert_eq!(
        pipe(&manifests, "check - --format json").exits(0).rules(),
        ["spot-min-size"]
    );
    pipe(&manifests, "check - --fail-on note").exits(1);
}
