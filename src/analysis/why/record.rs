//! Folds any number of observations into a record of bounded size. It knows no priorities and judges nothing.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use jiff::Timestamp;

use super::attempts::{Attempt, Attempts, LONGEST_ATTEMPT, Outcome, between};
use super::errors::Errors;
use crate::model::observation::{Evidence, Fact, Id, Observation, Obstacle};
use crate::model::version::Version;
use crate::text::limits;

/// Lines that are further apart than this are not of one decision.
const LONGEST_DECISION: Duration = Duration::from_mins(5);

/// A failure is told in a scan or two, and then its machines are given up.
const MOST_TELLINGS: u8 = 2;

/// Something that may be a cause.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Symptom {
    Rejected,
    Forbidden,
    OtherExpander,
    /// A whole decision without a word from the priority expander.
    Unranked,
    NoneRanked,
    Unmatched(Id),
    Failed(Id),
    /// What won instead is `None` if the log does not say.
    PassedOver {
        group: Id,
        obstacle: Obstacle,
        instead: Option<Choice>,
    },
    NotTriggered(Obstacle),
    Limited,
    /// Pods waited, and no group was so much as looked at.
    NoGroup,
    NoTemplate(Id),
    /// With the cloud's reason for a failure.
    CloudSaid(Id),
    CloudRecordDenied,
    Waiting(Id),
    Undeletable(Id),
    /// The same machines failed in scan after scan, with no attempt between.
    KeepsFailing(Id),
    Garbled,
    Structured,
    /// Balancing gave nodes to another group than the winner. Whether that tied with it is known from verbosity 2.
    Diverted {
        winner: Id,
        receiver: Id,
        is_tied: Option<bool>,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Choice {
    Group(Id),
    Nothing,
}

/// The first time that a sign was seen.
pub struct Sighting {
    pub evidence: Vec<Arc<Evidence>>,
    /// The autoscaler's reason, where it gives one.
    pub detail: String,
}

#[derive(Default)]
pub struct Record {
    pub attempts: Attempts,
    pub signs: IndexMap<Symptom, Sighting>,
    /// There were more signs than the limit.
    pub lacks_signs: bool,
    /// The first and the last time seen.
    pub span: Option<(Timestamp, Timestamp)>,
    pub version: Option<Version>,
    /// The shortest time seen between two scans.
    pub scan_interval: Option<Duration>,
    pub has_facts: bool,
    pub scans: u64,
    pub errors: Errors,
    /// A log has lines of verbosity 4.
    pub is_verbose: bool,
    pub shows_expander_at_work: bool,
    last_scan: Option<Timestamp>,
    last_line: Option<Timestamp>,
    /// The flag, while it puts another expander first. One that is changed before any decision has done no harm.
    other_expander: Option<(String, Arc<Evidence>)>,
    decision: Decision,
    /// The line of the rejection whose reason is still coming.
    rejection_line: Option<u64>,
    /// The group whose record in the cloud is being told.
    cloud_record: Option<Id>,
    /// How often each group has failed since the last attempt on any.
    failures: HashMap<Id, u8>,
}

/// What one scan has said so far about which group to grow.
#[derive(Default)]
struct Decision {
    /// How many of the two lines that open a decision at verbosity 4 were seen.
    openings: u8,
    passed_over: HashMap<Id, (Obstacle, Arc<Evidence>)>,
    has_expander_line: bool,
    top: HashSet<Id>,
    winner: Option<(Id, Arc<Evidence>)>,
    balancing: Option<Arc<Evidence>>,
    plan: Option<(Vec<Id>, Arc<Evidence>)>,
    has_attempt: bool,
}

impl Record {
    /// Takes the next line of a log.
    pub fn observe(&mut self, Observation { fact, evidence }: Observation) {
        self.has_facts |= fact.is_distinctive();
        self.is_verbose |= matches!(fact, Fact::Scan | Fact::Deciding | Fact::Loaded);
        self.attempts.shows_successes |= fact == Fact::Scan;
        if let Some(time) = evidence.time {
            self.span = Some(self.span.map_or((time, time), |(first, last)| {
                (first.min(time), last.max(time))
            }));
        }
        let follows_winner = matches!(
            fact,
            Fact::Balancing
                | Fact::Plan(_)
                | Fact::Attempt(_)
                | Fact::Forbidden
                | Fact::Error(_)
                | Fact::Garbled
        );
        let pause = between(
            mem::replace(&mut self.last_line, evidence.time),
            evidence.time,
        );
        if fact == Fact::Scan
            || pause > Some(LONGEST_DECISION)
            || (self.decision.winner.is_some() && !follows_winner)
        {
            self.close_decision();
        }
        self.decision.has_expander_line |= matches!(
            fact,
            Fact::Loaded | Fact::Rejected(_) | Fact::Unmatched(_) | Fact::NoneRanked | Fact::Top(_)
        );
        if matches!(fact, Fact::Loaded | Fact::Top(_)) {
            self.shows_expander_at_work = true;
            self.signs.shift_remove(&Symptom::Forbidden);
        }
        self.add(fact, evidence);
    }

    /// Has a log told of any choice among the groups?
    pub fn has_decisions(&self) -> bool {
        let is_choice = |sign: &Symptom| matches!(sign, Symptom::PassedOver { .. });
        !self.attempts.list.is_empty()
            || self.decision.winner.is_some()
            || self.signs.keys().any(is_choice)
    }

    /// Takes events, after the logs. Attempts come from the best source that has any: a log, events, or their table.
    pub fn observe_events(&mut self, mut events: Vec<Observation>) {
        self.close_decision();
        self.note_other_expander();
        let mut seen = HashSet::new();
        events.retain(|event| seen.insert((event.evidence.time, event.evidence.text.clone())));
        events.sort_by_key(|event| event.evidence.time);
        let (timed, untimed) = events
            .into_iter()
            .partition(|event| event.evidence.time.is_some());
        for source in [timed, untimed] {
            self.observe_source(source);
        }
    }

    fn observe_source(&mut self, events: Vec<Observation>) {
        let better = mem::take(&mut self.attempts);
        for event in events {
            // Without its time, nothing shows that an event answers the one before it.
            if event.evidence.time.is_none() {
                self.attempts.end_streak();
            }
            self.observe(event);
        }
        self.close_decision();
        if !better.list.is_empty() {
            self.attempts = better;
        }
    }

    fn add(&mut self, fact: Fact, line: Arc<Evidence>) {
        match fact {
            Fact::Started(version) => {
                self.close_decision();
                (self.version, self.last_scan) = (Some(version), None);
                self.attempts.end_streak();
            }
            Fact::Expanders(chain) => {
                self.other_expander =
                    (chain.split(',').next() != Some("priority")).then_some((chain, line));
            }
            Fact::Forbidden => self.note(Symptom::Forbidden, [&line], ""),
            Fact::Scan => {
                let gap = between(mem::replace(&mut self.last_scan, line.time), line.time);
                self.scan_interval = self
                    .scan_interval
                    .into_iter()
                    .chain(gap.filter(|gap| gap.as_secs() > 0))
                    .min();
                self.decision.openings = 1;
                self.scans += 1;
            }
            Fact::Succeeded(group) => self.attempts.end(&group, Outcome::Succeeded, &line),
            Fact::TimedOut(group, length) => {
                let longest = length.map_or(LONGEST_ATTEMPT, |waited| {
                    waited.saturating_add(Duration::from_mins(1))
                });
                if self
                    .attempts
                    .fail(&group, Outcome::TimedOut, &line, longest)
                    .is_none()
                {
                    let start = line
                        .time
                        .zip(length)
                        .and_then(|(end, length)| end.checked_sub(length).ok());
                    self.attempts.begin(&group, start, &line, false);
                    self.attempts
                        .fail(&group, Outcome::TimedOut, &line, longest);
                }
                self.fail(&group, Outcome::TimedOut, &line, "timeout");
            }
            Fact::Failed(group, reason) => {
                self.fail(&group, Outcome::Failed, &line, &reason);
                let count = self
                    .failures
                    .get(&group)
                    .map_or(1, |count| count.saturating_add(1));
                if count > MOST_TELLINGS && self.scans > 0 {
                    self.note(Symptom::KeepsFailing(Arc::clone(&group)), [&line], "");
                }
                if self.failures.len() < limits::SIGNS {
                    self.failures.insert(group, count);
                }
            }
            Fact::CloudRecord(group) => self.cloud_record = Some(group),
            Fact::CloudReason(reason) => {
                if let Some(group) = self.cloud_record.take() {
                    self.note(Symptom::CloudSaid(group), [&line], &reason);
                }
            }
            Fact::CloudRecordDenied => self.note(Symptom::CloudRecordDenied, [&line], ""),
            Fact::NoTemplate(group, reason) => {
                self.note(Symptom::NoTemplate(group), [&line], &reason)
            }
            Fact::Waiting(group) => self.note(Symptom::Waiting(group), [&line], ""),
            Fact::Undeletable(group) => self.note(Symptom::Undeletable(group), [&line], ""),
            Fact::Error(gravity) => self.errors.add(gravity, &line, self.scans),
            Fact::Echo(fact) => self.add(*fact, line),
            Fact::Garbled => self.note(Symptom::Garbled, [&line], ""),
            Fact::Structured => self.note(Symptom::Structured, [&line], ""),
            Fact::BackoffBegan {
                group,
                length,
                code,
            } => {
                let outcome = if code == "timeout" {
                    Outcome::TimedOut
                } else {
                    Outcome::Failed
                };
                if let Some(attempt) = self.fail(&group, outcome, &line, &code) {
                    attempt.backoff = length;
                }
            }
            Fact::Refused(reason) => {
                let Some(group) = self
                    .attempts
                    .list
                    .back()
                    .map(|attempt| Arc::clone(&attempt.group))
                else {
                    return;
                };
                if let Some(attempt) =
                    self.attempts
                        .fail(&group, Outcome::Failed, &line, LONGEST_ATTEMPT)
                {
                    attempt.reason = Some(reason.clone());
                    self.note(Symptom::Failed(group), [&line], &reason);
                }
            }
            Fact::Deciding => self.decision.openings = self.decision.openings.saturating_add(1),
            Fact::PassedOver(group, obstacle) => {
                // An excerpt may have no other line that shows the failure.
                if obstacle == Obstacle::BackedOff {
                    self.attempts
                        .fail(&group, Outcome::Failed, &line, LONGEST_ATTEMPT);
                }
                if self.decision.passed_over.len() >= limits::SIGNS {
                    self.close_decision();
                }
                self.decision.passed_over.insert(group, (obstacle, line));
            }
            Fact::Limited => self.note(Symptom::Limited, [&line], ""),
            Fact::NoCandidate => {
                if self.decision.openings == 2 && self.decision.passed_over.is_empty() {
                    self.note(Symptom::NoGroup, [&line], "");
                }
                self.attempts.idle();
                self.note_passed_over(Some((Choice::Nothing, &line)));
                self.decision = Decision::default();
            }
            Fact::NotTriggered(obstacles) if obstacles.is_empty() => {
                self.note(Symptom::NoGroup, [&line], "")
            }
            Fact::NotTriggered(obstacles) => {
                obstacles
                    .into_iter()
                    .for_each(|obstacle| self.note(Symptom::NotTriggered(obstacle), [&line], ""));
            }
            Fact::Loaded => {}
            Fact::Rejected(reason) => {
                self.rejection_line =
                    (!self.signs.contains_key(&Symptom::Rejected)).then_some(line.line);
                self.note(Symptom::Rejected, [&line], &reason);
            }
            Fact::RejectionDetail(detail) => {
                let is_next = self
                    .rejection_line
                    .take()
                    .is_some_and(|number| number.abs_diff(line.line) <= 3);
                if let Some(sighting) = self.signs.get_mut(&Symptom::Rejected)
                    && is_next
                {
                    sighting.detail.extend([" ", &detail]);
                    sighting.evidence.push(line);
                }
            }
            Fact::Unmatched(group) => self.note(Symptom::Unmatched(group), [&line], ""),
            Fact::NoneRanked => self.note(Symptom::NoneRanked, [&line], ""),
            Fact::Top(_) if self.decision.top.len() >= limits::SIGNS => {}
            Fact::Top(group) => self.decision.top.extend([group]),
            Fact::Winner(group) => self.decision.winner = Some((group, line)),
            Fact::Balancing => self.decision.balancing = Some(line),
            Fact::Plan(groups) => self.decision.plan = Some((groups, line)),
            Fact::Attempt(group) => {
                self.failures.clear();
                self.note_other_expander();
                let is_balanced = self
                    .decision
                    .plan
                    .as_ref()
                    .is_some_and(|(groups, _)| groups.contains(&group));
                let alongside = mem::replace(&mut self.decision.has_attempt, true) && is_balanced;
                self.attempts.begin(&group, line.time, &line, alongside);
            }
        }
    }

    fn fail(
        &mut self,
        group: &Id,
        outcome: Outcome,
        line: &Arc<Evidence>,
        reason: &str,
    ) -> Option<&mut Attempt> {
        self.note(Symptom::Failed(Arc::clone(group)), [line], reason);
        let attempt = self.attempts.fail(group, outcome, line, LONGEST_ATTEMPT)?;
        if !reason.is_empty() {
            attempt.reason.get_or_insert_with(|| reason.to_owned());
        }
        Some(attempt)
    }

    fn close_decision(&mut self) {
        let winner = self.decision.winner.take();
        self.note_passed_over(
            winner
                .as_ref()
                .map(|(group, line)| (Choice::Group(Arc::clone(group)), line)),
        );
        let Decision {
            openings,
            has_expander_line,
            top,
            balancing,
            plan,
            has_attempt,
            ..
        } = mem::take(&mut self.decision);
        let Some((winner, line)) = winner else { return };
        if openings == 2 && plan.is_some() && !has_expander_line {
            self.note(Symptom::Unranked, [&line], "");
        }
        let (receivers, plan_line) =
            plan.unwrap_or_else(|| (vec![Arc::clone(&winner)], Arc::clone(&line)));
        for (position, receiver) in receivers.into_iter().enumerate() {
            // An excerpt may lack the attempt's own line. A whole log lacks it only if there was none.
            if !has_attempt && openings == 0 {
                self.attempts
                    .begin(&receiver, line.time, &line, position > 0);
            }
            if receiver != winner {
                let is_tied = top.contains(&winner).then(|| top.contains(&receiver));
                let lines = [&line].into_iter().chain(&balancing).chain([&plan_line]);
                self.note(
                    Symptom::Diverted {
                        winner: Arc::clone(&winner),
                        receiver,
                        is_tied,
                    },
                    lines,
                    "",
                );
            }
        }
    }

    fn note_other_expander(&mut self) {
        if let Some((chain, line)) = self.other_expander.take() {
            self.note(Symptom::OtherExpander, [&line], &chain);
        }
    }

    fn note_passed_over(&mut self, instead: Option<(Choice, &Arc<Evidence>)>) {
        let mut passed_over: Vec<_> = self.decision.passed_over.drain().collect();
        passed_over.sort_by_key(|(_, (_, line))| (line.time, line.line));
        let (instead, last_line) = instead.unzip();
        for (group, (obstacle, line)) in passed_over {
            // Another pod did fit it.
            if !self.decision.top.contains(&group)
                && instead != Some(Choice::Group(Arc::clone(&group)))
            {
                let sign = Symptom::PassedOver {
                    group,
                    obstacle,
                    instead: instead.clone(),
                };
                self.note(sign, [&line].into_iter().chain(last_line), "");
            }
        }
    }

    fn note<'a>(
        &mut self,
        sign: Symptom,
        lines: impl IntoIterator<Item = &'a Arc<Evidence>>,
        detail: &str,
    ) {
        if self.signs.len() >= limits::SIGNS {
            self.lacks_signs |= !self.signs.contains_key(&sign);
            return;
        }
        let first = || Sighting {
            evidence: lines.into_iter().cloned().collect(),
            detail: detail.to_owned(),
        };
        self.signs.entry(sign).or_insert_with(first);
    }
}
