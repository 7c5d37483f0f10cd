//! The manifests of kops's own integration tests. They are not ours to ship, so `KOPS_MANIFESTS`
//! names a directory of them, with what kops makes of `NAME.yaml` as `NAME.configmap.yaml`.

use std::path::PathBuf;

use crate::support::*;

/// What kops wrote, and the manifests.
fn files() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let directory = std::env::var_os("KOPS_MANIFESTS").expect("KOPS_MANIFESTS names a directory");
    let mut files = entries(directory);
    files.retain(|path| file_name(path).ends_with(".yaml"));
    files
        .into_iter()
        .partition(|path| file_name(path).ends_with(".configmap.yaml"))
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn style_kops_is_byte_for_byte_what_kops_writes() {
    let (written, _) = files();
    assert!(!written.is_empty());
    for path in written {
        let manifests = read(path.with_file_name(file_name(&path).replace(".configmap", "")));
        let run = pipe(manifests, "render - --style kops --format priorities").exits(0);
        assert_eq!(
            run.stdout,
            to_json(&read(&path))[0]["data"]["priorities"]
                .as_str()
                .unwrap()
        );
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn every_manifest_renders_and_gets_no_false_finding() {
    for path in files().1 {
        let text = read(&path);
        pipe(&text, "render - --allow missing-priority").exits(0);
        // One sets priorities beside a custom config, which does hide them.
        let hidden = if text.contains("customPriorityExpanderConfig") {
            text.matches("autoscalePriority").count()
        } else {
            0
        };
        // Most do not enable the autoscaler, and one leaves a group without a priority. Both are notes.
        let mut findings = pipe(&text, "check - --format json").findings();
        findings.retain(|finding| {
            !finding.starts_with("note expander-not-priority")
                && !finding.starts_with("note missing-priority")
        });
        let rules: Vec<&str> = findings
            .iter()
            .map(|finding| finding.split(' ').nth(1).unwrap())
            .collect();
        assert_eq!(
            rules,
            vec!["ignored-priority"; hidden],
            "{}",
            file_name(&path)
        );
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn import_changes_only_the_lines_that_it_must() {
    for path in files().1 {
        let (dir, old) = (Dir::new(), read(&path));
        dir.write("m.yaml", &old)
            .write("live", configmap("7: [.*]"))
            .run("import m.yaml --live live --yes")
            .exits(0);
        let new = dir.read("m.yaml");
        let diff = similar::TextDiff::from_lines(&old, &new);
        let changed: Vec<&str> = diff
            .iter_all_changes()
            .filter(|own| own.tag() != similar::ChangeTag::Equal)
            .map(|own| own.value().trim())
            .collect();
        let custom = old
            .split_once("customPriorityExpanderConfig")
            .map_or("", |(_, rest)| rest);
        let is_needed = |line: &&str| {
            line.starts_with("autoscale")
                || line.starts_with("customPriority")
                || custom.lines().take(8).any(|own| own.trim() == *line)
        };
        assert!(
            changed.contains(&"autoscalePriority: 7") && changed.iter().all(is_needed),
            "{path:?}: {changed:?}"
        );
    }
}
