//! Ways in which something could be lost while the exit code is 0.

use serde_json::json;

use crate::servers::kubeconfig;
use crate::support::mock::Mock;
use crate::support::*;

const STAND_INS: [(&[u8], &str); 3] = [
    (
        b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 312\n",
        "git lfs pull",
    ),
    (b"\0GITCRYPT\0\x9f\x02\xff", "git-crypt unlock"),
    (
        b"$ANSIBLE_VAULT;1.1;AES256\n6162\n",
        "ansible-vault decrypt",
    ),
];

fn two_clusters() -> Dir {
    let dir = Dir::new();
    dir.write("a/fleet.yaml", fleet().replace("c.io", "a.io"))
        .write("b/fleet.yaml", fleet().replace("c.io", "b.io"));
    dir
}

#[test]
fn two_outputs_that_are_one_file_are_refused_before_any_is_written() {
    let ways: [fn(&Dir); 5] = [
        |dir| _ = dir.link("out/b.io/cm", "../a.io/cm"),
        |dir| _ = dir.link("out/b.io", "a.io"),
        |dir| _ = dir.write("out/a.io/cm", "").link("out/b.io", "a.io"),
        |dir| {
            _ = dir
                .write("out/one", "")
                .link("out/a.io/cm", "../one")
                .link("out/b.io/cm", "../one")
        },
        |dir| {
            std::fs::hard_link(
                dir.write("out/a.io/cm", "")
                    .write("out/b.io/x", "")
                    .path("out/a.io/cm"),
                dir.path("out/b.io/cm"),
            )
            .unwrap()
        },
    ];
    for link in ways {
        let dir = two_clusters();
        link(&dir);
        dir.run("render . -A -o out/{cluster}/cm")
            .refuses("out/a.io/cm and out/b.io/cm are one file");
        assert_eq!(
            std::fs::read(dir.path("out/a.io/cm")).unwrap_or_default(),
            b""
        );
    }
}

#[test]
fn a_locked_file_among_groups_stops_their_cluster_alone() {
    for (content, remedy) in STAND_INS {
        let dir = two_clusters();
        dir.write("secrets/db.yaml", content)
            .write("a/logo.png", content)
            .run("render . --cluster a.io")
            .quiet();
        dir.write("a/gpu.yaml", content)
            .run("render . --cluster a.io")
            .refuses("a/gpu.yaml")
            .says(remedy);
        dir.run("check .").exits(2).says(remedy);
        dir.run("render . --cluster b.io").quiet();
        dir.run("render . --cluster a.io --exclude a/gpu.yaml")
            .quiet();
        dir.run("render b secrets/db.yaml").refuses(remedy);
    }
    let sops = "apiVersion: ENC[AES256_GCM,data:a]\nkind: ENC[AES256_GCM,data:b]\nspec:\n  autoscalePriority: ENC[AES256_GCM,data:c]\n";
    two_clusters()
        .write("a/gpu.yaml", sops)
        .run("render . --cluster a.io")
        .refuses("locked by SOPS");
}

#[test]
fn a_directory_that_two_clusters_link_to_is_read_for_both() {
    let dir = two_clusters();
    dir.write(
        ".shared/cm.yaml",
        configmap("50: [spot.a.io]\n10: [ondemand.a.io]"),
    )
    .link(".shared/loop", ".");
    dir.link("a/addons", "../.shared")
        .link("b/addons", "../.shared")
        .link("b/up", "..");
    let run = dir.run("check . --format json").exits(1);
    let mut clusters = run.rows("findings", |finding| finding["cluster"].clone());
    clusters.dedup();
    assert_eq!(clusters, ["b.io"]);
}

#[test]
fn fetch_goes_round_only_what_is_forbidden_or_not_found() {
    for failing in [
        "kube-system/deployments",
        "v1/deployments",
        "cluster-autoscaler-status",
    ] {
        for (status, code) in [(403, 0), (404, 0), (401, 2), (429, 2), (500, 2), (200, 2)] {
            let server = Mock::routing(move |path| match path {
                _ if path.ends_with(failing) => (status, "<html>".to_owned()),
                _ if path.ends_with(CONFIGMAP) => (200, json_configmap(PAYLOAD)),
                _ if path.ends_with("deployments") => (
                    200,
                    json!({"kind": "DeploymentList", "items": []}).to_string(),
                ),
                _ => (403, String::new()),
            });
            let dir = Dir::new();
            dir.write(".kube/config", kubeconfig("c.io", server.address))
                .pipe(fleet(), "check - --fetch")
                .exits(code);
        }
    }
}

#[test]
fn what_may_be_a_workload_is_read_or_named() {
    let explain = |rest: &str| {
        let pods = format!(
            "kind: Pod\nmetadata: {{name: web}}\nspec: {{containers: [{{name: a}}]}}\n---\nmetadata: {{name: job}}\n{rest}"
        );
        Dir::new()
            .write("pods", pods)
            .pipe(fleet(), "explain - --pod pods --format json")
    };
    let template = "template: {spec: {containers: [{name: a}]}}";
    let names = |run: Run| run.rows("pods", |pod| pod["name"].clone());
    let keda = format!(
        "apiVersion: keda.sh/v1alpha1\nkind: ScaledJob\nspec: {{jobTargetRef: {{{template}}}}}"
    );
    assert_eq!(names(explain(&keda).quiet()), ["web", "job"]);
    assert_eq!(
        names(explain("kind: Service\nspec: {selector: {a: b}}").quiet()),
        ["web"]
    );
    explain("apiVersion: a.io/v1\nkind: Spark\nspec: {driver: {image: a}}")
        .exits(0)
        .says("this `Spark` is not read");
    for (spec, cause) in [
        (
            template.replace("template", "tempalte"),
            "did you mean `template`?",
        ),
        ("replicas: 2".to_owned(), "has no `template`"),
        (
            template.replace("containers", "nodeselector: {a: b}, containers"),
            "did you mean `nodeSelector`?",
        ),
        (
            template.replace("name: a", "resources: {request: {cpu: 1}}"),
            "did you mean `requests`?",
        ),
        (
            format!("nodeSelector: {{a: b}}, {template}"),
            "indent it like `containers`",
        ),
    ] {
        explain(&format!("kind: Deployment\nspec: {{{spec}}}"))
            .refuses(cause)
            .says("pods:7:");
    }
}
