//! `render` and `diff` stop, with exit code 2 and no output, when the ConfigMap would lose a priority or a group.

use std::fs::{self, File};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::support::*;

const HAND_WRITTEN: &str = "100: [.*reserved.*]\n50: [.*spot.*]\n10: [.*ondemand.*]";
const PAYLOAD_ONLY: &str = "render . --format priorities";

/// `cluster.yaml`, and two groups in `groups/`. It renders as `PAYLOAD`.
fn repository() -> Dir {
    let dir = Dir::new();
    dir.write("cluster.yaml", cluster());
    dir.write(
        "groups/ondemand.yaml",
        group("ondemand", "autoscalePriority: 10"),
    );
    dir.write("groups/spot.yaml", group("spot", "autoscalePriority: 50"));
    dir
}

/// The same, before anyone has moved the priorities into the manifests.
fn repository_without_priorities() -> Dir {
    let dir = repository();
    dir.write("groups/ondemand.yaml", group("ondemand", ""))
        .write("groups/spot.yaml", group("spot", ""));
    dir
}

/// Runs the command that an error suggests, with `--yes`.
fn run_suggested_import(dir: &Dir, refusal: &Run) {
    let (_, rest) = refusal.stderr.split_once("run `kops-priority ").unwrap();
    let (command, _) = rest.split_once('`').unwrap();
    dir.run(&format!("{command} --yes")).exits(0);
}

#[test]
fn manifests_without_any_priority_are_not_rendered() {
    let dir = repository_without_priorities();
    for options in [
        "",
        "--format json",
        "--format priorities",
        "--format helm-values",
        "-o out",
        "-o out --check",
    ] {
        dir.run(&format!("render . {options}"))
            .refuses("no group of `c.io` has")
            .says("kops-priority import . --fetch");
    }
    assert!(!dir.path("out").exists());

    let tie = "0:\n  - ondemand.c.io\n  - spot.c.io";
    assert_eq!(
        dir.run(&format!("{PAYLOAD_ONLY} --allow missing-priority"))
            .quiet()
            .stdout,
        tie
    );
    dir.write("groups/spot.yaml", group("spot", "autoscalePriority: 0"));
    assert_eq!(dir.run(PAYLOAD_ONLY).quiet().stdout, tie);
}

#[test]
fn a_stored_rendering_without_priorities_is_still_fresh() {
    let dir = repository_without_priorities();
    dir.run("render . -o out.yaml --allow missing-priority")
        .quiet();
    dir.run("render . -o out.yaml --check").exits(0);
    dir.run("render . -o out.yaml").exits(0);
}

#[test]
fn the_style_of_kops_needs_no_priority() {
    let run = pipe(
        cluster() + &group("a", "autoscale: true"),
        "render - --style kops --format priorities",
    );
    assert_eq!(run.exits(0).stdout, "0:\n- a.c.io");
}

#[test]
fn a_hand_written_configmap_that_is_in_sync_is_not_replaced_by_a_tie() {
    let dir = repository_without_priorities();
    dir.write("priorities.yaml", configmap(HAND_WRITTEN))
        .write(".live", configmap(HAND_WRITTEN));
    dir.run("diff . --live .live")
        .exits(0)
        .prints("desired: the ConfigMap in priorities.yaml");

    run_suggested_import(&dir, &dir.run("render .").refuses("missing-priority"));
    assert_eq!(dir.run(PAYLOAD_ONLY).exits(0).stdout, PAYLOAD);
}

