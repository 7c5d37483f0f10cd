//! `check --fix`.

use serde_json::json;

use crate::support::*;

#[track_caller]
pub fn mends(name: &str, before: &str, after: &str) {
    let dir = Dir::new();
    dir.write(name, before)
        .run("check .")
        .prints("--fix mends this");
    assert_eq!(dir.read(name), before);
    dir.run("check . --fix --allow expander-not-priority")
        .exits(0)
        .says(&format!("fixed {name}"));
    assert_eq!(dir.read(name), after);
}

#[test]
fn a_quoted_priority_is_mended_wherever_the_payload_stands() {
    let heredoc = format!(
        "resource \"kubernetes_config_map\" \"a\" {{\n  metadata {{\n    name = \"{CONFIGMAP}\"\n    namespace = \"kube-system\"\n  }}\n  data = {{\n    priorities = <<-EOT\n      KEY: [a]\n    EOT\n  }}\n}}\n"
    );
    let values = "extraArgs: {expander: priority}\nexpanderPriorities: ";
    for (name, text, key) in [
        ("a.yaml", configmap("KEY: [a] # why"), "\"010\""),
        (
            "a.yaml",
            configmap("KEY:\n- a").replace('\n', "\r\n"),
            "'10'",
        ),
        ("a.json", json_configmap("KEY: [a]"), "\\\"10\\\""),
        ("values.yaml", format!("{values}|-\n  KEY: [a]"), "'10'"),
        ("values.yaml", format!("{values}'KEY: [a]'"), "''10''"),
        ("main.tf", heredoc, "\"10\""),
    ] {
        mends(name, &text.replace("KEY", key), &text.replace("KEY", "10"));
    }
    mends(
        "a.yaml",
        &configmap("{\"10\":[\"a\"]}"),
        &configmap("{10: [\"a\"]}"),
    );
}

#[test]
fn a_manifest_is_mended_until_nothing_with_one_remedy_is_left() {
    let (a, b) = (
        group("a", "autoscale: true\nautoscalePriority: 1"),
        group("b", "autoScalePriority: 2"),
    );
    let mended = b
        .replace("autoScale", "autoscale")
        .replace("spec:\n", "spec:\n  autoscale: true\n");
    mends(
        "m.yaml",
        &(cluster_left_to_kops() + &a + &b),
        &(cluster_left_to_kops() + &a + &mended),
    );
    for (separator, right) in [("--- \n", "---\n"), ("--- # spot\n", "---\n# spot\n")] {
        mends(
            "m.yaml",
            &(cluster() + &a.replace("---\n", separator)),
            &(cluster() + &a.replace("---\n", right)),
        );
    }
}

#[test]
fn what_has_no_one_remedy_is_left_and_reported() {
    let shared =
        "x: &tiers |\n  '1': [a]\nextraArgs: {expander: priority}\nexpanderPriorities: *tiers\n"
            .to_owned();
    for (text, code) in [
        (configmap("1: ['(']"), 1),
        (
            fleet() + &group("a", "autoscalePriority: 1\nautoScalePriority: 2"),
            1,
        ),
        (
            configmap("'1': [a] # kops-priority: allow quoted-priority"),
            0,
        ),
        (shared, 1),
    ] {
        let dir = Dir::new();
        dir.write("values.yaml", &text)
            .run("check . --fix")
            .exits(code)
            .hides("--fix mends");
        assert_eq!(dir.read("values.yaml"), text);
    }
    let dir = Dir::new();
    dir.write("saved", configmap("'1': [a]"))
        .run("check --live saved --fix")
        .exits(1)
        .hides("fixed");
    pipe(configmap("'1': [a]"), "check - --fix").refuses("is no file");
}

#[test]
fn each_report_carries_the_fix() {
    let check = |format: &str| {
        pipe(
            configmap("'10': [a]"),
            &format!("check - --format {format}"),
        )
        .exits(1)
    };
    check("text").prints("  -    '10': [a]\n  +    10: [a]\n");
    let edit = json!({"file": "<stdin>", "line": 9, "column": 5, "end_line": 9, "end_column": 9, "text": "10"});
    assert_eq!(
        check("json").json()["findings"][0]["fix"],
        json!({"edits": [edit]})
    );
    let region = json!({"startLine": 9, "startColumn": 5, "endLine": 9, "endColumn": 9});
    let replacements = json!([{"deletedRegion": region, "insertedContent": {"text": "10"}}]);
    assert_eq!(
        check("sarif").json()["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"],
        replacements
    );
}

#[test]
fn no_fix_makes_two_of_one_key() {
    let (dir, text) = (Dir::new(), configmap("'010': [a]\n10: [b]"));
    dir.write("a.yaml", &text).run("check . --fix").exits(1);
    assert_eq!(dir.read("a.yaml"), text);

    let text = cluster_left_to_kops() + &group("a", "autoScale: false\nautoscalePriority: 1");
    dir.write("a.yaml", &text).run("check . --fix").exits(1);
    assert_eq!(dir.read("a.yaml"), text.replace("autoScale:", "autoscale:"));
}

#[test]
fn thousands_of_fixes_in_one_file_are_made_at_once() {
    let groups = |key: &str| {
        String::from_iter((0..5_000).map(|n| group(&format!("g{n}-a"), &format!("{key}: 1"))))
    };
    let dir = Dir::new();
    dir.write("m.yaml", cluster() + &groups("autoScalePriority"));
    let run = dir.run("check . --fix").exits(0).prints("no findings");
    assert_eq!(run.stderr.matches("fixed m.yaml").count(), 1);
    assert!(dir.read("m.yaml") == cluster() + &groups("autoscalePriority"));
}

#[test]
fn a_report_limits_the_findings_that_have_a_fix() {
    let many = String::from_iter((0..150).map(|n| sized(&format!("g{n}-a"), 1, "Zones: [a]")));
    let run = pipe(cluster() + &many, "check - --format json")
        .exits(1)
        .prints("50 more");
    assert_eq!(run.rules(), ["misread-input"; 101]);
}
