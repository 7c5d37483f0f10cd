//! Changes that would make a fallback quicker, each with its simulated result.

use std::time::Duration;

use super::model::Shape;
use super::timing::QUICK_FAILURE;
use super::{Outcome, Scenario, Timing, run};

/// Less than the last of these leaves a healthy node no time to join.
const PROVISION_MINUTES: [u64; 4] = [10, 5, 3, 2];

#[derive(Clone, Copy, Debug)]
pub enum Change {
    Nothing,
    /// The failing groups above the fallback become one.
    OneGroup,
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

impl Scenario<'_> {
    /// Things as they are, then each change that applies.
    pub fn what_ifs(&self, timing: &Timing, seed: u64) -> Vec<WhatIf> {
        let mut changes = vec![Change::Nothing];
        if !self.working.is_empty() && self.blockers() > 0 {
            // One pass through the groups is enough if the first is still backed off when the last fails.
            let pass =
                |fails_after: Duration| Timing { fails_after, ..*timing }.round() * (self.failing.len() as u32 - 1);
            changes.extend((self.blockers() > 1).then_some(Change::OneGroup));

            let shorter =
                PROVISION_MINUTES.map(Duration::from_mins).into_iter().filter(|&time| time < timing.provision_time);
            let enough = shorter.clone().find(|&time| pass(time) <= timing.initial_backoff);
            changes.extend(enough.or(shorter.min()).map(Change::ProvisionTime));

            let longest = pass(timing.fails_after.max(timing.provision_time));
            let backoff = Duration::from_mins(longest.as_secs() / 60 + 1);
            let reset = (backoff > timing.backoff_reset).then_some(backoff);
            let is_needed =
                longest > timing.initial_backoff.min(timing.backoff_reset) && i64::try_from(backoff.as_nanos()).is_ok();
            changes.extend(is_needed.then_some(Change::InitialBackoff(backoff.max(timing.initial_backoff), reset)));
        }
        let what_if = |change: Change| {
            let outcome = |fails_after: Duration| self.after(change, Timing { fails_after, ..*timing }, seed);
            WhatIf { change, outcomes: timing.failure_times().into_iter().map(outcome).collect() }
        };
        changes.into_iter().map(what_if).collect()
    }

    fn after(&self, change: Change, mut timing: Timing, seed: u64) -> Outcome {
        let mut shape = self.shape.clone();
        match change {
            Change::Nothing => {}
            Change::OneGroup => shape = Shape { failing: vec![1, self.failing.len() - self.blockers()], ..shape },
            Change::ProvisionTime(time) => timing.fails_after = timing.fails_after.min(time),
            Change::InitialBackoff(backoff, reset) => {
                timing.initial_backoff = backoff;
                timing.backoff_reset = reset.unwrap_or(timing.backoff_reset);
            }
        }
        run(&shape, &timing, seed)
    }
}
