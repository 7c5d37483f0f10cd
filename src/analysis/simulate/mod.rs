//! Will the autoscaler give up on groups that cannot get machines, and after how long?

mod model;
mod remedy;
mod timing;

use std::cmp::Reverse;
use std::time::Duration;

use fastrand::Rng;
use serde::Serialize;

use self::model::{Clock, Run, Shape};
pub use self::remedy::{Change, WhatIf};
pub use self::timing::Timing;
use crate::model::fleet::Candidate;
use crate::model::ranking::Ranking;

pub const DEFAULT_SEED: u64 = 1;
const TRIALS: usize = 1000;
/// No further trial starts after this many attempts in all.
const MOST_ATTEMPTS: u64 = 4_000_000;

/// The groups that matter: those that fail, down to the first tier with one that works.
pub struct Scenario<'a> {
    shape: Shape,
    /// Highest tier first.
    failing: Vec<&'a Candidate<'a>>,
    working: Vec<&'a Candidate<'a>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Always,
    Sometimes,
    Never,
    /// No trial fell back, and there are too many states to prove that none can.
    Undecided,
}

#[derive(Clone, Copy, Debug)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Until a working group is first tried, in the trials where one is.
    pub times: Option<Times>,
    /// The seed of the median trial.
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
    /// Does it fall back for sure, and in time?
    pub fn is_within(&self, limit: Option<Duration>) -> bool {
        self.verdict == Verdict::Always && self.times.zip(limit).is_none_or(|(times, limit)| times.max <= limit)
    }
}

impl<'a> Scenario<'a> {
    pub fn new(ranking: &Ranking<'a>, is_unavailable: impl Fn(&Candidate<'a>) -> bool) -> Self {
        let can_grow = |&index: &usize| ranking.groups[index].can_grow();
        let mut order: Vec<usize> = (0..ranking.groups.len()).filter(can_grow).collect();
        order.sort_by_key(|&index| Reverse(ranking.rank(index)));

        let mut scenario = Self { shape: Shape::default(), failing: Vec::new(), working: Vec::new() };
        for tier in order.chunk_by(|&a, &b| ranking.rank(a) == ranking.rank(b)) {
            let (failing, working): (Vec<_>, Vec<_>) =
                tier.iter().map(|&index| &ranking.groups[index]).partition(|group| is_unavailable(group));
            scenario.shape.failing.push(failing.len());
            scenario.failing.extend(failing);
            if !working.is_empty() {
                scenario.shape.working = working.len();
                scenario.working = working;
                break;
            }
        }
        scenario
    }

    pub fn failing(&self) -> impl Iterator<Item = &'a Candidate<'a>> {
        self.failing.iter().copied()
    }

    /// The groups that it can fall back to first.
    pub fn working(&self) -> &[&'a Candidate<'a>] {
        &self.working
    }

    /// How many groups must be backed off at once.
    pub fn blockers(&self) -> usize {
        self.shape.blockers()
    }

    pub fn run(&self, timing: &Timing, seed: u64) -> Outcome {
        run(&self.shape, timing, seed)
    }

    /// The attempts of the typical trial, `most` at most, and whether it falls back after them.
    pub fn timeline(&self, timing: &Timing, outcome: &Outcome, most: usize) -> (Vec<Attempt>, bool) {
        let clock = Clock::new(timing);
        let (mut run, mut rng) = (Run::new(&self.shape, &clock), Rng::with_seed(outcome.typical));
        let mut attempts = Vec::new();
        loop {
            let start = clock.time(run.round());
            match run.step(&mut rng) {
                Some((group, level)) if attempts.len() < most => {
                    let failure = clock.time(run.round());
                    attempts.push(Attempt { group, start, failure, backed_off_until: failure + clock.backoff(level) });
                }
                step => return (attempts, step.is_none() && !self.working.is_empty()),
            }
        }
    }
}

fn run(shape: &Shape, timing: &Timing, seed: u64) -> Outcome {
    let clock = Clock::new(timing);
    if shape.working == 0 || shape.blockers() as u64 > clock.longest_rest() {
        return Outcome { verdict: Verdict::Never, times: None, typical: seed };
    }

    let horizon = 10_000 + 100 * shape.failing.iter().sum::<usize>() as u64;
    let (mut seeds, mut spent, mut unfinished) = (Rng::with_seed(seed), 0, 0);
    let mut finished: Vec<(u64, u64)> = Vec::new();
    while finished.len() + unfinished < TRIALS && spent < MOST_ATTEMPTS {
        let seed = seeds.u64(..);
        let (mut run, mut rng) = (Run::new(shape, &clock), Rng::with_seed(seed));
        while run.round() < horizon && run.step(&mut rng).is_some() {}
        spent += run.round();
        if run.round() < horizon {
            finished.push((run.round(), seed));
        } else {
            unfinished += 1;
        }
    }

    finished.sort_unstable();
    let Some(&(median, typical)) = finished.get(finished.len() / 2) else {
        let verdict = match Run::new(shape, &clock).can_fall_back() {
            Some(true) => Verdict::Sometimes,
            Some(false) => Verdict::Never,
            None => Verdict::Undecided,
        };
        return Outcome { verdict, times: None, typical: seed };
    };
    let times = Times {
        min: clock.time(finished[0].0),
        median: clock.time(median),
        max: clock.time(finished[finished.len() - 1].0),
    };
    Outcome { verdict: if unfinished == 0 { Verdict::Always } else { Verdict::Sometimes }, times: Some(times), typical }
}
