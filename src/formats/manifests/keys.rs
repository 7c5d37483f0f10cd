//! The names of the manifest fields, labels and annotations that several modules refer to.

/// The field of an InstanceGroup's `spec` that holds its priority.
pub(crate) const PRIORITY: &str = "autoscalePriority";

/// The fields of an InstanceGroup's `spec` that decide whether the autoscaler manages it.
pub(crate) const SCALER_FIELDS: [&str; 2] = ["autoscale", "manager"];

/// The label by which an InstanceGroup names its cluster.
pub(crate) const CLUSTER_LABEL: &str = "kops.k8s.io/cluster";

/// The field of a Cluster's `spec.clusterAutoscaler` that spells out all priorities and their
/// patterns. If it is not empty, kops ignores the priorities of the groups.
pub(crate) const CUSTOM_CONFIG: &str = "customPriorityExpanderConfig";

/// The field of a Cluster's `spec.clusterAutoscaler` that lets kops write the ConfigMap itself.
pub(crate) const CREATE_CONFIG: &str = "createPriorityExpanderConfig";

/// The annotation that holds the priority of a HyperShift NodePool, which has no field for one.
pub(crate) const PRIORITY_ANNOTATION: &str = "kops-priority/autoscale-priority";
