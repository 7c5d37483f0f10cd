//! Today's priorities as edits to the manifests, and the proof that every group then ranks as before.

pub mod custom_config;
mod proof;

use std::collections::{BTreeMap, BTreeSet};

pub use self::custom_config::Removal;
use self::proof::Baseline;
use crate::analysis::lint::{Finding, RULES};
use crate::analysis::priority_config::PriorityConfig;
use crate::formats::manifests::edits;
use crate::formats::manifests::edits::ManifestChange;
use crate::model::cluster::Cluster;
use crate::model::manifests::Scaler;
use crate::model::node_group::{NodeGroup, Registration};
use crate::model::priorities::LOWEST_USEFUL;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::edit::Edit;
use crate::text::prose;
use crate::text::prose::quote;

/// kops holds a priority in an int16.
const HIGHEST: i64 = i16::MAX as i64;

pub struct Plan {
    pub edits: Vec<Edit>,
    /// What will not be as it was, though no rank changes.
    pub remarks: Vec<Diagnostic>,
    pub baseline: Baseline,
}

/// The payload that decides today. `None` if the manifests' priorities are all that there is.
pub fn source(cluster: &Cluster) -> Result<Option<PriorityConfig<'_>>> {
    let has_custom = cluster.require_manifests()?.custom().is_some();
    match (&cluster.live, cluster.configmaps.first()) {
        (Some(live), _) => PriorityConfig::live(cluster, live).map(Some),
        (None, Some(written)) if has_custom && cluster.kops_writes() => {
            let error = Diagnostic::error(
                "both this ConfigMap and customPriorityExpanderConfig have priorities, and either may be in the \
                 cluster",
            );
            Err(error
                .at(written.configmap.place.clone())
                .help("import the cluster's copy with --fetch, or leave one of them out"))
        }
        (None, Some(_)) => PriorityConfig::of_input(
            cluster
                .only_configmap()
                .ok_or_else(|| cluster.nothing_to("import"))?,
        )
        .map(Some),
        (None, None) if has_custom => PriorityConfig::in_effect(cluster),
        (None, None) => Ok(None),
    }
}

impl Plan {
    /// The subject must load.
    pub fn new(cluster: &Cluster, subject: &PriorityConfig) -> Result<Self> {
        let (fleet, candidates) = (cluster.require_manifests()?, cluster.node_groups()?);
        let ranking = Ranking::new(&subject.payload.priorities, candidates.clone())?;
        let ranks = ranks(&ranking, subject)?;
        let numbers = numbers(ranks.values().copied().collect());
        let mut wishes = Vec::new();
        let needs_explicit_zero = needing_explicit_zero(&ranking, &numbers);
        // kops ranks a group that it lists above one that it does not, so unmatched groups tie only if all or none
        // of them are listed.
        let lists_unmatched = fleet
            .groups
            .iter()
            .any(|group| group.listed_by_kops && ranks.get(group.name.as_str()) == Some(&None));
        for group in fleet.scaled_by(Scaler::Autoscaler) {
            let Some(rank) = ranks.get(group.name.as_str()) else {
                continue;
            };
            let number = numbers[rank];
            let needs_priority = number != group.priority()
                || (group.lacks_priority && needs_explicit_zero.contains(group.name.as_str()));
            let must_be_listed = rank.is_some() || number != 0 || lists_unmatched;
            let needs_autoscale = cluster.kops_writes() && !group.listed_by_kops && must_be_listed;
            if needs_priority || needs_autoscale {
                wishes.push((
                    &group.place,
                    ManifestChange::Group {
                        priority: needs_priority.then_some(number),
                        needs_autoscale,
                    },
                ));
            }
        }
        wishes.extend(
            fleet
                .custom()
                .map(|_| (&fleet.place, ManifestChange::NoCustomConfig)),
        );
        let edits = edits::grant(&wishes)
            .into_iter()
            .collect::<Result<Vec<_>>>()?
            .concat();
        let remarks = if edits.is_empty() {
            Vec::new()
        } else {
            remarks(&ranking, &ranks, &numbers)
        };
        Ok(Self {
            edits,
            remarks,
            baseline: Baseline::new(cluster, &ranking),
        })
    }
}

/// Whether a group's rank matters. That of a zone which kops does not register does not, unless the group has no
/// other zones. A group that the autoscaler's status lacks may only be new, so it still gets its priority.
fn counts(candidate: &NodeGroup) -> bool {
    candidate.registration != Registration::LeftOutByKops
        || candidate.group.is_some_and(|group| {
            group
                .cloud_groups
                .iter()
                .all(|member| !member.is_registered)
        })
}

/// Reports a problem under the name of an existing rule, so that `--allow` accepts it.
fn finding(rule: &str, diagnostic: Diagnostic, cluster: &Cluster) -> Finding {
    RULES
        .iter()
        .find(|known| known.name == rule)
        .expect("the rule exists")
        .finding(diagnostic, cluster)
}

