//! Many trials of the model, at each pace, to one verdict.

use std::time::Duration;

use fastrand::Rng;
use serde::Serialize;

use super::Timing;
use super::model::{Clock, Run, Shape};

const TRIALS: usize = 1000;
/// At one pace, no further trial starts after this many attempts in all.
const MOST_ATTEMPTS: u64 = 2_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Always,
    Sometimes,
    /// No trial fell back, and there are too many states to prove that none can.
    Undecided,
    Never,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Until a working group is first tried, in the trials where one is.
    pub times: Option<Times>,
    /// The seed of the median trial at the usual pace.
    typical: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Times {
    pub min: Duration,
    pub median: Duration,
    pub max: Duration,
}

/// One scale-up that fails.
pub struct Attempt {
    /// An index into the failing groups.
    pub group: usize,
    pub start: Duration,
    pub failure: Duration,
    pub backed_off_until: Duration,
}

impl Outcome {
    /// "Always" and "never" must hold at every pace.
    pub fn of(shape: &Shape, timing: &Timing, seed: u64) -> Self {
        let mut paces = timing.paces().to_vec();
        paces.dedup();
        let all: Vec<Self> = paces
            .into_iter()
            .map(|pace| at_one_pace(shape, &Clock::new(timing, pace), seed))
            .collect();
        let verdict = match (
            all.iter().map(|outcome| outcome.verdict).min(),
            all.iter().map(|outcome| outcome.verdict).max(),
        ) {
            (_, Some(Verdict::Always)) => Verdict::Always,
            (Some(verdict @ (Verdict::Never | Verdict::Undecided)), _) => verdict,
            _ => Verdict::Sometimes,
        };
        let widened = |all: Times, next: Times| Times {
            min: all.min.min(next.min),
            max: all.max.max(next.max),
            ..all
        };
        Self {
            verdict,
            times: all
                .iter()
                .filter_map(|outcome| outcome.times)
                .reduce(widened),
            typical: all[0].typical,
        }
    }

    /// Does it fall back for sure, and in time?
    pub fn is_within(&self, limit: Option<Duration>) -> bool {
        self.verdict == Verdict::Always
            && self
                .times
                .zip(limit)
                .is_none_or(|(times, limit)| times.max <= limit)
    }

    /// For finding the worst.
    pub fn badness(&self) -> (Verdict, Option<Duration>) {
        (self.verdict, self.times.map(|times| times.max))
    }

    /// The attempts of the typical trial, `most` at most, and whether it falls back after them.
    pub fn typical_attempts(
        &self,
        shape: &Shape,
        timing: &Timing,
        most: usize,
    ) -> (Vec<Attempt>, bool) {
        let clock = Clock::new(timing, timing.paces()[0]);
        let (mut run, mut rng) = (Run::new(shape, &clock), Rng::with_seed(self.typical));
        let mut attempts = Vec::new();
        loop {
            let start = clock.time(run.round());
            match run.step(&mut rng) {
                Some((group, level)) if attempts.len() < most => {
                    let failure = clock.time(run.round());
                    attempts.push(Attempt {
                        group,
                        start,
                        failure,
                        backed_off_until: failure
                            + clock.backoff(level).saturating_sub(clock.pace.lag),
                    });
                }
                step => return (attempts, step.is_none() && shape.working > 0),
            }
        }
    }
}

fn at_one_pace(shape: &Shape, clock: &Clock, seed: u64) -> Outcome {
    let blockers = shape.blockers() as u64;
    if shape.working == 0 || blockers > clock.longest_rest() {
        return Outcome {
            verdict: Verdict::Never,
            times: None,
            typical: seed,
        };
    }
    // If one pass is enough and nothing fails beside the fallback, every trial is the same but for its order.
    let trials = if blockers <= clock.shortest_rest() && shape.failing.last() == Some(&0) {
        1
    } else {
        TRIALS
    };

    let failing = shape.failing.iter().sum::<usize>() as u64;
    let horizon = 10_000 + 100 * failing;
    let (mut seeds, mut spent, mut unfinished) = (Rng::with_seed(seed), 0, 0);
    let mut finished: Vec<(u64, u64)> = Vec::new();
    while finished.len() + unfinished < trials && spent < MOST_ATTEMPTS {
        let seed = seeds.u64(..);
        let (mut run, mut rng) = (Run::new(shape, clock), Rng::with_seed(seed));
        while run.round() < horizon && run.step(&mut rng).is_some() {}
        spent += run.round() + failing;
        if run.round() < horizon {
            finished.push((run.round(), seed));
        } else {
            unfinished += 1;
        }
    }

    finished.sort_unstable();
    let Some(&(median, typical)) = finished.get(finished.len() / 2) else {
        let verdict = match Run::new(shape, clock).can_fall_back() {
            Some(true) => Verdict::Sometimes,
            Some(false) => Verdict::Never,
            None => Verdict::Undecided,
        };
        return Outcome {
            verdict,
            times: None,
            typical: seed,
        };
    };
    let times = Times {
        min: clock.time(finished[0].0),
        median: clock.time(median),
        max: clock.time(finished[finished.len() - 1].0),
    };
    Outcome {
        verdict: if unfinished == 0 {
            Verdict::Always
        } else {
            Verdict::Sometimes
        },
        times: Some(times),
        typical,
    }
}
