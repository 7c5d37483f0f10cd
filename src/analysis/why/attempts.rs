//! Each attempt to grow a group, and what came of it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::model::observation::{Evidence, Id};
use crate::text::limits;

/// Where only a later line shows that a group is backed off, it is of no attempt older than this.
const LONGEST_ATTEMPT: Duration = Duration::from_hours(1);
/// One failure is told by several lines, within this time.
const SAME_FAILURE: Duration = Duration::from_secs(5);

pub struct Attempt {
    pub group: Id,
    pub time: Option<Timestamp>,
    pub evidence: Arc<Evidence>,
    pub outcome: Outcome,
    /// The line that shows the outcome.
    pub ending: Option<Arc<Evidence>>,
    /// The cloud's words for a failure.
    pub reason: Option<String>,
    pub backoff: Option<Duration>,
    /// Attempts with one number followed each other with no success or restart in between.
    pub streak: usize,
    /// The number of the attempt before it on this group.
    previous: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Succeeded,
    TimedOut,
    Failed,
    Unknown,
}

/// The latest attempts. Each has a number, which counts the dropped ones too.
#[derive(Default)]
pub struct Attempts {
    pub list: VecDeque<Attempt>,
    pub dropped: usize,
    latest: HashMap<Id, usize>,
    streak: usize,
}

/// `None` if a time is not known, or if they are the wrong way round.
pub fn between(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<Duration> {
    from?.duration_until(to?).try_into().ok()
}

impl Attempt {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::TimedOut | Outcome::Failed)
    }

    pub fn end(&self) -> Option<Timestamp> {
        self.ending.as_ref()?.time
    }

    pub fn length(&self) -> Option<Duration> {
        between(self.time, self.end())
    }
}

impl Attempts {
    pub fn begin(&mut self, group: &Id, time: Option<Timestamp>, evidence: &Arc<Evidence>) {
        // Logs that overlap tell an attempt twice.
        if self
            .latest(group)
            .is_some_and(|last| time.is_some() && last.time == time && last.evidence.file != evidence.file)
        {
            return;
        }
        let previous = self.latest.insert(Arc::clone(group), self.dropped + self.list.len());
        self.list.push_back(Attempt {
            group: Arc::clone(group),
            time,
            evidence: Arc::clone(evidence),
            outcome: Outcome::Unknown,
            ending: None,
            reason: None,
            backoff: None,
            streak: self.streak,
            previous,
        });
        if self.list.len() > limits::ATTEMPTS
            && let Some(oldest) = self.list.pop_front()
        {
            if self.latest.get(&oldest.group) == Some(&self.dropped) {
                self.latest.remove(&oldest.group);
            }
            self.dropped += 1;
        }
    }

    pub fn end_streak(&mut self) {
        self.streak += 1;
    }

    /// The autoscaler joins a group's requests into one, so its success is that of them all.
    pub fn succeed(&mut self, group: &Id, evidence: &Arc<Evidence>) {
        self.end_streak();
        let mut next = self.latest.get(group).copied();
        while let Some(attempt) = next.and_then(|number| self.get(number)).filter(|own| own.ending.is_none()) {
            (attempt.outcome, attempt.ending) = (Outcome::Succeeded, Some(Arc::clone(evidence)));
            next = attempt.previous;
        }
    }

    /// Ends the group's open attempt, and gives the attempt that this line tells the failure of.
    pub fn fail(&mut self, group: &Id, outcome: Outcome, evidence: &Arc<Evidence>) -> Option<&mut Attempt> {
        let attempt = self.latest(group)?;
        if attempt.ending.is_none() {
            (attempt.outcome, attempt.ending) = (outcome, Some(Arc::clone(evidence)));
        }
        let is_same = between(attempt.end(), evidence.time).is_none_or(|gap| gap <= SAME_FAILURE);
        (attempt.has_failed() && is_same).then_some(attempt)
    }

    /// For a line that only shows the group to be backed off, as an excerpt may have no other.
    pub fn fail_if_recent(&mut self, group: &Id, evidence: &Arc<Evidence>) {
        let age = self.latest(group).and_then(|attempt| between(attempt.time, evidence.time));
        if age.is_none_or(|age| age <= LONGEST_ATTEMPT) {
            self.fail(group, Outcome::Failed, evidence);
        }
    }

    fn latest(&mut self, group: &Id) -> Option<&mut Attempt> {
        self.get(*self.latest.get(group)?)
    }

    fn get(&mut self, number: usize) -> Option<&mut Attempt> {
        self.list.get_mut(number.checked_sub(self.dropped)?)
    }
}
