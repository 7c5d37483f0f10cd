//! The manifests of kops's own integration tests. They are not ours to ship, so `KOPS_MANIFESTS`
//! names a directory of them, with what kops makes of `NAME.yaml` as `NAME.configmap.yaml`.

use std::path::PathBuf;

use crate::support::*;

/// What kops wrote, and the manifests.
fn files() -> (Vec<PathBuf>, Vec<PathBuf>) {
    let directory = std::env::var_os("KOPS_MANIFESTS").expect("KOPS_MANIFESTS names a directory");
    let mut files = entries(directory);
    files.retain(|path| file_name(path).ends_with(".yaml"));
    files.into_iter().partition(|path| file_name(path).ends_with(".configmap.yaml"))
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn style_kops_is_byte_for_byte_what_kops_writes() {
    let (written, _) = files();
    assert!(!written.is_empty());
    for path in written {
        let manifests = read(path.with_file_name(file_name(&path).replace(".configmap", "")));
        let run = pipe(manifests, "render - --style kops --format priorities").exits(0);
        assert_eq!(run.stdout, to_json(&read(&path))[0]["data"]["priorities"].as_str().unwrap());
    }
}

#[test]
#[ignore = "needs KOPS_MANIFESTS"]
fn every_manifest_renders_and_gets_no_false_finding() {
    for path in files().1 {
        let text = read(&path);
        pipe(&text, "render -").exits(0);
        // One sets priorities beside a custom config, which does hide them.
        let hidden =
            if text.contains("customPriorityExpanderConfig") { text.matches("autoscalePriority").count() } else { 0 };
        // Most do not enable the autoscaler, which is a note.
        let mut findings = pipe(&text, "check - --format json").findings();
        findings.retain(|finding| !finding.starts_with("note expander-not-priority"));
        let rules: Vec<&str> = findings.iter().map(|finding| finding.split(' ').nth(1).unwrap()).collect();
        assert_eq!(rules, vec!["ignored-priority"; hidden], "{}", file_name(&path));
    }
}
