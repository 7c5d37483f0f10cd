//! Checks whether a pod is allowed on a group's nodes, going by their taints and labels.

use super::answer::Fit;
use super::labels::{LabelValue, NodeLabels};
use super::node_kind::NodeKind;
use super::reason::Reason;
use super::selector::check_selectors;
use crate::model::node_group::NodeGroup;
use crate::model::nodes::{Nodes, Taint};
use crate::model::pod::Pod;
use crate::model::version::Version;

/// Checks a pod's tolerations, node selector and node affinity. If the input does not describe the
/// group's nodes, they are assumed to suit the pod.
pub(super) fn check_placement<'a>(
    pod: &'a Pod,
    group: &NodeGroup<'a>,
    kind: NodeKind,
    version: Version,
) -> Fit<'a> {
    let Some(nodes) = group.nodes else {
        return Fit::Yes;
    };
    if let Some(taint) = untolerated_taint(pod, nodes, kind) {
        return Fit::No(Reason::Taint(taint));
    }
    if !pod.selects_nodes() {
        return Fit::Yes;
    }

    // A new node may get any combination of zone and machine type, and its labels depend on both.
    let zones = possible_zones(group, nodes, kind);
    let machine_types = possible_machine_types(nodes, kind);
    let possible_nodes = label_values(zones).flat_map(|zone| {
        label_values(machine_types).map(move |machine_type| NodeLabels {
            nodes,
            kind,
            version,
            zone,
            machine_type,
        })
    });
    Fit::across_nodes(possible_nodes.map(|labels| check_selectors(pod, &labels)))
}

fn untolerated_taint<'a>(pod: &Pod, nodes: &'a Nodes, kind: NodeKind) -> Option<&'a Taint> {
    // `nodes.taints` has the taints of both kinds of node.
    let only_on_other_kind = match kind {
        NodeKind::Running => &nodes.template.extra_taints,
        NodeKind::Template => &nodes.template.missing_taints,
    };
    nodes
        .taints
        .iter()
        .find(|taint| !only_on_other_kind.contains(taint) && !pod.tolerates(taint))
}

fn possible_zones<'a>(group: &NodeGroup<'a>, nodes: &'a Nodes, kind: NodeKind) -> &'a [String] {
    if kind.is_aws_template(nodes) {
        nodes.template.zone.as_slice()
    } else {
        group.zones
    }
}

fn possible_machine_types(nodes: &Nodes, kind: NodeKind) -> &[String] {
    // With `instanceRequirements`, AWS chooses the type.
    if nodes.minimum_machine.is_some() {
        return &[];
    }
    if kind.is_aws_template(nodes) {
        return nodes.machine_types.get(..1).unwrap_or_default();
    }
    &nodes.machine_types
}

/// Turns the possible values of a label into [`LabelValue`]s. An empty list means that the value is
/// not known, so it yields a single unknown value.
fn label_values(values: &[String]) -> impl Iterator<Item = LabelValue<'_>> {
    let unknown = values.is_empty().then_some(LabelValue::Unknown);
    let known = values.iter().map(|value| LabelValue::Known(value));
    known.chain(unknown)
}
