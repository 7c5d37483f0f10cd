//! What a pod asks of a node.

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, Toleration};

use super::nodes::Taint;
use super::resources::Resources;
use crate::text::source::Place;

#[derive(Clone)]
pub struct Pod {
    pub name: String,
    pub place: Place,
    /// It runs on every node that it fits, and leaves the others less room.
    pub is_daemon: bool,
    /// As the scheduler counts them.
    pub requests: Resources,
    pub tolerations: Vec<Toleration>,
    /// All of these must hold.
    pub selector: Vec<NodeSelectorRequirement>,
    /// If there are any, one of them must hold too.
    pub affinity: Vec<NodeSelectorTerm>,
}

/// A label of one node.
#[derive(Clone, Copy)]
pub enum Label<'a> {
    Is(&'a str),
    Absent,
    Unknown,
}

impl Pod {
    /// An empty key or effect stands for any.
    pub fn tolerates(&self, taint: &Taint) -> bool {
        let matches = |tolerated: &Option<String>, other: &str| {
            tolerated
                .as_ref()
                .is_none_or(|tolerated| tolerated == other)
        };
        self.tolerations.iter().any(|toleration| {
            let has_value = toleration.operator.as_deref() == Some("Exists")
                || toleration.value.as_deref().unwrap_or_default() == taint.value;
            matches(&toleration.effect, &taint.effect)
                && matches(&toleration.key, &taint.key)
                && has_value
        })
    }

    pub fn selects(&self) -> bool {
        !self.selector.is_empty() || !self.affinity.is_empty()
    }

    /// A requirement that a node with these labels fails; `Some(None)` if the pod's terms can match no new node.
    /// `is_hopeful` decides those on labels that are not known.
    pub fn unmet<'a>(
        &self,
        label: &impl Fn(&str) -> Label<'a>,
        is_hopeful: bool,
    ) -> Option<Option<&NodeSelectorRequirement>> {
        let fails = |requirement: &&NodeSelectorRequirement| {
            !holds(requirement, label(&requirement.key)).unwrap_or(is_hopeful)
        };
        if let Some(requirement) = self.selector.iter().find(fails) {
            return Some(Some(requirement));
        }
        let mut first = None;
        for NodeSelectorTerm {
            match_expressions,
            match_fields,
        } in &self.affinity
        {
            let (labels, names) = (
                match_expressions.as_deref().unwrap_or_default(),
                match_fields.as_deref().unwrap_or_default(),
            );
            // A node that is yet to come has no name that a pod could know.
            let can_match = labels.len() + names.len() > 0
                && names
                    .iter()
                    .all(|requirement| requirement.operator == "NotIn");
            match labels.iter().find(fails) {
                None if can_match => return None,
                unmet => first = first.or(Some(unmet)),
            }
        }
        first
    }
}

fn holds(requirement: &NodeSelectorRequirement, label: Label) -> Option<bool> {
    let value = match label {
        Label::Is(value) => Some(value),
        Label::Absent => None,
        // Every node has the labels that we do not know the values of.
        Label::Unknown => {
            return ["Exists", "DoesNotExist"]
                .iter()
                .position(|operator| *operator == requirement.operator)
                .map(|at| at == 0);
        }
    };
    let values = requirement.values.as_deref().unwrap_or_default();
    let is_listed = values.iter().any(|listed| Some(listed.as_str()) == value);
    let numbers = || {
        value?
            .parse::<i64>()
            .ok()
            .zip(values.first()?.parse::<i64>().ok())
    };
    Some(match requirement.operator.as_str() {
        "In" => is_listed,
        "NotIn" => !is_listed,
        "Exists" => value.is_some(),
        "DoesNotExist" => value.is_none(),
        "Gt" => numbers().is_some_and(|(number, bound)| number > bound),
        _ => numbers().is_some_and(|(number, bound)| number < bound),
    })
}
