//! `review` as a required check: what must fail it, and what it must say.

use serde_json::json;

use crate::fit::{needs, workload};
use crate::review::{between, manifests, without_fallback};
use crate::support::*;

fn case(name: &str, options: &str) -> Run {
    Dir::like(&format!("testdata/cases/review/{name}"))
        .run(&format!("review head --base-path base {options}"))
}

#[track_caller]
pub fn begins(run: Run, line: &str) -> Run {
    assert!(
        run.stdout.lines().next().unwrap().contains(line) && !run.stdout.starts_with("No worse"),
        "{}",
        run.stdout
    );
    run
}

#[test]
fn each_case_has_its_right_result() {
    begins(
        case("reserved-hides-fallback", "").exits(1),
        "ordinary pods, once reserved is full, lose their fallback",
    );
    begins(
        case("label-pool-fallback", "").exits(1),
        "pods that need `pool=highmem` lose their fallback",
    );
    for name in ["label-pool-fallback", "shrunk-fallback"] {
        case(name, "--pod head/pod.yaml").exits(1);
    }
    for (name, rule) in [
        ("shrunk-fallback", "small-fallback"),
        ("fallback-max-size", "small-fallback"),
        ("swap-no-worse", "spot-not-preferred"),
        ("forgotten-priority", "missing-priority"),
        ("stale-configmap-no-worse", "stale-configmap"),
    ] {
        begins(case(name, "").exits(0), "c.example.com: ").prints(&format!("new note[{rule}]"));
        case(name, "--fail-on note").exits(1);
    }
    begins(
        case("swap-no-worse", ""),
        "c.example.com: On-Demand is now bought before Spot",
    );
    case("stale-configmap-no-worse", "").prints("kops-priority render");
    case("moved-finding-is-new", "--fail-on note")
        .exits(0)
        .hides("note[");
    case("one-fault-fewer", "").exits(0).prints("No worse");
    Dir::like("testdata/cases/review/one-fault-fewer")
        .run("review base --base-path head")
        .exits(1);
}

#[test]
fn the_cause_and_its_place_stand_outside_the_details() {
    let field = &case("fallback-max-size", "--format json").json()["clusters"][0]["fields"][0];
    assert_eq!(
        json!([field["id"], field["field"], field["base"], field["head"]]),
        json!(["ondemand.c.example.com", "maxSize", 40, 1])
    );
    let comment = between(
        &manifests("c.io"),
        &without_fallback("c.io"),
        "--format markdown",
    )
    .stdout;
    assert!(
        comment
            .split("<details>")
            .next()
            .unwrap()
            .contains("- ondemand: `maxSize: 9 → 0` (head/m.yaml:37)"),
        "{comment}"
    );
}

#[test]
fn a_swap_is_seen_under_a_reserved_group() {
    let base = manifests("c.io") + &sized("reserved", 100, "");
    begins(
        between(
            &base,
            &base.replace("Priority: 10\n", "Priority: 60\n"),
            "--fail-on note",
        )
        .exits(1),
        "On-Demand is now bought before Spot",
    );
}

#[test]
fn priorities_that_go_out_of_use_are_worse_whatever_is_allowed() {
    let (base, options) = (
        manifests("c.io"),
        "--allow expander-not-priority,ignored-priority --fail-on error",
    );
    begins(
        between(&base, &base.replace(": priority", ": random"), options).exits(1),
        "the priorities go out of use",
    );
    begins(
        between(&base, &base.replace("autoscalePriority", "#"), options).exits(1),
        "the priorities go out of use",
    );
}

#[test]
fn a_pool_that_is_gone_is_worse_only_for_a_workload() {
    let pool = "nodeLabels: {pool: db}";
    let (base, head) = (
        manifests("c.io") + &spot("db-spot", 50, pool) + &sized("db-od", 10, pool),
        manifests("c.io"),
    );
    between(&base, &head, "")
        .exits(0)
        .prints("pods that need `pool=db`: no group is left for them");
    let dir = Dir::new();
    dir.write("base", base).write("head", head).write(
        "db",
        workload("db", "containers: [], nodeSelector: {pool: db}"),
    );
    begins(
        dir.run("review head --base-path base --pod db --allow no-group-fits")
            .exits(1),
        "`db` no longer fit",
    );
}

pub fn example_with(change: impl Fn(&str, String) -> String) -> Dir {
    let dir = Dir::like("testdata/example");
    for name in [
        "spot-a",
        "spot-b",
        "spot-c",
        "ondemand-a",
        "ondemand-b",
        "ondemand-c",
    ] {
        let file = format!("groups/{name}.yaml");
        dir.write(&file, change(name, dir.read(&file)));
    }
    dir
}

fn review_of(base: &Dir, head: &Dir) -> Run {
    head.run(&format!("review . --base-path {}", base.path("").display()))
}

#[test]
fn a_group_that_may_not_launch_is_no_fallback() {
    let head = example_with(|name, text| {
        if name.starts_with("spot") {
            text
        } else {
            text + "  suspendProcesses: [Launch]\n"
        }
    });
    head.run("simulate .").exits(1);
    let run = review_of(&Dir::like("testdata/example"), &head).exits(1);
    begins(run, "lose their fallback").prints("suspendProcesses: unset → [Launch]");
}

#[test]
fn a_tainted_pool_needs_its_label_and_its_gpus_in_the_fallback() {
    let with_pool = |fallback_label: &str, fallback_machine: &str| {
        example_with(|name, text| {
            let (label, machine) = match name {
                "spot-a" => ("gpu", "g5.xlarge"),
                "ondemand-a" => (fallback_label, fallback_machine),
                _ => return text,
            };
            text.replace("m6i.xlarge", machine)
                + &format!("  taints: ['a=b:NoSchedule']\n  nodeLabels: {{for: {label}}}\n")
        })
    };
    let base = with_pool("gpu", "g5.xlarge");
    base.run("check . --fail-on note").exits(0);
    review_of(&base, &with_pool("other", "g5.xlarge"))
        .exits(1)
        .prints("`for=gpu on a=b:NoSchedule` lose their fallback");
    review_of(&base, &with_pool("gpu", "m6i.xlarge"))
        .exits(0)
        .prints("small-fallback")
        .prints("nvidia.com/gpu");
}

#[test]
fn a_deleted_configmap_is_the_headline() {
    let base = Dir::like("testdata/example");
    base.run("render . -o priority-expander.yaml").quiet();
    begins(
        review_of(&base, &Dir::like("testdata/example")).exits(0),
        "no file holds",
    );
}

#[test]
fn a_workload_that_fits_nowhere_is_told_of_the_group_that_it_came_nearest_to() {
    let dir = example_with(|name, text| {
        if name == "spot-a" {
            text + "  taints: ['a=b:NoSchedule']\n"
        } else {
            text
        }
    });
    dir.write("pod.yaml", workload("big", &needs("memory: 96Gi")))
        .run("check . --pod pod.yaml")
        .exits(1)
        .prints("96Gi");
}
