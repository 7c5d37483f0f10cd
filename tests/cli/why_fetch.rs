//! `why --fetch` against a real kube-apiserver, which gets the log from a mock in place of a kubelet.

use serde_json::{Value, json};

use crate::cluster::start;
use crate::docs::named_file;
use crate::support::mock::Mock;
use crate::support::*;
use crate::why::{attempts, causes, log, recorded};

const RUN: &str = "fallback-quick-1";

/// Gives the cluster an autoscaler that has restarted once, and these logs for it.
pub fn install_autoscaler(dir: &Dir, current: &str, previous: &str) -> Mock {
    let kubelet = Mock::kubelet(current.to_owned(), previous.to_owned());
    let scaler = deployment("v1.30.0", "--expander=priority");
    let mut pod = serde_yaml::from_str::<Value>(&scaler).unwrap()["spec"]["template"].clone();
    (
        pod["apiVersion"],
        pod["kind"],
        pod["metadata"]["name"],
        pod["spec"]["nodeName"],
    ) = (json!("v1"), json!("Pod"), json!("scaler-1"), json!("node"));
    let status = json!({
        "addresses": [{"type": "InternalIP", "address": "127.0.0.1"}],
        "daemonEndpoints": {"kubeletEndpoint": {"Port": kubelet.address.port()}},
    });
    let node =
        json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": "node"}, "status": status});
    let restarted = json!({"status": {"containerStatuses": [{"name": "main", "restartCount": 1, "ready": true, "image": "a", "imageID": "a"}]}});
    dir.write(".objects", format!("{scaler}---\n{node}\n---\n{pod}\n"));
    dir.bash(&format!(
        "kubectl -n kube-system create serviceaccount default
        kubectl -n kube-system create -f .objects
        kubectl -n kube-system patch pod scaler-1 --subresource status --type merge -p '{restarted}'"
    ))
    .exits(0);
    kubelet
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn it_reads_the_log_the_events_and_both_configmaps_and_notes_what_it_may_not() {
    let (_server, dir) = start(&format!("testdata/recorded/autoscaler/{RUN}"));
    let fetch = |options: &str| dir.run(&format!("why --fetch --format json {options}"));
    fetch("")
        .refuses("shows nothing of the autoscaler")
        .says("no pod in kube-system runs it");

    let text = log(RUN);
    let (previous, current) = text.split_at(text.find("I1225 16:15:10").unwrap());
    let kubelet = install_autoscaler(&dir, current, previous);
    for file in [
        "events.yaml",
        "priority-configmap.yaml",
        "status-configmap.yaml",
    ] {
        let lines = recorded(RUN, file)
            .lines()
            .filter(|line| !line.contains("resourceVersion"))
            .map(|line| format!("{line}\n"))
            .collect::<String>();
        dir.write(".object", lines)
            .bash("kubectl create -f .object")
            .exits(0);
    }
    dir.write("reader.yaml", named_file("docs/why.md", "log-reader.yaml"))
        .bash("kubectl apply -f reader.yaml")
        .exits(0);

    for context in ["prod.example.com", "ci"] {
        let result = fetch(&format!("--context {context}"))
            .exits(1)
            .prints("pod/scaler-1 (previous)");
        assert_eq!(result.stderr, "");
        assert_eq!(
            (causes(&result), attempts(&result)),
            (
                vec!["backed-off spot-a".into()],
                vec!["spot-a failed".into(), "ondemand succeeded".into()]
            )
        );
        assert_eq!(
            result.rows("attempts", |own| own["priority"].clone()),
            [50, 10]
        );
    }
    assert_eq!(kubelet.requests().len(), 4);
    fetch("--since 90m");
    assert!(kubelet.requests()[0].contains("sinceSeconds=5400"));
    fetch("--log autoscaler.log").exits(1).hides("pod/scaler-1");
    assert!(kubelet.requests().is_empty());

    dir.bash(
        "kubectl -n kube-system create role events --verb list --resource events
        kubectl -n kube-system create rolebinding events --role events --user nobody",
    )
    .exits(0);
    let result = fetch("--context nobody").exits(1);
    assert_eq!(attempts(&result), ["spot-a failed", "ondemand unknown"]);
    for part in [
        "settings",
        "the priority ConfigMap",
        "group ids",
        "other namespaces",
        "a log of the autoscaler",
    ] {
        assert!(
            result
                .stderr
                .lines()
                .any(|line| line.starts_with("note: going on without") && line.contains(part)),
            "{part}"
        );
    }
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn the_live_configmap_explains_a_quiet_log() {
    let (_server, dir) = start("testdata/example");
    let _kubelet = install_autoscaler(
        &dir,
        "I0301 00:00:00.0 1 x.go:1] Scale-up: setting group a size to 1\n",
        "",
    );
    dir.run("why --fetch")
        .exits(1)
        .prints("priorities-unused")
        .prints("no priority");
    dir.write(".object", configmap("\"1\": [a]"))
        .bash("kubectl apply -f .object")
        .exits(0);
    dir.run("why --fetch").exits(1).prints("payload-rejected");
    dir.write(".object", configmap("1: [a]"))
        .bash("kubectl apply -f .object")
        .exits(0);
    dir.run("why --fetch")
        .exits(2)
        .prints("Nothing of the autoscaler is in pod/scaler-1 (previous)");
}
