//! HyperShift's HostedClusters and NodePools, whose priorities are in an annotation.

use crate::support::*;

const SCALED: &str = "autoScaling: {min: 1, max: 5}";

fn hosted(spec: &str) -> String {
    format!(
        "---
apiVersion: hypershift.openshift.io/v1beta1
kind: HostedCluster
metadata: {{name: demo.eu, namespace: clusters}}
spec: {{{spec}}}
"
    )
}

fn pool(name: &str, priority: &str, spec: &str) -> String {
    format!(
        "---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata:
  name: {name}
  namespace: clusters
  annotations: {{kops-priority/autoscale-priority: '{priority}'}}
spec: {{clusterName: demo.eu, {spec}}}
"
    )
}

#[test]
fn look_alike_pools_each_get_their_own_priority() {
    let pools = pool("workers", "50", SCALED)
        + &pool("workers-spot", "10", SCALED)
        + &pool(
            "metal",
            "",
            &format!("{SCALED}, management: {{upgradeType: InPlace}}"),
        )
        .replace("annotations", "# none")
        + &pool("fixed", "0", "replicas: 2");
    let expected = [
        "MachineDeployment/clusters-demo-eu/workers 50",
        "MachineDeployment/clusters-demo-eu/workers-spot 10",
        "MachineSet/clusters-demo-eu/metal 0",
    ];
    for manifests in [hosted("") + &pools, pools] {
        assert_eq!(
            pipe(&manifests, "explain - --format json").quiet().ladder(),
            expected
        );
        let rendered = pipe(&manifests, "render -")
            .quiet()
            .prints("- ^MachineDeployment/clusters-demo-eu/workers$");
        Dir::new()
            .write("live", rendered.stdout)
            .pipe(&manifests, "diff - --live live")
            .quiet();
    }
}

#[test]
fn a_priority_must_be_an_integer() {
    for bad in ["high", "1.5", ""] {
        pipe(pool("a", bad, SCALED), "render -")
            .refuses("must be an integer")
            .says("<stdin>:7:");
    }
}

#[test]
fn check_reads_the_expanders_and_finds_lost_priorities() {
    let rules = |manifests: String| {
        pipe(manifests + &pool("a", "5", SCALED), "check - --format json").rules()
    };
    assert!(rules(hosted("autoscaling: {expanders: [Priority, Random]}")).is_empty());
    assert_eq!(
        rules(hosted("autoscaling: {expanders: [LeastWaste]}")),
        ["expander-not-priority"]
    );
    assert_eq!(
        rules(pool("fixed", "5", "replicas: 2")),
        ["ignored-priority"]
    );
}

#[test]
fn simulate_takes_the_spot_pools_and_the_provision_time() {
    let spot = format!("{SCALED}, platform: {{aws: {{placement: {{marketType: Spot}}}}}}");
    let manifests = hosted("autoscaling: {maxNodeProvisionTime: 4m}")
        + &pool("a", "5", &spot)
        + &pool("b", "1", SCALED);
    assert_eq!(
        pipe(manifests, "simulate - --format json --allow spot-min-size")
            .quiet()
            .json()["seconds"]["min"],
        250
    );
}

#[test]
fn namesakes_are_told_apart_by_namespace() {
    let both = pool("a", "5", SCALED) + &pool("a", "5", SCALED).replace("clusters", "others");
    pipe(&both, "render -").refuses("`clusters/demo.eu` and `others/demo.eu`");
    pipe(&both, "render - --cluster others/demo.eu")
        .quiet()
        .prints("/others-demo-eu/a$");
}

#[test]
fn no_pool_or_priority_is_lost_in_silence() {
    let good = pool("a", "5", SCALED);
    pipe(good.replace("openshift.io", "openshift.com"), "render -")
        .refuses("`apiVersion` cannot be");
    pipe(good.replace("apiVersion", "version"), "render -").refuses("`apiVersion` is missing");
    for place in ["annotation", "labels", "<<"] {
        pipe(good.replace("annotations", place), "check -")
            .exits(1)
            .prints("move it to `metadata.annotations`");
    }
}
