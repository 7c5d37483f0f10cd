//! `review` as a required check: what must fail it, and what it must say.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::fit::{needs, workload};
use crate::review::{COMMIT, between, manifests, without_fallback};
use crate::support::*;

fn case(name: &str, options: &str) -> Run {
    Dir::like(&format!("testdata/cases/review/{name}"))
        .run(&format!("review head --base-path base {options}"))
}

#[track_caller]
fn begins(run: Run, line: &str) -> Run {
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

/// Reviews what `change` does to a repository whose fallback has a file of its own.
fn after(setup: &str, change: &str, arguments: &str) -> Run {
    let dir = Dir::new();
    let of_size = "machineType: m6i.xlarge";
    dir.write(
        "repo/k8s/m.yaml",
        cluster() + &spot("spot", 50, "machineType: m6i.2xlarge"),
    )
    .write("repo/k8s/ondemand.yaml", sized("ondemand", 10, of_size));
    dir.write("repo/other/m.yaml", manifests("d.io"))
        .write("repo/apps/web.yaml", workload("web", &needs("memory: 1Gi")));
    dir.bash(&format!(
        "cd repo; {setup}\n{COMMIT}\n{change}\nkops-priority review {arguments} --base main"
    ))
}

const PROJECT: &str = "printf 'clusters:\n  c.io: {files: [k8s], pods: [apps]}\n  d.io: {files: [other]}\n' >.kops-priority.yaml";

#[test]
#[ignore = "needs git"]
fn what_a_change_silences_is_listed() {
    for (setup, change, line) in [
        (
            "",
            "echo other/ >.kops-priorityignore",
            ".kops-priorityignore now ignores other/",
        ),
        (
            "",
            "sed -i '1i # kops-priority: allow slow-fallback' k8s/m.yaml",
            "k8s/m.yaml now allows slow-fallback",
        ),
        (
            PROJECT,
            "echo 'exclude: [new/]' >>.kops-priority.yaml",
            "now excludes new/",
        ),
        (
            PROJECT,
            "sed -i 's/pods:/allow: [slow-fallback], pods:/' .kops-priority.yaml",
            "now allows slow-fallback for c.io",
        ),
    ] {
        begins(after(setup, change, "."), "hides something").prints(line);
        after(setup, change, ". --format json")
            .prints("\"silenced\": [\n")
            .prints(line);
        after(&format!("{setup}\n{change}"), "", ".")
            .exits(0)
            .hides("silenced");
    }
}

#[test]
#[ignore = "needs git"]
fn each_side_has_its_own_project_file_and_workloads() {
    after(PROJECT, "sed -i 's/1Gi/24Gi/' apps/web.yaml", "")
        .exits(1)
        .prints("the pods of `web` lose their fallback");
    after(PROJECT, "sed -i 's/c.io:/prod:/' .kops-priority.yaml", "")
        .exits(0)
        .prints("2 clusters unchanged");
    after(
        PROJECT,
        "sed -i 's,\\[k8s,[k8s/m.yaml,; 1i exclude: [ondemand.yaml]' .kops-priority.yaml",
        "",
    )
    .exits(1)
    .prints("lose their fallback");
}

#[test]
#[ignore = "needs git"]
fn git_hides_nothing() {
    let submodule = format!(
        "cd k8s; {COMMIT}; cd ..; printf '[submodule \"k8s\"]\npath = k8s\nurl = ./k8s\nignore = all\n' >.gitmodules; git init -qb main; git add -f k8s 2>/dev/null"
    );
    after(
        &submodule,
        &format!("cd k8s; rm ondemand.yaml; {COMMIT}; cd .."),
        ".",
    )
    .exits(1)
    .prints("lose their fallback");
    after(
        &submodule,
        &format!("cd k8s; rm -rf .git ondemand.yaml; {COMMIT}; cd .."),
        ".",
    )
    .exits(2)
    .says("its old files cannot be read");
    after("", "git sparse-checkout set k8s", ".")
        .exits(0)
        .prints("1 cluster unchanged")
        .hides("removed");
    after("", "git rm -q k8s/ondemand.yaml", "k8s/*.yaml")
        .exits(2)
        .says("deletes or moves k8s/ondemand.yaml");
    after("", "rm k8s/ondemand.yaml; export GIT_DIR=.git", "k8s")
        .exits(1)
        .prints("lose their fallback");
}

/// The spec of a group, from so few values that groups compete.
fn spec() -> impl Strategy<Value = Vec<&'static str>> {
    let choices: [&[&str]; 7] = [
        &[
            "autoscalePriority: 10",
            "autoscalePriority: 50",
            "autoscalePriority: 90",
        ],
        &["", "maxPrice: '1'"],
        &["minSize: 0", "minSize: 1"],
        &["maxSize: 9", "maxSize: 9", "maxSize: 1"],
        &[
            "zones: [us-east-1a]",
            "zones: [us-east-1b]",
            "zones: [us-east-1a, us-east-1b]",
        ],
        &[
            "",
            "",
            "taints: ['a=b:NoSchedule']",
            "nodeLabels: {pool: db}",
        ],
        &[
            "machineType: m6i.large",
            "machineType: m6i.large",
            "machineType: m7g.large",
        ],
    ];
    Vec::from(choices.map(prop::sample::select))
}

