//! Pods against machines: runs of cluster-autoscaler 1.30.0 with its own AWS provider, and cases read from its source.

use crate::support::*;

#[test]
fn each_case_has_its_right_result() {
    let dir = Dir::like("testdata/cases/fit");
    for (case, groups) in [
        ("gpu-taint", "gpu-spot and ondemand"),
        ("kops-labels", "spot and ondemand"),
        ("scheduler-rules", "spot and ondemand"),
    ] {
        dir.run(&format!(
            "explain {case}/cluster.yaml --pod {case}/pod.yaml"
        ))
        .exits(0)
        .prints(&format!(": {groups}\n"));
    }
    dir.run("check valueless-taint")
        .prints("[template-mismatch]")
        .prints("`batch=:NoSchedule`");
    dir.run("check balancing-flags")
        .prints("[balanced-across-tiers]");
    dir.run("simulate mixed-never-fails")
        .prints("no sure fallback");
    dir.run("simulate advice-backoff-flag-old --fails-after 15m")
        .prints("Provision time")
        .hides("initial-node-group");
    dir.run("simulate advice-mixed-policy --fails-after 15m --unavailable cheap")
        .prints("Fewer groups")
        .hides("mixedInstances");
    dir.run("simulate advice-never-ready --fails-after 15m")
        .prints("Provision time")
        .hides("still blocks");
}

pub fn workload(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  template:\n    spec: {{{spec}}}\n"
    )
}

pub fn needs(requests: &str) -> String {
    format!("containers: [{{name: a, resources: {{requests: {{{requests}}}}}}}]")
}

fn large_spot_small_fallback() -> Dir {
    let dir = Dir::new();
    dir.write(
        "c.yaml",
        cluster()
            + &spot("spot", 50, "machineType: r6i.4xlarge")
            + &sized("ondemand", 10, "machineType: m6i.xlarge"),
    );
    dir
}

#[test]
fn requests_count_as_the_scheduler_counts_them() {
    let container =
        |resources: &str, more: &str| format!("{{name: a, resources: {{{resources}}}{more}}}");
    let (two, three) = (
        container("requests: {cpu: 2}", ""),
        container("requests: {cpu: 3}", ""),
    );
    let sidecar = container("requests: {cpu: 2}", ", restartPolicy: Always");
    for (spec, fits) in [
        (
            format!("containers: [{three}], initContainers: [{three}]"),
            true,
        ),
        (format!("containers: [{two}, {three}]"), false),
        (
            format!("containers: [{three}], initContainers: [{sidecar}]"),
            false,
        ),
        (
            format!("containers: [], initContainers: [{sidecar}, {three}]"),
            false,
        ),
        (
            format!("containers: [], initContainers: [{three}, {sidecar}]"),
            true,
        ),
        (
            format!("containers: [{three}], overhead: {{cpu: 1500m}}"),
            false,
        ),
        (
            format!("containers: [{}]", container("limits: {cpu: 5}", "")),
            false,
        ),
        (
            format!(
                "containers: [{}]",
                container("limits: {cpu: 5}, requests: {cpu: 1}", "")
            ),
            true,
        ),
    ] {
        let run = large_spot_small_fallback().pipe(workload("a", &spec), "simulate c.yaml --pod -");
        assert_eq!(run.code == Some(0), fits, "{spec}");
    }
}

#[test]
fn a_misfit_is_told_in_the_terms_of_the_pod() {
    let dir = large_spot_small_fallback();
    let ours = dir
        .pipe(
            workload("a", &needs("memory: 96Gi")),
            "explain c.yaml --pod - --format json",
        )
        .json();
    assert_eq!(
        ours["pods"][0]["misfits"][0]["reason"],
        "needs 96Gi of memory; m6i.xlarge has 16Gi"
    );
    assert_eq!(
        [
            &ours["groups"][1]["cpu"],
            &ours["groups"][1]["memory_mib"],
            &ours["groups"][1]["gpus"]
        ],
        [4, 16384, 0]
    );
    dir.pipe(
        workload("a", &needs("memory: 12GB")),
        "explain c.yaml --pod -",
    )
    .refuses("`12GB` is no quantity")
    .says("<stdin>:7:");
}

#[test]
fn a_directory_of_workloads_is_a_gate_and_those_that_fare_alike_share_a_line() {
    let dir = large_spot_small_fallback();
    for (name, memory) in [
        ("a", "1Gi"),
        ("b", "96Gi"),
        ("c", "90Gi"),
        ("d", "1Ti"),
        ("e", "1Ti"),
    ] {
        dir.write(
            &format!("apps/{name}.yaml"),
            workload(name, &needs(&format!("memory: {memory}"))),
        );
    }
    dir.write(
        "apps/service.yaml",
        "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {}",
    )
    .write("apps/README.md", "text");
    let run = dir
        .run("check c.yaml --pod apps --allow small-fallback --format json")
        .exits(1);
    assert_eq!(run.rules(), ["slow-fallback", "no-group-fits"]);
    run.prints("the pods of `b` or `c`")
        .prints("no group fits `d` and `e`");
}

#[test]
fn what_may_make_or_change_pods_is_named_as_not_read() {
    for (file, text) in [
        (
            "kustomization.yaml",
            "patches: [{patch: '- {op: add, path: /resources/requests/cpu, value: 8}'}]",
        ),
        (
            "a.yaml",
            "apiVersion: v1\nkind: LimitRange\nspec: {limits: [{defaultRequest: {cpu: 8}}]}",
        ),
        (
            "a.yaml",
            "apiVersion: node.k8s.io/v1\nkind: RuntimeClass\noverhead: {podFixed: {cpu: 4}}",
        ),
        (
            "a.yaml",
            "version https://git-lfs.github.com/spec/v1\noid sha256:0\n",
        ),
        (
            "a.tf",
            "resource \"kubernetes_job\" \"a\" {\n  container {}\n}",
        ),
    ] {
        let dir = Dir::like("testdata/example");
        dir.write("apps/web.yaml", workload("web", &needs("cpu: 1")))
            .write(&format!("apps/{file}"), text);
        dir.run("check cluster.yaml groups --pod apps")
            .exits(1)
            .prints("misread-input")
            .prints(file);
    }
}

#[test]
fn the_node_that_boots_has_its_own_disk_and_eviction_threshold() {
    let tag = "k8s.io/cluster-autoscaler/node-template/resources/ephemeral-storage: 200Gi";
    for (fields, requests) in [
        (
            format!("rootVolumeSize: 20\ncloudLabels: {{{tag}}}"),
            "ephemeral-storage: 100Gi",
        ),
        (
            "kubelet: {evictionHard: 'memory.available<5Gi'}".to_owned(),
            "memory: 12Gi",
        ),
    ] {
        let dir = Dir::new();
        dir.write(
            "m.yaml",
            cluster() + &sized("a", 1, &format!("machineType: m6i.xlarge\n{fields}")),
        );
        let run = dir
            .write("pod.yaml", workload("web", &needs(requests)))
            .run("explain m.yaml --pod pod.yaml");
        run.prints("on a running node");
    }
}
