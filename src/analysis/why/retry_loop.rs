//! Detects a *retry loop*, in which the autoscaler keeps retrying failing groups and never falls
//! back to a lower tier.
//!
//! A lower tier is only reached while every group above it is backed off. If the first group's
//! backoff expires before the last group has failed, the autoscaler tries the first group again.
//! Each such return to a failed group is a *cycle*.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::history::Attempt;
use super::preferences::Preferences;
use crate::model::observation::GroupId;

/// All cycles in the input.
pub(crate) struct RetryLoop<'a> {
    pub first_cycle: Cycle<'a>,
    pub cycle_count: usize,
    /// The groups that failed in any cycle, in the order in which they were tried.
    pub groups: IndexSet<&'a GroupId>,
}

/// A return to a group that has already failed.
#[derive(Clone, Copy)]
pub(crate) struct Cycle<'a> {
    pub first_failure: &'a Attempt,
    /// The last of the attempts on other groups that failed in the meantime.
    pub last_failure: &'a Attempt,
    /// The next attempt on the group of `first_failure`.
    pub retry: &'a Attempt,
}

impl<'a> RetryLoop<'a> {
    /// Looks for cycles in attempts that are in chronological order.
    pub(crate) fn find(attempts: &'a [Attempt], preferences: &Preferences) -> Option<Self> {
        let mut by_streak: Vec<&Attempt> = attempts.iter().collect();
        by_streak.sort_by_key(|attempt| attempt.streak);

        let mut retry_loop = None;
        for run in by_streak.chunk_by(|previous, next| is_same_run(previous, next, preferences)) {
            add_cycles(run, preferences, &mut retry_loop);
        }
        retry_loop
    }
}

/// Returns whether two consecutive attempts belong to the same *run*, which is a part of a streak
/// in which the autoscaler neither falls back nor returns from a fallback.
fn is_same_run(previous: &Attempt, next: &Attempt, preferences: &Preferences) -> bool {
    previous.streak == next.streak
        && !is_fallback(&previous.group, &next.group, preferences)
        && !is_fallback(&next.group, &previous.group, preferences)
}

/// Returns whether moving between the groups is a fallback. A lower tier of Spot instances does
/// not count, because it is likely to fail in the same way.
fn is_fallback(from: &str, to: &str, preferences: &Preferences) -> bool {
    preferences.prefers(from, to) == Some(true) && preferences.is_spot(to) != Some(true)
}

/// Adds the cycles in one run to the retry loop, which is created at the first cycle.
fn add_cycles<'a>(
    run: &[&'a Attempt],
    preferences: &Preferences,
    retry_loop: &mut Option<RetryLoop<'a>>,
) {
    let mut latest_index_by_group: HashMap<&GroupId, usize> = HashMap::new();
    // The groups of the attempts before this index have been handled. Cycles overlap, so without it
    // the same attempts would be visited repeatedly.
    let mut first_unlisted = 0;
    for (index, &attempt) in run.iter().enumerate() {
        // Retrying is all that the autoscaler can do if there is nothing to fall back to.
        if !preferences.may_have_fallback(&attempt.group) {
            break;
        }
        let Some(start) = latest_index_by_group.insert(&attempt.group, index) else {
            continue;
        };
        let cycle = Cycle {
            first_failure: run[start],
            last_failure: run[index - 1],
            retry: attempt,
        };
        if !cycle.first_failure.was_backed_off
            || !failed_before(cycle.first_failure, cycle.last_failure)
            || !failed_before(cycle.last_failure, cycle.retry)
        {
            continue;
        }

        let retry_loop = retry_loop.get_or_insert_with(|| RetryLoop {
            first_cycle: cycle,
            cycle_count: 0,
            groups: IndexSet::new(),
        });
        retry_loop.cycle_count += 1;
        for failure in &run[start.max(first_unlisted)..index] {
            retry_loop.groups.insert(&failure.group);
        }
        first_unlisted = index;
    }
}

/// Returns whether `earlier` had failed by the time that `later` started on another group. This
/// excludes balancing, which tries several groups at once.
fn failed_before(earlier: &Attempt, later: &Attempt) -> bool {
    let overlaps = match (earlier.end_time(), later.start_time) {
        (Some(end), Some(start)) => end > start,
        _ => false,
    };
    earlier.has_failed() && earlier.group != later.group && !overlaps
}
