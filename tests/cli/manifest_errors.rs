//! Manifests that kops would reject or misread are reported with their location and cause.

use crate::manifest_syntax::RENDER;
use crate::support::*;

#[test]
fn what_kops_would_misread_is_said() {
    let misspelt = fleet().replace("autoscalePriority: 50", "autoScalePriority: 50");
    pipe(misspelt, RENDER)
        .refuses("did you mean `autoscalePriority`?")
        .says("<stdin>:32:3");
    let twice = cluster() + &group("a", "autoscalePriority: 1\nautoscalePriority: 2");
    pipe(twice, RENDER).refuses("given twice");
    for separator in ["--- # next\n", "--- \n"] {
        pipe(fleet().replace("---\n", separator), RENDER)
            .exits(0)
            .prints(PAYLOAD)
            .says("kops drops the document");
    }
    pipe(fleet().replace("---\n", ""), RENDER).refuses("a `---` is missing");
    pipe(
        fleet() + &group("x", "").replace("InstanceGroup", "NodeGroup"),
        RENDER,
    )
    .exits(0)
    .says("kops has no kind `NodeGroup`");
}

#[test]
fn what_kops_refuses_is_an_error_with_place_and_remedy() {
    for (spec, cause, column) in [
        ("autoscalePriority: \"30\"", "in quotes is a string", 22),
        ("autoscalePriority: 30.5", "must be a whole number", 22),
        ("autoscalePriority: 40000", "out of range", 22),
        ("autoscale: \"true\"", "must be true or false", 14),
        ("manager: karpenter", "did you mean `Karpenter`?", 12),
        ("maxSize: ${max}", "template", 12),
        ("maxSize: {{ .max }}", "template", 12),
        ("maxSize:\u{A0}3\nminSize: 1", "no-break space", 11),
        ("subnets: [a", "not closed", 12),
    ] {
        pipe(group("a", spec), RENDER)
            .refuses(cause)
            .says(&format!("<stdin>:10:{column}"))
            .says("help:");
    }
    pipe(group("a", "").replace("Node", "node"), RENDER).refuses("did you mean `Node`?");
    pipe(group("a", "").replace("v1alpha2", "v9"), RENDER).refuses("`apiVersion` cannot be");
    pipe(
        group("a", "").replace("InstanceGroup", "Instancegroup"),
        RENDER,
    )
    .refuses("did you mean `InstanceGroup`?");
}

#[test]
fn a_copy_of_a_group_counts_once_and_a_different_one_is_an_error() {
    assert_eq!(pipe(fleet() + &fleet(), RENDER).quiet().stdout, PAYLOAD);
    pipe(fleet() + &groups(&[("spot", 51)]), RENDER)
        .refuses("differs from the one at <stdin>:27:9");
}

pub fn recorded() -> Dir {
    Dir::like("testdata/recorded/faults/safety")
}

#[test]
fn joined_documents_are_an_error_wherever_we_read() {
    let dir = recorded();
    dir.write("groups", "AutoScalingGroups: [a]\nAutoScalingGroups: [b]");
    dir.write(
        "values",
        "expanderPriorities: {1: [x]}\nexpanderPriorities: {10: [a.prod.example.com]}",
    );
    for arguments in [
        "render base.yaml two-lists.yaml",
        "diff base.yaml --live live-joined.yaml",
        "diff base.yaml --live values",
        "diff base.yaml --live two-lists.yaml",
        "explain base.yaml --groups groups",
    ] {
        dir.run(arguments).refuses("a `---` is missing");
    }
}

#[test]
fn a_placeholder_is_called_a_template_and_a_dollar_is_not() {
    for name in ["$NAME", "${name}", "a-$name", "'{{ .name }}'"] {
        pipe(cluster() + &group(name, ""), "render -").refuses("unrendered template");
    }
    pipe(
        fleet().replace("cluster: c.io", "cluster: $CLUSTER"),
        "render -",
    )
    .refuses("unrendered template");
    let dir = recorded();
    let run = dir
        .run("check placeholder-as-text.yaml --group a-cheap --format json")
        .exits(1)
        .prints("${fleet}");
    assert_eq!(run.rules(), ["misread-input"; 2]);
    dir.run("explain placeholder-as-text.yaml")
        .refuses("unrendered template");
    pipe(
        configmap("1: ['a$|b$', 'c[$A]?']"),
        "check - --group a --group c",
    )
    .exits(0)
    .prints("no findings");
}
