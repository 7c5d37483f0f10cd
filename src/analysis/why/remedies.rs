//! Simulates the changes that would end a retry loop.
//!
//! The autoscaler does not log its timer flags, so the timers for the simulation are inferred from
//! how long the attempts and the backoffs took. The configured values fill in the rest.

use std::time::Duration;

use super::causes::CauseContext;
use super::history::{Attempt, Outcome};
use crate::analysis::simulate::{self, DEFAULT_SEED, TierCounts, Timing, WhatIf};
use crate::model::autoscaler::Timer;
use crate::model::observation::GroupId;

/// The simulation tries reducing the failing groups to this number.
const FEWEST_GROUPS: usize = 1;

/// What `simulate` predicts for the groups of a retry loop, with the timers that the log shows.
pub struct Remedies {
    pub what_ifs: Vec<WhatIf>,
    /// The number of groups in the retry loop.
    pub failing_groups: usize,
    pub timing: Timing,
}

impl Remedies {
    /// Returns `None` if there is no retry loop, or if the log does not show how long it took.
    pub(super) fn simulate(context: &CauseContext) -> Option<Self> {
        let groups = &context.retry_loop?.groups;
        let failures: Vec<&Attempt> = context
            .attempts
            .iter()
            .filter(|attempt| attempt.has_failed() && groups.contains(&attempt.group))
            .collect();
        let timing = infer_timing(&failures, context)?;
        // The failing groups form the top tier, and the tier below has one group that works.
        let tier_counts = TierCounts {
            failing: vec![groups.len(), 0],
            working: 1,
        };
        Some(Self {
            what_ifs: simulate::what_ifs(&tier_counts, FEWEST_GROUPS, &timing, DEFAULT_SEED),
            failing_groups: groups.len(),
            timing,
        })
    }
}

fn infer_timing(failures: &[&Attempt], context: &CauseContext) -> Option<Timing> {
    let configured = Timing::from_autoscaler(context.autoscaler);
    let is_interval_configured = context.autoscaler.timers.contains_key(&Timer::ScanInterval);
    let scan_interval = match context.history.scan_interval {
        Some(observed) if !is_interval_configured => Duration::from_secs(observed.as_secs()),
        _ => configured.scan_interval,
    };

    // A failure is only noticed at the next scan, so the observed durations are a little too long.
    let typical_failure = round_down(median_duration(failures)?, scan_interval);
    let timeout = shortest_timeout(failures).map(|timeout| round_down(timeout, scan_interval));
    let provision_time = match timeout {
        Some(timeout) if !timeout.is_zero() => timeout,
        _ => configured.provision_time.max(typical_failure),
    };

    let backoffs = backoffs_by_group(failures);
    Some(Timing {
        provision_time,
        fails_after: typical_failure.min(provision_time),
        scan_interval,
        initial_backoff: shortest_backoff(&backoffs).unwrap_or(configured.initial_backoff),
        max_backoff: infer_max_backoff(&backoffs, configured.max_backoff),
        version: context.history.version.unwrap_or(configured.version),
        ..configured
    })
}

fn median_duration(failures: &[&Attempt]) -> Option<Duration> {
    let mut durations: Vec<Duration> = failures
        .iter()
        .filter_map(|attempt| attempt.duration())
        .collect();
    durations.sort();
    durations.get(durations.len() / 2).copied()
}

fn shortest_timeout(failures: &[&Attempt]) -> Option<Duration> {
    failures
        .iter()
        .filter(|attempt| attempt.outcome == Outcome::TimedOut)
        .filter_map(|attempt| attempt.duration())
        .min()
}

/// Rounds a duration down to a multiple of `step`.
fn round_down(duration: Duration, step: Duration) -> Duration {
    let nanos = duration.as_nanos();
    Duration::from_nanos_u128(nanos - nanos % step.as_nanos())
}

struct Backoff<'a> {
    group: &'a GroupId,
    duration: Duration,
}

/// Returns the backoffs rounded to whole seconds, sorted by group and then by time.
fn backoffs_by_group<'a>(failures: &[&'a Attempt]) -> Vec<Backoff<'a>> {
    let mut backoffs = Vec::new();
    for attempt in failures {
        if let Some(duration) = attempt.backoff {
            backoffs.push(Backoff {
                group: &attempt.group,
                duration: Duration::from_secs(duration.as_secs_f64().round() as u64),
            });
        }
    }
    backoffs.sort_by_key(|backoff| backoff.group);
    backoffs
}

fn shortest_backoff(backoffs: &[Backoff]) -> Option<Duration> {
    backoffs
        .iter()
        .map(|backoff| backoff.duration)
        .filter(|duration| !duration.is_zero())
        .min()
}

/// Infers the maximum backoff. A group's backoff doubles with each failure until it reaches the
/// maximum, so one that is less than twice as long as the previous one reveals it.
fn infer_max_backoff(backoffs: &[Backoff], configured: Duration) -> Duration {
    let mut revealed = None;
    for [previous, next] in backoffs.array_windows() {
        let less_than_doubled = previous.duration..previous.duration * 2;
        if previous.group == next.group && less_than_doubled.contains(&next.duration) {
            revealed = revealed.max(Some(next.duration));
        }
    }
    let longest = backoffs.iter().map(|backoff| backoff.duration).max();
    revealed
        .unwrap_or(configured)
        .max(longest.unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the maximum for one group's backoffs, in minutes, when 30 are configured.
    fn max_backoff(minutes: &[u64]) -> u64 {
        let group = GroupId::from("spot-a");
        let mut backoffs = Vec::new();
        for &minutes in minutes {
            backoffs.push(Backoff {
                group: &group,
                duration: Duration::from_mins(minutes),
            });
        }
        infer_max_backoff(&backoffs, Duration::from_mins(30)).as_secs() / 60
    }

    #[test]
    fn a_backoff_that_stops_doubling_reveals_the_maximum() {
        assert_eq!(max_backoff(&[2, 4, 6, 6]), 6);
    }

    #[test]
    fn the_configured_maximum_holds_until_a_backoff_exceeds_it() {
        assert_eq!(max_backoff(&[5, 10]), 30);
        assert_eq!(max_backoff(&[20, 40]), 40);
    }
}
