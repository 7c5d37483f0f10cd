//! Which node groups `import` has to keep in their order.

use crate::model::node_group::{NodeGroup, Registration};

/// Whether a node group's rank matters.
///
/// That of a zone which kops does not register does not, unless the group has no other zones. A group that the
/// autoscaler's status lacks may only be new, so it still gets its priority.
pub(crate) fn rank_matters(node_group: &NodeGroup) -> bool {
    if node_group.registration != Registration::LeftOutByKops {
        return true;
    }
    node_group
        .manifest
        .is_some_and(|group| group.cloud_groups.iter().all(|zone| !zone.is_registered))
}
