//! The two kinds of node on which the autoscaler tries a pod.

use crate::model::nodes::Nodes;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NodeKind {
    /// A node that has joined the cluster.
    Running,
    /// The node that the autoscaler imagines for an empty group.
    Template,
}

impl NodeKind {
    /// Returns whether this is the template of a group on AWS. It has only the group's first zone
    /// and machine type, and what the group's tags declare.
    pub(super) fn is_aws_template(self, nodes: &Nodes) -> bool {
        self == Self::Template && nodes.template.is_on_aws
    }
}
