//! Reading from a real kube-apiserver: the states of the ConfigMap, permissions and ways to log in.

use serde_json::json;

use crate::group_ids::status_configmap;
use crate::support::apiserver::ApiServer;
use crate::support::mock::Mock;
use crate::support::*;

const APPLY: &str =
    "kops-priority render cluster.yaml groups/ | kubectl --context prod.example.com apply -f -";

const DIFF: &str = "diff cluster.yaml groups/";

/// A server, and a copy of a directory whose default kubeconfig is that server's.
pub fn start(directory: &str) -> (ApiServer, Dir) {
    let (server, dir) = (ApiServer::start(), Dir::like(directory));
    dir.write(".kube/config", read(server.path("kubeconfig")));
    (server, dir)
}

fn apply(dir: &Dir, object: &str) {
    dir.write(".object", object)
        .bash("kubectl apply -f .object")
        .exits(0);
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn diff_follows_the_configmap_through_its_life() {
    let (_server, dir) = start("testdata/example");
    dir.run(DIFF)
        .exits(1)
        .prints("missing: context prod.example.com");
    dir.run(&format!("{DIFF} --namespace absent"))
        .exits(1)
        .prints("missing");
    dir.bash(APPLY).exits(0);
    dir.run(DIFF)
        .quiet()
        .prints("in sync: context prod.example.com");
    dir.run(&format!("{DIFF} --compare text")).quiet();
    for command in ["get -o yaml", "get -o json", "describe"] {
        for name in [CONFIGMAP, ""] {
            dir.bash(&format!(
                "kubectl -n kube-system {command} configmap {name} | kops-priority {DIFF} --live -"
            ))
            .quiet();
        }
    }

    let respelled = "50: ['spot-c.X', \"spot-b.X\", spot-a.X] \n40:\n- ondemand-a.X\n- ondemand-b.X\n- ondemand-c.X"
        .replace('X', "prod.example.com");
    apply(&dir, &configmap(&respelled));
    dir.run(DIFF).quiet();

    apply(&dir, &configmap(&respelled.replace("40:", "60:")));
    let report = dir.run(&format!("{DIFF} --format json")).exits(1).json();
    assert_eq!(
        (&report["status"], &report["context"]),
        (&json!("drift"), &json!("prod.example.com"))
    );
    assert_eq!(
        report["groups"],
        json!(
            ["a", "b", "c"]
                .map(|zone| json!({"id": format!("ondemand-{zone}.prod.example.com"), "live": 60, "desired": 40}))
        )
    );

    apply(&dir, &configmap(&respelled.replace("40:", "\"40\":")));
    dir.run(DIFF)
        .exits(1)
        .prints("invalid: ")
        .prints("quoted key");
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn get_on_the_one_configmap_is_all_that_it_needs() {
    let (_server, dir) = start("testdata/example");
    dir.bash(&format!(
        "{APPLY}
        kubectl -n kube-system create role ci --verb get --resource configmaps --resource-name {CONFIGMAP}
        kubectl -n kube-system create rolebinding ci --role ci --user ci"
    ))
    .exits(0);
    apply(&dir, &status_configmap("nodeGroups:\n- name: stray"));

    dir.run(&format!("{DIFF} --context ci")).quiet();
    dir.run(&format!("{DIFF} --context nobody"))
        .refuses("no permission")
        .hides("nobody-token");
    dir.run("check --fetch --context ci")
        .exits(0)
        .says("without the autoscaler's own group ids")
        .says("403");
    assert_eq!(
        dir.run("explain --fetch --format json").quiet().ladder(),
        ["stray null"]
    );

    let run = dir
        .run("check cluster.yaml groups/ --fetch --format json")
        .exits(1)
        .prints("stray");
    let expected = [
        &["warning group-not-registered 4:9"; 6][..],
        &["warning unmatched-group null:null"],
    ]
    .concat();
    assert_eq!(run.findings(), expected);

    dir.write(
        ".kube/config",
        dir.read(".kube/config")
            .replace("admin-token", "stale-token"),
    );
    dir.run(DIFF)
        .refuses("may have expired")
        .hides("stale-token");
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn every_way_to_log_in_works() {
    let (server, dir) = start("testdata/example");
    dir.bash(APPLY).exits(0);
    dir.run(&format!("{DIFF} --context certificate")).quiet();

    let original = dir.read(".kube/config");
    let with = |from: &str, to: &str| {
        dir.write(".kube/config", original.replace(from, to))
            .run(DIFF)
    };
    dir.write(".kube/token", "admin-token\n");
    with("token: admin-token", "tokenFile: token").quiet();
    let empty = "client-certificate-data: '', client-key-data: '', client-key: '', tokenFile: '', username: '', password: ''";
    with(
        "token: admin-token",
        &format!("token: admin-token, {empty}"),
    )
    .quiet();

    let version = "client.authentication.k8s.io/v1beta1";
    let certificate = json!({"clientCertificateData": read(server.path("client.crt")), "clientKeyData": read(server.path("client.key"))});
    for status in [json!({"token": "admin-token"}), certificate] {
        dir.write(
            ".credential",
            json!({"apiVersion": version, "kind": "ExecCredential", "status": status}).to_string(),
        );
        dir.write(".runs", "")
            .script(".kube/plugin", "echo \"$1 $NAME\" >>.runs; cat .credential");
        let plugin = format!(
            "exec: {{apiVersion: {version}, command: ./plugin, provideClusterInfo: null, args: [a], env: [{{name: NAME, value: b}}]}}"
        );
        with("token: admin-token", &plugin).quiet();
        dir.run("check --fetch").exits(0);
        assert_eq!(
            dir.read(".runs"),
            "a b\na b\n",
            "once for each of the two commands"
        );
    }

    let wrapped = dir
        .bash(&format!(
            "base64 '{}'",
            server.path("apiserver.crt").display()
        ))
        .stdout;
    let authority = format!(
        "certificate-authority: {}",
        server.path("apiserver.crt").display()
    );
    with(
        &authority,
        &format!("certificate-authority-data: {}", json!(wrapped)),
    )
    .quiet();

    let proxy = Mock::proxy();
    with(
        "{server:",
        &format!("{{proxy-url: 'http://{}', server:", proxy.address),
    )
    .quiet();
    assert!(proxy.requests()[0].starts_with("CONNECT 127.0.0.1:"));

    with("apiserver.crt", "clients.crt").refuses("TLS");
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn the_warning_about_size_is_there_when_client_side_apply_fails() {
    let (_server, dir) = start("testdata/example");
    for (count, fits) in [(4_400, true), (4_600, false)] {
        let many: String = (0..count)
            .map(|n| groups(&[(&format!("g{n:047}"), 1)]))
            .collect();
        let run = dir.pipe(cluster() + &many, "render - -o .big").exits(0);
        assert_eq!(run.stderr.contains("--server-side"), !fits);
        assert_eq!(dir.bash("kubectl apply -f .big").code == Some(0), fits);
    }
    dir.bash("kubectl apply --server-side --force-conflicts -f .big; kops-priority diff .big")
        .exits(0);
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn taking_over_from_kops_shows_only_where_its_list_was_wrong() {
    let (_server, dir) = start("testdata/example");
    dir.write(
        "groups/spot-c.yaml",
        dir.read("groups/spot-c.yaml")
            .replace("  autoscale: true\n", ""),
    );
    let server_side = |style: &str, manager: &str| {
        dir.bash(&format!(
            "kops-priority render . --style {style} | kubectl apply --server-side --field-manager {manager} -f -"
        ))
    };
    server_side("kops", "kops").exits(0);
    let report = dir.run(&format!("{DIFF} --format json")).exits(1).json();
    assert_eq!(
        report["groups"],
        json!([{"id": "spot-c.prod.example.com", "live": null, "desired": 50}])
    );

    server_side("auto", "kops-priority")
        .exits(1)
        .says("conflict");
    dir.bash(APPLY).exits(0);
    dir.run(DIFF).quiet();
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn in_cluster_uses_the_service_account_and_is_never_a_fallback() {
    let (server, dir) = start("testdata/example");
    dir.bash("kops-priority render . | kubectl apply -f -")
        .exits(0);
    let variables = server.as_a_pod("admin-token");
    dir.bash(&format!(
        "rm .kube/config; {variables}; kops-priority diff ."
    ))
    .refuses("there is no kubeconfig");
    let run = dir
        .bash(&format!(
            "{variables}; kops-priority diff . --in-cluster --format json"
        ))
        .quiet();
    assert_eq!(
        (&run.json()["status"], &run.json()["context"]),
        (&json!("in-sync"), &json!("in-cluster"))
    );
    dir.run("diff . --in-cluster").refuses("needs a pod");
}
