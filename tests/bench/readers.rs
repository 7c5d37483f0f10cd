//! Generates many objects of each input format, to show how the time to read them grows.

use crate::measure::Bench;

const PAYLOAD: &str = "10: [.*]";
const WORKLOADS_PER_FILE: usize = 10;

pub struct Sample {
    pub description: &'static str,
    pub file: &'static str,
    /// Generates the object with this number.
    pub object: fn(usize) -> String,
}

pub const SAMPLES: [Sample; 4] = [
    Sample {
        description: "Helm releases in Terraform",
        file: "main.tf",
        object: terraform_release,
    },
    Sample {
        description: "Flux releases",
        file: "releases.yaml",
        object: flux_release,
    },
    Sample {
        description: "ConfigMaps",
        file: "configmaps.yaml",
        object: configmap,
    },
    Sample {
        description: "HyperShift pools",
        file: "pools.yaml",
        object: hypershift_pool,
    },
];

fn terraform_release(n: usize) -> String {
    format!(
        r#"resource "helm_release" "r{n}" {{
  chart = "cluster-autoscaler"
  namespace = "n{n}"
  values = [<<EOT
autoDiscovery: {{clusterName: c{n}}}
extraArgs: {{expander: priority}}
expanderPriorities: |
  {PAYLOAD}
EOT
  ]
}}
"#
    )
}

fn flux_release(n: usize) -> String {
    format!(
        "---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {{name: r{n}, namespace: n{n}}}
spec:
  chart: {{spec: {{chart: cluster-autoscaler}}}}
  values: {{autoDiscovery: {{clusterName: c{n}}}, extraArgs: {{expander: priority}}, expanderPriorities: '{PAYLOAD}'}}
"
    )
}

fn configmap(n: usize) -> String {
    format!(
        "---
apiVersion: v1
kind: ConfigMap
metadata: {{name: cluster-autoscaler-priority-expander}}
data: {{priorities: '{n}: [.*]'}}
"
    )
}

fn hypershift_pool(n: usize) -> String {
    format!(
        "---
apiVersion: hypershift.openshift.io/v1beta1
kind: NodePool
metadata: {{name: p{n}, namespace: clusters}}
spec: {{clusterName: c, autoScaling: {{min: 1, max: 3}}}}
"
    )
}

/// Writes Deployments of ordinary size, with different requests.
pub fn write_workloads(bench: &Bench, root: &str, count: usize) {
    for file in 0..count / WORKLOADS_PER_FILE {
        let first = file * WORKLOADS_PER_FILE;
        let workloads: String = (first..first + WORKLOADS_PER_FILE).map(workload).collect();
        bench.write(&format!("{root}/{file}.yaml"), &workloads);
    }
}

fn workload(n: usize) -> String {
    let cpu = 100 + n % 2_900;
    let memory = 128 + n * 7 % 8_000;
    let zone = ["a", "b", "c"][n % 3];
    let selector = if n.is_multiple_of(4) {
        format!("{{topology.kubernetes.io/zone: us-east-1{zone}}}")
    } else {
        "{}".to_owned()
    };
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-{n}
spec:
  replicas: 3
  selector:
    matchLabels: {{app: app-{n}}}
  template:
    metadata:
      labels: {{app: app-{n}}}
    spec:
      nodeSelector: {selector}
      containers:
      - name: main
        image: example.com/app:{n}
        resources:
          requests:
            cpu: {cpu}m
            memory: {memory}Mi
"
    )
}
