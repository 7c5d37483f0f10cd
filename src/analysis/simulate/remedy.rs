//! Finds changes that would make a fallback faster, and simulates the result of each.
//!
//! A fallback is fastest if it needs only *one pass*: each failing group fails once, and the first
//! is still backed off when the last has failed. Fewer groups, faster failures and longer backoffs
//! all work toward that.

use std::time::Duration;

use super::model::TierCounts;
use super::outcome::FallbackOutcome;
use super::timing::Timing;

/// The provision times that we suggest, longest first. A shorter one would leave a healthy node no
/// time to join.
const SUGGESTED_PROVISION_TIMES: [Duration; 4] = [
    Duration::from_mins(10),
    Duration::from_mins(5),
    Duration::from_mins(3),
    Duration::from_mins(2),
];

/// The minor version of the autoscaler that introduced the flags for the backoff.
const FIRST_MINOR_WITH_BACKOFF_FLAGS: u32 = 25;

/// A change to the groups or to the autoscaler's flags.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mitigation {
    /// Nothing changes. This is the baseline for the others.
    Nothing,
    /// The failing groups above the fallback are merged into this many.
    FewerGroups(usize),
    /// `--max-node-provision-time` is lowered to this.
    ProvisionTime(Duration),
    /// The initial backoff is raised to the first value. The second is a new reset timeout, if that
    /// must grow too.
    InitialBackoff(Duration, Option<Duration>),
}

/// A mitigation and its simulated result.
pub struct WhatIf {
    pub mitigation: Mitigation,
    /// One outcome for each of [`Timing::failure_times`].
    pub outcomes: Vec<FallbackOutcome>,
}

/// Simulates the baseline, and then each mitigation that applies. `merged_blockers` is the smallest
/// number of groups that could replace the failing groups above the fallback.
pub(crate) fn what_ifs(
    tier_counts: &TierCounts,
    merged_blockers: usize,
    timing: &Timing,
    seed: u64,
) -> Vec<WhatIf> {
    let mut what_ifs = Vec::new();
    for mitigation in mitigations(tier_counts, merged_blockers, timing) {
        let mut outcomes = Vec::new();
        for fails_after in timing.failure_times() {
            let mut tier_counts = tier_counts.clone();
            let mut timing = Timing {
                fails_after,
                ..*timing
            };
            mitigation.apply(&mut tier_counts, &mut timing);
            outcomes.push(FallbackOutcome::simulate(&tier_counts, &timing, seed));
        }
        what_ifs.push(WhatIf {
            mitigation,
            outcomes,
        });
    }
    what_ifs
}

impl Mitigation {
    fn apply(self, tier_counts: &mut TierCounts, timing: &mut Timing) {
        match self {
            Self::Nothing => {}
            Self::FewerGroups(blockers) => {
                let failing_in_last_tier = tier_counts.failing.last().copied().unwrap_or(0);
                tier_counts.failing = vec![blockers, failing_in_last_tier];
            }
            Self::ProvisionTime(time) => {
                timing.provision_time = time;
                timing.fails_after = timing.fails_after.min(time);
            }
            Self::InitialBackoff(backoff, reset) => {
                timing.initial_backoff = backoff;
                timing.backoff_reset = reset.unwrap_or(timing.backoff_reset);
            }
        }
    }
}

fn mitigations(
    tier_counts: &TierCounts,
    merged_blockers: usize,
    timing: &Timing,
) -> Vec<Mitigation> {
    let mut mitigations = vec![Mitigation::Nothing];
    if tier_counts.working == 0 || tier_counts.blockers() == 0 {
        return mitigations;
    }
    if tier_counts.blockers() > merged_blockers {
        mitigations.push(Mitigation::FewerGroups(merged_blockers));
    }
    mitigations.extend(shorter_provision_time(tier_counts.total_failing(), timing));
    mitigations.extend(longer_initial_backoff(tier_counts.total_failing(), timing));
    mitigations
}

/// Suggests the longest provision time with which one pass is enough, or else the shortest that we
/// suggest at all.
fn shorter_provision_time(failing_groups: usize, timing: &Timing) -> Option<Mitigation> {
    let mut suggestion = None;
    for time in SUGGESTED_PROVISION_TIMES {
        if time >= timing.provision_time {
            continue;
        }
        suggestion = Some(Mitigation::ProvisionTime(time));
        if backoff_for_one_pass(failing_groups, time, timing) <= timing.initial_backoff {
            break;
        }
    }
    suggestion
}

/// Suggests an initial backoff, in whole minutes, with which one pass is enough even if every
/// attempt times out.
fn longer_initial_backoff(failing_groups: usize, timing: &Timing) -> Option<Mitigation> {
    let minor = timing.version.minor();
    if minor.is_some_and(|minor| minor < FIRST_MINOR_WITH_BACKOFF_FLAGS) {
        return None;
    }
    let timeout = timing.fails_after.max(timing.provision_time);
    let needed = backoff_for_one_pass(failing_groups, timeout, timing);
    if needed <= timing.initial_backoff.min(timing.backoff_reset) {
        return None;
    }
    let backoff = Duration::from_mins(needed.as_secs() / 60 + 1);
    // The flag is a Go duration, which holds nanoseconds in an `int64`.
    if i64::try_from(backoff.as_nanos()).is_err() {
        return None;
    }
    // The reset timeout would cut a longer backoff short.
    let reset = if backoff > timing.backoff_reset {
        Some(backoff)
    } else {
        None
    };
    Some(Mitigation::InitialBackoff(
        backoff.max(timing.initial_backoff),
        reset,
    ))
}

/// Returns the shortest backoff that lasts for one pass at the slowest pace, if each attempt ends
/// with this timeout.
fn backoff_for_one_pass(failing_groups: usize, timeout: Duration, timing: &Timing) -> Duration {
    let timing = Timing {
        fails_after: timeout,
        provision_time: timeout,
        ..*timing
    };
    let pace = timing.paces().slowest;
    let other_groups = failing_groups.saturating_sub(1) as u32;
    pace.round_with_drift * other_groups + pace.lag
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mitigations_with_default_timers(blockers: usize) -> Vec<Mitigation> {
        let tier_counts = TierCounts {
            failing: vec![blockers, 0],
            working: 1,
        };
        mitigations(
            &tier_counts,
            1,
            &Timing::aws_defaults(Duration::from_mins(15)),
        )
    }

    #[test]
    fn each_suggestion_is_just_enough_for_one_pass() {
        assert_eq!(
            mitigations_with_default_timers(2),
            [
                Mitigation::Nothing,
                Mitigation::FewerGroups(1),
                Mitigation::ProvisionTime(Duration::from_mins(3)),
                Mitigation::InitialBackoff(Duration::from_mins(18), None),
            ]
        );
    }

    #[test]
    fn a_backoff_beyond_the_reset_timeout_raises_that_too() {
        let backoff = Duration::from_mins(200);
        assert_eq!(
            mitigations_with_default_timers(13),
            [
                Mitigation::Nothing,
                Mitigation::FewerGroups(1),
                Mitigation::ProvisionTime(Duration::from_mins(2)),
                Mitigation::InitialBackoff(backoff, Some(backoff)),
            ]
        );
    }

    #[test]
    fn nothing_is_suggested_if_no_group_blocks_the_fallback() {
        assert_eq!(mitigations_with_default_timers(0), [Mitigation::Nothing]);
    }
}
