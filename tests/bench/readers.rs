//! Many of one thing for each reader, to see how its time grows.

use crate::measure::Bench;

const PAYLOAD: &str = "10: [.*]";

/// The name of a file, and its text for each number.
type Sample = (&'static str, &'static str, fn(usize) -> String);

pub const SAMPLES: [Sample; 4] = [
    ("Helm releases in Terraform", "main.tf", |n| {
        let values = format!(
            "autoDiscovery: {{clusterName: c{n}}}\nextraArgs: {{expander: priority}}\nexpanderPriorities: |\n  {PAYLOAD}"
        );
        format!(
            "resource \"helm_release\" \"r{n}\" {{\n  chart = \"cluster-autoscaler\"\n  namespace = \"n{n}\"\n  values = [<<EOT\n{values}\nEOT\n  ]\n}}\n"
        )
    }),
    ("Flux releases", "releases.yaml", |n| {
        let values = format!(
            "{{autoDiscovery: {{clusterName: c{n}}}, extraArgs: {{expander: priority}}, expanderPriorities: '{PAYLOAD}'}}"
        );
        format!(
            "---\napiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: r{n}, namespace: n{n}}}\nspec:\n  chart: {{spec: {{chart: cluster-autoscaler}}}}\n  values: {values}\n"
        )
    }),
    ("ConfigMaps", "configmaps.yaml", |n| {
        format!(
            "---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: cluster-autoscaler-priority-expander}}\ndata: {{priorities: '{n}: [.*]'}}\n"
        )
    }),
    ("HyperShift pools", "pools.yaml", |n| {
        format!(
            "---\napiVersion: hypershift.openshift.io/v1beta1\nkind: NodePool\nmetadata: {{name: p{n}, namespace: clusters}}\nspec: {{clusterName: c, autoScaling: {{min: 1, max: 3}}}}\n"
        )
    }),
];

/// Deployments of ordinary size, ten to a file, with different requests.
pub fn write_workloads(bench: &Bench, root: &str, count: usize) {
    let workload = |n: usize| {
        let (cpu, memory, zone) = (100 + n % 2_900, 128 + n * 7 % 8_000, ["a", "b", "c"][n % 3]);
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
    };
    for file in 0..count / 10 {
        bench.write(
            &format!("{root}/{file}.yaml"),
            &(file * 10..file * 10 + 10)
                .map(workload)
                .collect::<String>(),
        );
    }
}
