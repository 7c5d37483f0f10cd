//! Tracks the autoscaler's attempts to scale up a group, and matches them with their outcomes.
//!
//! An *attempt* is one request to the cloud provider for more nodes in one group. It is *open*
//! until the input shows its outcome. A *streak* is a series of attempts for the same pending pods,
//! in which each attempt was made because the previous one had failed.

use std::collections::{HashMap, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::model::observation::{Evidence, GroupId};
use crate::text::limits;

/// A failure that does not say how long it took is not attributed to an attempt older than this.
pub(crate) const MAX_ATTEMPT_DURATION: Duration = Duration::from_hours(1);
/// Several lines report the same failure, and they all appear within this time.
const SAME_FAILURE_WINDOW: Duration = Duration::from_secs(5);
/// If nothing is tried for longer than this after a failure, no pod was waiting, and the next
/// attempt is for another pod. This is shorter than the default backoff.
const MAX_PAUSE_IN_STREAK: Duration = Duration::from_mins(4);
/// The autoscaler expects a failed node for another scan or two. After that, a scan that finds no
/// candidate has found none for that node's pod either, which ends the streak.
const MAX_IDLE_SCANS_IN_STREAK: u8 = 2;

/// One request for more nodes in one group.
pub struct Attempt {
    pub group: GroupId,
    pub start_time: Option<Timestamp>,
    pub outcome: Outcome,
    /// The cloud provider's reason for a failure.
    pub reason: Option<String>,
    /// How long the group was backed off after a failure.
    pub backoff: Option<Duration>,
    /// Whether a backoff followed, even if the input does not show its length.
    pub was_backed_off: bool,
    /// The line that shows that the attempt was made.
    pub start_evidence: Arc<Evidence>,
    /// The line that shows the outcome, or `None` while the attempt is open.
    pub end_evidence: Option<Arc<Evidence>>,
    /// The attempts of one streak share this number.
    pub streak: usize,
    /// The serial number of the attempt on the same group that was still open when this one was
    /// made. The autoscaler merges such requests, so they have the same outcome.
    merged_with: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Succeeded,
    TimedOut,
    Failed,
    Unknown,
}

/// How an attempt relates to the one before it.
#[derive(Clone, Copy)]
pub(crate) enum Trigger {
    NewDecision,
    /// Balancing split one scale-up between several groups, and this is not the first of them.
    SamePlan,
}

impl Attempt {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::TimedOut | Outcome::Failed)
    }

    pub fn end_time(&self) -> Option<Timestamp> {
        self.end_evidence.as_ref()?.time
    }

    pub fn duration(&self) -> Option<Duration> {
        time_between(self.start_time, self.end_time())
    }

    fn is_open(&self) -> bool {
        self.end_evidence.is_none()
    }
}

/// The most recent attempts. Each has a serial number, which stays valid as old ones are dropped.
#[derive(Default)]
pub(crate) struct Attempts {
    recent: VecDeque<Attempt>,
    /// The number of old attempts that were dropped, which is also the serial number of the oldest
    /// remaining one.
    pub dropped_count: usize,
    /// Whether the log is verbose enough to show successes. If not, an attempt that seems open may
    /// have succeeded long ago.
    pub(super) successes_are_logged: bool,
    /// The serial number of the latest attempt on each group.
    latest_by_group: HashMap<GroupId, usize>,
    last_failure: Option<LastFailure>,
}

/// A failure after which nothing has been tried yet. The next attempt may continue its streak.
struct LastFailure {
    streak: usize,
    time: Option<Timestamp>,
    idle_scans: u8,
}

