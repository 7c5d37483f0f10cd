//! Finds the autoscaler going round failing groups, and what would stop it.

use std::collections::HashMap;
use std::time::Duration;

use indexmap::IndexSet;

use super::attempts::{Attempt, Outcome, between};
use super::order::Order;
use super::record::Record;
use crate::analysis::simulate::{self, DEFAULT_SEED, Shape, Timing, WhatIf};
use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::observation::Id;

/// After a longer pause no pod was waiting, so the next attempt is for another one. It is less than the default backoff.
const LONGEST_PAUSE: Duration = Duration::from_mins(4);

/// A failed attempt, others that failed after it, and the next attempt on the first group.
type Round<'a> = &'a [Attempt];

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
    let (mut latest, mut found): (HashMap<&Id, usize>, Option<Rounds>) = (HashMap::new(), None);
    for (at, attempt) in attempts.iter().enumerate() {
        let round = latest.insert(&attempt.group, at).map(|start| &attempts[start..=at]);
        if let Some(round) = round.filter(|round| is_round(round, order)) {
            let rounds = found.get_or_insert_with(|| Rounds { first: round, count: 0, groups: IndexSet::new() });
            rounds.count += 1;
            rounds.groups.extend(round.iter().map(|attempt| &attempt.group));
        }
    }
    found
}

fn is_round(round: Round, order: &Order) -> bool {
    let [first, others @ .., again] = round else { return false };
    let failed = &round[..round.len() - 1];
    if first.streak != again.streak || !failed.iter().all(Attempt::has_failed) {
        return false;
    }
    // Balancing tries several groups at once, which is not one after another.
    let is_after_first = |other: &Attempt| first.end().zip(other.time).is_none_or(|(end, start)| start >= end);
    let is_prompt =
        |[before, after]: &[Attempt; 2]| between(before.end(), after.time).is_none_or(|gap| gap <= LONGEST_PAUSE);
    // A lower tier of Spot is no way out either.
    let is_fallback = |other: &Attempt| {
        order.is_above(&first.group, &other.group) == Some(true) && order.is_spot(&other.group) != Some(true)
    };
    let has_untried_tier = if order.has_priorities() {
        order.has_below(failed.iter().map(|attempt| order.rank(&attempt.group)).min().flatten())
    } else {
        failed.iter().all(|attempt| order.is_spot(&attempt.group) != Some(false))
    };
    others.iter().any(is_after_first)
        && round.array_windows().all(is_prompt)
        && !others.iter().any(is_fallback)
        && has_untried_tier
}

impl Remedies {
    /// `None` unless the log shows when the attempts were made.
    pub fn new(rounds: &Rounds, attempts: &[Attempt], record: &Record, autoscaler: &Autoscaler) -> Option<Self> {
        let failed: Vec<&Attempt> =
            attempts.iter().filter(|own| own.has_failed() && rounds.groups.contains(&own.group)).collect();
        let (failing, timing) = (rounds.groups.len(), timing(&failed, record, autoscaler)?);
        let what_ifs = simulate::what_ifs(&Shape { failing: vec![failing, 0], working: 1 }, 1, &timing, DEFAULT_SEED);
        Some(Self { what_ifs, failing, timing })
    }
}

/// The timers that the log shows, and the autoscaler's settings for the rest.
fn timing(failed: &[&Attempt], record: &Record, autoscaler: &Autoscaler) -> Option<Timing> {
    let known = Timing::of(autoscaler);
    let seconds = |time: Duration| Duration::from_secs(time.as_secs_f64().round() as u64);
    let seen_scan = record.scan_interval.filter(|_| !autoscaler.timers.contains_key(&Timer::ScanInterval));
    let scan_interval = seen_scan.map_or(known.scan_interval, |gap| Duration::from_secs(gap.as_secs()));
    // A failure is seen at the first scan after it.
    let scans =
        |time: Duration| Duration::from_nanos_u128(time.as_nanos() - time.as_nanos() % scan_interval.as_nanos());

    let timeouts = failed.iter().filter(|own| own.outcome == Outcome::TimedOut);
    let timeout = timeouts.filter_map(|own| own.length()).min().map(scans).filter(|time| !time.is_zero());
    let mut lengths: Vec<Duration> = failed.iter().filter_map(|own| own.length()).collect();
    lengths.sort();
    let usual = scans(*lengths.get(lengths.len() / 2)?);
    let provision_time = timeout.unwrap_or(known.provision_time.max(usual));

    let mut backoffs: Vec<(&Id, Duration)> =
        failed.iter().filter_map(|own| Some((&own.group, seconds(own.backoff?)))).collect();
    backoffs.sort_by_key(|(group, _)| *group);
    let lengths = || backoffs.iter().map(|(_, length)| *length).filter(|length| !length.is_zero());
    // A group's backoff doubles until it reaches the most.
    let stops_doubling = |[(group, before), (same, after)]: &[(&Id, Duration); 2]| {
        (group == same && (*before..*before * 2).contains(after)).then_some(*after)
    };
    let most = backoffs.array_windows().filter_map(stops_doubling).max().unwrap_or(known.max_backoff);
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
