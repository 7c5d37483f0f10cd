//! Small manifests to use as input. Each YAML document starts with `---`, so they can be concatenated.

pub const CONFIGMAP: &str = "cluster-autoscaler-priority-expander";

fn indented(text: &str, indent: &str) -> String {
    text.lines()
        .map(|line| format!("{indent}{line}\n"))
        .collect()
}

/// The cluster `c.io` on AWS, for which kops does not create the ConfigMap. It has 12 lines.
pub fn cluster() -> String {
    "---
apiVersion: kops.k8s.io/v1alpha2
kind: Cluster
metadata:
  name: c.io
spec:
  cloudProvider: aws
  kubernetesVersion: 1.33.4
  clusterAutoscaler:
    enabled: true
    expander: priority
    createPriorityExpanderConfig: false
"
    .to_owned()
}

/// Like [`cluster`], but kops creates the ConfigMap.
pub fn cluster_left_to_kops() -> String {
    cluster().replace("Config: false", "Config: true")
}

/// Like [`cluster`], with `tiers` as its `customPriorityExpanderConfig`.
pub fn cluster_with_custom(tiers: &str) -> String {
    cluster() + "    customPriorityExpanderConfig:\n" + &indented(tiers, "      ")
}

/// A Node group of `c.io`. Its `spec` starts on line 10.
pub fn group(name: &str, spec: &str) -> String {
    format!(
        "---
apiVersion: kops.k8s.io/v1alpha2
kind: InstanceGroup
metadata:
  name: {name}
  labels:
    kops.k8s.io/cluster: c.io
spec:
  role: Node
{}",
        indented(spec, "  ")
    )
}

/// An On-Demand group that can grow. With kops's default sizes, a group cannot.
pub fn sized(name: &str, priority: i64, spec: &str) -> String {
    group(
        name,
        &format!("autoscalePriority: {priority}\nminSize: 0\nmaxSize: 9\n{spec}"),
    )
}

/// A Spot group that can grow.
pub fn spot(name: &str, priority: i64, spec: &str) -> String {
    sized(name, priority, &format!("maxPrice: '1'\n{spec}"))
}

/// The autoscaler's Deployment, with its flags on line 15.
pub fn deployment(tag: &str, flags: &str) -> String {
    format!(
        "---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: scaler, namespace: kube-system}}
spec:
  selector: {{matchLabels: {{app: scaler}}}}
  template:
    metadata: {{labels: {{app: scaler}}}}
    spec:
      containers:
      - name: main
        image: example.com/cluster-autoscaler:{tag}
        command: [./cluster-autoscaler]
        args:
          {}
",
        serde_json::json!(flags.split_whitespace().collect::<Vec<_>>())
    )
}

/// One group for each name and priority.
pub fn groups(priorities: &[(&str, i64)]) -> String {
    priorities
        .iter()
        .map(|(name, priority)| group(name, &format!("autoscalePriority: {priority}")))
        .collect()
}

/// The cluster with two groups, which renders as `PAYLOAD`.
pub fn fleet() -> String {
    cluster() + &groups(&[("ondemand", 10), ("spot", 50)])
}

pub const PAYLOAD: &str = "10:\n  - ondemand.c.io\n50:\n  - spot.c.io";

/// The priority expander ConfigMap. Its payload starts on line 9, column 5.
pub fn configmap(payload: &str) -> String {
    let head = format!(
        "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {CONFIGMAP}\n  namespace: kube-system\n"
    );
    head + "data:\n  priorities: |-\n" + &indented(payload, "    ")
}

/// The ConfigMap as JSON, for a payload that must be preserved byte for byte.
pub fn json_configmap(payload: &str) -> String {
    let metadata = serde_json::json!({"name": CONFIGMAP, "namespace": "kube-system"});
    serde_json::json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"priorities": payload}})
        .to_string()
}

/// Parses each document of a YAML stream.
pub fn to_json(yaml: &str) -> Vec<serde_json::Value> {
    yaml.split("---\n")
        .filter(|text| !text.is_empty())
        .map(|text| serde_yaml::from_str(text).unwrap())
        .collect()
}
