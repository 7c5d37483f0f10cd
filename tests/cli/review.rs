//! What a change does, between two directories and in real git repositories.

use serde_json::json;

use crate::support::*;

pub const COMMIT: &str = "git init -qb main 2>/dev/null; git add -A; git -c user.name=test -c user.email=test@example.com commit --allow-empty -qm change";

pub fn manifests(name: &str) -> String {
    (cluster() + &spot("spot", 50, "") + &sized("ondemand", 10, "")).replace("c.io", name)
}

pub fn without_fallback(name: &str) -> String {
    manifests(name).replace(
        "10\n  minSize: 0\n  maxSize: 9",
        "10\n  minSize: 0\n  maxSize: 0",
    )
}

pub fn between(base: &str, head: &str, options: &str) -> Run {
    Dir::new()
        .write("base/m.yaml", base)
        .write("head/m.yaml", head)
        .run(&format!("review head --base-path base {options}"))
}

/// Each cluster with its status and the rules of its new and fixed findings.
pub fn gist(run: &Run) -> Vec<String> {
    run.rows("clusters", |own| {
        let rules = |key: &str, sign: char| -> String {
            own[key]
                .as_array()
                .unwrap()
                .iter()
                .map(|finding| format!(" {sign}{}", finding["rule"].as_str().unwrap()))
                .collect()
        };
        let (name, status) = (
            own["cluster"].as_str().unwrap_or("-"),
            own["status"].as_str().unwrap(),
        );
        format!(
            "{name} {status}{}{}",
            rules("new_findings", '+'),
            rules("fixed_findings", '-')
        )
    })
}

#[test]
fn a_change_of_market_and_size_is_worse_though_no_priority_moves() {
    let dir = Dir::like("testdata/recorded/faults/repos/pr");
    dir.run("review head.yaml --base-path base.yaml")
        .exits(1)
        .prints("lose their fallback")
        .prints("`maxSize: 10 → 0` (head.yaml:83)");
}

#[test]
fn a_lost_fallback_is_worse_even_where_its_finding_is_allowed() {
    let run = between(
        &manifests("c.io"),
        &without_fallback("c.io"),
        "--allow slow-fallback --format json",
    )
    .exits(1);
    let pods = &run.json()["clusters"][0]["pods"][0];
    assert_eq!(
        [
            &pods["name"],
            &pods["base"]["falls_back"],
            &pods["head"]["falls_back"]
        ],
        ["ordinary", "always", "never"]
    );
    assert_eq!(pods["head"]["markets"], json!(["spot"]));
    between(&manifests("c.io"), &without_fallback("c.io"), "")
        .prints("fallback: 10s to 1m32s → never");
}

#[test]
fn a_cluster_that_loses_all_its_groups_is_worse() {
    between(&manifests("c.io"), &cluster(), "")
        .exits(1)
        .prints("ordinary pods lose their fallback");
}

#[test]
fn a_zone_that_loses_its_fallback_is_worse() {
    let zones = |own: &str| {
        cluster()
            + &spot("spot", 50, "zones: [us-east-1a, us-east-1b]")
            + &sized("ondemand", 10, &format!("zones: [{own}]"))
    };
    between(&zones("us-east-1a, us-east-1b"), &zones("us-east-1a"), "")
        .exits(1)
        .prints("pods that need `us-east-1b`");
}

#[test]
fn only_new_findings_at_the_chosen_severity_fail() {
    let (base, typo) = (
        manifests("c.io"),
        manifests("c.io") + &group("x", "autoScalePriority: 5"),
    );
    between(&base, &typo, "")
        .exits(1)
        .prints("new warning[ignored-priority]");
    between(&base, &typo, "--fail-on error").exits(0);
    let moved = between(&typo, &format!("# moved\n\n{typo}"), "--format json").exits(0);
    assert_eq!(gist(&moved), ["c.io unchanged"]);
    between(
        &typo,
        &(typo.clone() + &group("z", "autoScalePriority: 5")),
        "",
    )
    .exits(1);
}

#[test]
fn a_broken_base_is_no_obstacle_but_a_broken_head_is() {
    let sound = manifests("c.io");
    for broken in [
        sound.clone() + "  a: [\n",
        sound.clone() + &configmap("\"5\": [a]"),
        "kind: InstanceGroup\n: [".to_owned(),
    ] {
        assert_eq!(
            between(&broken, &sound, "--format json").exits(0).json()["worse"],
            false
        );
    }
    assert_eq!(
        gist(&between(&sound, &(sound.clone() + "  a: [\n"), "--format json").exits(2)),
        ["c.io error"]
    );
    Dir::new()
        .write("m.yaml", sound)
        .run("review m.yaml --base-path absent")
        .refuses("cannot read absent");
    between("a: b", "a: c", "").refuses("nothing to review");
}

#[test]
fn what_cannot_be_judged_is_never_called_unchanged() {
    let dir = Dir::new();
    for (side, size) in [("base", 1), ("head", 2)] {
        dir.write(&format!("{side}/m.yaml"), manifests("c.io"));
        dir.write(
            &format!("{side}/t.yaml"),
            group("t", &format!("maxSize: {size}\nminSize: {{{{ .size }}}}")),
        );
    }
    dir.run("review head --base-path base")
        .exits(2)
        .prints("cannot tell, as `head/t.yaml` changes");
    for side in ["base", "head"] {
        dir.write(
            &format!("{side}/kustomization.yaml"),
            "resources: [c.yaml]\npatches: [{path: p.yaml, target: {kind: ConfigMap}}]",
        );
        dir.write(&format!("{side}/c.yaml"), configmap("1: [.*]"));
        dir.write(
            &format!("{side}/p.yaml"),
            format!("- {{op: replace, path: /data/priorities, value: {side}}}"),
        );
    }
    dir.run("review head --base-path base")
        .exits(2)
        .prints("`head/p.yaml` changes, and cannot be judged");
    between(&configmap("1: [a]"), &configmap("2: [a]"), "")
        .exits(0)
        .prints("the patterns in its files change");
}

#[test]
fn markdown_fits_a_comment_and_keeps_text_as_text() {
    let all = |make: fn(&str) -> String| {
        (0..900)
            .map(|n| make(&format!("c{n}.example.com")))
            .collect::<String>()
    };
    let text = between(&all(manifests), &all(without_fallback), "--format markdown")
        .exits(1)
        .stdout;
    assert!(
        text.starts_with("**c0.example.com: ordinary pods lose their fallback**")
            && text.contains("do not fit here")
    );
    assert!((60_000..=65_536).contains(&text.len()), "{}", text.len());
    assert_eq!(
        text.matches("<details>").count(),
        text.matches("</details>").count()
    );

    let hostile = manifests("c.io") + &configmap("1: [.*]\n2: [\"```\\n</details>\\e[0m\"]");
    let text = between(&manifests("c.io"), &hostile, "--format markdown").stdout;
    assert!(
        text.contains("- ````")
            && !text.contains('\x1b')
            && text.matches("\n</details>").count() == 1,
        "{text}"
    );
}

#[test]
fn a_timer_that_changes_is_told() {
    let slow = manifests("c.io").replace(
        "expander: priority",
        "expander: priority\n    maxNodeProvisionTime: 20m",
    );
    between(&manifests("c.io"), &slow, "")
        .exits(0)
        .prints("max-node-provision-time: 15m → 20m");
}
