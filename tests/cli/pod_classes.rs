//! The pods that each group can take, and groups as they really are.

use serde_json::json;

use crate::support::*;

pub fn recorded() -> Dir {
    Dir::like("testdata/recorded/faults/pods")
}

/// Each kind of pod with its verdict.
fn verdicts(run: &Run) -> Vec<String> {
    run.rows("pods", |kind| {
        format!(
            "{} {}",
            kind["name"].as_str().unwrap(),
            kind["falls_back"].as_str().unwrap()
        )
    })
}

#[test]
fn each_kind_of_pod_has_its_own_fallback() {
    const GPU: &str = "nvidia.com/gpu=true:NoSchedule";
    let dir = recorded();
    for (arguments, code, expected) in [
        (
            "gpu-is-fallback.yaml",
            1,
            &["ordinary never", &format!("{GPU} always")][..],
        ),
        (
            "gpu-spot-no-fallback.yaml",
            0,
            &["ordinary always", &format!("{GPU} never")],
        ),
        (
            "arm-az.yaml",
            0,
            &[
                "ordinary always",
                "arm64 never",
                "us-east-1b never",
                "us-east-1c never",
            ],
        ),
        ("default-sizes.yaml", 1, &["ordinary never"]),
        (
            "cm.yaml --groups status-at-max.yaml --unavailable spot",
            1,
            &["ordinary never"],
        ),
    ] {
        assert_eq!(
            verdicts(
                &dir.run(&format!("simulate {arguments} --format json"))
                    .exits(code)
            ),
            expected
        );
    }
    assert_eq!(
        dir.run("simulate gpu-on-top.yaml --fails-after 15m --format json")
            .json()["falls_back"],
        "never"
    );
    // One group for all of them would take the Spot nodes of a zone or an architecture away.
    dir.run("simulate arm-az.yaml --within 1m")
        .prints("a provision time of 2m")
        .hides("instead of 4");
}

#[test]
fn rules_count_only_groups_that_compete() {
    let dir = recorded();
    for (file, expected) in [
        ("gpu-is-fallback", &["warning slow-fallback 27:3"][..]),
        ("gpu-spot-inflates", &["note slow-fallback 70:3"]),
        ("inverted", &["note spot-not-preferred 27:3"]),
        (
            "forgot-priority",
            &["note missing-priority 36:9", "note spot-not-preferred 36:9"],
        ),
        ("balanced-labels", &[]),
        ("gce-3-zones", &[]),
        (
            "default-max",
            &["warning slow-fallback 19:3", "warning misread-input 32:3"],
        ),
    ] {
        assert_eq!(
            dir.run(&format!("check {file}.yaml --format json"))
                .findings(),
            expected,
            "{file}"
        );
    }
    assert!(
        dir.run("check order-backwards.yaml --format json")
            .rules()
            .contains(&"spot-not-preferred".to_owned())
    );
    dir.run("check wide.yaml")
        .exits(0)
        .prints("`us-east-1b` or `us-east-1c`");
}

#[test]
fn given_pods_replace_the_kinds_and_the_worst_decides() {
    let dir = recorded();
    dir.write(
        "web.yaml",
        "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: []}\n",
    );
    let workload = |name: &str, spec: &str| {
        format!(
            "apiVersion: apps/v1\nkind: StatefulSet\nmetadata: {{name: {name}}}\nspec: {{template: {{spec: {spec}}}}}\n"
        )
    };
    dir.write(
        "arm.yaml",
        workload(
            "arm",
            "{containers: [], nodeSelector: {kubernetes.io/arch: arm64}}",
        ),
    );
    let term = "{matchExpressions: [{key: topology.kubernetes.io/zone, operator: NotIn, values: [us-east-1a]}]}";
    let affinity = format!(
        "{{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{term}]}}}}}}"
    );
    dir.write(
        "db.yaml",
        workload("db", &format!("{{containers: [], affinity: {affinity}}}")),
    );
    dir.write(
        "any.yaml",
        workload("any", "{containers: [], tolerations: [{operator: Exists}]}"),
    );

    dir.run("simulate arm-az.yaml --pod web.yaml")
        .exits(0)
        .prints("rules between pods");
    let run = dir
        .run("simulate arm-az.yaml --pod web.yaml --pod arm.yaml --pod db.yaml --format json")
        .exits(1);
    assert_eq!(verdicts(&run), ["web always", "arm never", "db never"]);
    assert_eq!(
        run.json()["pods"][1]["groups"],
        json!(["arm-spot.c.example.com"])
    );
    dir.run("simulate gpu-is-fallback.yaml --pod any.yaml")
        .exits(0);
    dir.run("explain arm-az.yaml --pod cm.yaml")
        .refuses("cm.yaml");
}

#[test]
fn the_headline_names_the_pods_that_have_no_fallback() {
    let input = cluster()
        + &spot("spot", 50, "")
        + &sized("ondemand", 10, "")
        + &spot("gpu", 50, "taints: ['gpu=true:NoSchedule']");
    pipe(&input, "simulate -")
        .exits(0)
        .prints("no sure fallback");
    pipe(&input, "simulate - -A")
        .exits(0)
        .prints("not sure for pods");
}
