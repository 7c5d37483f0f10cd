//! Predicts the fallback when `--balance-similar-node-groups` is on and many pods are pending.
//!
//! The autoscaler then splits a scale-up among all groups that are *similar* to the one it picked,
//! whatever their priority. Given a pod for each of them, similar groups fail together, and so
//! count as one group in the model.

use std::collections::BTreeSet;
use std::time::Duration;

use super::forecast::Forecast;
use super::model::TierCounts;
use super::outage::Outage;
use super::outcome::{FallbackOutcome, Verdict};
use crate::analysis::similarity::Similarity;
use crate::model::autoscaler::Autoscaler;
use crate::model::node_group::NodeGroup;

/// Returns what the autoscaler compares, or `None` if nothing is known about the group's nodes.
fn similarity_key<'a>(group: &NodeGroup<'a>, autoscaler: &Autoscaler) -> Option<Similarity<'a>> {
    Similarity::of_group(group, autoscaler).into_iter().next()
}

/// Repeats a forecast on the assumption that there are enough pods for all similar groups.
pub(super) fn outcome_with_many_pods(
    forecast: &Forecast,
    outage: &Outage,
    autoscaler: &Autoscaler,
) -> FallbackOutcome {
    let tier_counts = merge_similar_groups(forecast, autoscaler);
    let mut outcome = FallbackOutcome::simulate(&tier_counts, &outage.timing, outage.seed);

    // A working group that shares the first scale-up gets a node at once, but only if there are
    // more pods than the failing groups take. That can improve the best case, but it guarantees
    // nothing.
    if working_group_shares_first_scale_up(forecast, outage, autoscaler) {
        if let Some(times) = &mut outcome.times {
            times.min = Duration::ZERO;
        }
        if outcome.verdict != Verdict::Always {
            outcome.verdict = Verdict::Sometimes;
        }
    }
    let may_be_postponed = outage.timing.can_postpone_backoff() && !forecast.failing.is_empty();
    if (forecast.risk.is_some() || may_be_postponed) && outcome.verdict == Verdict::Always {
        outcome.verdict = Verdict::Sometimes;
    }
    outcome
}

/// Counts each set of similar failing groups once, in the highest tier where it appears. Groups
/// about which nothing is known are assumed to be similar to each other.
fn merge_similar_groups(forecast: &Forecast, autoscaler: &Autoscaler) -> TierCounts {
    let mut seen = BTreeSet::new();
    let mut failing_groups = forecast.failing.iter();
    let mut failing = Vec::new();
    for &count in &forecast.tier_counts.failing {
        let seen_in_higher_tiers = seen.len();
        for group in failing_groups.by_ref().take(count) {
            seen.insert(similarity_key(group, autoscaler));
        }
        failing.push(seen.len() - seen_in_higher_tiers);
    }
    TierCounts {
        failing,
        working: forecast.tier_counts.working,
    }
}

/// Returns whether the first choices with a known machine type are all similar, both to each other
/// and to a working group.
fn working_group_shares_first_scale_up(
    forecast: &Forecast,
    outage: &Outage,
    autoscaler: &Autoscaler,
) -> bool {
    let first_choice_keys: BTreeSet<Similarity> = forecast
        .first_choice
        .iter()
        .filter_map(|group| similarity_key(group, autoscaler))
        .filter(Similarity::is_known)
        .collect();
    if first_choice_keys.len() != 1 {
        return false;
    }
    forecast
        .fitting
        .iter()
        .filter(|group| group.can_grow() && outage.gets_machines(group))
        .filter_map(|group| similarity_key(group, autoscaler))
        .any(|key| first_choice_keys.contains(&key))
}
