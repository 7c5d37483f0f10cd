//! Each attempt to grow a group, and what came of it.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::model::observation::{Evidence, Id};
use crate::text::limits;

/// A failure that does not say how long it took is of no attempt older than this.
pub const LONGEST_ATTEMPT: Duration = Duration::from_hours(1);
/// One failure is told by several lines, within this time.
const SAME_FAILURE: Duration = Duration::from_secs(5);
/// After a longer pause no pod was waiting, so the next attempt is for another one. It is less than the default
/// backoff.
const LONGEST_PAUSE: Duration = Duration::from_mins(4);
/// A failed node counts as coming for a scan or two. After that, a scan that finds no group speaks of its pod too.
const MOST_IDLE_SCANS: u8 = 2;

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
    /// Attempts share this number if each was made because the one before had failed.
    pub streak: usize,
    /// The number of the attempt on this group that was still open when this one was made.
    joined: Option<usize>,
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
    /// If successes are not logged, an attempt that seems open may be long over.
    pub shows_successes: bool,
    latest: HashMap<Id, usize>,
    unanswered: Option<Failure>,
}

/// A failure after which nothing has been tried yet.
struct Failure {
    streak: usize,
    time: Option<Timestamp>,
    idle_scans: u8,
}

/// `None` if a time is not known, or if they are the wrong way round.
pub fn between(from: Option<Timestamp>, to: Option<Timestamp>) -> Option<Duration> {
    from?.duration_until(to?).try_into().ok()
}

impl Attempt {
    pub fn has_failed(&self) -> bool {
        matches!(self.outcome, Outcome::TimedOut | Outcome::Failed)
    }

    fn is_open(&self) -> bool {
        self.ending.is_none()
    }

    pub fn end(&self) -> Option<Timestamp> {
        self.ending.as_ref()?.time
    }

    pub fn length(&self) -> Option<Duration> {
        between(self.time, self.end())
    }
}

impl Attempts {
    /// With balancing, one decision makes several attempts. All but the first are `alongside` it.
    pub fn begin(
        &mut self,
        group: &Id,
        time: Option<Timestamp>,
        evidence: &Arc<Evidence>,
        alongside: bool,
    ) {
        let number = self.dropped + self.list.len();
        let previous = self.latest.insert(Arc::clone(group), number);
        let joined = previous.filter(|&number| {
            self.shows_successes && self.get(number).is_some_and(Attempt::is_open)
        });
        let is_prompt =
            |failure: &Failure| between(failure.time, time).is_none_or(|gap| gap <= LONGEST_PAUSE);
        let answered = self
            .unanswered
            .take()
            .filter(is_prompt)
            .map(|failure| failure.streak);
        let sibling = if alongside {
            number.checked_sub(1)
        } else {
            joined
        };
        let streak = answered
            .or_else(|| Some(self.get(sibling?)?.streak))
            .unwrap_or(number);
        self.list.push_back(Attempt {
            group: Arc::clone(group),
            time,
            evidence: Arc::clone(evidence),
            outcome: Outcome::Unknown,
            ending: None,
            reason: None,
            backoff: None,
            streak,
            joined,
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
        self.unanswered = None;
    }

    /// For a scan that found no group for the pods that were waiting.
    pub fn idle(&mut self) {
        self.unanswered.take_if(|failure| {
            failure.idle_scans += 1;
            failure.idle_scans > MOST_IDLE_SCANS
        });
    }

    /// The autoscaler joins a group's open requests into one, so its outcome is that of them all.
    pub fn end(&mut self, group: &Id, outcome: Outcome, evidence: &Arc<Evidence>) {
        let mut next = self.latest.get(group).copied();
        while let Some(attempt) = next
            .and_then(|number| self.get_mut(number))
            .filter(|attempt| attempt.is_open())
        {
            (attempt.outcome, attempt.ending) = (outcome, Some(Arc::clone(evidence)));
            next = attempt.joined;
        }
    }

    /// Gives the attempt that this line tells the failure of. An open one is ended, unless it is older than `longest`.
    pub fn fail(
        &mut self,
        group: &Id,
        outcome: Outcome,
        evidence: &Arc<Evidence>,
        longest: Duration,
    ) -> Option<&mut Attempt> {
        let number = *self.latest.get(group)?;
        let attempt = self.get(number)?;
        if attempt.is_open()
            && between(attempt.time, evidence.time).is_none_or(|age| age <= longest)
        {
            self.unanswered = Some(Failure {
                streak: attempt.streak,
                time: evidence.time,
                idle_scans: 0,
            });
            self.end(group, outcome, evidence);
        }
        let attempt = self.get_mut(number)?;
        let is_same = between(attempt.end(), evidence.time).is_none_or(|gap| gap <= SAME_FAILURE);
        (attempt.has_failed() && is_same).then_some(attempt)
    }

    fn get(&self, number: usize) -> Option<&Attempt> {
        self.list.get(number.checked_sub(self.dropped)?)
    }

    fn get_mut(&mut self, number: usize) -> Option<&mut Attempt> {
        self.list.get_mut(number.checked_sub(self.dropped)?)
    }
}
