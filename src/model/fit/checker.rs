//! Tries pods on one node group, by running the placement and capacity checks on both its template
//! and a running node.

use super::answer::{Fit, GroupFit};
use super::capacity::Capacity;
use super::node_kind::NodeKind;
use super::placement::check_placement;
use super::reason::Reason;
use crate::model::autoscaler::{Autoscaler, STATIC_INSTANCE_LIST_FLAG};
use crate::model::machines;
use crate::model::manifests::Scaler;
use crate::model::node_group::NodeGroup;
use crate::model::pod::Pod;
use crate::model::version::Version;

/// Checks pods against one group. It holds the work that is the same for every pod.
pub(crate) struct FitChecker<'a> {
    pub group: &'a NodeGroup<'a>,
    /// The machine type of the group's template, if the autoscaler may not know that type.
    pub unlisted_type: Option<&'a str>,
    capacity: Capacity<'a>,
    version: Version,
    priority_cutoff: i64,
}

impl<'a> FitChecker<'a> {
    /// Prepares to check pods against a group. The DaemonSet pods among `pods` that may run on the
    /// group reduce its capacity.
    pub(crate) fn new(group: &'a NodeGroup<'a>, autoscaler: &Autoscaler, pods: &'a [Pod]) -> Self {
        let version = autoscaler.version();
        let mut capacity = Capacity::new(group.nodes);
        for pod in pods {
            if pod.is_daemon && !check_placement(pod, group, NodeKind::Running, version).is_no() {
                capacity.add_daemon(pod);
            }
        }
        Self {
            group,
            unlisted_type: unlisted_type(group, autoscaler),
            capacity,
            version,
            priority_cutoff: autoscaler.priority_cutoff(),
        }
    }

    /// Returns whether a pod fits the group.
    pub(crate) fn check(&self, pod: &'a Pod) -> GroupFit<'a> {
        let node = self.check_on(NodeKind::Running, pod);
        let template = if self.group.can_be_empty() {
            self.check_on_template(pod)
        } else {
            node
        };
        let current = if self.group.is_empty() {
            template
        } else {
            node
        };
        GroupFit {
            current,
            template,
            node,
        }
    }

    fn check_on_template(&self, pod: &'a Pod) -> Fit<'a> {
        let fit = self.check_on(NodeKind::Template, pod);
        match self.unlisted_type {
            Some(machine_type) => fit.and(Fit::Maybe(Reason::UnlistedType(machine_type))),
            None => fit,
        }
    }

    /// Returns why the autoscaler adds no node to the group for this pod, wherever it would fit.
    fn why_no_node_is_added(&self, pod: &Pod) -> Option<Reason<'a>> {
        let manifest = self.group.manifest;
        if manifest.is_some_and(|manifest| manifest.scaler != Scaler::Autoscaler) {
            return None;
        }
        let cutoff = self.priority_cutoff;
        if let Some(priority) = pod.priority
            && priority < cutoff
        {
            return Some(Reason::Expendable { priority, cutoff });
        }
        if self.group.nodes?.has_unmet_requirements {
            return Some(Reason::NoMachineType);
        }
        None
    }

    fn check_on(&self, kind: NodeKind, pod: &'a Pod) -> Fit<'a> {
        if let Some(reason) = self.why_no_node_is_added(pod) {
            return Fit::No(reason);
        }
        let mut fit = check_placement(pod, self.group, kind, self.version);
        for (resource, &amount) in &pod.requests.0 {
            if fit.is_no() {
                break;
            }
            if amount > 0 {
                fit = fit.and(self.capacity.check(resource, amount, kind));
            }
        }
        fit
    }
}

/// Returns the machine type of a group's template if the autoscaler may not know it.
///
/// That can only happen on AWS, to a group that can be empty, and when the autoscaler relies on its
/// built-in list of types.
pub(crate) fn unlisted_type<'a>(group: &NodeGroup<'a>, autoscaler: &Autoscaler) -> Option<&'a str> {
    let uses_built_in_list =
        autoscaler.flag_values(STATIC_INSTANCE_LIST_FLAG).last() == Some("true");
    if !uses_built_in_list || !group.can_be_empty() {
        return None;
    }
    let nodes = group.nodes?;
    // With `instanceRequirements`, the template is built from the minimum size and not from a type.
    if !nodes.template.is_on_aws || nodes.minimum_machine.is_some() {
        return None;
    }
    let machine_type = nodes.machine_types.first()?;
    if machines::may_be_unlisted(machine_type, autoscaler.version()) {
        Some(machine_type)
    } else {
        None
    }
}
