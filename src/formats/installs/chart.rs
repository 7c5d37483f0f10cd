//! The names by which the cluster-autoscaler Helm chart and its priorities are recognized.

/// The name of the chart. An umbrella chart has the values for this chart under the same key.
pub(super) const NAME: &str = "cluster-autoscaler";

/// The key of the value from which the chart makes the priority ConfigMap.
pub(crate) const PRIORITIES_KEY: &str = "expanderPriorities";

/// Returns whether a chart's name, path or URL refers to the autoscaler's chart.
pub(crate) fn is_autoscaler_chart(reference: &str) -> bool {
    reference.contains(NAME)
}
