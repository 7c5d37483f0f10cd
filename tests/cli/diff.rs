//! `diff` against a saved copy of the live ConfigMap: its statuses, comparison modes and reports.

use serde_json::json;

use crate::lost_priorities::repository;
use crate::support::*;

fn diff(live: impl AsRef<[u8]>, options: &str) -> Run {
    Dir::new()
        .write("fleet.yaml", fleet())
        .pipe(live, &format!("diff fleet.yaml --live - {options}"))
}

#[test]
fn every_recorded_answer_gives_the_status_in_its_name() {
    let dir = Dir::like("testdata/recorded/live");
    for path in entries(dir.path(""))
        .iter()
        .filter(|path| file_name(path) != "desired.yaml")
    {
        let (name, status) = (file_name(path), file_name(path).split('.').next().unwrap());
        for live in [
            read(path),
            format!("\u{FEFF}{}", read(path).replace('\n', "\r\n")),
        ] {
            let run = dir.pipe(live, "diff desired.yaml --live - --format json");
            assert_eq!(
                run.exits((status != "in-sync").into()).json()["status"],
                status,
                "{name}"
            );
        }
    }
    dir.run("diff desired.yaml --live drift.same-ranking.yaml --compare groups")
        .quiet();
}

#[test]
fn drift_lists_the_patterns_and_groups_that_change() {
    let report = diff("10: [ondemand.c.io, old]\n60: [spot.c.io]", "--format json")
        .exits(1)
        .json();
    let changes = json!([
        {"pattern": "old", "live": 10, "desired": null},
        {"pattern": "spot.c.io", "live": 60, "desired": 50},
    ]);
    assert_eq!(
        (&report["status"], &report["context"], &report["changes"]),
        (&json!("drift"), &json!(null), &changes)
    );
    assert_eq!(
        report["groups"],
        json!([{"id": "spot.c.io", "live": 60, "desired": 50}])
    );
}

#[test]
fn each_mode_ignores_its_own_differences() {
    for (live, [text, rules, groups]) in [
        (PAYLOAD, [0, 0, 0]),
        (
            "50: ['spot.c.io', spot.c.io] # twice\n7: []\n10: [ondemand.c.io, spot.c.io]",
            [1, 0, 0],
        ),
        ("1: [.*]\n2: [spot]", [1, 1, 0]),
        ("1: [.*]", [1, 1, 1]),
    ] {
        diff(configmap(live), "--compare text").exits(text);
        diff(configmap(live), "--compare rules").exits(rules);
        diff(configmap(live), "--compare groups").exits(groups);
    }
}

#[test]
fn quoted_keys_are_invalid_unless_the_new_parser_is_known_to_run() {
    let quoted = configmap("\"10\": [ondemand.c.io]\n\"50\": [spot.c.io]");
    for mode in ["rules", "groups", "text"] {
        diff(&quoted, &format!("--compare {mode}"))
            .exits(1)
            .prints("quoted key")
            .prints(":9:5")
            .prints("invalid: ");
    }
    assert_eq!(
        diff(&quoted, "--format json").rows("groups", |group| group["live"].is_null()),
        [true, true]
    );
    diff(&quoted, "--autoscaler-version 1.35").exits(0);

    let dir = Dir::new();
    dir.write("live", &quoted);
    dir.pipe(fleet().replace("1.33.4", "1.35.0"), "diff - --live live")
        .exits(1);
    let pinned = fleet().replace(
        "    enabled:",
        "    image: example.com/cluster-autoscaler:v1.35.0\n    enabled:",
    );
    dir.pipe(pinned, "diff - --live live").exits(0);
}

#[test]
fn what_a_failed_kubectl_leaves_is_not_missing() {
    let forbidden =
        r#"{"kind": "Status", "apiVersion": "v1", "reason": "Forbidden", "message": "no"}"#;
    let cut_off = "apiVersion: v1\ndata:\n  priorities: |-\n    10:\n";
    let cut_off_list = "apiVersion: v1\nitems:\n- kind: ConfigMap\n  metadata: {name: other}\n";
    for live in [
        cut_off_list,
        "[[]]",
        "",
        "\n",
        "error: You must be logged in",
        "No resources found",
        "{}",
        forbidden,
        cut_off,
    ] {
        diff(live, "").refuses("check that the command that wrote it worked");
    }
    diff(configmap(PAYLOAD).replace("ConfigMap", "configmap"), "")
        .refuses("did you mean `ConfigMap`?");
}

#[test]
fn a_copy_in_another_place_is_missing() {
    let elsewhere = configmap(PAYLOAD).replace("kube-system", "scaling");
    diff(&elsewhere, "")
        .exits(1)
        .prints("missing")
        .says("--namespace");
    diff(&elsewhere, "--namespace scaling").quiet();
}

#[test]
fn only_the_metadata_that_is_asked_for_counts() {
    let live =
        configmap(PAYLOAD).replace("metadata:\n", "metadata:\n  labels: {team: a, other: b}\n");
    diff(&live, "").quiet();
    diff(&live, "--label team=a").quiet();
    diff(&live, "--label team=b --annotation note=c")
        .exits(1)
        .prints("differs in 1 label and 1 annotation");
}

#[test]
fn without_manifests_the_configmap_is_the_desired_copy() {
    let dir = Dir::new();
    dir.write("mine.yaml", configmap("5: [a, b]"))
        .write("live", "5: [b, a]");
    dir.run("diff mine.yaml --live live").quiet();
    dir.run("diff mine.yaml --live live --compare groups")
        .refuses("needs node groups");
    dir.run("diff mine.yaml --live live --compare groups --group a")
        .quiet();
    dir.write("mine.yaml", configmap("5: a"))
        .run("diff mine.yaml --live mine.yaml")
        .refuses("would not load");
}

#[test]
fn markdown_has_the_verdict_the_diff_and_the_groups() {
    let run = diff("10: [ondemand.c.io]\n60: [spot.c.io]", "--format markdown").exits(1);
    run.prints("**drift**")
        .prints("```diff\n")
        .prints("-60:\n+50:")
        .prints("| `spot.c.io` | 60 | 50 |");
}

#[test]
fn diff_says_where_both_sides_came_from() {
    let dir = repository();
    dir.write(
        ".kops-priority.yaml",
        "clusters: {c.io: {files: [cluster.yaml, groups]}}",
    );
    dir.write(".live", configmap(PAYLOAD));
    let run = dir
        .pipe(
            cluster() + &groups(&[("ondemand", 99)]),
            "diff --live .live",
        )
        .quiet();
    let expected = "\
in sync: .live has the desired priorities
  desired: cluster.yaml and groups (.kops-priority.yaml)
  live:    .live
";
    assert_eq!(run.stdout, expected);
}
