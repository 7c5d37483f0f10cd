//! Decides which node groups `--balance-similar-node-groups` treats as similar.

use crate::model::autoscaler::{Autoscaler, BALANCING_IGNORE_LABEL_FLAG, BALANCING_LABEL_FLAG};
use crate::model::node_group::NodeGroup;
use crate::model::nodes::Nodes;

/// The labels in which similar groups may differ on any cloud.
const IGNORED_LABELS: [&str; 3] = [
    "kops.k8s.io/instancegroup",
    "topology.kubernetes.io/zone",
    "failure-domain.beta.kubernetes.io/zone",
];

/// The further labels in which they may differ on AWS.
const IGNORED_LABELS_ON_AWS: [&str; 2] = ["lifecycle", "topology.ebs.csi.aws.com/zone"];

/// What the autoscaler compares. Groups with equal values are similar.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Similarity<'a> {
    /// By default it compares the resources and most labels.
    Nodes {
        machine_type: Option<&'a str>,
        labels: Vec<(&'a String, &'a String)>,
    },
    /// With `--balancing-label`, it compares the values of those labels and nothing else.
    ChosenLabels(Vec<&'a str>),
    /// The group with this id lacks one of those labels, and so is similar to no other.
    Unique(&'a str),
}

impl<'a> Similarity<'a> {
    /// Returns one value for each machine type of the group, starting with that of its template.
    /// The list is empty if nothing is known about the group's nodes.
    pub(crate) fn of_group(group: &NodeGroup<'a>, autoscaler: &Autoscaler) -> Vec<Self> {
        let Some(nodes) = group.nodes else {
            return Vec::new();
        };
        if nodes.machine_types.is_empty() {
            return vec![Self::of_node(group, nodes, None, autoscaler)];
        }
        let machine_types = nodes.machine_types.iter();
        machine_types
            .map(|machine_type| Self::of_node(group, nodes, Some(machine_type), autoscaler))
            .collect()
    }

    fn of_node(
        group: &NodeGroup<'a>,
        nodes: &'a Nodes,
        machine_type: Option<&'a str>,
        autoscaler: &Autoscaler,
    ) -> Self {
        let mut values = Vec::new();
        for key in autoscaler.flag_values(BALANCING_LABEL_FLAG) {
            let declared = nodes.labels.get(key).map(String::as_str);
            match declared.or_else(|| well_known_label(key, group, machine_type)) {
                Some(value) => values.push(value),
                None => return Self::Unique(group.id),
            }
        }
        if !values.is_empty() {
            return Self::ChosenLabels(values);
        }
        let mut labels: Vec<_> = nodes.labels.iter().collect();
        labels.retain(|(key, _)| !is_ignored_label(key, autoscaler));
        Self::Nodes {
            machine_type,
            labels,
        }
    }

    /// Returns whether the input says enough to show that two groups with this value are similar.
    pub(crate) fn is_known(&self) -> bool {
        match self {
            Self::Nodes { machine_type, .. } => machine_type.is_some(),
            Self::ChosenLabels(_) | Self::Unique(_) => true,
        }
    }
}

/// Returns the value of a label that Kubernetes puts on every node.
fn well_known_label<'a>(
    key: &str,
    group: &NodeGroup<'a>,
    machine_type: Option<&'a str>,
) -> Option<&'a str> {
    match key.split_once("kubernetes.io/")?.1 {
        "instance-type" => machine_type,
        "arch" => Some(group.architecture()?.name()),
        "zone" => group.zones.first().map(String::as_str),
        // These are the same throughout a cluster.
        "os" | "region" => Some(""),
        _ => None,
    }
}

/// Returns whether groups that differ in this label can be similar. An unknown cloud may be AWS.
pub(crate) fn is_ignored_label(key: &str, autoscaler: &Autoscaler) -> bool {
    let may_be_aws = autoscaler.cloud().is_none_or(|cloud| cloud == "aws");
    IGNORED_LABELS.contains(&key)
        || (may_be_aws && IGNORED_LABELS_ON_AWS.contains(&key))
        || autoscaler
            .flag_values(BALANCING_IGNORE_LABEL_FLAG)
            .any(|ignored| ignored == key)
}
