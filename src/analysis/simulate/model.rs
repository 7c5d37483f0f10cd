//! The autoscaler's loop, in rounds.
//!
//! At one pace, picks are exactly one round apart, so a backoff comes down to the number of picks
//! that a group sits out.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::time::Duration;

use fastrand::Rng;

use super::Timing;
use super::timing::Pace;

/// `can_fall_back` gives up after looking at this many groups, over all states.
const SEARCH_BUDGET: usize = 2_000_000;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    /// How many groups fail in each tier, highest first.
    pub failing: Vec<usize>,
    /// How many work, all of them in the last tier.
    pub working: usize,
}

impl Shape {
    pub fn blockers(&self) -> usize {
        self.failing
            .iter()
            .rev()
            .skip(usize::from(self.working > 0))
            .sum()
    }
}

pub(super) struct Clock {
    pub pace: Pace,
    /// After the first failure, the second and so on: the backoff, and the picks that it covers.
    /// Only those that a group can reach; the last one repeats.
    levels: Vec<(Duration, u64)>,
    /// A failure counts towards the next backoff for this many rounds.
    memory: u64,
}

impl Clock {
    pub fn new(timing: &Timing, pace: Pace) -> Self {
        let rounds_in =
            |duration: Duration| (duration.as_nanos() / pace.stretched_round.as_nanos()) as u64;
        let memory = rounds_in(timing.backoff_reset);
        let mut levels = Vec::new();
        let mut backoff = timing.initial_backoff;
        loop {
            // The reset forgets a running backoff too.
            let effective = backoff.min(timing.backoff_reset);
            let rest = effective
                .checked_sub(pace.lag)
                .map_or(0, |left| rounds_in(left) + 1);
            levels.push((effective, rest));
            let next = (backoff * 2).min(timing.max_backoff);
            // The next failure comes a round after the rest at the earliest.
            if next == backoff || rest + 1 > memory {
                return Self {
                    pace,
                    levels,
                    memory,
                };
            }
            backoff = next;
        }
    }

    pub fn time(&self, round: u64) -> Duration {
        round.checked_sub(1).map_or(Duration::ZERO, |later| {
            self.pace.first_round
                + Duration::from_nanos_u128(self.pace.round.as_nanos() * u128::from(later))
        })
    }

    pub fn backoff(&self, level: usize) -> Duration {
        self.levels[level].0
    }

    /// So many groups can fail one after the other before the first of them is back.
    pub fn shortest_rest(&self) -> u64 {
        self.levels[0].1
    }

    /// One group fails each round, so no more than this many are ever backed off at once.
    pub fn longest_rest(&self) -> u64 {
        self.levels.iter().map(|&(_, rest)| rest).max().unwrap_or(0)
    }
}

#[derive(Clone, Copy)]
struct Failure {
    round: u64,
    level: usize,
}

/// The state just before a pick. Groups are numbered through the tiers, highest first.
#[derive(Clone)]
pub(super) struct Run<'a> {
    shape: &'a Shape,
    clock: &'a Clock,
    round: u64,
    last_failures: Vec<Option<Failure>>,
    /// For each tier, its groups that are not backed off.
    ready: Vec<Vec<usize>>,
    /// The highest tier with a candidate, or else the last.
    top: usize,
    /// The round in which a group is ready again, that group, and its tier.
    resting: BinaryHeap<Reverse<(u64, usize, usize)>>,
}

impl<'a> Run<'a> {
    pub fn new(shape: &'a Shape, clock: &'a Clock) -> Self {
        let mut groups = 0..;
        let ready: Vec<Vec<usize>> = shape
            .failing
            .iter()
            .map(|&count| groups.by_ref().take(count).collect())
            .collect();
        let mut run = Self {
            shape,
            clock,
            round: 0,
            last_failures: vec![None; groups.start],
            ready,
            top: 0,
            resting: BinaryHeap::new(),
        };
        run.find_top();
        run
    }

    pub fn round(&self) -> u64 {
        self.round
    }

