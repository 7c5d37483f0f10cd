//! Which kubeconfig context is used for a cluster. A command never reads from another cluster.

use crate::kubeconfig::kubeconfig;
use crate::support::mock::Mock;
use crate::support::*;

#[test]
fn the_context_is_the_flag_then_the_namesake_and_never_one_of_several() {
    let (dir, servers) = (
        Dir::new(),
        [(); 2].map(|()| Mock::answering(200, json_configmap(PAYLOAD))),
    );
    dir.write("fleet.yaml", fleet());
    dir.write("first", kubeconfig("staging", servers[0].address));
    let run = |second: &str, options: &[&str]| {
        dir.write("second", kubeconfig(second, servers[1].address));
        Run::of(
            dir.command(BINARY)
                .env("KUBECONFIG", "absent:first:second")
                .args(["diff", "fleet.yaml"])
                .args(options),
            b"",
        )
    };
    run("c.io", &["--context", "staging"])
        .quiet()
        .prints("context staging");
    run("c.io", &[]).quiet().prints("context c.io");
    run("other", &[])
        .refuses("could be any of its 2 clusters")
        .says("--context with one of: staging and other");
    run("other", &["--context", "typo"]).refuses("staging and other");
    // The first file's entry hides the second's, which leaves one server.
    run("staging", &[]).quiet().prints("context staging");
    assert_eq!(servers.map(|server| server.requests().len()), [2, 1]);
}

#[test]
fn no_command_reads_another_kops_cluster() {
    let server = Mock::answering(200, json_configmap("7: [.*]"));
    let dir = Dir::new();
    dir.write("m.yaml", fleet())
        .write(".kube/config", kubeconfig("prod.io", server.address));
    for command in [
        "diff",
        "import --fetch --yes",
        "check --fetch",
        "explain --fetch",
        "simulate --fetch",
        "why --fetch",
    ] {
        dir.run(&format!("{command} m.yaml"))
            .exits(2)
            .says("belongs to another cluster, `prod.io`")
            .says("--context");
    }
    dir.run("diff m.yaml").refuses("no context `c.io`");
    assert!(server.requests().is_empty());
    assert_eq!(dir.read("m.yaml"), fleet());

    dir.run("diff m.yaml --context prod.io")
        .exits(1)
        .prints("context prod.io");
    dir.pipe(configmap("7: [.*]"), "diff -")
        .quiet()
        .prints("context prod.io");
}

#[test]
fn a_context_is_found_by_its_cluster_entry_or_its_server() {
    let right = Mock::answering(200, json_configmap(PAYLOAD));
    let wrong = Mock::answering(200, json_configmap("7: [.*]"));
    // This proxy refuses, so the server's name is never looked up.
    let proxy = Mock::answering(502, "");
    let dir = Dir::new();
    dir.write("m.yaml", fleet());
    let write_kubeconfig = |contexts: &str| {
        let text = format!(
            "current-context: prod
clusters:
- {{name: prod, cluster: {{server: 'http://{}'}}}}
- {{name: c.io, cluster: {{server: 'http://{}'}}}}
- {{name: main, cluster: {{server: 'http://{}'}}}}
- {{name: vpn, cluster: {{server: 'http://API.internal.c.io:8443', proxy-url: 'http://{}'}}}}
contexts: [{{name: prod, context: {{cluster: prod}}}}, {contexts}]
",
            wrong.address, right.address, right.address, proxy.address
        );
        dir.write(".kube/config", text);
    };

    write_kubeconfig("{name: admin, context: {cluster: c.io}}");
    dir.run("diff m.yaml").quiet().prints("context admin");
    dir.run("diff m.yaml -A").quiet().prints("in sync");

    write_kubeconfig("{name: inside, context: {cluster: vpn}}");
    dir.run("diff m.yaml")
        .refuses("cannot read from context inside");
    assert_eq!(proxy.requests().len(), 1);

    write_kubeconfig(
        "{name: admin, context: {cluster: c.io}}, {name: inside, context: {cluster: vpn}}",
    );
    dir.run("diff m.yaml")
        .refuses("different servers")
        .says("--context with one of: admin and inside");

    write_kubeconfig("{name: by-key, context: {cluster: main}}");
    dir.write(".kops-priority.yaml", "clusters: {main: {files: [m.yaml]}}");
    dir.run("diff").quiet().prints("context by-key");
    assert!(wrong.requests().is_empty());
}

#[test]
fn a_clusters_own_kubeconfig_must_not_be_another_clusters() {
    let server = Mock::answering(200, json_configmap(PAYLOAD));
    let dir = Dir::new();
    dir.write("m.yaml", fleet())
        .write(".configs/c.io", kubeconfig("prod.io", server.address));
    dir.run("diff . -A --kubeconfig .configs/{cluster}")
        .exits(2)
        .says("belongs to another cluster");
    assert!(server.requests().is_empty());
}
