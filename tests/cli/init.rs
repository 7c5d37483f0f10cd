//! `init` writes a project file that changes no finding, and with which `import` and `render` work.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::Value;

use crate::cluster_selection::fleet_of;
use crate::support::*;

const PROJECT_FILE: &str = ".kops-priority.yaml";
pub const HAND_WRITTEN: &str = "10:\n  - .*ondemand.*\n50:\n  - .*spot.*";

/// A cluster whose groups have no priorities yet.
pub fn manifests_without_priorities(name: &str) -> String {
    (cluster() + &group("ondemand", "") + &group("spot", "")).replace("c.io", name)
}

/// The exit code and the findings of `check`.
#[derive(Debug, PartialEq)]
struct CheckResult {
    code: Option<i32>,
    findings: BTreeSet<String>,
}

fn run_at(dir: &Dir, directory: &Path, arguments: &[&str]) -> Run {
    Run::of(
        dir.command(BINARY).current_dir(directory).args(arguments),
        b"",
    )
}

fn check_at(dir: &Dir, directory: &Path) -> CheckResult {
    let run = run_at(dir, directory, &["check", ".", "--format", "json"]);
    CheckResult {
        code: run.code,
        findings: run.findings().into_iter().collect(),
    }
}

fn check(dir: &Dir) -> CheckResult {
    check_at(dir, &dir.path(""))
}

/// Runs `init --yes`, `import -A --yes` and `render -A`, and returns the project file.
#[track_caller]
fn adopt(dir: &Dir) -> String {
    let before = check(dir);
    dir.run("init --yes").exits(0);
    assert_eq!(check(dir), before);
    dir.run("import -A --yes").exits(0);
    dir.run("render -A").exits(0);
    dir.run("render -A --check").exits(0);
    dir.run("check").hides("differ").hides("not listed");
    assert_eq!(check(dir).code, before.code);
    dir.read(PROJECT_FILE)
}

#[test]
fn one_cluster_at_the_top_is_listed_as_a_whole_and_keeps_its_configmap_file() {
    let dir = Dir::new();
    dir.write("m.yaml", manifests_without_priorities("c.io"))
        .write("addons/cm.yaml", configmap(HAND_WRITTEN));
    assert_eq!(
        adopt(&dir),
        "clusters:\n  c.io:\n    files:\n      - .\n    output: addons/cm.yaml\n"
    );
    dir.write("new.yaml", groups(&[("new", 70)]))
        .run("render -A")
        .exits(0);
    assert!(dir.read("addons/cm.yaml").contains("- new.c.io"));
}

#[test]
fn a_json_configmap_stays_json() {
    let dir = Dir::new();
    dir.write("c/m.yaml", manifests_without_priorities("c.io"))
        .write("cm.json", json_configmap(HAND_WRITTEN));
    assert_eq!(
        adopt(&dir),
        "clusters:\n  c.io:\n    files:\n      - c\n    output: cm.json\n    format: json\n"
    );
    assert_eq!(
        serde_json::from_str::<Value>(&dir.read("cm.json")).unwrap()["data"]["priorities"],
        PAYLOAD
    );
}

#[test]
fn a_cluster_without_a_configmap_gets_a_file_in_a_new_directory() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet())
        .write("priorities/README.md", "Ours.");
    assert_eq!(
        adopt(&dir),
        "clusters:\n  c.io:\n    files:\n      - c\n    output: priorities-2/c.io.yaml\n"
    );
    dir.write("c/new.yaml", groups(&[("new", 70)]))
        .run("check")
        .exits(1)
        .prints("warning[stale-configmap]");
}

#[test]
fn a_configmap_that_other_clusters_may_use_is_never_an_output() {
    for other in [manifests_without_priorities("d.io"), fleet_of("d.io")] {
        let dir = Dir::new();
        dir.write("c/m.yaml", manifests_without_priorities("c.io"))
            .write("d/m.yaml", other)
            .write("cm.yaml", configmap(HAND_WRITTEN));
        adopt(&dir);
        assert_eq!(dir.read("cm.yaml"), configmap(HAND_WRITTEN));
        assert!(dir.read("priorities/c.io.yaml").contains("- spot.c.io"));
        assert!(dir.read("priorities/d.io.yaml").contains("- spot.d.io"));
    }
}

