//! Values for the cluster-autoscaler chart.

use crate::support::*;

const EXPANDER: &str = "extraArgs:\n  expander: priority,least-waste\n";

#[test]
fn render_writes_the_string_form() {
    let values = pipe(fleet(), "render - --format helm-values")
        .quiet()
        .stdout;
    assert_eq!(
        values,
        "expanderPriorities: |-\n  10:\n    - ondemand.c.io\n  50:\n    - spot.c.io\n"
    );
}

#[test]
fn both_forms_are_read_by_every_command() {
    let dir = Dir::new();
    dir.write(
        "fleet.yaml",
        cluster() + &sized("ondemand", 10, "") + &sized("spot", 50, ""),
    );
    for form in [
        "|\n  10: [ondemand.c.io]\n  50: [spot.c.io]",
        "\n  \"10\": [ondemand.c.io]\n  50: [spot.c.io]",
    ] {
        dir.write(
            "values.yaml",
            format!("{EXPANDER}expanderPriorities: {form}\n"),
        );
        dir.run("diff fleet.yaml --live values.yaml").quiet();
        dir.run("check values.yaml").quiet().prints("no findings");
        assert_eq!(
            dir.run("explain values.yaml --group spot.c.io --format json")
                .ladder(),
            ["spot.c.io 50"]
        );
        dir.run("simulate fleet.yaml values.yaml --unavailable spot")
            .exits(0)
            .prints("Helm values");
    }
}

#[test]
fn findings_are_at_the_lines_of_the_values_file() {
    let findings = |form: &str| {
        pipe(
            format!("{EXPANDER}expanderPriorities: {form}"),
            "check - --format json",
        )
        .findings()
    };
    assert_eq!(
        findings("|-\n  \"10\":\n  - (?!a)"),
        ["error quoted-priority 4:3", "error invalid-pattern 5:5"]
    );
    assert_eq!(
        findings("\n  \"10\":\n  - (?!a)"),
        ["error invalid-pattern 5:5"]
    );
}

#[test]
fn the_expander_must_include_priority() {
    for (rest, finding) in [
        (
            "extraArgs: {expander: random}",
            "warning expander-not-priority 2:23",
        ),
        ("replicaCount: 2", "warning expander-not-priority 1:1"),
        ("", "note expander-not-priority 1:1"),
    ] {
        assert_eq!(
            pipe(
                format!("expanderPriorities: {{1: [a]}}\n{rest}"),
                "check - --format json"
            )
            .findings(),
            [finding]
        );
    }
}

#[test]
fn the_expander_may_be_in_another_values_file() {
    let dir = Dir::new();
    dir.write("base.yaml", EXPANDER)
        .write("own.yaml", "replicaCount: 2\nexpanderPriorities: {1: [a]}");
    dir.run("check base.yaml own.yaml")
        .quiet()
        .prints("no findings");
}

#[test]
fn values_are_found_inside_other_documents() {
    let values = "{autoDiscovery: {clusterName: a}, extraArgs: {expander: priority}, expanderPriorities: {1: ['(']}}";
    for wrapper in [
        "cluster-autoscaler: VALUES",
        "kind: HelmRelease\nspec: {values: VALUES}",
        "kind: Application\nspec: {source: {helm: {valuesObject: VALUES}}}",
    ] {
        assert_eq!(
            pipe(wrapper.replace("VALUES", values), "check - --format json").rules(),
            ["invalid-pattern"]
        );
    }
}

#[test]
fn values_that_make_no_configmap_are_said_to() {
    pipe(format!("{EXPANDER}expanderPriority: {{1: [a]}}"), "check -")
        .exits(1)
        .prints("did you mean `expanderPriorities`?");
    let values = format!(
        "extraArgs: {{expander: random}}\nexpanderPriorities: {}",
        serde_json::json!(PAYLOAD)
    );
    Dir::new()
        .write("values", values)
        .pipe(fleet(), "diff - --live values")
        .says("the chart will not write");
}
