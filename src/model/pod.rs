//! What a pod requires of a node. [`super::fit`] decides whether a node group provides it.

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, Toleration};

use super::nodes::Taint;
use super::resources::Resources;
use crate::text::source::Place;

/// The parts of a pod's spec that decide where it can be scheduled.
#[derive(Clone)]
pub struct Pod {
    pub name: String,
    pub place: Place,
    /// Whether the pod belongs to a DaemonSet. If so, it runs on every node that it fits, and
    /// leaves less room there for other pods.
    pub is_daemon: bool,
    /// The pod's scheduling priority, or `None` if the input does not give it.
    pub priority: Option<i64>,
    /// The requests of the whole pod, as the scheduler adds them up.
    pub requests: Resources,
    pub tolerations: Vec<Toleration>,
    /// The `nodeSelector`. A node must meet all of these requirements.
    pub selector: Vec<NodeSelectorRequirement>,
    /// The terms of the required node affinity. If there are any, a node must match one of them.
    pub affinity: Vec<NodeSelectorTerm>,
}

impl Pod {
    pub(super) fn tolerates(&self, taint: &Taint) -> bool {
        self.tolerations
            .iter()
            .any(|toleration| matches_taint(toleration, taint))
    }

    /// Returns whether the labels of a node matter to this pod.
    pub(super) fn selects_nodes(&self) -> bool {
        !self.selector.is_empty() || !self.affinity.is_empty()
    }
}

/// Returns whether a toleration covers a taint. A toleration without a key matches every key, and
/// one without an effect matches every effect.
fn matches_taint(toleration: &Toleration, taint: &Taint) -> bool {
    let key = toleration.key.as_deref();
    let effect = toleration.effect.as_deref();
    let value = toleration.value.as_deref().unwrap_or_default();
    let accepts_any_value = toleration.operator.as_deref() == Some("Exists");

    key.is_none_or(|key| key == taint.key)
        && effect.is_none_or(|effect| effect == taint.effect)
        && (accepts_any_value || value == taint.value)
}
