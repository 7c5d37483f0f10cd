//! Generates the kops manifests of a cluster with any number of groups.

const CLUSTER: &str = include_str!("../../testdata/example/cluster.yaml");

/// Returns a Cluster and `count` InstanceGroups of ordinary size, in 12 tiers.
pub fn fleet(count: usize) -> String {
    let groups: String = (0..count).map(instance_group).collect();
    format!("{CLUSTER}{groups}")
}

fn instance_group(n: usize) -> String {
    let zone = ["a", "b", "c"][n % 3];
    let priority = n * 7 % 12 * 10;
    let team = n % 17;
    format!(
        "---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  creationTimestamp: \"2026-01-01T00:00:00Z\"
  labels:
    kops.k8s.io/cluster: prod.example.com
  name: pool-{n:05}-{zone}
spec:
  autoscale: true
  autoscalePriority: {priority}
  cloudLabels:
    team: team-{team}
  image: ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server
  machineType: m6i.xlarge
  maxSize: 20
  minSize: 0
  nodeLabels:
    kops.k8s.io/instancegroup: pool-{n:05}-{zone}
  role: Node
  subnets:
  - us-east-1{zone}
"
    )
}
