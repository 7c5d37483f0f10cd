//! Changes that would make a fallback quicker, each with its simulated result.

use std::time::Duration;

use super::timing::QUICK_FAILURE;
use super::{Outcome, Shape, Timing};

/// Less than the last of these leaves a healthy node no time to join.
const PROVISION_MINUTES: [u64; 4] = [10, 5, 3, 2];

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Nothing,
    /// The failing groups above the fallback become this many.
    FewerGroups(usize),
    ProvisionTime(Duration),
    /// The reset timeout is given only if it has to grow as well.
    InitialBackoff(Duration, Option<Duration>),
}

pub struct WhatIf {
    pub change: Change,
    /// One for each of `Timing::failure_times`.
    pub outcomes: Vec<Outcome>,
}

impl Timing {
    /// The failure time that decides the verdict, then the one to show beside it, if there is one.
    pub fn failure_times(&self) -> Vec<Duration> {
        let other = if self.fails_after == self.provision_time {
            QUICK_FAILURE.min(self.provision_time)
        } else {
            self.provision_time
        };
        let mut times = vec![self.fails_after, other];
        times.dedup();
        times
    }
}

/// Things as they are, then each change that applies. The groups above the fallback could be as few as `fewest`.
pub fn what_ifs(shape: &Shape, fewest: usize, timing: &Timing, seed: u64) -> Vec<WhatIf> {
    let mut changes = vec![Change::Nothing];
    if shape.working > 0 && shape.blockers() > 0 {
        if shape.blockers() > fewest {
            changes.push(Change::FewerGroups(fewest));
        }
        let pass = |time: Duration| {
            Timing {
                fails_after: time,
                provision_time: time,
                ..*timing
            }
            .backoff_for_one_pass(shape.failing.iter().sum())
        };

        let shorter = PROVISION_MINUTES
            .map(Duration::from_mins)
            .into_iter()
            .filter(|&time| time < timing.provision_time);
        let enough = shorter
            .clone()
            .find(|&time| pass(time) <= timing.initial_backoff);
        changes.extend(enough.or(shorter.min()).map(Change::ProvisionTime));

        let longest = pass(timing.fails_after.max(timing.provision_time));
        let backoff = Duration::from_mins(longest.as_secs() / 60 + 1);
        let reset = (backoff > timing.backoff_reset).then_some(backoff);
        let is_needed = longest > timing.initial_backoff.min(timing.backoff_reset)
            && i64::try_from(backoff.as_nanos()).is_ok();
        let has_flag = timing.version.minor().is_none_or(|minor| minor >= 25);
        if is_needed && has_flag {
            changes.push(Change::InitialBackoff(
                backoff.max(timing.initial_backoff),
                reset,
            ));
        }
    }
    let what_if = |change: Change| {
        let outcome = |fails_after: Duration| {
            after(
                change,
                shape.clone(),
                Timing {
                    fails_after,
                    ..*timing
                },
                seed,
            )
        };
        WhatIf {
            change,
            outcomes: timing.failure_times().into_iter().map(outcome).collect(),
        }
    };
    changes.into_iter().map(what_if).collect()
}

fn after(change: Change, mut shape: Shape, mut timing: Timing, seed: u64) -> Outcome {
    match change {
        Change::Nothing => {}
        Change::FewerGroups(count) => {
            shape.failing = vec![count, shape.failing.last().copied().unwrap_or(0)]
        }
        Change::ProvisionTime(time) => {
            (timing.provision_time, timing.fails_after) = (time, timing.fails_after.min(time))
        }
        Change::InitialBackoff(backoff, reset) => {
            timing.initial_backoff = backoff;
            timing.backoff_reset = reset.unwrap_or(timing.backoff_reset);
        }
    }
    Outcome::of(&shape, &timing, seed)
}
