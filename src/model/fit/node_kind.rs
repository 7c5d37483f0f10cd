//! The two kinds of node against which the autoscaler checks a pending pod.

use crate::model::nodes::Nodes;

/// What the autoscaler simulates scheduling on, to learn whether a new node would fit a pod.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
    /// A node that has joined the cluster.
    Running,
    /// The node that the autoscaler predicts from the cloud's description of a node group, when the
    /// group has no running node to copy.
    Template,
}

impl NodeKind {
    /// Returns whether this is the template of a group on AWS. Such a template has only the group's
    /// first zone and first machine type, and only the custom labels and resources that the Auto
    /// Scaling group's tags declare.
    pub(super) fn is_aws_template(self, nodes: &Nodes) -> bool {
        self == Self::Template && nodes.template.is_on_aws
    }
}