#[test]
fn a_hand_written_tier_in_the_output_file_is_not_dropped() {
    let conflicted = configmap(&format!("{HAND_WRITTEN}\nMARKER")).replace("    MARKER", "=======");
    for (format, old) in [
        ("yaml", configmap(HAND_WRITTEN)),
        ("yaml", configmap(&HAND_WRITTEN.replace("100", "'100'"))),
        ("yaml", conflicted),
        ("json", json_configmap(HAND_WRITTEN)),
        ("priorities", HAND_WRITTEN.to_owned()),
        (
            "helm-values",
            "expanderPriorities: {100: [.*reserved.*]}".to_owned(),
        ),
    ] {
        let dir = repository();
        dir.write("groups/reserved.yaml", group("reserved", ""))
            .write("old", &old);
        let render = format!("render cluster.yaml groups -o old --format {format}");
        dir.run(&render)
            .refuses("`reserved` would lose priority 100");
        dir.run(&format!("{render} --check"))
            .refuses("`reserved` would lose priority 100");
        assert_eq!(dir.read("old"), old);
        dir.run(&format!("{render} --allow missing-priority"))
            .exits(0);
        assert!(dir.read("old").contains("reserved.c.io"));
    }
}

#[test]
fn the_suggested_import_finishes_a_half_finished_migration() {
    let dir = repository();
    dir.write("groups/reserved.yaml", group("reserved", ""))
        .write("old.yaml", configmap(HAND_WRITTEN));
    dir.run("diff . --live old.yaml")
        .refuses("`reserved` would lose priority 100");
    dir.run("render .")
        .refuses("`reserved` would lose priority 100");

    run_suggested_import(
        &dir,
        &dir.run("render cluster.yaml groups -o old.yaml").exits(2),
    );
    dir.run("render cluster.yaml groups -o old.yaml").quiet();
    assert!(
        dir.read("old.yaml")
            .ends_with("    100:\n      - reserved.c.io\n")
    );
}

#[test]
fn removing_a_priority_that_we_rendered_is_no_loss() {
    for style in ["auto", "anchored"] {
        let dir = repository();
        dir.run(&format!("render . -o out.yaml --style {style}"))
            .quiet();
        dir.write("groups/ondemand.yaml", group("ondemand", ""));
        dir.run("render . -o out.yaml").exits(0);
        assert!(
            dir.read("out.yaml")
                .contains("    0:\n      - ondemand.c.io\n")
        );
    }
}

#[test]
fn a_configmap_that_cannot_be_read_may_hold_a_groups_priority() {
    let dir = repository();
    dir.write(
        "template.yaml",
        configmap(HAND_WRITTEN) + "{{ if .Values.extra }}\n",
    );
    assert_eq!(dir.run(PAYLOAD_ONLY).exits(0).stdout, PAYLOAD);
    dir.write("groups/reserved.yaml", group("reserved", ""))
        .run("render .")
        .refuses("`reserved` may lose its priority");
}

#[test]
fn a_priority_that_kops_would_not_read_stops_every_command_that_writes_or_compares() {
    for spec in [
        "autoscalePrioirty: 50",
        "autoScalePriority: 50",
        "priority: 50",
        "autoScalingPriority: 50",
        "kubelet:\n  nested:\n    autoscalePrioirty: 50",
        "mixedInstancesPolicy:\n  autoscalePriority: 50",
        "autoscalePriority: 50\nautoscalePriority: 5",
    ] {
        let dir = repository();
        dir.run("render . -o .old").quiet();
        dir.write("groups/spot.yaml", group("spot", spec));
        for command in [
            "render .",
            "render . -o .old --check",
            "diff . --live .old",
            "render . --style kops",
            "import . --live .old --yes",
        ] {
            dir.run(command)
                .refuses("error[ignored-priority]")
                .says("groups/spot.yaml:");
        }
        dir.run("render . --allow ignored-priority")
            .exits(0)
            .prints("spot.c.io");
    }
}

#[test]
fn a_priority_in_a_part_that_kops_would_not_read_is_an_error() {
    let custom = cluster_with_custom("10: [a]");
    for manifests in [
        fleet() + &group("a", "autoscalePriority: 5") + "spec: {role: Node}\n",
        fleet() + &group("a", "autoscalePriority: 5").replace("InstanceGroup", "NodeGroup"),
        custom.replace("clusterAutoscaler", "autoscaler") + &groups(&[("a", 1)]),
        custom + "  clusterAutoscaler: {enabled: true}\n" + &groups(&[("a", 1)]),
    ] {
        pipe(manifests, "render -").refuses("error[ignored-priority]");
    }
}

