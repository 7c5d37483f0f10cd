//! Finds the autoscaler going round failing groups, and what would stop it.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexSet;

use super::attempts::{Attempt, Outcome};
use super::preferences::Order;
use super::record::Record;
use crate::analysis::simulate::{self, DEFAULT_SEED, Shape, Timing, WhatIf};
use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::observation::Id;

/// A failed attempt, the last of those that failed after it, and the next attempt on the first group.
type Round<'a> = [&'a Attempt; 3];

pub struct Rounds<'a> {
    pub first: Round<'a>,
    pub count: usize,
    pub groups: IndexSet<&'a Id>,
}

/// What `simulate` says of these groups, on the timers that were seen.
pub struct Remedies {
    pub what_ifs: Vec<WhatIf>,
    pub failing: usize,
    pub timing: Timing,
}

pub fn find<'a>(attempts: &'a [Attempt], order: &Order) -> Option<Rounds<'a>> {
    // A lower tier of Spot is no way out.
    let falls_back = |from: &Attempt, to: &Attempt| {
        order.is_above(&from.group, &to.group) == Some(true)
            && order.is_spot(&to.group) != Some(true)
    };
    let mut by_streak: Vec<&Attempt> = attempts.iter().collect();
    by_streak.sort_by_key(|attempt| attempt.streak);
    let runs =
        by_streak.chunk_by(|a, b| a.streak == b.streak && !falls_back(a, b) && !falls_back(b, a));

    let mut found: Option<Rounds> = None;
    for run in runs {
        let (mut latest, mut listed): (HashMap<&Id, usize>, usize) = (HashMap::new(), 0);
        for (at, &again) in run
            .iter()
            .take_while(|attempt| order.has_fallback(&attempt.group))
            .enumerate()
        {
            let Some(start) = latest.insert(&again.group, at) else {
                continue;
            };
            let round = [run[start], run[at - 1], again];
            if is_round(round) {
                let rounds = found.get_or_insert_with(|| Rounds {
                    first: round,
                    count: 0,
                    groups: IndexSet::new(),
                });
                rounds.count += 1;
                rounds.groups.extend(
                    run[start.max(listed)..at]
                        .iter()
                        .map(|attempt| &attempt.group),
                );
                listed = at;
            }
        }
    }
    found
}

/// Balancing tries several groups at once, which is not one after another.
fn is_round(round: Round) -> bool {
    round.array_windows().all(|[before, after]| {
        let is_over = before
            .end()
            .zip(after.time)
            .is_none_or(|(end, start)| end <= start);
        before.group != after.group && before.has_failed() && is_over
    })
}

impl Remedies {
    /// `None` unless the log shows when the attempts were made.
    pub fn new(
        rounds: &Rounds,
        attempts: &[Attempt],
        record: &Record,
        autoscaler: &Autoscaler,
    ) -> Option<Self> {
        let failed: Vec<&Attempt> = attempts
            .iter()
            .filter(|attempt| attempt.has_failed() && rounds.groups.contains(&attempt.group))
            .collect();
        let (failing, timing) = (rounds.groups.len(), timing(&failed, record, autoscaler)?);
        let what_ifs = simulate::what_ifs(
            &Shape {
                failing: vec![failing, 0],
                working: 1,
            },
            1,
            &timing,
            DEFAULT_SEED,
        );
        Some(Self {
            what_ifs,
            failing,
            timing,
        })
    }
}

/// The timers that the log shows, and the autoscaler's settings for the rest.
fn timing(failed: &[&Attempt], record: &Record, autoscaler: &Autoscaler) -> Option<Timing> {
    let known = Timing::of(autoscaler);
    let seconds = |time: Duration| Duration::from_secs(time.as_secs_f64().round() as u64);
    let seen_scan = if autoscaler.timers.contains_key(&Timer::ScanInterval) {
        None
    } else {
        record.scan_interval
    };
    let scan_interval = seen_scan.map_or(known.scan_interval, |gap| {
        Duration::from_secs(gap.as_secs())
    });
    // A failure is seen at the first scan after it.
    let scans = |time: Duration| {
        Duration::from_nanos_u128(time.as_nanos() - time.as_nanos() % scan_interval.as_nanos())
    };

    let timeouts = failed
        .iter()
        .filter(|attempt| attempt.outcome == Outcome::TimedOut);
    let timeout = timeouts
        .filter_map(|attempt| attempt.length())
        .min()
        .map(scans)
        .filter(|time| !time.is_zero());
    let mut lengths: Vec<Duration> = failed
        .iter()
        .filter_map(|attempt| attempt.length())
        .collect();
    lengths.sort();
    let usual = scans(*lengths.get(lengths.len() / 2)?);
    let provision_time = timeout.unwrap_or(known.provision_time.max(usual));

    let mut backoffs: Vec<(&Id, Duration)> = failed
        .iter()
        .filter_map(|attempt| Some((&attempt.group, seconds(attempt.backoff?))))
        .collect();
    backoffs.sort_by_key(|(group, _)| *group);
    let lengths = || {
        backoffs
            .iter()
            .map(|(_, length)| *length)
            .filter(|length| !length.is_zero())
    };
    // A group's backoff doubles until it reaches the most.
    let stops_doubling = |[(group, before), (same, after)]: &[(&Id, Duration); 2]| {
        (group == same && (*before..*before * 2).contains(after)).then_some(*after)
    };
    let most = backoffs
        .array_windows()
        .filter_map(stops_doubling)
        .max()
        .unwrap_or(known.max_backoff);
    Some(Timing {
        provision_time,
        fails_after: usual.min(provision_time),
        scan_interval,
        initial_backoff: lengths().min().unwrap_or(known.initial_backoff),
        max_backoff: lengths().fold(most, Duration::max),
        version: record.version.unwrap_or(known.version),
        ..known
    })
}
