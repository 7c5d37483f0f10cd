//! The tags that kops gives to an Auto Scaling group, by which the autoscaler may discover it.

use crate::model::autoscaler::Tags;
use crate::text::yaml::Field;

/// Reads `cloudLabels`, or returns `None` if a placeholder may stand for any tag.
pub(super) fn read_cloud_labels(spec: Field) -> Option<Tags> {
    let labels = spec.get("cloudLabels");
    if labels.text().is_some() {
        return None;
    }
    let mut tags = Tags::new();
    for label in labels.effective_entries() {
        if label.has_unresolved_key() {
            return None;
        }
        let value = label.text().unwrap_or_default().to_owned();
        let is_known = !label.is_unresolved();
        tags.insert(label.name.to_owned(), is_known.then_some(value));
    }
    Some(tags)
}

/// Returns the tags of a group of role Node, apart from those that describe its node template.
pub(super) fn of_group(
    group_name: &str,
    cluster_name: &str,
    group_labels: Option<Tags>,
    cluster_labels: Option<&Tags>,
) -> Option<Tags> {
    let mut tags = cluster_labels?.clone();
    tags.extend(group_labels?);
    let id = format!("{group_name}.{cluster_name}");
    let ownership_key = format!("kubernetes.io/cluster/{cluster_name}");
    for (key, value) in [
        ("Name", id.as_str()),
        ("KubernetesCluster", cluster_name),
        (ownership_key.as_str(), "owned"),
        ("k8s.io/role/node", "1"),
        ("kops.k8s.io/instancegroup", group_name),
    ] {
        tags.insert(key.to_owned(), Some(value.to_owned()));
    }
    Some(tags)
}
