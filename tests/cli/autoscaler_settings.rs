//! The autoscaler's settings, from wherever people keep them.

use serde_json::json;

use crate::cluster::start;
use crate::support::*;

fn recorded(folder: &str) -> Dir {
    Dir::like(&format!("testdata/recorded/faults/settings/{folder}"))
}

pub fn findings(dir: &Dir, arguments: &str) -> Vec<String> {
    dir.run(&format!("check {arguments} --format json"))
        .findings()
}

#[test]
fn each_recorded_case_has_its_findings() {
    let dir = recorded("");
    for (arguments, expected) in [
        ("hs-random-first.yaml", &["error invalid-expander 7:17"][..]),
        ("helm-random-first.yaml", &["error invalid-expander 2:13"]),
        (
            "hs-waste-first.yaml",
            &["warning expander-not-priority 7:17"],
        ),
        ("hs-disabled.yaml", &["warning expander-not-priority 6:17"]),
        (
            "helm-a.yaml helm-b.yaml --group spot --group ondemand --group gpu",
            &[],
        ),
        ("aws-pinned-url.yaml", &[]),
        ("deployment-namespace.yaml", &[]),
        (
            "deployment-other-expander.yaml",
            &["warning expander-not-priority 29:15"],
        ),
        (
            "expander-without-priorities.yaml",
            &["warning no-patterns 5:13"],
        ),
        (
            "kops-expander-off.yaml",
            &["note expander-not-priority 9:48"],
        ),
        (
            "values-in-a-wrapper.yaml",
            &[
                "note expander-not-priority 10:12",
                "warning shadowed-tier 16:11",
            ],
        ),
        (
            "terraform",
            &["error quoted-priority 8:31", "error quoted-priority 8:48"],
        ),
        (
            "helm/m-disabled.yaml helm/values.yaml",
            &[
                "note balanced-across-tiers 74:9",
                "note template-mismatch 74:9",
            ],
        ),
        (
            "helm/v135.yaml",
            &["note quoted-priority 4:3", "note quoted-priority 5:3"],
        ),
        (
            "helm/argo-multi.yaml",
            &[
                "note expander-not-priority 7:12",
                "error invalid-pattern 11:35",
            ],
        ),
        (
            "on-call/m.yaml on-call/deploy.yaml",
            &["warning expander-not-priority 12:41"],
        ),
    ] {
        assert_eq!(findings(&dir, arguments), expected, "{arguments}");
    }
    dir.run("render karpenter-1.33.yaml --format karpenter")
        .exits(0)
        .says("need kops 1.36");
}

#[test]
fn flags_are_read_as_the_autoscaler_reads_them() {
    let rules =
        |manifest: String| pipe(configmap("1: [a]") + &manifest, "check - --format json").rules();
    for flags in [
        "--expander priority",
        "--expander=random --expander=priority,random",
        "--balance_similar_node_groups --expander=priority",
    ] {
        assert!(rules(deployment("v1.33.0", flags)).is_empty(), "{flags}");
    }
    for flags in [
        "--v=4",
        "-expander=priority",
        "--expander=least-waste,priority",
    ] {
        assert_eq!(
            rules(deployment("v1.33.0", flags)),
            ["expander-not-priority"],
            "{flags}"
        );
    }
    assert_eq!(
        rules(deployment("v1.22.2", "--expander=priority,random")),
        ["invalid-expander"]
    );
    let in_script = deployment("v1.33.0", "").replace(
        "[./cluster-autoscaler]",
        "[sh, -c, 'exec /cluster-autoscaler --expander=price']",
    );
    assert_eq!(rules(in_script), ["expander-not-priority"]);
    assert!(
        rules(
            deployment("v1.33.0", "--expander=$(E)")
                + "        env: [{name: E, value: priority}]\n"
        )
        .is_empty()
    );
    pipe(deployment("v1.33.0", "--scan-interval=5"), "check -").refuses("--scan-interval");
}

#[test]
fn each_setting_comes_from_the_first_place_that_has_it() {
    let dir = Dir::new();
    dir.write(
        "fleet",
        cluster() + "    maxNodeProvisionTime: 4m\n" + &spot("a", 5, "") + &sized("b", 1, ""),
    );
    dir.write("values", "extraArgs: {max-node-provision-time: 3m}");
    dir.write(
        "timed",
        deployment(
            "v1.33.0",
            "--expander=priority --max-node-provision-time=2m",
        ),
    );
    dir.write("untimed", deployment("v1.33.0", "--expander=priority"));
    for (arguments, value, from) in [
        ("timed values --max-node-provision-time 1m", "1m", "flag"),
        ("values timed", "2m", "deployment"),
        ("values", "3m", "helm"),
        ("", "4m", "cluster"),
        ("untimed values", "15m", "default"),
    ] {
        let setting = &dir
            .run(&format!("explain fleet {arguments} --format json"))
            .json()["settings"]["max-node-provision-time"];
        assert_eq!(
            (&setting["value"], &setting["from"]),
            (&json!(value), &json!(from)),
            "{arguments}"
        );
    }
}

