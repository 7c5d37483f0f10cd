use std::collections::{BTreeMap, BTreeSet};

use super::{Case, Need, Rule};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "balanced-across-tiers",
    severity: Severity::Note,
    summary: "similar groups in different tiers, with balancing on",
    about: "Balancing acts after the expander: it may spread a scale-up over groups like the chosen one, whatever their \
        priority. In kops it is `balanceSimilarNodeGroups`; in HyperShift it is always on. The rule compares machine \
        types only, and groups with different node labels are not balanced.",
    needs: Some(Need::Groups),
    check,
};

fn check(case: &Case) -> Vec<Diagnostic> {
    if case.governed_fleet().is_none() || !case.subject.autoscaler.balances() || !case.subject.payload.is_whole() {
        return Vec::new();
    }
    let ranking = &case.ranking;
    let mut by_type: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, candidate) in ranking.groups.iter().enumerate() {
        for machine in candidate.group.into_iter().flat_map(|group| &group.machine_types) {
            by_type.entry(machine).or_default().push(index);
        }
    }

    let mut seen = BTreeSet::new();
    let spill = |(machine, groups): (&str, Vec<usize>)| {
        let low = *groups.iter().min_by_key(|&&group| ranking.rank(group))?;
        let high = *groups.iter().rev().max_by_key(|&&group| ranking.rank(group))?;
        (ranking.rank(low) < ranking.rank(high) && seen.insert((low, high))).then(|| {
            let (low, high) = (&ranking.groups[low], &ranking.groups[high]);
            Diagnostic::note(format!(
                "balancing may spill a scale-up of {} down into {}, as both use {machine}",
                quote(high.id),
                quote(low.id)
            ))
            .at(low.place.cloned())
            .help("groups with different node labels are not balanced; once theirs differ, allow this rule")
        })
    };
    by_type.into_iter().filter_map(spill).collect()
}