#[test]
fn the_suggested_fix_lets_a_misspelled_priority_render() {
    let dir = repository();
    dir.write("groups/spot.yaml", group("spot", "autoscalePrioirty: 50"));
    dir.run("render .").refuses("`kops-priority check --fix`");
    dir.run("check . --fix").exits(0);
    assert_eq!(dir.run(PAYLOAD_ONLY).quiet().stdout, PAYLOAD);
}

#[test]
fn a_typo_in_the_cluster_label_does_not_drop_the_group() {
    let dir = repository();
    dir.write(
        "groups/spot.yaml",
        group("spot", "autoscalePriority: 50").replace("c.io", "c.oi"),
    );
    dir.run("render . --cluster c.io")
        .refuses("did you mean `c.io`?");
}

#[test]
fn a_tier_of_the_custom_config_that_replaces_another_is_an_error() {
    let manifests = cluster_with_custom("10: [a]\n10: [b]") + &group("a", "") + &group("b", "");
    pipe(&manifests, "render -").refuses("error[duplicate-priority]");
    let run = pipe(
        &manifests,
        "render - --format priorities --allow duplicate-priority",
    );
    assert_eq!(run.exits(0).stdout, "10:\n  - b");
}

#[test]
fn the_namespace_is_not_guessed_between_two_autoscalers() {
    let other = deployment("v1.34.0", "--expander=priority --namespace=scaling")
        .replace("name: scaler", "name: other");
    let manifests = fleet() + &deployment("v1.34.0", "--expander=priority") + &other;
    pipe(&manifests, "render -").refuses("cannot tell the namespace");
    pipe(&manifests, "render - --namespace scaling")
        .exits(0)
        .prints("namespace: scaling");
}

#[test]
fn a_broken_link_among_the_manifests_may_be_a_group() {
    for link in [
        "groups/gpu.yaml",
        "gpu.yml",
        "more-groups",
        "linked/gpu.yaml",
    ] {
        let dir = repository();
        dir.write(".live", configmap(PAYLOAD))
            .link(link, "../moved/away");
        for command in [
            "render .",
            "diff . --live .live",
            "import . --live .live --yes",
        ] {
            dir.run(command)
                .refuses(&format!("broken link {link}"))
                .hides("--exclude");
        }
        dir.run("check .").exits(2);
        assert_eq!(
            dir.run(&format!("{PAYLOAD_ONLY} --exclude /{link}"))
                .quiet()
                .stdout,
            PAYLOAD
        );
    }
}

#[test]
fn review_cannot_tell_when_a_group_becomes_a_broken_link() {
    let dir = repository();
    dir.write(".base/all.yaml", fleet());
    fs::remove_file(dir.path("groups/spot.yaml")).unwrap();
    dir.link("groups/spot.yaml", "../shared/spot.yaml");
    dir.run("review . --base-path .base")
        .exits(2)
        .says("broken link groups/spot.yaml");
}

#[test]
fn a_broken_link_elsewhere_is_only_a_warning() {
    let dir = repository();
    dir.write("apps/web.yaml", "kind: Service")
        .link("apps/db.yaml", "gone.yaml")
        .link("groups/README.md", "gone.md");
    assert_eq!(
        dir.run(PAYLOAD_ONLY)
            .exits(0)
            .says("apps/db.yaml")
            .says("groups/README.md")
            .stdout,
        PAYLOAD
    );
}

#[test]
fn an_empty_file_in_a_directory_of_groups_may_be_a_group() {
    let dir = repository();
    dir.write("groups/spot.yaml", "")
        .write("groups/README.md", "Our groups.")
        .write(".live", configmap(PAYLOAD));
    for command in [
        "render cluster.yaml groups",
        "render cluster.yaml groups/ondemand.yaml groups/spot.yaml",
        "diff . --live .live",
        "import . --live .live --yes",
    ] {
        dir.run(command)
            .refuses("groups/spot.yaml is empty")
            .hides("--exclude");
    }
    dir.run("check .").exits(2);
}

