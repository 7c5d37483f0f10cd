//! SARIF and GitLab reports meet the requirements of the services that display them.

use crate::support::*;

/// Checks a file by its absolute path. One finding is in the file, and one has no location.
fn check_by_absolute_path(format: &str) -> Run {
    let dir = Dir::new();
    dir.write("in/a.yaml", configmap("1: ['a{2}']"));
    let path = dir.path("in/a.yaml").canonicalize().unwrap();
    let path = path.to_str().unwrap();
    dir.run_with(&["check", path, "--group", "b", "--format", format])
        .exits(1)
}

#[test]
fn sarif_doubles_the_braces_in_a_message() {
    check_by_absolute_path("sarif").prints("a{{2}}");
}

#[test]
fn every_sarif_result_has_a_relative_location() {
    let report = check_by_absolute_path("sarif").json();
    let mut uris = Vec::new();
    for result in report["runs"][0]["results"].as_array().unwrap() {
        uris.push(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone());
    }
    assert_eq!(uris, [CONFIGMAP, "in/a.yaml"]);
}

#[test]
fn every_sarif_rule_has_help_text() {
    let report = check_by_absolute_path("sarif").json();
    let rules = report["runs"][0]["tool"]["driver"]["rules"]
        .as_array()
        .unwrap();
    assert!(!rules.is_empty());
    for rule in rules {
        assert!(rule["help"]["text"].is_string(), "{rule}");
    }
}

#[test]
fn a_gitlab_report_has_relative_paths() {
    let report = check_by_absolute_path("gitlab").json();
    assert_eq!(report[1]["location"]["path"], "in/a.yaml");
}
