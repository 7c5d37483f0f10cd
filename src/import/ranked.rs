//! Which node groups `import` has to keep in their order.

use crate::model::node_group::{NodeGroup, Registration};

/// Returns whether `import` must preserve a node group's rank.
///
/// On GCE, a group has a node group in each zone, and kops may not register all of them with the
/// autoscaler. An unregistered zone matters only if none of its group's zones is registered. A
/// group that is missing from the autoscaler's status may just be new, so it still matters.
pub(crate) fn rank_matters(node_group: &NodeGroup) -> bool {
    if node_group.registration != Registration::LeftOutByKops {
        return true;
    }
    node_group
        .manifest
        .is_some_and(|group| group.cloud_groups.iter().all(|zone| !zone.is_registered))
}
