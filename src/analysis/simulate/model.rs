//! A model of the autoscaler's scale-up loop during an outage.
//!
//! Time passes in *rounds*. In each round the expander *picks* a group at random from the highest
//! tier that has one which is not backed off. If that group works, the *trial* is over. Otherwise
//! it fails at the end of the round and is backed off. Picks are exactly one round apart, so a
//! backoff comes down to a number of picks that the group skips.
//!
//! The model needs to know only how many groups fail in each tier. It numbers them from 0, highest
//! tier first.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::time::Duration;

use fastrand::Rng;

use super::timing::{Pace, Timing};

/// The exhaustive search gives up after looking at this many groups, summed over all the states
/// that it visits.
const SEARCH_BUDGET: usize = 2_000_000;

/// How many groups fail and how many work, from the highest tier down to that of the fallback.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TierCounts {
    /// The number of failing groups in each tier, highest first.
    pub failing: Vec<usize>,
    /// The number of working groups. All of them are in the last tier.
    pub working: usize,
}

impl TierCounts {
    /// Returns the number of *blockers*: the failing groups in the tiers above the fallback. All of
    /// them must be backed off at the same time before the fallback can be picked.
    pub fn blockers(&self) -> usize {
        match self.failing.split_last() {
            Some((_, higher_tiers)) if self.working > 0 => higher_tiers.iter().sum(),
            _ => self.total_failing(),
        }
    }

    pub(super) fn total_failing(&self) -> usize {
        self.failing.iter().sum()
    }
}

/// The autoscaler's timers, converted to rounds at one pace.
pub(super) struct Clock {
    pace: Pace,
    /// The backoff after a group's first failure, after its second, and so on. An index into this
    /// list is a *level*. It has only the levels that a group can reach, and the last one repeats.
    backoffs: Vec<Backoff>,
    /// A failure lengthens the group's next backoff only if that begins within this many rounds.
    reset_rounds: u64,
}

struct Backoff {
    duration: Duration,
    skipped_picks: u64,
}

impl Clock {
    pub(crate) fn new(timing: &Timing, pace: Pace) -> Self {
        let reset_rounds = pace.whole_rounds_in(timing.backoff_reset);
        let mut backoffs = Vec::new();
        let mut nominal = timing.initial_backoff;
        loop {
            // The reset timeout also ends a backoff that is still running.
            let duration = nominal.min(timing.backoff_reset);
            let skipped_picks = match duration.checked_sub(pace.lag) {
                Some(left_at_next_pick) => pace.whole_rounds_in(left_at_next_pick) + 1,
                None => 0,
            };
            backoffs.push(Backoff {
                duration,
                skipped_picks,
            });

            // The group fails again one round after the skipped picks at the earliest. If this
            // failure is forgotten by then, no higher level can be reached.
            let next = (nominal * 2).min(timing.max_backoff);
            if next == nominal || skipped_picks + 1 > reset_rounds {
                break;
            }
            nominal = next;
        }
        Self {
            pace,
            backoffs,
            reset_rounds,
        }
    }

    /// Returns the time from the first pick to the end of this many rounds.
    pub(crate) fn time_after(&self, rounds: u64) -> Duration {
        if rounds == 0 {
            return Duration::ZERO;
        }
        let later_rounds = self.pace.round.as_nanos() * u128::from(rounds - 1);
        self.pace.first_round + Duration::from_nanos_u128(later_rounds)
    }

    /// Returns the time at which the backoff for a failure ends. It began one lag before the end of
    /// the round.
    pub(crate) fn end_of_backoff(&self, failure: Failure) -> Duration {
        let duration = self.backoffs[failure.level].duration;
        self.time_after(failure.round) + duration.saturating_sub(self.pace.lag)
    }

    /// Returns how many groups can fail for the first time, one after another, before the first is
    /// picked again.
    pub(crate) fn first_backoff_picks(&self) -> u64 {
        self.backoffs[0].skipped_picks
    }

