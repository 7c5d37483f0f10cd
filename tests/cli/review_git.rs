//! `review --base`, which reads the base from a real git repository.

use serde_json::{Value, json};

use crate::fit::{needs, workload};
use crate::review::{COMMIT, gist, manifests, without_fallback};
use crate::review_regressions::{begins, example_with};
use crate::support::*;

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

/// Reviews what `change` does to a repository whose fallback has a file of its own.
fn after(setup: &str, change: &str, arguments: &str) -> Run {
    let dir = Dir::new();
    let of_size = "machineType: m6i.xlarge";
    dir.write(
        "repo/k8s/m.yaml",
        cluster() + &spot("spot", 50, "machineType: m6i.2xlarge"),
    )
    .write("repo/k8s/ondemand.yaml", sized("ondemand", 10, of_size));
    dir.write("repo/other/m.yaml", manifests("d.io"))
        .write("repo/apps/web.yaml", workload("web", &needs("memory: 1Gi")));
    dir.bash(&format!(
        "cd repo; {setup}\n{COMMIT}\n{change}\nkops-priority review {arguments} --base main"
    ))
}

const PROJECT: &str = "printf 'clusters:\n  c.io: {files: [k8s], pods: [apps]}\n  d.io: {files: [other]}\n' >.kops-priority.yaml";

#[test]
#[ignore = "needs git"]
fn what_a_change_silences_is_listed() {
    for (setup, change, line) in [
        (
            "",
            "echo other/ >.kops-priorityignore",
            ".kops-priorityignore now ignores other/",
        ),
        (
            "",
            "sed -i '1i # kops-priority: allow slow-fallback' k8s/m.yaml",
            "k8s/m.yaml now allows slow-fallback",
        ),
        (
            PROJECT,
            "echo 'exclude: [new/]' >>.kops-priority.yaml",
            "now excludes new/",
        ),
        (
            PROJECT,
            "sed -i 's/pods:/allow: [slow-fallback], pods:/' .kops-priority.yaml",
            "now allows slow-fallback for c.io",
        ),
    ] {
        begins(after(setup, change, "."), "hides something").prints(line);
        after(setup, change, ". --format json")
            .prints("\"silenced\": [\n")
            .prints(line);
        after(&format!("{setup}\n{change}"), "", ".")
            .exits(0)
            .hides("silenced");
    }
}

#[test]
#[ignore = "needs git"]
fn each_side_has_its_own_project_file_and_workloads() {
    after(PROJECT, "sed -i 's/1Gi/24Gi/' apps/web.yaml", "")
        .exits(1)
        .prints("the pods of `web` lose their fallback");
    after(PROJECT, "sed -i 's/c.io:/prod:/' .kops-priority.yaml", "")
        .exits(0)
        .prints("2 clusters unchanged");
    after(
        PROJECT,
        "sed -i 's,\\[k8s,[k8s/m.yaml,; 1i exclude: [ondemand.yaml]' .kops-priority.yaml",
        "",
    )
    .exits(1)
    .prints("lose their fallback");
}

#[test]
#[ignore = "needs git"]
fn git_hides_nothing() {
    let submodule = format!(
        "cd k8s; {COMMIT}; cd ..; printf '[submodule \"k8s\"]\npath = k8s\nurl = ./k8s\nignore = all\n' >.gitmodules; git init -qb main; git add -f k8s 2>/dev/null"
    );
    after(
        &submodule,
        &format!("cd k8s; rm ondemand.yaml; {COMMIT}; cd .."),
        ".",
    )
    .exits(1)
    .prints("lose their fallback");
    after(
        &submodule,
        &format!("cd k8s; rm -rf .git ondemand.yaml; {COMMIT}; cd .."),
        ".",
    )
    .exits(2)
    .says("its old files cannot be read");
    after("", "git sparse-checkout set k8s", ".")
        .exits(0)
        .prints("1 cluster unchanged")
        .hides("removed");
    after("", "git rm -q k8s/ondemand.yaml", "k8s/*.yaml")
        .exits(2)
        .says("deletes or moves k8s/ondemand.yaml");
    after("", "rm k8s/ondemand.yaml; export GIT_DIR=.git", "k8s")
        .exits(1)
        .prints("lose their fallback");
}

/// Commits the directory, changes it, and reviews that.
fn changed(dir: &Dir, change: &str, arguments: &str) -> Run {
    dir.bash(&format!(
        "{COMMIT}; {change}; kops-priority review {arguments} --base main"
    ))
}

#[test]
#[ignore = "needs git"]
fn a_file_that_moves_out_of_a_glob_is_named() {
    let run = changed(
        &Dir::like("testdata/example"),
        "git mv groups/spot-a.yaml groups/a.yml",
        "cluster.yaml groups/*.yaml",
    );
    run.exits(2).says("groups/spot-a.yaml");
}

#[test]
#[ignore = "needs git"]
fn a_template_changes_with_its_variables_and_with_no_others() {
    for (file, code) in [("values.yaml", 2), ("other.yaml", 0)] {
        let dir = example_with(|name, text| {
            if name == "ondemand-a" {
                text.replace("Size: 10", "Size: {{ .most }}")
            } else {
                text
            }
        });
        dir.write("values.yaml", "most: 10\n")
            .write("other.yaml", "replicas: 10\n");
        changed(&dir, &format!("sed -i s/10/0/ {file}"), ".").exits(code);
    }
}

#[test]
#[ignore = "needs git"]
fn workloads_do_not_slip_out_of_a_review() {
    let dir = Dir::like("testdata/example");
    let entry =
        "clusters:\n  prod.example.com:\n    files: [cluster.yaml, groups]\n    pods: [apps]\n";
    dir.write(".kops-priority.yaml", entry)
        .write("apps/web.yaml", workload("web", &needs("cpu: 1")));
    dir.write(
        "apps/db.yaml",
        "apiVersion: a.io/v1\nkind: Db\nspec: {resources: {requests: {cpu: 1}}}",
    );
    changed(&dir, "sed -i s/1}/99}/ apps/db.yaml", "")
        .exits(2)
        .prints("apps/db.yaml");
    changed(&dir, "sed -i /pods/d .kops-priority.yaml", "")
        .prints("leaves out the workloads in ./apps");
}
