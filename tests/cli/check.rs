//! What `check` judges, where it points, and how it is silenced.

use serde_json::json;

use crate::support::*;

const CHECK: &str = "check - --format json";

#[test]
fn every_recorded_mistake_is_found_and_the_sound_setups_are_quiet() {
    for path in entries(project("testdata/recorded/mistakes")) {
        let text = read(&path);
        let expected = text
            .lines()
            .next()
            .unwrap()
            .strip_prefix("# expect: ")
            .unwrap();
        let run = pipe(&text, CHECK).exits((expected != "nothing").into());
        let rules = run.rules();
        let is_right = if expected == "nothing" {
            rules.is_empty()
        } else {
            rules.contains(&expected.to_owned())
        };
        assert!(is_right, "{}: {rules:?}", file_name(&path));
    }
}

#[test]
fn one_run_reports_every_finding_at_its_place_in_the_file() {
    let payload = "\"10\":\n  - (?!spot)\n020:\n  - ok\n  - yes\n-5: [low]";
    let expected = [
        "error quoted-priority 9:5",
        "error invalid-pattern 10:9",
        "warning surprising-scalar 11:5",
        "warning surprising-scalar 13:9",
        "warning negative-priority 14:5",
    ];
    for text in [configmap(payload), configmap(payload).replace('\n', "\r\n")] {
        assert_eq!(pipe(text, CHECK).exits(1).findings(), expected);
    }
}

#[test]
fn a_glob_and_a_lookahead_get_their_remedies() {
    pipe(configmap("1:\n- *spot*"), "check -")
        .exits(1)
        .prints(".*spot.*");
    pipe(configmap("1: ['*spot*']"), "check -")
        .exits(1)
        .prints(".*spot.*");
    pipe(configmap("1: ['^(?!spot)']"), "check -")
        .exits(1)
        .prints("cannot look ahead");
    pipe(
        configmap("1: [spot-b, .*]"),
        "check - --group gpu --group spot-a",
    )
    .prints("the nearest id is spot-a");
}

#[test]
fn quoted_keys_are_fine_in_a_custom_config_and_a_note_for_old_kops() {
    assert!(
        pipe(cluster_with_custom("\"10\": [.*]") + &group("a", ""), CHECK)
            .exits(0)
            .rules()
            .is_empty()
    );
    let old = cluster_left_to_kops().replace("1.33.4", "1.28.3") + &group("a", "autoscale: true");
    assert_eq!(
        pipe(old, CHECK).exits(0).prints("--fetch").findings(),
        ["note quoted-priority 8:22"]
    );
}

#[test]
fn each_way_to_lose_a_priority_is_named() {
    let wish = |spec: &str| group("x", &format!("autoscalePriority: 5\n{spec}"));
    for (manifests, cause) in [
        (fleet() + &wish("autoscale: false"), "`autoscale` is false"),
        (
            fleet() + &wish("").replace("Node", "Bastion"),
            "its role is not Node",
        ),
        (fleet() + &wish("manager: Karpenter"), "--format karpenter"),
        (
            fleet() + &group("x", "autoscalePriorty: 5"),
            "did you mean `autoscalePriority`?",
        ),
        (
            fleet() + &group("x", "nodeLabels:\n  autoscalePriority: 5"),
            "did you mean `spec.autoscalePriority`?",
        ),
        (
            cluster_with_custom("1: [.*]") + &wish(""),
            "replaces every autoscalePriority",
        ),
        (
            cluster_left_to_kops() + &group("a", "autoscale: true") + &wish(""),
            "add `autoscale: true`",
        ),
    ] {
        pipe(manifests, "check -")
            .exits(1)
            .prints("warning[ignored-priority]")
            .prints(cause);
    }
}

#[test]
fn each_ci_format_has_the_rule_the_severity_and_the_place() {
    let dir = Dir::new();
    dir.write("a.yaml", configmap("-5: [a]"));
    let run = |format: &str| dir.run(&format!("check a.yaml --format {format}")).exits(1);
    assert!(
        run("github")
            .stdout
            .starts_with("::warning file=a.yaml,line=9,col=5,title=negative-priority::priority")
    );

    let issue = &run("gitlab").json()[0];
    assert_eq!(
        (&issue["check_name"], &issue["severity"]),
        (&json!("negative-priority"), &json!("minor"))
    );
    assert_eq!(
        issue["location"],
        json!({"path": "a.yaml", "lines": {"begin": 9}})
    );

    let result = &run("sarif").json()["runs"][0]["results"][0];
    assert_eq!(
        (&result["ruleId"], &result["level"]),
        (&json!("negative-priority"), &json!("warning"))
    );
    let place = json!({"artifactLocation": {"uri": "a.yaml"}, "region": {"startLine": 9, "startColumn": 5}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn a_stale_rendering_gets_a_note() {
    let reversed = fleet() + &configmap(&PAYLOAD.replace("50", "5"));
    assert_eq!(
        pipe(&reversed, CHECK).exits(0).findings(),
        ["note stale-configmap 37:9"]
    );
    let renumbered = fleet() + &configmap(&PAYLOAD.replace("50", "60"));
    assert_eq!(
        pipe(&renumbered, CHECK).exits(0).findings(),
        ["note ignored-priority 32:3"]
    );
    pipe(&renumbered, "explain -")
        .exits(0)
        .says("the ConfigMap in <stdin> gives it 60");
}

#[test]
fn a_glob_that_compiles_is_found_when_it_takes_too_much() {
    let rules = |other: &str| {
        pipe(
            configmap("1: [.*]\n5: [spot*]"),
            &format!("{CHECK} --group spot-a --group {other}"),
        )
        .rules()
    };
    assert_eq!(rules("sports"), ["overmatching-pattern"]);
    assert!(rules("ondemand").is_empty());
}

#[test]
fn a_column_counts_characters_however_long_the_line() {
    let run = pipe(format!("{{1: [{}], -5: [a]}}", "é".repeat(3000)), CHECK);
    assert_eq!(run.findings(), ["warning negative-priority 1:3009"]);
}