    /// Returns the most picks that any backoff skips. Only one group fails in each round, so no
    /// more groups than this are ever backed off at once.
    pub(crate) fn longest_backoff_picks(&self) -> u64 {
        let picks = self.backoffs.iter().map(|backoff| backoff.skipped_picks);
        picks.max().unwrap_or(0)
    }
}

/// One failed scale-up.
#[derive(Clone, Copy)]
pub(super) struct Failure {
    pub group: usize,
    /// The round in which it happened, counted from 1.
    pub round: u64,
    /// The level of the backoff that follows it.
    level: usize,
}

/// A group that is backed off. The derived order sorts these by the end of the backoff.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BackedOffGroup {
    /// The group can be picked again after this round.
    until_round: u64,
    group: usize,
    tier: usize,
}

/// All that matters about a group's past for the rest of a trial.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
struct GroupHistory {
    rounds_since_failure: u64,
    level: usize,
}

/// One run of the loop, in its state just before a pick.
#[derive(Clone)]
pub(super) struct Trial<'a> {
    tier_counts: &'a TierCounts,
    clock: &'a Clock,
    /// The number of rounds that have passed.
    rounds: u64,
    /// For each failing group, its latest failure.
    last_failures: Vec<Option<Failure>>,
    /// For each tier, the failing groups that are not backed off.
    ready: Vec<Vec<usize>>,
    /// The tier of the next pick: the highest that has a ready group, or else the last.
    current_tier: usize,
    /// The group whose backoff ends first is on top.
    backed_off: BinaryHeap<Reverse<BackedOffGroup>>,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(tier_counts: &'a TierCounts, clock: &'a Clock) -> Self {
        let mut ready = Vec::with_capacity(tier_counts.failing.len());
        let mut group_count = 0;
        for &count in &tier_counts.failing {
            ready.push((group_count..group_count + count).collect());
            group_count += count;
        }
        let mut trial = Self {
            tier_counts,
            clock,
            rounds: 0,
            last_failures: vec![None; group_count],
            ready,
            current_tier: 0,
            backed_off: BinaryHeap::new(),
        };
        trial.skip_exhausted_tiers();
        trial
    }

    pub(crate) fn rounds(&self) -> u64 {
        self.rounds
    }

    /// Picks a group at random and returns its failure. Returns `None` if the group works, or if
    /// there is none to pick.
    pub(crate) fn pick(&mut self, rng: &mut Rng) -> Option<Failure> {
        let failing = self.failing_choices();
        let choices = (failing + self.working_choices()).max(1);
        let choice = rng.u64(..choices as u64) as usize;
        if choice < failing {
            Some(self.fail(choice))
        } else {
            None
        }
    }

    /// Returns how many failing groups the next pick chooses among.
    fn failing_choices(&self) -> usize {
        self.ready.get(self.current_tier).map_or(0, Vec::len)
    }

    /// Returns how many working groups the next pick chooses among.
    fn working_choices(&self) -> usize {
        let is_last_tier = self.current_tier + 1 == self.ready.len();
        if is_last_tier {
            self.tier_counts.working
        } else {
            0
        }
    }

    /// Plays one round, in which the ready group at this position in the current tier fails.
    fn fail(&mut self, choice: usize) -> Failure {
        let group = self.ready[self.current_tier].swap_remove(choice);
        self.rounds += 1;
        let level = match self.history(group) {
            Some(history) => (history.level + 1).min(self.clock.backoffs.len() - 1),
            None => 0,
        };
        let failure = Failure {
            group,
            round: self.rounds,
            level,
        };
        self.last_failures[group] = Some(failure);
        self.backed_off.push(Reverse(BackedOffGroup {
            until_round: self.rounds + self.clock.backoffs[level].skipped_picks,
            group,
            tier: self.current_tier,
        }));

        self.end_expired_backoffs();
        self.skip_exhausted_tiers();
        failure
    }

    fn end_expired_backoffs(&mut self) {
        while let Some(&Reverse(next)) = self.backed_off.peek()
            && next.until_round <= self.rounds
        {
            self.backed_off.pop();
            self.ready[next.tier].push(next.group);
            self.current_tier = self.current_tier.min(next.tier);
        }
    }

    fn skip_exhausted_tiers(&mut self) {
        while self.current_tier + 1 < self.ready.len() && self.ready[self.current_tier].is_empty() {
            self.current_tier += 1;
        }
    }

    /// Returns the age and backoff level of the group's last failure. Returns `None` if the group
    /// has never failed, or if the autoscaler has forgotten its last failure.
    fn history(&self, group: usize) -> Option<GroupHistory> {
        let failure = self.last_failures[group]?;
        let rounds_since_failure = self.rounds - failure.round;
        if rounds_since_failure > self.clock.reset_rounds {
            return None;
        }
        Some(GroupHistory {
            rounds_since_failure,
            level: failure.level,
        })
    }

    /// Searches every sequence of picks for one that reaches a working group. Returns `None` if
    /// there are too many states to tell.
    pub(crate) fn can_fall_back(self) -> Option<bool> {
        let mut budget = SEARCH_BUDGET;
        let mut visited = HashSet::new();
        let mut pending = vec![self];
        while let Some(trial) = pending.pop() {
            if trial.working_choices() > 0 {
                return Some(true);
            }
            for choice in 0..trial.failing_choices() {
                budget = budget.checked_sub(trial.last_failures.len())?;
                let mut next = trial.clone();
                next.fail(choice);
                if visited.insert(next.state_key()) {
                    pending.push(next);
                }
            }
        }
        Some(false)
    }

    /// Returns a key that is equal for states with the same future. The groups of a tier are
    /// interchangeable, so the key is sorted within each tier.
    fn state_key(&self) -> Vec<Option<GroupHistory>> {
        let groups = 0..self.last_failures.len();
        let mut key: Vec<_> = groups.map(|group| self.history(group)).collect();
        let mut start = 0;
        for &count in &self.tier_counts.failing {
            key[start..start + count].sort_unstable();
            start += count;
        }
        key
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Searches for a fallback below `blockers` failing groups, whose successive backoffs skip
    /// these numbers of picks.
    fn can_fall_back(blockers: usize, skipped_picks: &[u64], reset_rounds: u64) -> Option<bool> {
        let backoffs = skipped_picks.iter().map(|&skipped_picks| Backoff {
            duration: Duration::ZERO,
            skipped_picks,
        });
        let clock = Clock {
            pace: Pace::steady(Duration::from_secs(1), Duration::ZERO),
            backoffs: backoffs.collect(),
            reset_rounds,
        };
        let tier_counts = TierCounts {
            failing: vec![blockers, 0],
            working: 1,
        };
        Trial::new(&tier_counts, &clock).can_fall_back()
    }

    #[test]
    fn a_fallback_needs_every_blocker_to_be_backed_off_at_once() {
        assert_eq!(can_fall_back(2, &[2], 100), Some(true));
        assert_eq!(can_fall_back(3, &[2], 100), Some(false));
    }

    #[test]
    fn a_backoff_grows_only_if_the_previous_failure_is_remembered() {
        assert_eq!(can_fall_back(3, &[1, 3], 100), Some(true));
        assert_eq!(can_fall_back(3, &[1, 3], 1), Some(false));
    }

    #[test]
    fn backoffs_double_up_to_the_maximum() {
        let round = Duration::from_mins(4);
        let clock = Clock::new(
            &Timing::aws_defaults(round),
            Pace::steady(round, Duration::ZERO),
        );
        let minutes_and_picks: Vec<(u64, u64)> = clock
            .backoffs
            .iter()
            .map(|backoff| (backoff.duration.as_secs() / 60, backoff.skipped_picks))
            .collect();
        assert_eq!(minutes_and_picks, [(5, 2), (10, 3), (20, 6), (30, 8)]);
    }

    #[test]
    fn groups_in_the_tier_of_the_fallback_are_not_blockers() {
        let mut tier_counts = TierCounts {
            failing: vec![2, 3, 4],
            working: 1,
        };
        assert_eq!(tier_counts.blockers(), 5);
        tier_counts.working = 0;
        assert_eq!(tier_counts.blockers(), 9);
    }
}
