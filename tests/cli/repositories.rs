//! Directories as people keep them: with templates, patches, and several clusters.

use serde_json::{Value, json};

use crate::support::*;

fn recorded() -> Dir {
    Dir::like("testdata/recorded/faults/repos")
}

/// Each finding as `cluster rule file`.
fn whose(run: &Run) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    run.rows("findings", |finding| {
        ["cluster", "rule", "file"]
            .map(|key| text(&finding[key]))
            .join(" ")
    })
}

#[test]
fn a_template_of_groups_is_reported_and_can_be_excluded_although_we_never_suggest_that() {
    let dir = recorded();
    let run = dir
        .run("check template --format json")
        .exits(1)
        .prints("kops toolbox template")
        .hides("--exclude");
    assert_eq!(
        whose(&run),
        ["prod-usw2.example.com misread-input template/cluster.tmpl.yaml"]
    );
    assert_eq!(
        run.json()["judged"],
        json!(["our rendering of prod-usw2.example.com"])
    );
    dir.run("render template")
        .refuses("unrendered template")
        .hides("--exclude");
    for glob in [
        "*.tmpl.yaml",
        "template/cluster.tmpl.yaml",
        "/cluster.tmpl.yaml",
    ] {
        dir.run(&format!("render template --exclude {glob}"))
            .quiet()
            .prints("spot.prod-usw2");
    }
    dir.run("render template/cluster.tmpl.yaml --exclude *.tmpl.yaml")
        .refuses("unrendered template");
    dir.run("render template --exclude a[b-a]")
        .refuses("--exclude");
}

#[test]
fn our_ignore_file_counts_at_any_level_and_that_of_git_does_not() {
    for place in [".kops-priorityignore", "template/.kops-priorityignore"] {
        let dir = recorded();
        dir.write(".git/HEAD", "")
            .write(".gitignore", "*.yaml")
            .write(place, "# templates\r\n*.tmpl.yaml\r\n");
        dir.run("check template").quiet().prints("no findings");
    }
}

#[test]
fn a_patch_is_named_and_the_base_is_judged() {
    let run = recorded()
        .run("check overlay")
        .exits(1)
        .prints("kustomize patch")
        .prints("kustomize build");
    run.prints("spot-patch.yaml")
        .prints("judged our rendering of CLUSTER");
    recorded().run("render overlay").refuses("kustomize patch");
}

#[test]
fn a_generator_is_checked_with_its_hash_its_name_and_its_files() {
    let dir = recorded();
    assert_eq!(
        dir.run("check kust --format json").exits(1).findings(),
        ["error wrong-location 3:9"]
    );
    let hashed = dir
        .read("kust/kustomization.yaml")
        .replace("=priorities.yaml", "=tiers.txt");
    let plain = hashed + "generatorOptions: {disableNameSuffixHash: true}\n";
    std::fs::rename(dir.path("kust/priorities.yaml"), dir.path("kust/tiers.txt")).unwrap();
    let check = |text: &str| {
        dir.write("kust/kustomization.yaml", text)
            .run("check kust --format json")
    };
    assert!(check(&plain).exits(0).rules().is_empty());
    assert_eq!(
        check(&(plain.clone() + "namePrefix: a-\n")).rules(),
        ["wrong-location"]
    );
    assert_eq!(
        check(&plain.replace("priorities=", "")).rules(),
        ["wrong-location"]
    );
    assert_eq!(
        check(&plain.replace(
            "files: [priorities=tiers.txt]",
            "literals:\n  - |\n    priorities=1:\n    - ("
        ))
        .rules(),
        ["invalid-pattern"]
    );
    check(&plain.replace("tiers.txt", "absent"))
        .exits(2)
        .says("cannot be read");
    dir.write("kust/tiers.txt", "'5': [a]");
    assert_eq!(whose(&check(&plain)), ["- quoted-priority kust/tiers.txt"]);
}

#[test]
fn the_output_of_kops_is_passed_over() {
    recorded()
        .run("check terraform-target")
        .quiet()
        .prints("judged our rendering of blue.example.org");
}

#[test]
fn a_copied_configmap_is_the_mistake_of_the_cluster_that_it_lies_with() {
    let found = whose(&recorded().run("check copied --format json").exits(1));
    assert!(
        found.iter().all(|finding| finding.starts_with("staging-")),
        "{found:?}"
    );
    assert_eq!(
        found
            .iter()
            .filter(|finding| finding.contains("unmatched-group"))
            .count(),
        2
    );
}

#[test]
fn one_clusters_values_hide_no_finding_of_another() {
    let dir = recorded();
    let run = dir.run("check two-helm-releases --format json").exits(1);
    assert_eq!(
        whose(&run),
        ["a.io expander-not-priority two-helm-releases/a/values.yaml"]
    );
    for name in ["a", "b"] {
        std::fs::remove_file(dir.path(&format!("two-helm-releases/{name}/fleet.yaml"))).unwrap();
    }
    let run = dir.run("check two-helm-releases --format json").exits(1);
    assert_eq!(
        whose(&run),
        ["- expander-not-priority two-helm-releases/a/values.yaml"]
    );
}

#[test]
fn one_clusters_fault_stops_no_other() {
    let dir = recorded();
    let sound = dir.read("one-bad-cluster/b.yaml").replace("\"5\"", "5");
    for fault in [
        dir.read("one-bad-cluster/b.yaml"),
        sound.clone() + "\t}\n",
        sound.clone() + "---\n" + &sound.replace(": 5", ": 6"),
    ] {
        dir.write("one-bad-cluster/b.yaml", fault);
        dir.run("render one-bad-cluster --cluster a.io")
            .quiet()
            .prints("x.a.io");
        dir.run("render one-bad-cluster --cluster b.io")
            .refuses("b.yaml");
        dir.run("check one-bad-cluster")
            .exits(2)
            .says("b.yaml")
            .prints("rendering of a.io")
            .hides("no findings");
        let run = dir.run("check one-bad-cluster --format json").exits(2);
        assert_eq!(
            run.rows("errors", |error| error["cluster"].clone()),
            ["b.io"]
        );
    }
}

#[test]
fn a_broken_configmap_stops_only_what_would_read_it() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet())
        .write("copy.yaml", configmap("1: [a]") + "\t}");
    dir.run("render .").exits(0).says("skipped this file");
    dir.run("explain .").refuses("--exclude '/copy.yaml'");
    dir.run("check .").exits(2).prints("incomplete");
    dir.run("check . --allow misread-input").quiet();
}

#[test]
fn a_program_that_holds_manifests_is_none() {
    let dir = Dir::new();
    dir.write("fleet.yaml", fleet()).write(
        "bin/kops",
        "\x7FELF\0".to_owned() + &" ".repeat(2000) + &group("a", ""),
    );
    assert_eq!(
        dir.run("render . --format priorities").quiet().stdout,
        PAYLOAD
    );
}