/// The names of the groups whose manifests need the field even if it is 0. Without it, `render` could not tell that
/// they have been imported, and would refuse to replace the old priorities.
fn needing_explicit_zero<'a>(
    ranking: &'a Ranking,
    numbers: &BTreeMap<Option<i64>, i64>,
) -> BTreeSet<&'a str> {
    let are_all_zero = numbers.values().all(|&number| number == 0);
    let mut names = BTreeSet::new();
    for (index, candidate) in ranking.groups.iter().enumerate() {
        if are_all_zero
            || ranking
                .priority(index)
                .is_some_and(|priority| priority != 0)
        {
            names.extend(candidate.group.map(|group| group.name.as_str()));
        }
    }
    names
}

/// By the name of each group. `None` is that of a group that no pattern gives a priority that can win.
fn ranks<'a>(
    ranking: &'a Ranking,
    subject: &PriorityConfig,
) -> Result<BTreeMap<&'a str, Option<i64>>> {
    let mut ranks = BTreeMap::new();
    for (index, candidate) in ranking.groups.iter().enumerate() {
        let Some(group) = candidate.group.filter(|_| counts(candidate)) else {
            continue;
        };
        let rank = ranking.rank(index);
        if *ranks.entry(group.name.as_str()).or_insert(rank) != rank {
            let error = Diagnostic::error(format!(
                "the ranking cannot be kept: the zones of {} have different priorities",
                quote(&group.name)
            ));
            return Err(error
                .at(group.place.clone())
                .help("a manifest has one priority, so make one group for each zone"));
        }
    }
    if ranks.values().all(Option::is_none) {
        let error = Diagnostic::error(format!(
            "nothing to import: {} gives no group of the manifests a priority",
            subject.label
        ));
        return Err(error.help(
            "check that both are of one cluster; `kops-priority explain` shows the groups' ids",
        ));
    }
    Ok(ranks)
}

/// For each rank, the nearest number that kops can hold, that can win, and that keeps the order.
fn numbers(ranks: BTreeSet<Option<i64>>) -> BTreeMap<Option<i64>, i64> {
    let below_all = ranks
        .iter()
        .flatten()
        .next()
        .map_or(0, |lowest| (lowest - 1).min(0));
    let (mut numbers, mut floor, mut ceiling) = (BTreeMap::new(), LOWEST_USEFUL, HIGHEST);
    for rank in ranks {
        let number = rank.unwrap_or(below_all).max(floor);
        numbers.insert(rank, number);
        floor = number.saturating_add(1);
    }
    for number in numbers.values_mut().rev() {
        *number = ceiling.min(*number);
        ceiling = *number - 1;
    }
    numbers
}

fn remarks(
    ranking: &Ranking,
    ranks: &BTreeMap<&str, Option<i64>>,
    numbers: &BTreeMap<Option<i64>, i64>,
) -> Vec<Diagnostic> {
    let idle = ranking
        .matches
        .iter()
        .filter(|found| found.groups.iter().all(|&index| ranking.groups[index].group.is_none()))
        .map(|found| {
            let message = format!(
                "the pattern {} at {} matches no group in the manifests, so it is not imported",
                quote(found.entry.pattern.text()),
                found.priority
            );
            Diagnostic::warning(message)
                .at(found.entry.place.clone())
                .help("if it is for a group that is not among the paths, give that group's manifest too")
        });
    let changes = numbers.iter().filter_map(|(rank, number)| {
        rank.filter(|rank| rank != number)
            .map(|rank| format!("{rank} becomes {number}"))
    });
    let renumbered = Some(prose::list(changes, 10)).filter(|list| !list.is_empty());
    let renumbered = renumbered.map(|list| {
        Diagnostic::note(format!(
            "renumbered in their order, to lie between {LOWEST_USEFUL} and {HIGHEST}: {list}"
        ))
    });
    let unmatched = numbers.get(&None).map(|number| {
        let names = prose::list(ranks.iter().filter(|(_, rank)| rank.is_none()).map(|(name, _)| quote(name)), 10);
        Diagnostic::note(format!(
            "no pattern gives {names} a priority that can win; at {number}, that is still the last place"
        ))
    });
    idle.chain(renumbered).chain(unmatched).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_change_only_where_they_must() {
        for (ranks, expected) in [
            (&[None, Some(10), Some(50)][..], &[0, 10, 50][..]),
            (&[None, Some(0)], &[-1, 0]),
            (&[None, Some(-1), Some(0), Some(9)], &[-1, 0, 1, 9]),
            (
                &[Some(5), Some(32_767), Some(i64::MAX - 1), Some(i64::MAX)],
                &[5, 32_765, 32_766, 32_767],
            ),
        ] {
            assert_eq!(
                Vec::from_iter(numbers(ranks.iter().copied().collect()).into_values()),
                expected
            );
        }
    }
}
