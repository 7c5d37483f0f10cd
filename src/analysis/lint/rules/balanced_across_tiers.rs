use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::lint::{CheckMode, Need, Rule, RuleContext};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "balanced-across-tiers",
    severity: Severity::Note,
    summary: "similar groups in different tiers, with balancing on",
    about: "Balancing acts after the expander: it may spread a scale-up over groups like the chosen one, whatever \
        their priority. In kops it is `balanceSimilarNodeGroups`; in HyperShift it is always on. Groups count as \
        similar if they share a machine type, and have the same taints and the same node labels, but for \
        `kops.k8s.io/instancegroup`, `lifecycle` and the zone. `--balancing-label` and `--balancing-ignore-label` \
        change that list.",
    needs: Some(Need::Groups),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    if case.role == CheckMode::Other
        || !case.config.autoscaler.balances()
        || !case.config.payload.is_whole()
    {
        return Vec::new();
    }
    let ranking = &case.ranking;
    let mut similar: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    for (index, nodes) in ranking
        .groups
        .iter()
        .enumerate()
        .filter(|(_, group)| group.can_grow())
        .filter_map(|(index, group)| Some((index, group.nodes?)))
    {
        for machine in &nodes.machine_types {
            similar
                .entry((
                    machine.as_str(),
                    nodes.balancing_labels(case.config.autoscaler),
                    &nodes.taints,
                ))
                .or_default()
                .push(index);
        }
    }

    let mut seen = BTreeSet::new();
    let spill = |(machine, groups): (&str, Vec<usize>)| {
        let low = *groups.iter().min_by_key(|&&group| ranking.rank(group))?;
        let high = *groups
            .iter()
            .rev()
            .max_by_key(|&&group| ranking.rank(group))?;
        (ranking.rank(low) < ranking.rank(high) && seen.insert((low, high))).then(|| {
            let (low, high) = (&ranking.groups[low], &ranking.groups[high]);
            Diagnostic::note(format!(
                "balancing may spill a scale-up of {} down into {}, as both use {machine}",
                quote(high.id),
                quote(low.id)
            ))
            .at(low.place.cloned())
            .about(low.id)
            .help("give the two a node label that differs, and they are not balanced")
        })
    };
    similar
        .into_iter()
        .map(|((machine, ..), groups)| (machine, groups))
        .filter_map(spill)
        .collect()
}
