//! Kubeconfigs, and servers that misbehave.

use std::net::TcpListener;

use crate::support::mock::Mock;
use crate::support::*;

const SECRET: &str = "s3cr3t";

pub fn kubeconfig(name: &str, server: impl std::fmt::Display) -> String {
    format!(
        "current-context: {name}
clusters: [{{name: {name}, cluster: {{server: 'http://{server}'}}}}]
contexts: [{{name: {name}, context: {{cluster: {name}, user: {name}}}}}]
users: [{{name: {name}, user: {{token: {SECRET}}}}}]
"
    )
}

fn diff(kubeconfig: &str, options: &str) -> Run {
    Dir::new()
        .write("config", kubeconfig)
        .pipe(fleet(), &format!("diff - --kubeconfig config {options}"))
        .hides(SECRET)
}

#[test]
fn it_sends_one_get_and_nothing_else() {
    let server = Mock::answering(200, json_configmap(PAYLOAD));
    diff(&kubeconfig("a", server.address), "").quiet();
    let [request] = &server.requests()[..] else {
        panic!("not one request")
    };
    assert!(request.starts_with(&format!(
        "GET /api/v1/namespaces/kube-system/configmaps/{CONFIGMAP} "
    )));
    assert!(
        !request.contains(SECRET),
        "a token must not be sent in clear"
    );
}

#[test]
fn a_token_that_cannot_be_sent_is_a_clean_error() {
    let config = kubeconfig("a", Mock::answering(200, "").address).replace("http:", "https:");
    for token in [format!("\"{SECRET}\\n\""), format!("{SECRET}é")] {
        diff(&config.replace(SECRET, &token), "").refuses("its token holds a line break");
    }
}

#[test]
fn a_fault_in_another_context_does_not_count() {
    let server = Mock::answering(200, json_configmap(PAYLOAD));
    let config = kubeconfig("a", server.address).replace(
        "contexts: [",
        "contexts: [{name: old, context: {user: b}}, ",
    );
    diff(
        &config.replace("users: [", "users: [{name: b, user: {exec: 5}}, "),
        "",
    )
    .quiet();
}

#[test]
fn a_busy_server_is_asked_again_within_the_timeout() {
    let busy = |seconds: u32| Mock::busy_once(seconds, json_configmap(PAYLOAD));
    diff(&kubeconfig("a", busy(0).address), "").quiet();
    diff(&kubeconfig("a", busy(60).address), "").refuses("429");
}

#[test]
fn proxies_are_chosen_as_in_kubectl() {
    let server = Mock::answering(200, json_configmap(PAYLOAD));
    let run = |config: &str, variables: &[(&str, &str)]| {
        let dir = Dir::new();
        let mut command = dir.write(".kube/config", config).command(BINARY);
        Run::of(
            command.args(["diff", "-"]).envs(variables.iter().copied()),
            fleet().as_bytes(),
        )
        .hides(SECRET)
    };
    let through = |url: String| {
        kubeconfig("a", server.address)
            .replace("{server:", &format!("{{proxy-url: '{url}', server:"))
    };
    let proxy = Mock::proxy();
    run(
        &through(format!("http://{}", proxy.address)),
        &[("NO_PROXY", "127.0.0.1")],
    )
    .quiet();
    assert_eq!(proxy.requests().len(), 1);

    let socks = Mock::socks();
    run(
        &through(format!("socks5://me:{SECRET}@{}", socks.address)),
        &[],
    )
    .quiet();
    assert_eq!(socks.requests(), [format!("me:{SECRET}")]);

    // This proxy refuses, so the name is never looked up.
    let refusing = Mock::answering(502, "");
    let variables = [
        ("HTTPS_PROXY", &*refusing.address.to_string()),
        ("NO_PROXY", "a.invalid, b.invalid ,"),
    ];
    run(
        &kubeconfig("a", "api.invalid").replace("http:", "https:"),
        &variables,
    )
    .refuses("through the proxy");
    assert!(refusing.requests()[0].starts_with("CONNECT api.invalid:443 "));
}

