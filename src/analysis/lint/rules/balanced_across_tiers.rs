//! Detects similar node groups that have different priorities while balancing is on.
//!
//! With `--balance-similar-node-groups`, the autoscaler spreads a scale-up over all groups that
//! resemble the one that the expander chose. It does so regardless of their priorities, so nodes
//! meant for a Spot group can end up in a similar On-Demand group.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::model::node_group::NodeGroup;
use crate::model::nodes::Taint;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "balanced-across-tiers",
    severity: Severity::Note,
    summary: "similar groups in different tiers, with balancing on",
    description: "Balancing acts after the expander: it may spread a scale-up over groups like the \
        chosen one, whatever their priority. In kops it is `balanceSimilarNodeGroups`; in \
        HyperShift it is always on. Groups count as similar if they share a machine type, and have \
        the same taints and the same node labels, but for `kops.k8s.io/instancegroup`, `lifecycle` \
        and the zone. `--balancing-label` and `--balancing-ignore-label` change that list.",
    needs: Some(Need::Groups),
    applies_to: AppliesTo::CopyInEffect,
    check,
};

/// The properties that groups must share for the autoscaler to balance them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Similarity<'a> {
    machine_type: &'a str,
    labels: Vec<(&'a String, &'a String)>,
    taints: &'a BTreeSet<Taint>,
}

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    if context.cluster.has_unresolved_details() {
        return Vec::new();
    }
    if !context.config.autoscaler.balances() || !context.config.payload.has_all_patterns() {
        return Vec::new();
    }
    let ranking = context.ranking;
    let mut diagnostics = Vec::new();
    let mut reported_pairs = BTreeSet::new();
    for (similarity, indices) in similar_groups(context) {
        let indices = indices.iter().copied();
        let lowest = indices
            .clone()
            .min_by_key(|&index| ranking.effective_priority(index));
        let highest = indices.min_by_key(|&index| Reverse(ranking.effective_priority(index)));
        let (Some(lowest), Some(highest)) = (lowest, highest) else {
            continue;
        };
        // Two groups that share several machine types are reported only once.
        if ranking.effective_priority(lowest) < ranking.effective_priority(highest)
            && reported_pairs.insert((lowest, highest))
        {
            diagnostics.push(describe(
                &ranking.groups[highest],
                &ranking.groups[lowest],
                similarity.machine_type,
            ));
        }
    }
    diagnostics
}

/// Returns the indices of the groups that can grow, in sets of similar ones. A group is in one set
/// for each of its machine types.
fn similar_groups<'a>(context: &RuleContext<'a>) -> BTreeMap<Similarity<'a>, Vec<usize>> {
    let mut similar: BTreeMap<Similarity, Vec<usize>> = BTreeMap::new();
    for (index, group) in context.ranking.groups.iter().enumerate() {
        if !group.can_grow() {
            continue;
        }
        let Some(nodes) = group.nodes else {
            continue;
        };
        for machine_type in &nodes.machine_types {
            let similarity = Similarity {
                machine_type,
                labels: nodes.balancing_labels(context.config.autoscaler),
                taints: &nodes.taints,
            };
            similar.entry(similarity).or_default().push(index);
        }
    }
    similar
}

fn describe(higher: &NodeGroup, lower: &NodeGroup, machine_type: &str) -> Diagnostic {
    let message = format!(
        "balancing may spill a scale-up of {} down into {}, as both use {machine_type}",
        quote(higher.id),
        quote(lower.id)
    );
    Diagnostic::note(message)
        .at(lower.place.cloned())
        .with_subject(lower.id)
        .help("give the two a node label that differs, and they are not balanced")
}
