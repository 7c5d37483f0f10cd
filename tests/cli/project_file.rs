//! `.kops-priority.yaml`: how it is found, what its entries mean, and which ones are rejected.
//! The other `project_file_*` modules use the helpers in this one.

use crate::fit::{needs, workload};
use crate::support::*;

pub const FILE: &str = ".kops-priority.yaml";

pub fn two_clusters(project: &str) -> Dir {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet())
        .write("d/m.yaml", fleet().replace("c.io", "d.io"))
        .write(FILE, project);
    dir
}

#[test]
fn an_entry_is_a_saved_command_line() {
    let entry =
        "{files: [c], output: out/c.yaml, labels: {team: a}, namespace: scaling, style: anchored}";
    let dir = two_clusters(&format!(
        "clusters:\n  prod: {entry}\n  d.io: {{files: [d], output: d/cm.yaml}}"
    ));
    dir.run("render -A --check").exits(1);
    dir.run("render -A").exits(0);
    assert_eq!(
        dir.read("out/c.yaml"),
        dir.run("render c --label team=a -n scaling --style anchored")
            .stdout
    );
    dir.run("render -A --check").exits(0);
    dir.run("check").exits(0).prints("no findings");
    dir.run("render --cluster prod -n other")
        .prints("namespace: other");
    dir.run("render . --no-config --cluster c.io --exclude out")
        .prints("namespace: kube-system");
    dir.run("render --config .kops-priority.yaml --cluster prod")
        .prints("namespace: scaling");

    dir.write("c/m.yaml", fleet().replace(": 50", ": 5"));
    dir.run("check")
        .exits(1)
        .prints("warning[stale-configmap]")
        .prints("render -A");
}

#[test]
fn it_is_found_from_below_as_far_as_the_repository_goes() {
    let dir = two_clusters("clusters: {c.io: {files: [c]}, d.io: {files: [d]}}");
    let from = |directory: &str| {
        Run::of(
            dir.command(BINARY)
                .current_dir(dir.path(directory))
                .arg("check"),
            b"",
        )
    };
    dir.write(".git/HEAD", "").write("inner/.git/HEAD", "");
    from("c").exits(0);
    from("inner").refuses("no input");
}

#[test]
fn pods_and_allowances_are_those_of_the_entry() {
    let dir = two_clusters(
        "clusters: {c.io: {files: [c], pods: [apps]}, d.io: {files: [d], pods: [apps], allow: [no-group-fits]}}",
    );
    dir.write(
        "apps/a.yaml",
        workload("a", &(needs("") + ", nodeSelector: {pool: none}")),
    );
    assert_eq!(
        dir.run("check --format json")
            .exits(1)
            .rows("findings", |own| own["cluster"].clone()),
        ["c.io"]
    );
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
        let dir = two_clusters(&format!(
            "clusters:\n  c.io:\n    files: [c]\n    output: out.yaml\n    {line}"
        ));
        dir.run("render -A")
            .refuses(cause)
            .says(".kops-priority.yaml:5:");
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

/// The ConfigMap for `fleet()`. `metadata` has the lines after the namespace.
pub fn rendering(namespace: &str, metadata: &str) -> String {
    let head = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {CONFIGMAP}\n  namespace: {namespace}\n"
    );
    let data =
        "data:\n  priorities: |-\n    10:\n      - ondemand.c.io\n    50:\n      - spot.c.io\n";
    format!("{head}{metadata}{data}")
}

pub fn run_in(dir: &Dir, directory: &str, arguments: &str) -> Run {
    Run::of(
        dir.command(BINARY)
            .current_dir(dir.path(directory))
            .args(arguments.split_whitespace()),
        b"",
    )
}

#[test]
fn an_entry_overrides_the_defaults_and_adds_to_their_labels() {
    let defaults = "defaults: {namespace: shared, labels: {team: a, tier: 1.10}}";
    let dir = two_clusters(&format!(
        "{defaults}\nclusters: {{c.io: {{files: [c], namespace: own, labels: {{team: b}}}}}}"
    ));
    let expected = rendering("own", "  labels:\n    team: b\n    tier: '1.10'\n");
    assert_eq!(dir.run("render").exits(0).stdout, expected);
    dir.run("render d")
        .quiet()
        .prints("namespace: shared")
        .prints("team: a");
    dir.write(FILE, "defaults: {output: x.yaml}")
        .run("render c")
        .refuses("unknown field `output`");
}

#[test]
fn a_misnamed_project_file_is_refused_with_the_right_name() {
    let dir = Dir::new();
    dir.write("m.yaml", fleet())
        .write(".kops-priority.yml", "defaults: {namespace: own}");
    for command in ["render", "render .", "render m.yaml", "init --yes"] {
        dir.run(command).refuses("rename it to .kops-priority.yaml");
    }
    assert!(!dir.path(FILE).exists());
    assert_eq!(
        dir.run("render m.yaml --config .kops-priority.yml")
            .quiet()
            .stdout,
        rendering("own", "")
    );
}

#[test]
fn no_output_leaves_the_project_or_lands_in_git() {
    for (output, cause) in [
        ("directory/cm.yaml", "symbolic link"),
        ("dangling-directory/cm.yaml", "symbolic link"),
        ("file.yaml", "symbolic link"),
        ("dangling.yaml", "symbolic link"),
        ("chain.yaml", "symbolic link"),
        ("{cluster}/cm.yaml", "symbolic link"),
        ("loop/cm.yaml", "too many"),
        (".git/hooks/x", ".git"),
        ("sub/.GiT/hooks/x", ".git"),
        ("hooks/x", ".git"),
    ] {
        let dir = Dir::new();
        dir.write("outside/kept.yaml", "")
            .write("repo/m.yaml", fleet())
            .write("repo/.git/hooks/kept", "");
        dir.link("repo/directory", "../outside")
            .link("repo/dangling-directory", "../outside/new");
        dir.link("repo/file.yaml", "../outside/kept.yaml")
            .link("repo/dangling.yaml", "../outside/new.yaml");
        dir.link("repo/chain.yaml", "directory/../outside/new.yaml")
            .link("repo/c.io", "../outside");
        dir.link("repo/loop", "loop")
            .link("repo/hooks", ".git/hooks");
        dir.write(
            "repo/.kops-priority.yaml",
            format!("clusters:\n  c.io: {{files: [m.yaml], output: '{output}'}}"),
        );
        dir.run("render repo -A")
            .refuses(cause)
            .says(".kops-priority.yaml:2:");
        assert_eq!(
            entries(dir.path("outside")),
            [dir.path("outside/kept.yaml")]
        );
        assert_eq!(dir.read("outside/kept.yaml"), "");
        assert_eq!(
            entries(dir.path("repo/.git/hooks")),
            [dir.path("repo/.git/hooks/kept")]
        );
        assert!(!dir.path("repo/sub").exists());
    }
}

#[test]
fn an_output_may_be_a_link_within_the_project() {
    let dir = Dir::new();
    dir.write("repo/m.yaml", fleet())
        .write("repo/real/.keep", "")
        .link("repo/out", "real")
        .link("alias", "repo");
    dir.write(
        "repo/.kops-priority.yaml",
        "clusters: {c.io: {files: [m.yaml], output: out/cm.yaml}}",
    );
    dir.run("render alias -A").exits(0);
    assert_eq!(dir.read("repo/real/cm.yaml"), rendering("kube-system", ""));
}
