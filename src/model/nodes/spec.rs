//! The description of a group's nodes, and of the template that the autoscaler uses in their place
//! while the group is empty.

use std::collections::{BTreeMap, BTreeSet};

use super::architecture::Architecture;
use super::market::Market;
use super::taint::Taint;
use crate::model::machines::Machine;
use crate::model::resources::{self, Resources};

/// The prefix of the AWS tags from which the autoscaler builds a group's template.
pub(crate) const TEMPLATE_TAG_PREFIX: &str = "k8s.io/cluster-autoscaler/node-template/";

/// What the nodes of one group are like.
#[derive(Clone, Default)]
pub struct Nodes {
    /// How the machines are paid for, or `None` if the input does not say.
    pub market: Option<Market>,
    /// Whether AWS is told to launch nothing for the group. The autoscaler does not know that, and
    /// tries the group like any other.
    pub is_suspended: bool,
    pub machine_types: Vec<String>,
    pub architecture: Option<Architecture>,
    /// The zones in which a node may start. This is empty if the input does not say.
    pub zones: Vec<String>,
    pub labels: BTreeMap<String, String>,
    /// The taints that keep pods off, whether they are on the nodes, on the template, or on both.
    pub taints: BTreeSet<Taint>,
    /// This is `None` until [`Self::adapt_to`] has been called.
    pub declared_taints: Option<DeclaredTaints>,
    /// The minimum size from `instanceRequirements`, if the group accepts any machine type that is
    /// at least this large.
    pub minimum_machine: Option<Machine>,
    /// Whether no known machine type meets the `instanceRequirements`, so that no node can start.
    pub has_unmet_requirements: bool,
    /// The resources that the kubelet withholds from pods.
    pub reserved: Resources,
    /// The size of the root volume, in the units of [`Resources`].
    pub root_volume_size: Option<u64>,
    /// How many of the group's nodes are On-Demand, whatever its market is.
    pub on_demand_base: i64,
    pub template: NodeTemplate,
}

/// How the autoscaler's template for an empty group differs from a running node.
#[derive(Clone, Default)]
pub struct NodeTemplate {
    /// Whether the group is on AWS. There, the template has only the first machine type and the
    /// first zone, and it has a custom label or resource only if a tag declares it.
    pub is_on_aws: bool,
    /// The one zone that the template has on AWS.
    pub zone: Option<String>,
    /// Whether the template says amd64 regardless of the machines, as kops makes it do on GCE.
    pub is_always_amd64: bool,
    /// The keys of the labels that a running node has and the template lacks.
    pub missing_labels: Vec<String>,
    /// The taints that a running node has and the template lacks.
    pub missing_taints: Vec<Taint>,
    /// The taints of `spec.taints` that lack a `=`. On AWS, kops tags them only from version 1.36.
    pub taints_without_equals_sign: Vec<Taint>,
    /// The taints that the template gets from tags, and that no running node has.
    pub extra_taints: Vec<Taint>,
    /// This is set if the autoscaler may see less memory than `instanceRequirements` asks for.
    pub memory_overflow: Option<MemoryOverflow>,
    /// The resources that tags declare.
    pub resources: Resources,
}

/// The taints of a group before any were disregarded. They are kept because the flags can change,
/// once those of the running autoscaler are known.
#[derive(Clone)]
pub struct DeclaredTaints {
    pub(super) all: BTreeSet<Taint>,
    pub(super) missing_from_template: Vec<Taint>,
    pub(super) only_on_template: Vec<Taint>,
}

/// What is left of the memory minimum of `instanceRequirements` after it overflows 32 bits.
#[derive(Clone, Copy)]
pub struct MemoryOverflow {
    pub remaining: u64,
    /// Whether the autoscaler is known to be of a version that overflows.
    pub is_certain: bool,
}

impl Nodes {
    /// Returns the size of each machine type that a node may have, with `None` for a size that is
    /// not known. The list is never empty.
    pub fn machines(&self) -> Vec<Option<Machine>> {
        if let Some(minimum) = self.minimum_machine {
            return vec![Some(minimum)];
        }
        if self.machine_types.is_empty() {
            return vec![None];
        }
        self.machine_types
            .iter()
            .map(|machine_type| Machine::from_type(machine_type))
            .collect()
    }

    /// Applies one tag of an AWS Auto Scaling group. A tag that does not declare a label, a
    /// resource or a taint to the autoscaler is ignored.
    pub fn add_tag(&mut self, key: &str, value: &str) {
        let Some(declaration) = key.strip_prefix(TEMPLATE_TAG_PREFIX) else {
            return;
        };
        match declaration.split_once('/') {
            Some(("label", label)) if !self.labels.contains_key(label) => {
                self.labels.insert(label.to_owned(), value.to_owned());
            }
            Some(("resources", name)) => {
                if let Some(amount) = resources::parse_quantity(value) {
                    self.template.resources.0.insert(name.to_owned(), amount);
                }
            }
            Some(("taint", taint_key)) => {
                if let Some(taint) = Taint::parse(&format!("{taint_key}={value}")) {
                    self.add_template_taint(taint);
                }
            }
            _ => {}
        }
    }

    fn add_template_taint(&mut self, taint: Taint) {
        self.template
            .missing_taints
            .retain(|missing| *missing != taint);
        let is_only_on_template = self.taints.insert(taint.clone());
        if is_only_on_template {
            self.template.extra_taints.push(taint);
        }
    }
}
