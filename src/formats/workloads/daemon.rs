//! Recognizes DaemonSets, and their pods as `kubectl get pod` prints them.

use k8s_openapi::api::core::v1::NodeSelectorTerm;

use crate::formats::object::Object;
use crate::text::yaml::Field;

const KIND: &str = "DaemonSet";

/// Identifies one DaemonSet.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct DaemonSetId {
    namespace: String,
    name: String,
}

/// Returns the DaemonSet that an object is, or that controls it.
pub(super) fn daemon_set_of(object: Object) -> Option<DaemonSetId> {
    let metadata = object.root.get("metadata");
    let name = if object.kind == KIND {
        object.name()
    } else {
        let mut owners = metadata.get("ownerReferences").items();
        owners.find(|owner| is_daemon_set(*owner))?.get("name")
    };
    Some(DaemonSetId {
        namespace: metadata
            .get("namespace")
            .text()
            .unwrap_or_default()
            .to_owned(),
        name: name.text().unwrap_or_default().to_owned(),
    })
}

fn is_daemon_set(owner: Field) -> bool {
    owner.get("kind").text() == Some(KIND)
}

/// Removes the node name that the DaemonSet controller adds to each term of a pod's affinity. What
/// remains says which new nodes get such a pod.
pub(super) fn unpin(affinity: &mut Vec<NodeSelectorTerm>) {
    for term in affinity.iter_mut() {
        term.match_fields = None;
    }
    if affinity.iter().any(selects_no_label) {
        affinity.clear();
    }
}

fn selects_no_label(term: &NodeSelectorTerm) -> bool {
    term.match_expressions.as_ref().is_none_or(Vec::is_empty)
}
