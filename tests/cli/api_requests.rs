//! The requests that we send, through proxies too, and how failures are reported.
//! Every server here is a mock on loopback.

use std::net::TcpListener;

use serde_json::json;

use crate::kubeconfig::{SECRET, diff, kubeconfig};
use crate::support::mock::Mock;
use crate::support::*;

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
