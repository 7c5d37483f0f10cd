//! SARIF and GitLab reports meet the requirements of the services that display them.

use serde_json::json;

use crate::support::*;

#[test]
fn sarif_is_as_github_takes_it() {
    let dir = Dir::new();
    dir.write("in/a.yaml", configmap("1: ['a{2}']"));
    let run = |format: &str| {
        dir.run_with(&[
            "check",
            dir.path("in/a.yaml")
                .canonicalize()
                .unwrap()
                .to_str()
                .unwrap(),
            "--group",
            "b",
            "--format",
            format,
        ])
        .exits(1)
    };
    let sarif = &run("sarif").prints("a{{2}}").json()["runs"][0];
    let uri = |result: &serde_json::Value| {
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].clone()
    };
    assert_eq!(
        sarif["results"]
            .as_array()
            .unwrap()
            .iter()
            .map(uri)
            .collect::<Vec<_>>(),
        [json!(CONFIGMAP), json!("in/a.yaml")]
    );
    assert!(
        sarif["tool"]["driver"]["rules"]
            .as_array()
            .unwrap()
            .iter()
            .all(|rule| rule["help"]["text"].is_string())
    );
    assert_eq!(run("gitlab").json()[1]["location"]["path"], "in/a.yaml");
}
