//! Which of its inputs `check` checks, and what it says about those that it cannot check.

use serde_json::json;

use crate::support::*;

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
fn a_context_without_fetch_is_not_taken_for_a_look_at_the_cluster() {
    pipe(fleet(), "check - --context prod")
        .exits(0)
        .says("add --fetch");
}
