//! Adjusts the description of a group's nodes to the autoscaler's flags and version.

use super::spec::{DeclaredTaints, MemoryOverflow, Nodes};
use super::taint::Taint;
use crate::model::autoscaler::Autoscaler;
use crate::model::resources::{MEMORY, UNIT};

impl Nodes {
    /// Applies the settings of the autoscalers that may be the cluster's. The list is not empty.
    pub fn adapt_to(&mut self, autoscalers: &[&Autoscaler]) {
        self.remove_disregarded_taints(autoscalers);
        self.template.memory_overflow = self.memory_overflow(autoscalers);
    }

    fn remove_disregarded_taints(&mut self, autoscalers: &[&Autoscaler]) {
        let declared = self.declared_taints.get_or_insert_with(|| DeclaredTaints {
            all: self.taints.clone(),
            missing_from_template: self.template.missing_taints.clone(),
            only_on_template: self.template.extra_taints.clone(),
        });
        self.taints = regarded(&declared.all, autoscalers).collect();
        self.template.missing_taints =
            regarded(&declared.missing_from_template, autoscalers).collect();
        self.template.extra_taints = regarded(&declared.only_on_template, autoscalers).collect();
    }

    fn memory_overflow(&self, autoscalers: &[&Autoscaler]) -> Option<MemoryOverflow> {
        let bytes = self.minimum_machine?.memory / UNIT;
        // A tag replaces the amount that overflows.
        if i32::try_from(bytes).is_ok() || self.template.resources.0.contains_key(MEMORY) {
            return None;
        }
        let answers: Vec<Option<bool>> = autoscalers
            .iter()
            .map(|autoscaler| autoscaler.version().overflows_memory_minimum())
            .collect();
        if answers.iter().all(|&answer| answer == Some(false)) {
            return None;
        }
        // The cast wraps around as the autoscaler's arithmetic does. A negative amount fits no pod.
        let remaining_bytes = u64::try_from(bytes as i32).unwrap_or(0);
        Some(MemoryOverflow {
            remaining: remaining_bytes * UNIT,
            is_certain: answers.iter().all(|&answer| answer == Some(true)),
        })
    }
}

/// Returns the taints that at least one of the autoscalers takes into account.
fn regarded<'a>(
    taints: impl IntoIterator<Item = &'a Taint>,
    autoscalers: &[&Autoscaler],
) -> impl Iterator<Item = Taint> {
    taints
        .into_iter()
        .filter(|taint| !is_disregarded(taint, autoscalers))
        .cloned()
}

fn is_disregarded(taint: &Taint, autoscalers: &[&Autoscaler]) -> bool {
    autoscalers
        .iter()
        .all(|autoscaler| autoscaler.disregards_taint(&taint.key))
}
