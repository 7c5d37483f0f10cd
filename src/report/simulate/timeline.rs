//! Charts one run of the simulation, which is called a *trial*.

use std::time::Duration;

use crate::analysis::simulate::{Simulation, Verdict};
use crate::report::document::{Activity, Interval, Timeline, TimelineRow};
use crate::report::names::ShortNames;
use crate::text::go::duration;

const MAX_ATTEMPTS: usize = 10_000;
/// In a trial that may never end, this many attempts show a group's backoff at its longest.
const ENDLESS_ATTEMPTS_PER_GROUP: usize = 5;
const MAX_WORKING_GROUPS: usize = 3;

/// Charts the median trial of the deciding forecast, which must have a group to fall back to.
pub(crate) fn typical_trial(simulation: &Simulation, names: &ShortNames) -> Timeline {
    let deciding = simulation.deciding_forecast();
    let every_trial_ends = deciding.outcome.verdict == Verdict::Always || deciding.risk.is_some();
    let max_attempts = if every_trial_ends {
        MAX_ATTEMPTS
    } else {
        (deciding.failing.len() * ENDLESS_ATTEMPTS_PER_GROUP).min(MAX_ATTEMPTS)
    };
    let (attempts, falls_back) =
        deciding
            .outcome
            .typical_attempts(&deciding.tier_counts, &simulation.timing, max_attempts);

    // The failing groups come first, so an attempt's group is also the index of its row.
    let working = deciding.fallback.iter().take(MAX_WORKING_GROUPS);
    let mut rows = Vec::new();
    for group in deciding.failing.iter().chain(working) {
        rows.push(TimelineRow {
            name: names.shorten(group.id).to_owned(),
            intervals: Vec::new(),
        });
    }
    for attempt in &attempts {
        rows[attempt.group].intervals.extend([
            Interval::new(Activity::Trying, attempt.start, attempt.failed_at),
            Interval::new(
                Activity::BackedOff,
                attempt.failed_at,
                attempt.backed_off_until,
            ),
        ]);
    }

    let end = attempts
        .last()
        .map_or(Duration::ZERO, |last| last.failed_at);
    let mut end_label = duration::format(end);
    if falls_back {
        let first_working = &mut rows[deciding.failing.len()];
        first_working
            .intervals
            .push(Interval::new(Activity::Success, end, end));
    } else {
        end_label += " ...";
    }
    Timeline {
        rows,
        length: end,
        start_label: "0".to_owned(),
        end_label,
        steps: attempts.len(),
        success_label: "chosen",
    }
}