    fn find_top(&mut self) {
        while self.top + 1 < self.ready.len() && self.ready[self.top].is_empty() {
            self.top += 1;
        }
    }

    /// How many failing groups the expander picks among, and how many working ones.
    fn choices(&self) -> (usize, usize) {
        let is_last = self.top + 1 == self.ready.len();
        (
            self.ready.get(self.top).map_or(0, Vec::len),
            if is_last { self.shape.working } else { 0 },
        )
    }

    /// Picks a group. Gives it and its backoff level if it fails, and `None` if it works or there is none.
    pub fn step(&mut self, rng: &mut Rng) -> Option<(usize, usize)> {
        let (failing, working) = self.choices();
        let slot = rng.u64(..(failing + working).max(1) as u64) as usize;
        (slot < failing).then(|| self.fail(slot))
    }

    fn fail(&mut self, slot: usize) -> (usize, usize) {
        let group = self.ready[self.top].swap_remove(slot);
        self.round += 1;
        let level = self
            .remembered(group)
            .map_or(0, |last| (last.level + 1).min(self.clock.levels.len() - 1));
        self.last_failures[group] = Some(Failure {
            round: self.round,
            level,
        });
        self.resting.push(Reverse((
            self.round + self.clock.levels[level].1,
            group,
            self.top,
        )));

        while let Some(&Reverse((_, group, tier))) = self
            .resting
            .peek()
            .filter(|Reverse((due, ..))| *due <= self.round)
        {
            self.resting.pop();
            self.ready[tier].push(group);
            self.top = self.top.min(tier);
        }
        self.find_top();
        (group, level)
    }

    fn remembered(&self, group: usize) -> Option<Failure> {
        self.last_failures[group].filter(|last| self.round - last.round <= self.clock.memory)
    }

    /// Does any sequence of picks reach a working group? `None` if there are too many states to tell.
    pub fn can_fall_back(self) -> Option<bool> {
        let mut budget = SEARCH_BUDGET;
        let mut seen = HashSet::new();
        let mut open = vec![self];
        while let Some(run) = open.pop() {
            let (failing, working) = run.choices();
            if working > 0 {
                return Some(true);
            }
            for slot in 0..failing {
                budget = budget.checked_sub(run.last_failures.len())?;
                let mut next = run.clone();
                next.fail(slot);
                if seen.insert(next.state_key()) {
                    open.push(next);
                }
            }
        }
        Some(false)
    }

    /// All that decides the future. The groups of a tier are interchangeable, so each tier is sorted.
    fn state_key(&self) -> Vec<Option<(u64, usize)>> {
        let state = |group: usize| {
            self.remembered(group)
                .map(|last| (self.round - last.round, last.level))
        };
        let mut state_key: Vec<_> = (0..self.last_failures.len()).map(state).collect();
        let mut start = 0;
        for &count in &self.shape.failing {
            state_key[start..start + count].sort_unstable();
            start += count;
        }
        state_key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn can_fall_back(failing: usize, rests: &[u64], memory: u64) -> Option<bool> {
        let round = Duration::from_secs(1);
        let pace = Pace {
            first_round: round,
            round,
            stretched_round: round,
            lag: Duration::ZERO,
        };
        let clock = Clock {
            pace,
            levels: rests.iter().map(|&rest| (Duration::ZERO, rest)).collect(),
            memory,
        };
        Run::new(
            &Shape {
                failing: vec![failing, 0],
                working: 1,
            },
            &clock,
        )
        .can_fall_back()
    }

    #[test]
    fn a_fallback_needs_every_group_to_rest_at_once() {
        assert_eq!(
            [2, 3].map(|failing| can_fall_back(failing, &[2], 100)),
            [Some(true), Some(false)]
        );
    }

    #[test]
    fn a_longer_rest_counts_only_if_the_failure_before_is_remembered() {
        assert_eq!(
            [100, 1].map(|memory| can_fall_back(3, &[1, 3], memory)),
            [Some(true), Some(false)]
        );
    }
}