#[test]
fn a_new_output_is_checked_once_it_is_the_only_configmap() {
    let dir = Dir::new();
    let secret = "---\napiVersion: v1\nkind: Secret\nmetadata: {name: other}\n";
    let bundle = configmap(HAND_WRITTEN) + secret;
    dir.write("m.yaml", manifests_without_priorities("c.io"))
        .write("bundle.yaml", &bundle);
    adopt(&dir);
    assert_eq!(dir.read("bundle.yaml"), bundle);
    dir.run("explain").exits(0).prints("bundle.yaml");
    dir.write("bundle.yaml", secret)
        .run("explain")
        .exits(0)
        .prints("priorities/c.io.yaml");
}

#[test]
fn a_configmap_that_kops_creates_gets_no_second_owner() {
    let dir = Dir::new();
    dir.write(
        "m.yaml",
        cluster_left_to_kops() + &sized("spot", 50, "autoscale: true"),
    );
    adopt(&dir);
    dir.run("check").hides("two-owners");
}

#[test]
fn an_overlay_that_only_its_patterns_identify_is_listed_for_that_cluster_alone() {
    let dir = Dir::new();
    dir.write(
        "addons/base/deployment.yaml",
        deployment("v1.33.0", "--expander=priority"),
    );
    dir.write(
        "addons/base/kustomization.yaml",
        "resources: [deployment.yaml]",
    );
    for (name, overlay) in [("c.io", "blue"), ("d.io", "green")] {
        dir.write(
            &format!("kops/{name}/m.yaml"),
            manifests_without_priorities(name).replace("enabled: true", "enabled: false"),
        );
        dir.write(
            &format!("addons/{overlay}/kustomization.yaml"),
            "resources: [../base, cm.yaml]",
        );
        dir.write(
            &format!("addons/{overlay}/cm.yaml"),
            configmap(&PAYLOAD.replace("c.io", name)),
        );
    }
    let expected = "clusters:
  c.io:
    files:
      - kops/c.io
      - addons/blue/kustomization.yaml
    output: addons/blue/cm.yaml
  d.io:
    files:
      - kops/d.io
      - addons/green/kustomization.yaml
    output: addons/green/cm.yaml
";
    dir.run("init --yes").exits(0);
    assert_eq!(dir.read(PROJECT_FILE), expected);
    dir.run("import -A --yes").exits(0);
    dir.run("render -A").exits(0);
}

#[test]
fn init_writes_the_file_only_with_yes() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet());
    let preview = dir.run("init").quiet().stdout;
    assert!(!dir.path(PROJECT_FILE).exists());

    dir.run("init --yes").quiet();
    assert_eq!(dir.read(PROJECT_FILE), preview);
}

#[test]
fn init_never_overwrites_a_project_file() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet()).write(PROJECT_FILE, "mine");
    dir.run("init --yes").refuses("already");
    assert_eq!(dir.read(PROJECT_FILE), "mine");
}

#[test]
fn the_project_file_changes_no_finding_in_any_layout() {
    let dir = Dir::like("testdata/layouts");
    for layout in entries(dir.path("")).iter().filter(|path| path.is_dir()) {
        let before = check_at(&dir, layout);
        let init = run_at(&dir, layout, &["init", "--yes"]);
        if init.code != Some(0) {
            // `init` may reject only a layout that `check` rejects too.
            init.exits(2);
            assert_eq!(before.code, Some(2), "{layout:?}");
            continue;
        }

        let after = check_at(&dir, layout);
        let project_file = read(layout.join(PROJECT_FILE));
        // Where the order of files was in doubt, `init` chooses one and says so in a comment.
        // `check` can then give the exit code that the layout's name calls for.
        let expected_code = i32::from(file_name(layout).ends_with("faulty"));
        let order_was_chosen =
            project_file.contains("in which order") && after.code == Some(expected_code);
        assert!(
            after == before || order_was_chosen,
            "{layout:?}: {after:?}\n{project_file}"
        );
    }
}

#[test]
fn init_lists_no_directory_above_those_that_it_was_given() {
    let dir = Dir::new();
    dir.write(
        "clusters/prod/all.yaml",
        read(project("testdata/example/cluster.yaml")),
    );
    dir.run("init clusters/prod")
        .quiet()
        .prints("- clusters/prod\n");
    dir.run("init clusters/prod/all.yaml")
        .quiet()
        .prints("- clusters/prod/all.yaml\n");
    dir.run("init").quiet().prints("- clusters\n");
}