#[test]
fn the_settings_of_a_cluster_without_manifests_reach_no_other() {
    let dir = Dir::new();
    dir.write("kops/fleet.yaml", fleet()).write(
        "eks/values.yaml",
        "autoDiscovery: {clusterName: eks}\nextraArgs: {expander: random}",
    );
    dir.run("explain .").quiet();
    dir.run("check .").quiet().prints("no findings");

    let dir = Dir::new();
    dir.write("a/cm.yaml", configmap("1: [a]"))
        .write("b/cm.yaml", configmap("1: [b]").replace("kube-system", "b"));
    dir.write(
        "b/deploy.yaml",
        deployment("v1.33.0", "--expander=priority --namespace=b"),
    );
    assert!(findings(&dir, ".").is_empty());
}

#[test]
fn some_versions_stop_altogether_without_a_payload() {
    for (version, stops) in [
        ("1.23", true),
        ("1.24.0", true),
        ("1.24.1", false),
        ("1.26", false),
    ] {
        let run = pipe(
            configmap("1: a"),
            &format!("check - --autoscaler-version {version}"),
        )
        .exits(1);
        assert_eq!(
            run.stdout.contains("scale up nothing at all"),
            stops,
            "{version}"
        );
    }
}

#[test]
#[ignore = "needs KUBEBUILDER_ASSETS"]
fn fetch_reads_the_running_deployment_if_it_may() {
    let (_server, dir) = start("testdata/example");
    dir.write(".running", deployment("v1.33.0", "--expander=least-waste"));
    dir.bash(&format!(
        "kops-priority render . | kubectl apply -f - -f .running
        kubectl -n kube-system create role ci --verb get --resource configmaps --resource-name {CONFIGMAP}
        kubectl -n kube-system create rolebinding ci --role ci --user ci"
    ))
    .exits(0);
    assert_eq!(
        dir.run("check . --fetch --format json").exits(1).rules(),
        ["expander-not-priority"]
    );
    dir.run("explain . --fetch")
        .exits(0)
        .prints("the running Deployment");
    dir.run("check . --fetch --context ci")
        .exits(0)
        .says("going on without the running autoscaler's settings")
        .says("403");

    dir.write(".flux", recorded("helm").read("flux.yaml"))
        .run("check .flux --fetch --context ci")
        .refuses("autoscaler/cluster-autoscaler-priority-expander");
    dir.write(
        ".running",
        (configmap("1: [a]")
            + &deployment("v1.33.0", "--expander=priority --namespace=kube-system"))
            .replace("kube-system", "default"),
    );
    dir.bash("kubectl -n kube-system delete deployment scaler; kubectl apply -f .running")
        .exits(0);
    assert_eq!(
        dir.run("explain --fetch --group a --format json").ladder(),
        ["a 1"]
    );
}

#[test]
fn a_shared_deployment_does_not_overrule_a_cluster_that_runs_its_own() {
    let manifests = cluster() + &spot("spot", 50, "") + &sized("ondemand", 10, "");
    let check = |own: &str, shared: &str| {
        let dir = Dir::new();
        dir.write(
            "a/m.yaml",
            manifests
                .replace("c.io", "a.io")
                .replace("expander: priority", &format!("expander: {own}")),
        );
        dir.write(
            "b/m.yaml",
            manifests
                .replace("c.io", "b.io")
                .replace("enabled: true", "enabled: false"),
        );
        dir.write(
            "base/d.yaml",
            deployment("v1.33.0", &format!("--expander={shared}")),
        );
        dir.run("check . --format json")
            .rows("findings", |finding| finding["cluster"].clone())
    };
    assert_eq!(check("least-waste", "priority"), ["a.io"]);
    assert_eq!(check("priority", "least-waste"), ["b.io"]);
}

#[test]
fn manifests_without_priorities_do_not_hide_that_there_are_none() {
    let input = cluster() + &group("a", "") + &deployment("v1.33.0", "--expander=priority");
    pipe(&input, "check -").exits(1).prints("no-patterns");
    pipe(input + &configmap("1: [a]"), "check -").exits(0);
}

#[test]
fn a_deployment_that_is_saved_with_the_live_copy_counts() {
    let live = |flags: &str| configmap("1: [a]") + &deployment("v1.33.0", flags);
    pipe(live("--expander=priority"), "check --live -").exits(0);
    pipe(live("--expander=least-waste"), "check --live -")
        .exits(1)
        .prints("expander-not-priority");
    let dir = Dir::new();
    dir.write("desired", configmap("1: [a]"));
    for (tag, code) in [("v1.33.0", 1), ("v1.35.0", 0)] {
        dir.pipe(
            configmap("'1': [a]") + &deployment(tag, "--expander=priority"),
            "diff desired --live -",
        )
        .exits(code);
    }
    pipe(live("") + &deployment("v1.33.0", ""), "check --live -").refuses("a second autoscaler");
}

#[test]
fn settings_reach_every_answer() {
    let dir = Dir::like("testdata/recorded/faults/settings");
    dir.run("check do.yaml").prints("cannot scale");
    let explained = dir.run("explain on-call/m.yaml on-call/deploy.yaml").stdout;
    assert!(
        explained.lines().next().unwrap().contains("not in use"),
        "{explained}"
    );
    let by_values =
        dir.run("simulate helm/m-disabled.yaml helm/values.yaml helm/prio.yaml --fails-after 5m --format json").json();
    let by_default = dir
        .run("simulate helm/m-disabled.yaml helm/prio.yaml --fails-after 5m --format json")
        .json();
    assert_ne!(by_values["seconds"], by_default["seconds"]);
}