#[test]
fn an_empty_pipe_beside_other_manifests_may_be_a_group() {
    repository()
        .pipe("", "render cluster.yaml groups -")
        .refuses("<stdin> is empty");
}

#[test]
fn an_empty_file_beside_the_cluster_is_ignored() {
    assert_eq!(
        repository()
            .write("empty.yaml", "")
            .run(PAYLOAD_ONLY)
            .quiet()
            .stdout,
        PAYLOAD
    );
}

#[test]
fn the_file_that_receives_the_output_is_never_a_missing_group() {
    let dir = repository();
    let expected = dir.run("render .").stdout;
    let redirected = File::create(dir.path("groups/out.yaml")).unwrap();
    assert!(
        dir.command(BINARY)
            .args(["render", "."])
            .stdout(redirected)
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(dir.read("groups/out.yaml"), expected);

    dir.write("groups/out.yaml", "")
        .run("render . -o groups/out.yaml")
        .quiet();
    assert_eq!(dir.read("groups/out.yaml"), expected);

    dir.link("groups/link.yaml", "../.new.yaml")
        .run("render . -o groups/link.yaml")
        .quiet();
    assert_eq!(dir.read(".new.yaml"), expected);
}

#[test]
fn all_clusters_does_not_skip_one_whose_file_has_tiers() {
    let dir = Dir::new();
    dir.write("a/all.yaml", fleet().replace("c.io", "a.io"))
        .write("c/all.yaml", fleet());
    dir.run("render a c -A -o out/{cluster}.yaml").exits(0);
    let rendered = dir.read("out/c.io.yaml");

    let no_priority = cluster() + &group("spot", "");
    let misspelled = cluster() + &group("spot", "autoscalePrioirty: 50");
    for (manifests, cause) in [
        (&misspelled, "autoscalePrioirty"),
        (&no_priority, "out/c.io.yaml has priorities"),
    ] {
        dir.write("c/all.yaml", manifests);
        for command in [
            "render a c -A -o out/{cluster}.yaml",
            "render a c -A -o out/{cluster}.yaml --check",
            "diff a c -A --live out/{cluster}.yaml",
        ] {
            dir.run(command)
                .exits(2)
                .prints("c.io     error")
                .says(cause);
        }
        assert_eq!(dir.read("out/c.io.yaml"), rendered);
    }
    fs::remove_file(dir.path("out/c.io.yaml")).unwrap();
    dir.run("render a c -A -o out/{cluster}.yaml")
        .exits(0)
        .prints("c.io     skipped");
}

#[test]
fn diff_says_where_both_sides_came_from() {
    let dir = repository();
    dir.write(
        ".kops-priority.yaml",
        "clusters: {c.io: {files: [cluster.yaml, groups]}}",
    );
    dir.write(".live", configmap(PAYLOAD));
    let run = dir
        .pipe(
            cluster() + &groups(&[("ondemand", 99)]),
            "diff --live .live",
        )
        .quiet();
    let expected = "\
in sync: .live has the desired priorities
  desired: cluster.yaml and groups (.kops-priority.yaml)
  live:    .live
";
    assert_eq!(run.stdout, expected);
}

/// Something that happens to one group of a valid repository.
#[derive(Clone, Debug)]
enum Damage {
    /// Swaps two neighboring letters of `autoscalePriority`.
    SwapLetters(usize),
    DropLetter(usize),
    IndentPriority,
    OutdentPriority,
    RepeatPriority,
    /// The priority is only in a hand-written ConfigMap.
    NotImported,
    BrokenLink,
    EmptyFile,
    /// The project file lists the other groups' files.
    NotListed,
}

fn damage() -> impl Strategy<Value = Damage> {
    prop_oneof![
        (0..FIELD.len() - 1).prop_map(Damage::SwapLetters),
        (0..FIELD.len()).prop_map(Damage::DropLetter),
        Just(Damage::IndentPriority),
        Just(Damage::OutdentPriority),
        Just(Damage::RepeatPriority),
        Just(Damage::NotImported),
        Just(Damage::BrokenLink),
        Just(Damage::EmptyFile),
        Just(Damage::NotListed),
    ]
}

const FIELD: &str = "autoscalePriority";

fn apply(damage: &Damage, dir: &Dir, name: &str, priority: i64) {
    let file = format!("groups/{name}.yaml");
    let mut key = FIELD.as_bytes().to_vec();
    let manifest = match damage {
        Damage::SwapLetters(at) => {
            key.swap(*at, at + 1);
            group(
                name,
                &format!("{}: {priority}", String::from_utf8(key).unwrap()),
            )
        }
        Damage::DropLetter(at) => {
            key.remove(*at);
            group(
                name,
                &format!("{}: {priority}", String::from_utf8(key).unwrap()),
            )
        }
        Damage::IndentPriority => group(name, &format!("kubelet:\n  {FIELD}: {priority}")),
        Damage::OutdentPriority => group(name, "") + &format!("{FIELD}: {priority}\n"),
        Damage::RepeatPriority => group(name, &format!("{FIELD}: {priority}\n{FIELD}: 1")),
        Damage::NotImported => {
            dir.write(
                "priorities.yaml",
                configmap(&format!("{priority}: ['^{name}']")),
            );
            group(name, "")
        }
        Damage::EmptyFile => String::new(),
        Damage::BrokenLink => {
            fs::remove_file(dir.path(&file)).unwrap();
            dir.link(&file, "moved.yaml");
            return;
        }
        Damage::NotListed => {
            let others = entries(dir.path("groups"))
                .into_iter()
                .filter(|path| !path.ends_with(&file));
            let listed: String = others
                .map(|path| format!(", groups/{}", file_name(&path)))
                .collect();
            dir.write(
                ".kops-priority.yaml",
                format!("clusters: {{c.io: {{files: [cluster.yaml{listed}]}}}}"),
            );
            return;
        }
    };
    dir.write(&file, manifest);
}

proptest! {
    #![proptest_config(Config { cases: 120, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_repository_is_refused_or_ranks_as_before(
        priorities in proptest::collection::btree_map("[a-z]{2,6}-[a-c]", 1..100_i64, 2..6),
        victim in any::<prop::sample::Index>(),
        damage in damage(),
    ) {
        let dir = Dir::new();
        dir.write("cluster.yaml", cluster());
        for (name, priority) in &priorities {
            dir.write(&format!("groups/{name}.yaml"), group(name, &format!("{FIELD}: {priority}")));
        }
        let before = dir.run(PAYLOAD_ONLY).exits(0).stdout;

        let (name, priority) = priorities.iter().nth(victim.index(priorities.len())).unwrap();
        apply(&damage, &dir, name, *priority);
        let after = dir.run(PAYLOAD_ONLY);
        let expected = if after.code == Some(0) { (Some(0), before) } else { (Some(2), String::new()) };
        prop_assert_eq!((after.code, after.stdout), expected);
    }
}

#[test]
fn an_empty_output_of_the_project_file_is_never_a_missing_group() {
    let dir = repository();
    dir.write(
        ".kops-priority.yaml",
        "clusters: {c.io: {files: [cluster.yaml, groups], output: groups/out.yaml}}",
    );
    assert_eq!(
        dir.write("groups/out.yaml", "")
            .run(PAYLOAD_ONLY)
            .quiet()
            .stdout,
        PAYLOAD
    );
}

#[test]
fn a_broken_link_beside_the_listed_groups_may_be_a_group() {
    let dir = repository();
    dir.write(
        ".kops-priority.yaml",
        "clusters: {c.io: {files: [cluster.yaml, groups/spot.yaml, groups/ondemand.yaml]}}",
    );
    dir.link("groups/gpu.yaml", "moved.yaml")
        .run("render")
        .refuses("groups/gpu.yaml");
}
