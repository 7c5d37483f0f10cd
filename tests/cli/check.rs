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
fn judges_what_the_cluster_really_gets_and_says_which() {
    let dir = Dir::new();
    let listed = group("spot", "autoscale: true\nautoscalePriority: 5");
    dir.write("ours", cluster() + &listed)
        .write("kops", cluster_left_to_kops() + &listed);
    dir.write("copy", configmap("1: [.*]"))
        .write("live", configmap("2: [.*]"));
    for (arguments, judged, priority) in [
        ("kops copy --live live", "the live copy from live", 2),
        ("kops copy", "kops's own rendering of c.io", 5),
        ("ours copy", "the ConfigMap in copy", 1),
        ("ours", "our rendering of c.io", 5),
    ] {
        dir.run(&format!("check {arguments}"))
            .prints(&format!("judged {judged}"));
        let run = dir
            .run(&format!("explain {arguments} --format json"))
            .prints(judged);
        assert_eq!(run.ladder(), [format!("spot.c.io {priority}")]);
    }
}

#[test]
fn checks_several_clusters_and_every_other_configmap() {
    let dir = Dir::new();
    dir.write("c/fleet.yaml", fleet())
        .write("c/configmap.yaml", configmap("1: [spot.c.io]"));
    dir.write("d/fleet.yaml", fleet().replace("c.io", "d.io"))
        .write("d/configmap.yaml", configmap("1: [.*, gone]"));
    let run = dir
        .run("check . --format json --allow ignored-priority,stale-configmap")
        .exits(1);
    let expected = [
        json!(["unmatched-group", "c/fleet.yaml"]),
        json!(["unmatched-pattern", "d/configmap.yaml"]),
    ];
    assert_eq!(
        run.rows("findings", |finding| json!([
            finding["rule"],
            finding["file"]
        ])),
        expected
    );

    dir.write("live", PAYLOAD)
        .write("old.yaml", configmap("1: a"));
    assert_eq!(
        dir.run("check c/fleet.yaml old.yaml --live live --format json")
            .rules(),
        ["invalid-payload"]
    );
}

#[test]
fn says_which_rules_were_skipped_and_never_passes_on_nothing() {
    pipe(configmap("1: [a]"), "check - -v")
        .exits(0)
        .prints("skipped")
        .prints("unmatched-pattern");
    assert_eq!(
        pipe(configmap("1: [a]"), "check -")
            .quiet()
            .stdout
            .lines()
            .count(),
        2
    );
    pipe(configmap("1: [a]"), "check - -v --group a")
        .exits(0)
        .hides("unmatched-pattern")
        .prints("expander-not-priority");
    for nothing in ["", "apiVersion: v1\nkind: Pod", &cluster()] {
        pipe(nothing, "check -").refuses("nothing to check");
    }
}

#[test]
fn the_exit_code_follows_the_threshold() {
    let [note, warning, error] = ["\"1\": [a]", "-5: [a]", "1: a"].map(configmap);
    for (text, by_default, on_error) in [(note, 0, 0), (warning, 1, 0), (error, 1, 1)] {
        pipe(&text, "check - --autoscaler-version 1.35")
            .exits(by_default)
            .hides("no findings");
        pipe(&text, "check - --autoscaler-version 1.35 --fail-on error").exits(on_error);
    }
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
fn a_flag_or_a_comment_silences_one_rule() {
    let comment = "# kops-priority: allow negative-priority";
    let lines = |text: String| {
        pipe(text, CHECK).rows("findings", |finding| finding["line"].as_u64().unwrap())
    };
    assert_eq!(lines(configmap("-5: [a]\n-6: [b]")), [9, 10]);
    assert_eq!(
        lines(configmap(&format!(
            "-5: [a] {comment} for a reason\n-6: [b]"
        ))),
        [10]
    );
    assert_eq!(
        lines(configmap(&format!("-5: [a]\n{comment}\n-6: [b]"))),
        [9]
    );
    assert_eq!(
        lines(format!("{comment}\n{}", configmap("-5: [a]\n-6: [yes]"))),
        [11]
    );

    pipe(configmap("-5: [a]"), "check - --allow negative-priority").exits(0);
    pipe(configmap("-5: [a]"), "check - --allow negative").refuses("negative-priority");
    pipe(
        configmap("-5: [a] # kops-priority: allow negative"),
        "check -",
    )
    .exits(1)
    .says("no rule `negative`");
}

#[test]
fn allow_cannot_make_render_write_what_would_not_load() {
    pipe(
        cluster_with_custom("1: ['(']"),
        "render - --allow invalid-pattern",
    )
    .refuses("would not load");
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
fn another_clusters_configmap_is_not_taken_for_this_ones() {
    let dir = Dir::new();
    let other = |text: String| text.replace("c.io", "d.io");
    dir.write("clusters/c.yaml", fleet())
        .write("clusters/d.yaml", other(fleet()));
    dir.write("deploy/1.yaml", configmap(PAYLOAD))
        .write("deploy/2.yaml", other(configmap(PAYLOAD)));
    dir.run("check .")
        .quiet()
        .prints("no findings")
        .hides("skipped");

    dir.write("clusters/d.yaml", other(fleet() + &groups(&[("spot", 1)])));
    let run = dir.run_with(&[
        "check",
        "clusters",
        dir.path("deploy").to_str().unwrap(),
        "--cluster",
        "c.io",
    ]);
    run.quiet().prints("1.yaml").hides("2.yaml");
}

#[test]
fn input_that_is_not_understood_is_no_pass() {
    let dir = Dir::new();
    dir.write("in/fleet.yaml", fleet());
    for (path, text) in [
        ("in/other", group("a", "autoScale: false")),
        (
            "in/other",
            (group("a", "") + &group("b", "")).replace("---", "--- "),
        ),
        (
            "in/other",
            configmap("1: [a]").replace("[a]", "[a]\n{{ end }}"),
        ),
        ("priorities", "high:\n- spot".to_owned()),
        ("named", "priorities: |-\n  1: [a]".to_owned()),
    ] {
        let run = |options: &str| {
            dir.run(&format!(
                "check in {} --format json --allow missing-priority {options}",
                path.replace("in/other", "")
            ))
        };
        dir.write(path, text);
        assert_eq!(run("").exits(1).rules(), ["misread-input"]);
        run("--allow misread-input").exits(0).hides("warning");
        std::fs::remove_file(dir.path(path)).unwrap();
    }
    assert_eq!(
        dir.pipe("a: b", "check in - --format json")
            .exits(0)
            .findings(),
        ["note misread-input 1:1"]
    );
    pipe(
        fleet() + &configmap("1: [a]").replace("kind: ConfigMap\n", ""),
        "check -",
    )
    .refuses("`kind` is missing");
    pipe(
        configmap("1: a") + "apiVersion: v1\nkind: Pod\nmetadata: {}",
        "check -",
    )
    .refuses("a `---` is missing");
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

#[test]
fn a_context_without_fetch_is_not_taken_for_a_look_at_the_cluster() {
    pipe(fleet(), "check - --context prod")
        .exits(0)
        .says("add --fetch");
}
