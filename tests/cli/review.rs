//! What a change does, between two directories and in real git repositories.

use serde_json::{Value, json};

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
fn gist(run: &Run) -> Vec<String> {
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

/// `a.io` is sound, and `b.io` has an old finding.
fn repository() -> Dir {
    let dir = Dir::new();
    dir.write("repo/k8s/a/m.yaml", manifests("a.io"))
        .write("repo/k8s/b/m.yaml", without_fallback("b.io"));
    dir.write("repo/README.txt", "text")
        .bash(&format!("cd repo; {COMMIT}"))
        .exits(0);
    dir
}

fn review_after(dir: &Dir, script: &str) -> Run {
    dir.bash(&format!(
        "cd repo; {script}; kops-priority review . --base main --format json"
    ))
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
#[ignore = "needs git"]
fn a_lost_group_is_seen_behind_a_rename_a_link_a_backup_and_a_submodule() {
    let submodule = format!("cd k8s; {COMMIT}; cd ..");
    for (setup, change, path) in [
        ("", "git mv k8s new; git rm -qf new/ondemand.yaml", "new"),
        ("ln -s $PWD/k8s link", "rm k8s/ondemand.yaml", "link"),
        ("", "mv k8s/ondemand.yaml k8s/ondemand.yaml.bak", "."),
        (
            &submodule,
            &format!("cd k8s; rm ondemand.yaml; {COMMIT}; cd .."),
            ".",
        ),
    ] {
        let dir = Dir::new();
        dir.write("k8s/m.yaml", cluster() + &spot("spot", 50, ""))
            .write("k8s/ondemand.yaml", sized("ondemand", 10, ""));
        dir.bash(&format!(
            "{setup}\n{COMMIT}; {change}; kops-priority review {path} --base main"
        ))
        .exits(1)
        .prints("never");
    }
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
#[ignore = "needs git"]
fn each_kind_of_change_is_told_in_a_repository() {
    let old = "b.io unchanged";
    for (file, text, code, expected) in [
        (
            "a",
            manifests("a.io").replace(": 50", ": 60"),
            0,
            &["a.io changed", old][..],
        ),
        (
            "a",
            without_fallback("a.io"),
            1,
            &["a.io changed +slow-fallback", old],
        ),
        (
            "a",
            manifests("a.io")
                .replace("Config: false", "Config: true")
                .replace(": priority", ": random"),
            1,
            &["a.io changed +expander-not-priority", old],
        ),
        (
            "b",
            manifests("b.io"),
            0,
            &["a.io unchanged", "b.io changed -slow-fallback"],
        ),
        (
            "new",
            manifests("c.io"),
            0,
            &["a.io unchanged", old, "c.io added"],
        ),
        ("a", String::new(), 0, &["a.io removed", old]),
    ] {
        let dir = repository();
        dir.write(&format!("repo/k8s/{file}/m.yaml"), text);
        assert_eq!(gist(&review_after(&dir, "true").exits(code)), expected);
    }
    let moved: Value = review_after(&repository(), "sed -i s/50/60/ k8s/a/m.yaml").json();
    assert_eq!(
        moved["clusters"][0]["groups"],
        json!([{"id": "spot.a.io", "base": 50, "head": 60}])
    );
}

#[test]
#[ignore = "needs git"]
fn the_base_is_found_wherever_the_files_are() {
    let unchanged = ["a.io unchanged", "b.io unchanged"];
    for script in [
        "cd k8s",
        "git mv k8s/b k8s/renamed",
        "git mv k8s elsewhere; cd elsewhere",
        "git worktree add -q ../linked; cd ../linked",
        &format!("mv k8s/b b; ln -s ../b k8s/b; {COMMIT}; cd k8s"),
        &format!(
            "echo 'kind: InstanceGroup: [' >k8s/bad.yaml; echo bad.yaml >.kops-priorityignore; {COMMIT}; git rm -q k8s/bad.yaml .kops-priorityignore; cd k8s"
        ),
    ] {
        assert_eq!(
            gist(&review_after(&repository(), script).exits(0)),
            unchanged,
            "{script}"
        );
    }
    let dir = repository();
    for paths in [
        "repo/k8s",
        "$PWD/repo/k8s",
        "repo/k8s/a/m.yaml repo/k8s/a/../b",
    ] {
        assert_eq!(
            gist(&dir.bash(&format!(
                "kops-priority review {paths} --base main --format json"
            ))),
            unchanged
        );
    }
    let deleted = dir
        .bash("cd repo; rm -r k8s/a; kops-priority review k8s/a k8s/b --base main --format json");
    assert_eq!(gist(&deleted), ["a.io removed", "b.io unchanged"]);
}

#[test]
#[ignore = "needs git"]
fn nothing_is_written_to_the_repository() {
    let dir = repository();
    dir.script("repo/.git/hooks/post-index-change", "touch hooked");
    let listing = "find . -printf '%p %T@\\n' | sort";
    let script = format!(
        "cd repo; touch k8s/a/m.yaml; {listing} >../before; kops-priority review . --base main; {listing} | diff - ../before"
    );
    dir.bash(&script).exits(0);
}

#[test]
#[ignore = "needs git"]
fn each_obstacle_says_what_to_do() {
    let dir = repository();
    dir.bash(&format!(
        "cd repo; touch more; {COMMIT}; git clone -q --depth 1 file://$PWD ../shallow"
    ))
    .exits(0);
    dir.run("review shallow --base HEAD~1")
        .refuses("fetch-depth: 0");
    dir.run("review repo --base nowhere")
        .refuses("git knows no revision `nowhere`");
    dir.run("review repo --base=--output=written")
        .refuses("no revision");
    assert!(!dir.path("repo/written").exists());
    dir.run("review repo/absent --base main")
        .refuses("neither in the work tree nor in the base");
    dir.write("plain/m.yaml", manifests("c.io"))
        .run("review plain --base main")
        .refuses("needs a git repository");
    Run::of(
        dir.command(BINARY)
            .env("PATH", "")
            .args(["review", "repo", "--base", "main"]),
        b"",
    )
    .refuses("install git");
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
