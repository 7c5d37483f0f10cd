//! `.kops-priority.yaml`.

use crate::fit::{needs, workload};
use crate::support::*;

const FILE: &str = ".kops-priority.yaml";

fn two_clusters(project: &str) -> Dir {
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
fn a_new_cluster_is_never_left_out_in_silence() {
    let dir = two_clusters("clusters: {c.io: {files: [c]}}");
    dir.run("check")
        .exits(1)
        .prints("[misread-input]")
        .prints("d/m.yaml");
    dir.write(FILE, "exclude: [d/]\nclusters: {c.io: {files: [c]}}")
        .run("check")
        .exits(0);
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
fn rendering(namespace: &str, metadata: &str) -> String {
    let head = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {CONFIGMAP}\n  namespace: {namespace}\n"
    );
    let data =
        "data:\n  priorities: |-\n    10:\n      - ondemand.c.io\n    50:\n      - spot.c.io\n";
    format!("{head}{metadata}{data}")
}

fn run_in(dir: &Dir, directory: &str, arguments: &str) -> Run {
    Run::of(
        dir.command(BINARY)
            .current_dir(dir.path(directory))
            .args(arguments.split_whitespace()),
        b"",
    )
}

#[test]
fn the_entry_applies_to_paths_and_standard_input_except_for_output_and_format() {
    for key in ["c.io", "prod"] {
        let entry =
            "{files: [c], output: out.json, format: json, namespace: scaling, labels: {team: a}}";
        let dir = two_clusters(&format!(
            "clusters: {{{key}: {entry}, d.io: {{files: [d], namespace: other}}}}"
        ));
        let expected = rendering("scaling", "  labels:\n    team: a\n");
        assert_eq!(dir.run("render c").quiet().stdout, expected);
        assert_eq!(dir.pipe(fleet(), "render -").quiet().stdout, expected);
        assert_eq!(
            dir.run("render c d --cluster c.io").quiet().stdout,
            expected
        );
        assert_eq!(
            dir.run(&format!("render c d --cluster {key}"))
                .quiet()
                .stdout,
            expected
        );
        assert_eq!(run_in(&dir, "c", "render m.yaml").quiet().stdout, expected);
        assert_eq!(
            dir.run("render c --no-config").quiet().stdout,
            rendering("kube-system", "")
        );
        dir.run("render c --check").refuses("--output");
        assert!(!dir.path("out.json").exists());

        dir.run("render c d -A -o out/{cluster}.yaml").exits(0);
        assert_eq!(dir.read("out/c.io.yaml"), expected);
        assert!(dir.read("out/d.io.yaml").contains("namespace: other"));
    }
}

#[test]
fn the_search_stops_at_the_repository_and_config_works_with_paths() {
    let dir = two_clusters("defaults: {namespace: outer}");
    dir.write("c/.git/HEAD", "")
        .write("c/settings/other.yaml", "defaults: {namespace: chosen}");
    assert_eq!(
        run_in(&dir, "c", "render m.yaml").quiet().stdout,
        rendering("kube-system", "")
    );
    assert_eq!(
        dir.run("render c --config c/settings/other.yaml")
            .quiet()
            .stdout,
        rendering("chosen", "")
    );
    assert_eq!(
        dir.run("render . --cluster c.io").quiet().stdout,
        rendering("outer", "")
    );
    dir.run("render").refuses("lists no cluster");
}

#[test]
fn pods_and_allowances_apply_with_paths() {
    let dir = two_clusters(
        "defaults: {pods: [apps]}\nclusters: {a: {files: [c]}, b: {files: [d], allow: [no-group-fits]}}",
    );
    dir.write(
        "apps/a.yaml",
        workload("a", &(needs("") + ", nodeSelector: {pool: none}")),
    );
    assert_eq!(
        dir.run("check c d --format json")
            .exits(1)
            .rows("findings", |own| own["cluster"].clone()),
        ["c.io"]
    );
    dir.run("check d").exits(0);
    dir.pipe(dir.read("d/m.yaml"), "check -").exits(0);
}

#[test]
fn exclude_applies_inside_named_directories_and_starts_at_the_project_file() {
    let dir = two_clusters("exclude: [c/old/, /m.yaml]\nclusters: {c.io: {files: [c]}}");
    dir.write("c/old/retired.yaml", groups(&[("retired", 90)]));
    assert_eq!(
        dir.run("render c").quiet().stdout,
        rendering("kube-system", "")
    );
    assert_eq!(
        run_in(&dir, "c", "render .").quiet().stdout,
        rendering("kube-system", "")
    );
    dir.run("render c/m.yaml c/old")
        .exits(0)
        .prints("retired.c.io");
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
fn merge_keys_share_settings_and_several_entries_need_a_choice() {
    for first in ["a", "c.io"] {
        let entries = format!(
            "  {first}: &shared {{files: [c], namespace: one}}\n  b: {{<<: *shared, namespace: two}}"
        );
        let dir = two_clusters(&format!("exclude: [d/]\nclusters:\n{entries}"));
        assert_eq!(
            dir.run("render --cluster b").quiet().stdout,
            rendering("two", "")
        );
        dir.run("render c")
            .refuses("several entries")
            .says("--cluster KEY");
        dir.pipe(fleet(), "render -").refuses("several entries");
        assert_eq!(
            dir.run("render c --cluster b").quiet().stdout,
            rendering("two", "")
        );
        assert_eq!(
            dir.run(&format!("render c --cluster {first}"))
                .quiet()
                .stdout,
            rendering("one", "")
        );
        dir.run("render d --cluster b")
            .refuses("is for the cluster `c.io`");
    }
}

#[test]
fn a_key_does_not_end_up_in_the_patterns_of_unlabeled_groups() {
    let dir = two_clusters("clusters: {prod: {files: [c]}}");
    dir.pipe(unlabeled("spot"), "render - --cluster prod")
        .exits(0)
        .prints("- spot.c.io\n");
}

#[test]
fn a_broken_entry_stops_a_command_with_paths_only_if_it_could_be_the_right_one() {
    let dir = two_clusters(
        "clusters: {c.io: {files: [c], namespace: own}, x: {files: [gone], namespace: other}}",
    );
    assert_eq!(dir.run("render c").quiet().stdout, rendering("own", ""));
    dir.run("render d")
        .refuses("cannot tell whether the entry `x`")
        .says("gone does not exist");
    dir.run("render d --cluster x")
        .quiet()
        .prints("namespace: other");

    dir.write(
        FILE,
        "clusters: {prod: {files: [c], namespace: own}, x: {files: [gone], namespace: other}}",
    );
    assert_eq!(
        dir.run("render c")
            .exits(0)
            .says("using the entry `prod`")
            .stdout,
        rendering("own", "")
    );
    dir.write(FILE, "clusters: {x: {files: [gone]}}");
    assert_eq!(
        dir.run("render c").quiet().stdout,
        rendering("kube-system", "")
    );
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

fn unlabeled(name: &str) -> String {
    groups(&[(name, 70)]).replace("  labels:\n    kops.k8s.io/cluster: c.io\n", "")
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
fn files_that_cannot_cost_a_listed_cluster_a_group_only_warn() {
    for (path, text) in [
        ("examples/group.yaml", unlabeled("new")),
        ("c/copy.yaml", fleet()),
        ("c/other.yaml", fleet().replace("c.io", "e.io")),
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

fn node_pool(namespace: &str, name: &str) -> String {
    format!(
        "apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: {name}
  namespace: {namespace}
  annotations: {{kops-priority/autoscale-priority: '10'}}
spec:
  clusterName: hosted
  autoScaling: {{min: 1, max: 3}}
"
    )
}

#[test]
fn hosted_clusters_are_told_apart_by_their_namespace() {
    let dir = Dir::new();
    dir.write("one/a.yaml", node_pool("one", "a"))
        .write("two/a.yaml", node_pool("two", "a"));
    dir.write(FILE, "clusters: {hosted: {files: [one], labels: {env: one}}, b: {files: [two], labels: {env: two}}}");
    dir.run("render one").exits(0).prints("env: one");
    dir.run("render two").exits(0).prints("env: two");

    dir.write("new.yaml", node_pool("two", "new"));
    dir.run("render --cluster b").refuses("is not listed");
    dir.run("render --cluster hosted").exits(0);
}

/// A cluster whose ConfigMap is in the namespace `scaling`.
fn write_scaling_cluster(dir: &Dir, directory: &str) {
    dir.write(&format!("{directory}/m.yaml"), fleet())
        .write(&format!("{directory}/cm.yaml"), rendering("scaling", ""));
}

#[test]
fn review_reads_a_copy_with_its_own_project_file() {
    let dir = Dir::new();
    for directory in ["new/c", "old/c", "loose"] {
        write_scaling_cluster(&dir, directory);
    }
    let project = "clusters: {prod: {files: [c], namespace: scaling}}";
    dir.write("old/.kops-priority.yaml", project)
        .write("new/.kops-priority.yaml", project);
    run_in(&dir, "new", "review c --base-path ../old/c")
        .exits(0)
        .prints("unchanged");
    run_in(&dir, "new", "review c --base-path ../loose")
        .exits(0)
        .prints("unchanged");
    dir.write("new/.kops-priority.yaml", "clusters: {prod: {files: [c]}}");
    run_in(&dir, "new", "review c --base-path ../old/c")
        .exits(1)
        .prints("wrong-location");
}

#[test]
#[ignore = "needs git"]
fn review_reads_a_revision_with_its_own_project_file() {
    let dir =
        two_clusters("clusters: {prod: {files: [c], namespace: scaling}, d.io: {files: [d]}}");
    write_scaling_cluster(&dir, "c");
    dir.bash("git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm base").exits(0);
    dir.run("review c --base HEAD").exits(0).prints("unchanged");
    dir.write(
        FILE,
        "clusters: {prod: {files: [c]}, d.io: {files: [d], allow: [slow-fallback]}}",
    );
    dir.run("review c --base HEAD")
        .exits(1)
        .prints("wrong-location")
        .hides("slow-fallback");
    dir.write(
        FILE,
        "defaults: {allow: [slow-fallback]}\nclusters: {prod: {files: [c], namespace: scaling}}",
    );
    dir.run("review c --base HEAD")
        .exits(0)
        .prints("allows slow-fallback for every cluster");
}

#[test]
fn why_uses_the_entry_with_paths() {
    let dir = Dir::new();
    write_scaling_cluster(&dir, "c");
    dir.write(
        "ca.log",
        "I0102 10:00:00.000000       1 static_autoscaler.go:1] Starting main loop\n",
    );
    dir.write(FILE, "clusters: {prod: {files: [c], namespace: scaling}}");
    dir.run("why c --log ca.log").hides("wrong-location");
    dir.run("why c --log ca.log --no-config")
        .says("wrong-location");
}

#[test]
fn with_paths_a_cluster_keeps_its_name_and_gets_the_settings_of_its_entry() {
    let dir = Dir::new();
    dir.write("c/m.yaml", fleet()).write(
        ".kops-priority.yaml",
        "clusters: {prod: {files: [c], namespace: scaling}}",
    );
    dir.run("render c -A -o out/{cluster}.yaml").exits(0);
    assert_eq!(
        dir.read("out/c.io.yaml"),
        dir.run("render").prints("namespace: scaling").stdout
    );
}
