//! Invalid kubeconfigs, tokens and credential plugins get clear errors that reveal no secret.

use crate::support::mock::Mock;
use crate::support::*;

pub const SECRET: &str = "s3cr3t";

pub fn kubeconfig(name: &str, server: impl std::fmt::Display) -> String {
    format!(
        "current-context: {name}
clusters: [{{name: {name}, cluster: {{server: 'http://{server}'}}}}]
contexts: [{{name: {name}, context: {{cluster: {name}, user: {name}}}}}]
users: [{{name: {name}, user: {{token: {SECRET}}}}}]
"
    )
}

pub fn diff(kubeconfig: &str, options: &str) -> Run {
    Dir::new()
        .write("config", kubeconfig)
        .pipe(fleet(), &format!("diff - --kubeconfig config {options}"))
        .hides(SECRET)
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
