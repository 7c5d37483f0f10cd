//! Predicts the labels of a node that does not exist yet.
//!
//! Besides the labels in its group's manifest, a node gets well-known labels from the kubelet, the
//! cloud provider and kops. The autoscaler's template has only some of them.

use super::node_kind::NodeKind;
use crate::model::nodes::{Market, Nodes};
use crate::model::version::Version;

/// The value of one label on one node.
#[derive(Clone, Copy)]
pub(super) enum LabelValue<'a> {
    Known(&'a str),
    /// The node has the label, but its value cannot be predicted.
    Unknown,
    Absent,
}

/// The labels of one node that a group may launch, in one zone and of one machine type.
pub(super) struct NodeLabels<'a> {
    pub nodes: &'a Nodes,
    pub kind: NodeKind,
    /// The autoscaler's version, which affects the labels of a template.
    pub version: Version,
    pub zone: LabelValue<'a>,
    pub machine_type: LabelValue<'a>,
}

impl<'a> NodeLabels<'a> {
    pub(super) fn get(&self, key: &str) -> LabelValue<'a> {
        if let Some(value) = self.nodes.labels.get(key)
            && !self.is_missing_from_template(key)
        {
            return LabelValue::Known(value);
        }
        if self.kind.is_aws_template(self.nodes) && aws_template_lacks(key, self.version) {
            return LabelValue::Absent;
        }
        self.well_known(key)
    }

    fn is_missing_from_template(&self, key: &str) -> bool {
        let missing_labels = &self.nodes.template.missing_labels;
        self.kind == NodeKind::Template && missing_labels.iter().any(|missing| missing == key)
    }

    fn well_known(&self, key: &str) -> LabelValue<'a> {
        let is_template = self.kind == NodeKind::Template;
        match key {
            "kubernetes.io/arch" if is_template && self.nodes.template.is_always_amd64 => {
                LabelValue::Known("amd64")
            }
            "kubernetes.io/arch" | "beta.kubernetes.io/arch" => match self.nodes.architecture {
                Some(architecture) => LabelValue::Known(architecture.name()),
                None => LabelValue::Unknown,
            },
            "kubernetes.io/os" | "beta.kubernetes.io/os" => LabelValue::Known("linux"),
            "topology.kubernetes.io/zone"
            | "failure-domain.beta.kubernetes.io/zone"
            | "topology.ebs.csi.aws.com/zone"
            | "topology.gke.io/zone" => self.zone,
            "topology.k8s.aws/zone-id" if !is_template => LabelValue::Unknown,
            "topology.kubernetes.io/region" | "failure-domain.beta.kubernetes.io/region" => {
                match self.zone {
                    LabelValue::Known(zone) => LabelValue::Known(region_of_zone(zone)),
                    other => other,
                }
            }
            "node.kubernetes.io/instance-type" | "beta.kubernetes.io/instance-type" => {
                self.machine_type
            }
            "node-role.kubernetes.io/node" => LabelValue::Known(""),
            "node-role.kubernetes.io/spot-worker" if !is_template && self.is_aws_spot() => {
                LabelValue::Known("true")
            }
            // No pod can name a node that does not exist yet. The spaces make this an invalid
            // label value, so no selector equals it.
            "kubernetes.io/hostname" => LabelValue::Known("a name that is yet to be given"),
            _ => LabelValue::Absent,
        }
    }

    fn is_aws_spot(&self) -> bool {
        self.nodes.template.is_on_aws && self.nodes.market.is_some_and(Market::is_spot)
    }
}

/// Returns whether an AWS template lacks a well-known label that a running node has.
fn aws_template_lacks(key: &str, version: Version) -> bool {
    if key != "topology.ebs.csi.aws.com/zone" {
        // The autoscaler adds the beta names of the instance type, zone and region, but not these.
        return matches!(key, "beta.kubernetes.io/arch" | "beta.kubernetes.io/os");
    }
    // The template has the EBS zone label from 1.26.5, 1.27.4 and 1.28.1.
    match version {
        Version::Exactly(26, Some(patch)) => patch < 5,
        Version::Exactly(27, Some(patch)) => patch < 4,
        Version::Exactly(28, Some(patch)) => patch < 1,
        _ => version.is_before(26),
    }
}

fn region_of_zone(zone: &str) -> &str {
    zone.trim_end_matches(char::is_alphabetic)
        .trim_end_matches('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_region_is_the_zone_without_its_letter() {
        assert_eq!(region_of_zone("us-east-1a"), "us-east-1");
        assert_eq!(region_of_zone("europe-west1-b"), "europe-west1");
    }
}