impl Attempts {
    pub(crate) fn is_empty(&self) -> bool {
        self.recent.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Attempt> {
        self.recent.iter()
    }

    /// Removes and returns the attempts. They are sorted by time if all of them have one, and stay
    /// in the order of the input otherwise.
    pub(crate) fn take_chronological(&mut self) -> Vec<Attempt> {
        let mut attempts = Vec::from(mem::take(&mut self.recent));
        if attempts.iter().all(|attempt| attempt.start_time.is_some()) {
            attempts.sort_by_key(|attempt| attempt.start_time);
        }
        attempts
    }

    /// Returns the group of the most recent attempt.
    pub(super) fn last_group(&self) -> Option<GroupId> {
        Some(Arc::clone(&self.recent.back()?.group))
    }

    /// Adds an open attempt.
    pub(super) fn start(
        &mut self,
        group: &GroupId,
        time: Option<Timestamp>,
        evidence: &Arc<Evidence>,
        trigger: Trigger,
    ) {
        let serial = self.dropped_count + self.recent.len();
        let previous_on_group = self.latest_by_group.insert(Arc::clone(group), serial);
        let merged_with = previous_on_group.filter(|&previous| self.is_known_to_be_open(previous));
        let related_attempt = match trigger {
            Trigger::SamePlan => serial.checked_sub(1),
            Trigger::NewDecision => merged_with,
        };
        // A new streak is numbered after its first attempt.
        let streak = self
            .continue_streak(time, related_attempt)
            .unwrap_or(serial);

        self.recent.push_back(Attempt {
            group: Arc::clone(group),
            start_time: time,
            outcome: Outcome::Unknown,
            reason: None,
            backoff: None,
            was_backed_off: false,
            start_evidence: Arc::clone(evidence),
            end_evidence: None,
            streak,
            merged_with,
        });
        if self.recent.len() > limits::SCALE_UP_ATTEMPTS {
            self.drop_oldest();
        }
    }

    fn is_known_to_be_open(&self, serial: usize) -> bool {
        self.successes_are_logged && self.get(serial).is_some_and(Attempt::is_open)
    }

    /// Returns the streak that an attempt at `time` continues: that of the last failure if it was
    /// recent, and otherwise that of the related attempt.
    fn continue_streak(
        &mut self,
        time: Option<Timestamp>,
        related_attempt: Option<usize>,
    ) -> Option<usize> {
        if let Some(failure) = self.last_failure.take()
            && is_within(failure.time, time, MAX_PAUSE_IN_STREAK)
        {
            return Some(failure.streak);
        }
        Some(self.get(related_attempt?)?.streak)
    }

    fn drop_oldest(&mut self) {
        let Some(oldest) = self.recent.pop_front() else {
            return;
        };
        if self.latest_by_group.get(&oldest.group) == Some(&self.dropped_count) {
            self.latest_by_group.remove(&oldest.group);
        }
        self.dropped_count += 1;
    }

    /// Prevents the next attempt from counting as a reaction to the last failure.
    pub(super) fn end_streak(&mut self) {
        self.last_failure = None;
    }

    /// Counts a scan that found no candidate for the pending pods.
    pub(super) fn count_idle_scan(&mut self) {
        let Some(failure) = &mut self.last_failure else {
            return;
        };
        failure.idle_scans += 1;
        if failure.idle_scans > MAX_IDLE_SCANS_IN_STREAK {
            self.end_streak();
        }
    }

    pub(super) fn succeed(&mut self, group: &GroupId, evidence: &Arc<Evidence>) {
        self.close_open_attempts(group, Outcome::Succeeded, evidence);
    }

    /// Ends the group's open attempt with a failure, unless that attempt is older than `max_age`.
    /// Returns the attempt whose failure the line reports, even if an earlier line has ended it.
    pub(super) fn fail(
        &mut self,
        group: &GroupId,
        outcome: Outcome,
        evidence: &Arc<Evidence>,
        max_age: Duration,
    ) -> Option<&mut Attempt> {
        let serial = *self.latest_by_group.get(group)?;
        let attempt = self.get(serial)?;
        if attempt.is_open() && is_within(attempt.start_time, evidence.time, max_age) {
            self.last_failure = Some(LastFailure {
                streak: attempt.streak,
                time: evidence.time,
                idle_scans: 0,
            });
            self.close_open_attempts(group, outcome, evidence);
        }

        let attempt = self.get_mut(serial)?;
        if attempt.has_failed() && is_within(attempt.end_time(), evidence.time, SAME_FAILURE_WINDOW)
        {
            Some(attempt)
        } else {
            None
        }
    }

    pub(super) fn mark_backed_off(&mut self, group: &GroupId) {
        if let Some(&serial) = self.latest_by_group.get(group)
            && let Some(attempt) = self.get_mut(serial)
        {
            attempt.was_backed_off = true;
        }
    }

    /// Reopens the group's latest attempts if they were closed by a success that proved false.
    pub(super) fn retract_success(&mut self, group: &GroupId) {
        let mut next = self.latest_by_group.get(group).copied();
        let success = next.and_then(|serial| self.get(serial)?.end_evidence.clone());
        while let Some(attempt) = next.and_then(|serial| self.get_mut(serial)) {
            if attempt.outcome != Outcome::Succeeded || attempt.end_evidence != success {
                break;
            }
            attempt.outcome = Outcome::Unknown;
            attempt.end_evidence = None;
            next = attempt.merged_with;
        }
    }

    /// Ends the oldest of the group's open attempts with a timeout. Each machine has a deadline of
    /// its own, so the later attempts may still succeed. Returns whether there was such an attempt.
    pub(super) fn time_out_oldest(&mut self, group: &GroupId, evidence: &Arc<Evidence>) -> bool {
        let mut oldest = None;
        let mut next = self.latest_by_group.get(group).copied();
        while let Some(attempt) = next.and_then(|serial| self.get(serial)) {
            if !attempt.is_open()
                || !is_within(attempt.start_time, evidence.time, MAX_ATTEMPT_DURATION)
            {
                break;
            }
            oldest = next;
            next = attempt.merged_with;
        }
        let Some(attempt) = oldest.and_then(|serial| self.get_mut(serial)) else {
            return false;
        };
        attempt.outcome = Outcome::TimedOut;
        attempt.reason = Some("timeout".to_owned());
        attempt.end_evidence = Some(Arc::clone(evidence));
        self.last_failure = Some(LastFailure {
            streak: attempt.streak,
            time: evidence.time,
            idle_scans: 0,
        });
        true
    }

    /// Gives the outcome to the group's latest attempt, and to all that were merged with it.
    fn close_open_attempts(&mut self, group: &GroupId, outcome: Outcome, evidence: &Arc<Evidence>) {
        let mut next = self.latest_by_group.get(group).copied();
        while let Some(serial) = next {
            match self.get_mut(serial) {
                Some(attempt) if attempt.is_open() => {
                    attempt.outcome = outcome;
                    attempt.end_evidence = Some(Arc::clone(evidence));
                    next = attempt.merged_with;
                }
                _ => break,
            }
        }
    }

    fn get(&self, serial: usize) -> Option<&Attempt> {
        self.recent.get(serial.checked_sub(self.dropped_count)?)
    }

    fn get_mut(&mut self, serial: usize) -> Option<&mut Attempt> {
        self.recent.get_mut(serial.checked_sub(self.dropped_count)?)
    }
}

/// Returns the time from `start` to `end`, or `None` if either is unknown or `end` is earlier.
pub(crate) fn time_between(start: Option<Timestamp>, end: Option<Timestamp>) -> Option<Duration> {
    start?.duration_until(end?).try_into().ok()
}

/// Returns true unless `end` is known to be more than `limit` after `start`.
fn is_within(start: Option<Timestamp>, end: Option<Timestamp>, limit: Duration) -> bool {
    time_between(start, end).is_none_or(|elapsed| elapsed <= limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line_at(minute: i64) -> Arc<Evidence> {
        let time = Timestamp::from_second(minute * 60).unwrap();
        Evidence::new(&"autoscaler.log".into(), 1, Some(time), "")
    }

    fn start(attempts: &mut Attempts, group: &str, minute: i64) {
        let line = line_at(minute);
        attempts.start(&group.into(), line.time, &line, Trigger::NewDecision);
    }

    fn fail(attempts: &mut Attempts, group: &str, minute: i64) {
        attempts.fail(
            &group.into(),
            Outcome::Failed,
            &line_at(minute),
            MAX_ATTEMPT_DURATION,
        );
    }

    fn outcomes(attempts: &Attempts) -> Vec<Outcome> {
        attempts.iter().map(|attempt| attempt.outcome).collect()
    }

    #[test]
    fn only_a_prompt_attempt_continues_a_streak() {
        let mut attempts = Attempts::default();
        start(&mut attempts, "a", 0);
        fail(&mut attempts, "a", 1);
        start(&mut attempts, "b", 2);
        fail(&mut attempts, "b", 3);
        start(&mut attempts, "c", 30);
        let streaks: Vec<usize> = attempts.iter().map(|attempt| attempt.streak).collect();
        assert_eq!(streaks, [0, 0, 2]);
    }

    #[test]
    fn open_attempts_share_an_outcome_only_if_successes_are_logged() {
        for (successes_are_logged, first_outcome) in
            [(true, Outcome::Failed), (false, Outcome::Unknown)]
        {
            let mut attempts = Attempts {
                successes_are_logged,
                ..Attempts::default()
            };
            start(&mut attempts, "a", 0);
            start(&mut attempts, "a", 1);
            fail(&mut attempts, "a", 2);
            assert_eq!(outcomes(&attempts), [first_outcome, Outcome::Failed]);
        }
    }

    #[test]
    fn a_much_later_failure_does_not_end_an_attempt() {
        let mut attempts = Attempts::default();
        start(&mut attempts, "a", 0);
        fail(&mut attempts, "a", 61);
        assert_eq!(outcomes(&attempts), [Outcome::Unknown]);
    }
}
