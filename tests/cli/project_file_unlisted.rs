//! Manifests that are in the repository, but that no entry of `.kops-priority.yaml` lists.

use crate::cluster_selection::{fleet_of, unlabeled};
use crate::project_file::{PROJECT_FILE, rendering, two_clusters};
use crate::support::*;

#[test]
fn an_unlisted_cluster_is_reported_unless_it_is_excluded() {
    let dir = two_clusters("clusters: {c.io: {files: [c]}}");
    dir.run("check")
        .exits(1)
        .prints("[misread-input]")
        .prints("d/m.yaml");
    dir.write(
        PROJECT_FILE,
        "exclude: [d/]\nclusters: {c.io: {files: [c]}}",
    )
    .run("check")
    .exits(0);
}

/// Two clusters with fresh outputs. The entry `prod` lists its file, not its directory.
fn rendered_project() -> Dir {
    let dir = two_clusters(
        "clusters: {prod: {files: [c/m.yaml], output: c.yaml}, d.io: {files: [d], output: d.yaml}}",
    );
    dir.run("render -A").exits(0);
    dir
}

#[test]
fn an_unlisted_group_stops_its_cluster_and_no_other() {
    for (path, text) in [
        ("c/new.yaml", groups(&[("new", 70)])),
        ("elsewhere/new.yaml", groups(&[("new", 70)])),
        ("d/in-the-wrong-directory.yaml", groups(&[("new", 70)])),
        ("c/broken.yaml", groups(&[("new", 70)]) + "  taints: [\n"),
        ("c/unlabeled.yaml", unlabeled("new")),
    ] {
        let dir = rendered_project();
        dir.write(path, text);
        for command in [
            "render",
            "render --check",
            "diff --live c.yaml",
            "import --yes",
        ] {
            let run = dir.run(&format!("{command} --cluster prod"));
            run.refuses("is not listed in .kops-priority.yaml")
                .says(&format!("add `{path}`"));
        }
        dir.run("render --cluster prod --allow misread-input")
            .refuses("is not listed");
        dir.run("render -A").exits(2);
        assert_eq!(dir.read("c.yaml"), rendering("kube-system", ""));
        dir.run("render --cluster d.io --check").exits(0);
        dir.run("check").exits(1).prints(path);
        assert_eq!(
            dir.run("render c/m.yaml").quiet().stdout,
            rendering("kube-system", "")
        );
    }
}

#[test]
fn the_advice_for_an_unlisted_group_is_never_to_exclude_it() {
    rendered_project()
        .write("c/new.yaml", groups(&[("new", 70)]))
        .run("render -A")
        .exits(2)
        .hides("--exclude");
}

#[test]
fn an_unlisted_file_that_adds_no_group_to_a_listed_cluster_is_only_a_warning() {
    for (path, text) in [
        ("examples/group.yaml", unlabeled("new")),
        ("c/copy.yaml", fleet()),
        ("c/other.yaml", fleet_of("e.io")),
    ] {
        let dir = rendered_project();
        let run = dir
            .write(path, text)
            .run("render --cluster prod")
            .exits(0)
            .says("is not listed");
        assert_eq!(run.stdout, rendering("kube-system", ""));
    }
}

#[test]
fn a_group_that_another_entry_lists_for_the_same_cluster_is_not_unlisted() {
    let dir = two_clusters(
        "clusters: {a: {files: [c]}, b: {files: [c, extra.yaml]}, d.io: {files: [d]}}",
    );
    dir.write("extra.yaml", groups(&[("new", 70)]));
    assert_eq!(
        dir.run("render --cluster a").quiet().stdout,
        rendering("kube-system", "")
    );
}

#[test]
fn import_edits_nothing_while_a_group_is_unlisted() {
    let dir = Dir::new();
    let listed = cluster_with_custom("'50': [.*spot.*]") + &group("spot-a", "");
    dir.write("m.yaml", &listed)
        .write("spot-b.yaml", group("spot-b", ""));
    dir.write("project.yaml", "clusters: {c.io: {files: [m.yaml]}}");
    dir.run("import --config project.yaml --yes")
        .refuses("is not listed in project.yaml");
    assert_eq!(dir.read("m.yaml"), listed);
    assert_eq!(dir.read("spot-b.yaml"), group("spot-b", ""));
}
