//! `init` writes a project file that changes no finding, and with which `import` and `render` work.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::*;

const FILE: &str = ".kops-priority.yaml";
pub const HAND_WRITTEN: &str = "10:\n  - .*ondemand.*\n50:\n  - .*spot.*";

/// A cluster whose groups have no priorities yet.
pub fn manifests(name: &str) -> String {
    (cluster() + &group("ondemand", "") + &group("spot", "")).replace("c.io", name)
}

fn findings(dir: &Dir) -> (Option<i32>, BTreeSet<String>) {
    let run = dir.run("check . --format json");
    (run.code, run.findings().into_iter().collect())
}

/// Runs `init --yes`, `import -A --yes` and `render -A`, and returns the project file.
#[track_caller]
fn adopt(dir: &Dir) -> String {
    let before = findings(dir);
    dir.run("init --yes").exits(0);
    assert_eq!(findings(dir), before);
    dir.run("import -A --yes").exits(0);
    dir.run("render -A").exits(0);
    dir.run("render -A --check").exits(0);
    dir.run("check").hides("differ").hides("not listed");
    assert_eq!(findings(dir).0, before.0);
    dir.read(FILE)
}

#[test]
fn one_cluster_at_the_top_is_listed_as_a_whole_and_keeps_its_configmap_file() {
    let dir = Dir::new();
    dir.write("m.yaml", manifests("c.io"))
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
    dir.write("c/m.yaml", manifests("c.io"))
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
    for other in [manifests("d.io"), fleet().replace("c.io", "d.io")] {
        let dir = Dir::new();
        dir.write("c/m.yaml", manifests("c.io"))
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
    dir.write("m.yaml", manifests("c.io"))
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
fn a_cluster_that_kops_serves_gets_no_second_owner() {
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
            manifests(name).replace("enabled: true", "enabled: false"),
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
    assert_eq!(dir.read(FILE), expected);
    dir.run("import -A --yes").exits(0);
    dir.run("render -A").exits(0);
}

#[test]
fn init_writes_only_when_told_and_never_over_a_file() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet());
    let shown = dir.run("init").quiet().stdout;
    assert!(!dir.path(FILE).exists());
    dir.run("init --yes").quiet();
    assert_eq!(dir.read(FILE), shown);
    dir.write(FILE, "mine").run("init --yes").refuses("already");
    assert_eq!(dir.read(FILE), "mine");
}

#[test]
fn what_init_writes_changes_no_finding() {
    let all = Dir::like("testdata/layouts");
    for layout in entries(all.path("")).iter().filter(|path| path.is_dir()) {
        let run = |arguments: &[&str]| {
            Run::of(all.command(BINARY).current_dir(layout).args(arguments), b"")
        };
        let gist = || {
            let run = run(&["check", ".", "--format", "json"]);
            (
                run.code,
                std::collections::BTreeSet::from_iter(run.findings()),
            )
        };
        let inferred = gist();
        if run(&["init", "--yes"]).code == Some(0) {
            let (stated, text) = (gist(), read(layout.join(FILE)));
            // An order that was in doubt is now stated, under a comment that says so.
            let is_decided = text.contains("in which order")
                && stated.0 == Some(i32::from(file_name(layout).ends_with("faulty")));
            assert!(
                stated == inferred || is_decided,
                "{layout:?}: {stated:?}\n{text}"
            );
        } else {
            assert_eq!(inferred.0, Some(2), "{layout:?}");
        }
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