#[test]
fn a_server_that_is_its_own_authority_is_a_named_difference() {
    let (server, certificate) = Mock::as_its_own_authority();
    let dir = Dir::new();
    let config = kubeconfig("a", server.address).replace(
        "{server: 'http:",
        "{certificate-authority: ca, server: 'https:",
    );
    dir.write("ca", certificate).write("config", config);
    dir.pipe(fleet(), "diff - --kubeconfig config")
        .refuses("as its own certificate")
        .says("--live -");
}

#[test]
fn only_a_real_not_found_is_missing() {
    let status = |name: &str| {
        format!(r#"{{"kind": "Status", "reason": "NotFound", "details": {{"name": "{name}"}}}}"#)
    };
    diff(
        &kubeconfig("a", Mock::answering(404, status(CONFIGMAP)).address),
        "",
    )
    .exits(1)
    .prints("missing");
    for (code, body, cause) in [
        (404, status("other"), "which no API server would"),
        (404, "<html>".into(), "which no API server would"),
        (200, "<html>".into(), "not the ConfigMap"),
        (200, "{}".into(), "not the ConfigMap"),
        (401, SECRET.into(), "may have expired"),
        (403, SECRET.into(), "no permission"),
        (429, SECRET.into(), "429"),
        (502, SECRET.into(), "502"),
    ] {
        diff(&kubeconfig("a", Mock::answering(code, body).address), "").refuses(cause);
    }
}

#[test]
fn a_hanging_server_times_out() {
    for start in ["", "HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"] {
        diff(
            &kubeconfig("a", Mock::hanging(start).address),
            "--request-timeout 200ms",
        )
        .refuses("within 0.2s");
    }
}

#[test]
fn a_closed_port_is_unreachable() {
    // An accepted connection keeps the port ours after the listener has gone.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let _ends = (
        std::net::TcpStream::connect(address).unwrap(),
        listener.accept().unwrap(),
    );
    drop(listener);
    diff(&kubeconfig("a", format!("user:{SECRET}@{address}")), "")
        .refuses(&format!("{address} is unreachable"));
}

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

#[test]
fn a_bad_kubeconfig_is_named_and_not_quoted() {
    pipe(fleet(), "diff -").refuses("there is no kubeconfig");
    diff(
        &format!("users: [{{name: a, user: {{token: {SECRET}}}}}\ncontexts: 5"),
        "",
    )
    .refuses("not valid at line");
    diff("apiVersion: v1\nkind: Config", "").refuses("no current context");
    let server = Mock::answering(200, "");
    diff(&kubeconfig("a", server.address).replace("http://", ""), "")
        .refuses("its server is no URL");
}

#[test]
#[ignore = "needs sh"]
fn a_failing_plugin_is_named_and_its_output_is_not_shown() {
    let (dir, server) = (Dir::new(), Mock::answering(200, ""));
    let plugin = "exec: {apiVersion: client.authentication.k8s.io/v1, command: ./plugin}";
    dir.write(
        "config",
        kubeconfig("a", server.address)
            .replace("http:", "https:")
            .replace(&format!("token: {SECRET}"), plugin),
    );
    let diff = || {
        dir.pipe(fleet(), "diff - --kubeconfig config --request-timeout 1s")
            .hides(SECRET)
    };
    diff().refuses("cannot be run");
    for (script, cause) in [
        (
            format!("echo {SECRET}; echo session ended >&2; exit 3"),
            "session ended",
        ),
        (format!("echo {SECRET}"), "did not print an ExecCredential"),
        ("exec sleep 60".to_owned(), "timed out after 1s"),
    ] {
        dir.script("plugin", &script);
        diff().refuses(cause);
    }
    assert!(server.requests().is_empty());
}
