//! Values for the cluster-autoscaler chart.

use crate::support::*;

const EXPANDER: &str = "extraArgs:\n  expander: priority,least-waste\n";

#[test]
fn render_writes_the_string_form() {
    let values = pipe(fleet(), "render - --format helm-values").quiet().stdout;
    assert_eq!(values, "expanderPriorities: |-\n  10:\n    - ondemand.c.io\n  50:\n    - spot.c.io\n");
}

#[test]
fn both_forms_are_read_by_every_command() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet());
    for form in ["|\n  10: [ondemand.c.io]\n  50: [spot.c.io]", "\n  \"10\": [ondemand.c.io]\n  50: [spot.c.io]"] {
        dir.write("values.yaml", format!("{EXPANDER}expanderPriorities: {form}\n"));
        dir.run("diff fleet.yaml --live values.yaml").quiet();
        dir.run("check values.yaml").quiet().prints("no findings");
        assert_eq!(dir.run("explain values.yaml --group spot.c.io --format json").ladder(), ["spot.c.io 50"]);
        dir.run("simulate fleet.yaml values.yaml --unavailable spot").quiet().prints("Helm values");
    }
}

#[test]
fn findings_are_at_the_lines_of_the_values_file() {
    let findings =
        |form: &str| pipe(format!("{EXPANDER}expanderPriorities: {form}"), "check - --format json").findings();
    assert_eq!(findings("|-\n  \"10\":\n  - (?!a)"), ["error quoted-priority 4:3", "error invalid-pattern 5:5"]);
    assert_eq!(findings("\n  \"10\":\n  - (?!a)"), ["error invalid-pattern 5:5"]);
}

#[test]
fn the_expander_must_include_priority() {
    for (rest, finding) in [
        ("extraArgs: {expander: random}", "warning expander-not-priority 2:23"),
        ("replicaCount: 2", "warning expander-not-priority 1:1"),
        ("", "note expander-not-priority 1:1"),
    ] {
        assert_eq!(
            pipe(format!("expanderPriorities: {{1: [a]}}\n{rest}"), "check - --format json").findings(),
            [finding]
        );
    }
}
