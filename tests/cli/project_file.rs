//! `.kops-priority.yaml`, and `init`.

use crate::fit::{needs, workload};
use crate::support::*;

const FILE: &str = ".kops-priority.yaml";

fn two_clusters(project: &str) -> Dir {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet()).write("d/m.yaml", fleet().replace("c.io", "d.io")).write(FILE, project);
    dir
}

#[test]
fn an_entry_is_a_saved_command_line() {
    let entry = "{files: [c], output: out/c.yaml, labels: {team: a}, namespace: scaling, style: anchored}";
    let dir = two_clusters(&format!("clusters:\n  prod: {entry}\n  d.io: {{files: [d], output: d/cm.yaml}}"));
    dir.run("render -A --check").exits(1);
    dir.run("render -A").exits(0);
    assert_eq!(dir.read("out/c.yaml"), dir.run("render c --label team=a -n scaling --style anchored").stdout);
    dir.run("render -A --check").exits(0);
    dir.run("check").exits(0).prints("no findings");
    dir.run("render --cluster prod -n other").prints("namespace: other");
    dir.run("render . --no-config --cluster c.io --exclude out").prints("namespace: kube-system");
    dir.run("render --config .kops-priority.yaml --cluster prod").prints("namespace: scaling");

    dir.write("c/m.yaml", fleet().replace(": 50", ": 5"));
    dir.run("check").exits(1).prints("warning[stale-configmap]").prints("render -A");
}

#[test]
fn it_is_found_from_below_as_far_as_the_repository_goes() {
    let dir = two_clusters("clusters: {c.io: {files: [c]}, d.io: {files: [d]}}");
    let from = |directory: &str| Run::of(dir.command(BINARY).current_dir(dir.path(directory)).arg("check"), b"");
    dir.write(".git/HEAD", "").write("inner/.git/HEAD", "");
    from("c").exits(0);
    from("inner").refuses("no input");
}

#[test]
fn pods_and_allowances_are_those_of_the_entry() {
    let dir = two_clusters(
        "clusters: {c.io: {files: [c], pods: [apps]}, d.io: {files: [d], pods: [apps], allow: [no-group-fits]}}",
    );
    dir.write("apps/a.yaml", workload("a", &(needs("") + ", nodeSelector: {pool: none}")));
    assert_eq!(dir.run("check --format json").exits(1).rows("findings", |own| own["cluster"].clone()), ["c.io"]);
}

#[test]
fn a_new_cluster_is_never_left_out_in_silence() {
    let dir = two_clusters("clusters: {c.io: {files: [c]}}");
    dir.run("check").exits(1).prints("[misread-input]").prints("d/m.yaml");
    dir.write(FILE, "exclude: [d/]\nclusters: {c.io: {files: [c]}}").run("check").exits(0);
}

#[test]
fn a_broken_one_is_refused_at_its_line_and_nothing_is_written() {
    for (line, cause) in [
        ("file: [d]", "unknown field `file`"),
        ("pods: [absent]", "does not exist"),
        ("pods: [../d]", "leads out"),
        ("allow: [no-such-rule]", "cannot be `no-such-rule`"),
        ("namespace: A_B", "not valid here"),
        ("style: [", "YAML"),
    ] {
        let dir = two_clusters(&format!("clusters:\n  c.io:\n    files: [c]\n    output: out.yaml\n    {line}"));
        dir.run("render -A").refuses(cause).says(".kops-priority.yaml:5:");
        assert!(!dir.path("out.yaml").exists());
    }
}

#[test]
#[ignore = "needs mkfifo"]
fn a_pipe_of_its_name_is_refused() {
    Dir::new()
        .bash("mkfifo .kops-priority.yaml; timeout 10 kops-priority check .")
        .refuses("cannot read .kops-priority.yaml");
}

#[test]
fn init_writes_only_when_told_and_never_over_a_file() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet());
    let shown = dir.run("init").quiet().stdout;
    assert!(!dir.path(FILE).exists());
    dir.run("init --yes").quiet();
    assert_eq!(dir.read(FILE), shown);
    dir.write(FILE, "mine").run("init --yes").refuses("already");
    assert_eq!(dir.read(FILE), "mine");
}

#[test]
fn what_init_writes_changes_no_finding() {
    let all = Dir::like("testdata/layouts");
    for layout in entries(all.path("")).iter().filter(|path| path.is_dir()) {
        let run = |arguments: &[&str]| Run::of(all.command(BINARY).current_dir(layout).args(arguments), b"");
        let gist = || {
            let run = run(&["check", ".", "--format", "json"]);
            (run.code, std::collections::BTreeSet::from_iter(run.findings()))
        };
        let inferred = gist();
        if run(&["init", "--yes"]).code == Some(0) {
            let (stated, text) = (gist(), read(layout.join(FILE)));
            // An order that was in doubt is now stated, under a comment that says so.
            let is_decided =
                text.contains("in which order") && stated.0 == Some(i32::from(file_name(layout).ends_with("faulty")));
            let is_in_doubt = text.contains("never be applied") && stated.0 == inferred.0;
            assert!(stated == inferred || is_decided || is_in_doubt, "{layout:?}: {stated:?}\n{text}");
        } else {
            assert_eq!(inferred.0, Some(2), "{layout:?}");
        }
    }
}

#[test]
fn init_lists_no_directory_above_those_that_it_was_given() {
    let dir = Dir::new();
    dir.write("clusters/prod/all.yaml", read(project("testdata/example/cluster.yaml")));
    dir.run("init clusters/prod").quiet().prints("- clusters/prod\n");
    dir.run("init clusters/prod/all.yaml").quiet().prints("- clusters/prod/all.yaml\n");
    dir.run("init").quiet().prints("- clusters\n");
}