fn documents(specs: &[Vec<&str>]) -> Vec<String> {
    specs
        .iter()
        .enumerate()
        .map(|(n, spec)| group(&format!("g{n}"), &spec.join("\n")))
        .chain([cluster()])
        .collect()
}

/// Each kind of pod, and whether it always falls back.
fn sure_kinds(manifests: &str) -> Vec<(String, bool)> {
    let run = pipe(manifests, "simulate - --allow spot-min-size --format json");
    if run.code == Some(2) {
        Vec::new()
    } else {
        run.rows("pods", |own| {
            (own["name"].to_string(), own["falls_back"] == "always")
        })
    }
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn whatever_simulate_loses_is_worse(base in prop::collection::vec(spec(), 2..6), changes in prop::collection::vec((0..6_usize, spec()), 1..3)) {
        let mut head = base.clone();
        for (at, spec) in changes {
            head.splice(at.min(head.len())..(at + 1).min(head.len()), [spec]);
        }
        let (base, head) = (documents(&base).concat(), documents(&head).concat());
        let after = sure_kinds(&head);
        if sure_kinds(&base).into_iter().any(|(name, is_sure)| is_sure && after.contains(&(name, false))) {
            between(&base, &head, "--fail-on error").exits(1);
        }
    }

    #[test]
    fn order_format_and_files_change_nothing(mut specs in prop::collection::vec(spec(), 1..5)) {
        let dir = Dir::new();
        dir.write("base/all.yaml", documents(&specs).concat());
        specs.iter_mut().for_each(|spec| spec.reverse());
        for (n, document) in documents(&specs).iter().rev().enumerate() {
            dir.write(&format!("head/moved/{n}.json"), to_json(document)[0].to_string());
        }
        dir.run("review head --base-path base --fail-on note").exits(0).prints("1 cluster unchanged");
    }
}

fn example_with(change: impl Fn(&str, String) -> String) -> Dir {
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

/// Commits the directory, changes it, and reviews that.
fn changed(dir: &Dir, change: &str, arguments: &str) -> Run {
    dir.bash(&format!(
        "{COMMIT}; {change}; kops-priority review {arguments} --base main"
    ))
}

#[test]
#[ignore = "needs git"]
fn a_file_that_moves_out_of_a_glob_is_named() {
    let run = changed(
        &Dir::like("testdata/example"),
        "git mv groups/spot-a.yaml groups/a.yml",
        "cluster.yaml groups/*.yaml",
    );
    run.exits(2).says("groups/spot-a.yaml");
}

#[test]
#[ignore = "needs git"]
fn a_template_changes_with_its_variables_and_with_no_others() {
    for (file, code) in [("values.yaml", 2), ("other.yaml", 0)] {
        let dir = example_with(|name, text| {
            if name == "ondemand-a" {
                text.replace("Size: 10", "Size: {{ .most }}")
            } else {
                text
            }
        });
        dir.write("values.yaml", "most: 10\n")
            .write("other.yaml", "replicas: 10\n");
        changed(&dir, &format!("sed -i s/10/0/ {file}"), ".").exits(code);
    }
}

#[test]
#[ignore = "needs git"]
fn workloads_do_not_slip_out_of_a_review() {
    let dir = Dir::like("testdata/example");
    let entry =
        "clusters:\n  prod.example.com:\n    files: [cluster.yaml, groups]\n    pods: [apps]\n";
    dir.write(".kops-priority.yaml", entry)
        .write("apps/web.yaml", workload("web", &needs("cpu: 1")));
    dir.write(
        "apps/db.yaml",
        "apiVersion: a.io/v1\nkind: Db\nspec: {resources: {requests: {cpu: 1}}}",
    );
    changed(&dir, "sed -i s/1}/99}/ apps/db.yaml", "")
        .exits(2)
        .prints("apps/db.yaml");
    changed(&dir, "sed -i /pods/d .kops-priority.yaml", "")
        .prints("leaves out the workloads in ./apps");
}
