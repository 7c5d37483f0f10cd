//! `render`, `check` and `import` on the manifests of kops's own integration tests.
//!
//! The manifests are not part of this repository, so `KOPS_MANIFESTS` names a directory of them. There,
//! `NAME.configmap.yaml` is the ConfigMap that kops generates from `NAME.yaml`.

use std::path::PathBuf;

use similar::{ChangeTag, TextDiff};

use crate::support::*;

fn files_ending_in(suffix: &str) -> Vec<PathBuf> {
    let directory = std::env::var_os("KOPS_MANIFESTS").expect("KOPS_MANIFESTS names a directory");
    let mut files = entries(directory);
    files.retain(|path| file_name(path).ends_with(suffix));
    assert!(!files.is_empty(), "no file ends in {suffix}");
    files
}

fn manifest_files() -> Vec<PathBuf> {
    let mut files = files_ending_in(".yaml");
    files.retain(|path| !file_name(path).ends_with(".configmap.yaml"));
    files
}

/// Returns the added and the removed lines, trimmed.
fn changed_lines(before: &str, after: &str) -> Vec<String> {
    TextDiff::from_lines(before, after)
        .iter_all_changes()
        .filter(|change| change.tag() != ChangeTag::Equal)
        .map(|change| change.value().trim().to_owned())
        .collect()
}

/// Returns the trimmed lines of `customPriorityExpanderConfig`, which has at most eight in these manifests.
fn custom_config_lines(manifests: &str) -> Vec<&str> {
    match manifests.split_once("customPriorityExpanderConfig") {
        Some((_, rest)) => rest.lines().take(8).map(str::trim).collect(),
        None => Vec::new(),
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn style_kops_renders_the_same_bytes_as_kops() {
    for path in files_ending_in(".configmap.yaml") {
        let manifests = read(path.with_file_name(file_name(&path).replace(".configmap", "")));
        let configmap = &to_json(&read(&path))[0];
        let run = pipe(manifests, "render - --style kops --format priorities").exits(0);
        assert_eq!(
            run.stdout,
            configmap["data"]["priorities"].as_str().unwrap()
        );
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn every_manifest_renders() {
    for path in manifest_files() {
        pipe(read(&path), "render - --allow missing-priority").exits(0);
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn no_manifest_gets_a_false_finding() {
    for path in manifest_files() {
        let manifests = read(&path);
        let mut findings = pipe(&manifests, "check - --format json").findings();
        // These notes are correct: most clusters do not enable the autoscaler, and one has a group without a priority.
        findings.retain(|finding| {
            !finding.starts_with("note expander-not-priority")
                && !finding.starts_with("note missing-priority")
        });
        let rules: Vec<&str> = findings
            .iter()
            .map(|finding| finding.split(' ').nth(1).unwrap())
            .collect();

        // One cluster has a custom config, which makes kops ignore the priorities of its groups.
        let ignored_priorities = if manifests.contains("customPriorityExpanderConfig") {
            manifests.matches("autoscalePriority").count()
        } else {
            0
        };
        assert_eq!(
            rules,
            vec!["ignored-priority"; ignored_priorities],
            "{path:?}"
        );
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn import_changes_only_the_lines_about_priorities() {
    for path in manifest_files() {
        let before = read(&path);
        let dir = Dir::new();
        dir.write("m.yaml", &before);
        dir.write("live", configmap("7: [.*]"));
        dir.run("import m.yaml --live live --yes").exits(0);

        let changed = changed_lines(&before, &dir.read("m.yaml"));
        assert!(
            changed.iter().any(|line| line == "autoscalePriority: 7"),
            "{path:?}: {changed:?}"
        );
        let custom_config = custom_config_lines(&before);
        for line in &changed {
            let is_about_priorities = line.starts_with("autoscale")
                || line.starts_with("customPriority")
                || custom_config.contains(&line.as_str());
            assert!(is_about_priorities, "{path:?}: {line}");
        }
    }
}
