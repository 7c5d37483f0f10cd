//! From what was seen to the causes that it shows.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;

use super::attempts::Attempt;
use super::misfit;
use super::preferences::Order;
use super::record::{Choice, Record, Sighting, Symptom};
use super::retry_loop::Rounds;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::model::autoscaler::Autoscaler;
use crate::model::node_group::{ListedGroup, State};
use crate::model::observation::{Evidence, Id, Obstacle};
use crate::model::pod::Pod;
use crate::text::prose;
use crate::text::source::Place;

/// More lines than this show nothing new.
const MOST_EVIDENCE: usize = 4;
const MOST_NAMED: usize = 3;
const UNHEALTHY: &str = "too many nodes are not Ready";

pub struct Cause {
    pub kind: Kind,
    pub message: String,
    pub help: String,
    pub groups: Vec<Id>,
    pub evidence: Vec<Arc<Evidence>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    AutoscalerFailing,
    NoTemplate,
    NoGroups,
    ClusterLimit,
    StuckUpcoming,
    PayloadRejected,
    PrioritiesUnused,
    GoingRound,
    BackedOff,
    AtMaxSize,
    DoesNotFit,
    Balanced,
    GroupUnmatched,
}

/// All that a cause may rest on.
pub struct CauseContext<'a> {
    pub record: &'a Record,
    pub attempts: &'a [Attempt],
    pub rounds: Option<&'a Rounds<'a>>,
    pub order: &'a Order<'a>,
    pub status: &'a [ListedGroup],
    pub subject: Option<&'a PriorityConfig<'a>>,
    pub autoscaler: &'a Autoscaler,
    pub pods: &'a [Pod],
}

/// The groups and lines that add up to one cause.
#[derive(Default)]
pub(super) struct Support {
    pub groups: IndexSet<Id>,
    evidence: Vec<Arc<Evidence>>,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::AutoscalerFailing => "autoscaler-failing",
            Self::NoTemplate => "no-template",
            Self::NoGroups => "no-groups",
            Self::ClusterLimit => "cluster-limit",
            Self::StuckUpcoming => "stuck-upcoming",
            Self::PayloadRejected => "payload-rejected",
            Self::PrioritiesUnused => "priorities-unused",
            Self::GoingRound => "going-round",
            Self::BackedOff => "backed-off",
            Self::AtMaxSize => "at-max-size",
            Self::DoesNotFit => "does-not-fit",
            Self::Balanced => "balanced",
            Self::GroupUnmatched => "group-unmatched",
        }
    }
}

impl Support {
    pub fn of(lines: impl IntoIterator<Item = Arc<Evidence>>) -> Self {
        Self {
            evidence: lines.into_iter().collect(),
            ..Self::default()
        }
    }

    /// A group's first lines are enough.
    fn add(&mut self, group: &str, lines: &[Arc<Evidence>]) {
        if self.groups.insert(group.into()) {
            self.show(lines);
        }
    }

    pub fn show(&mut self, lines: &[Arc<Evidence>]) {
        let new: Vec<_> = lines
            .iter()
            .filter(|line| !self.evidence.contains(line))
            .cloned()
            .collect();
        if self.evidence.len() + new.len() <= MOST_EVIDENCE {
            self.evidence.extend(new);
        }
    }

    pub fn names(&self) -> String {
        if self.groups.is_empty() {
            "a group".to_owned()
        } else {
            prose::list(&self.groups, MOST_NAMED)
        }
    }

    fn verb(&self) -> &'static str {
        if self.groups.len() > 1 { "were" } else { "was" }
    }

    pub fn into_cause(mut self, kind: Kind, message: String, help: &str) -> Cause {
        self.evidence
            .sort_by(|one, other| (&one.file, one.line).cmp(&(&other.file, other.line)));
        Cause {
            kind,
            message,
            help: help.to_owned(),
            groups: self.groups.into_iter().collect(),
            evidence: self.evidence,
        }
    }
}

fn line_at(place: &Place, words: &str) -> Arc<Evidence> {
    Evidence::new(
        &place.source.name.as_str().into(),
        place.position().line as u64,
        None,
        words,
    )
}

impl CauseContext<'_> {
    /// The gravest first.
    pub fn causes(&self) -> Vec<Cause> {
        let all = [
            self.autoscaler_failing(),
            self.no_template(),
            self.no_groups(),
            self.cluster_limit(),
            self.stuck_upcoming(),
            self.payload_rejected(),
            self.priorities_unused(),
            self.going_round(),
            self.backed_off(),
            self.at_max_size(),
            self.does_not_fit(),
            self.balanced(),
            self.group_unmatched(),
        ];
        all.into_iter().flatten().collect()
    }

    pub(super) fn seen(&self, sign: &Symptom) -> Option<&Sighting> {
        self.record.signs.get(sign)
    }

    /// The groups of the signs that `pick` takes, and the reasons given for them. `None` if there is no such group.
    pub(super) fn support(
        &self,
        pick: impl Fn(&Symptom) -> Option<&Id>,
    ) -> Option<(Support, Vec<&str>)> {
        let (mut support, mut reasons) = (Support::default(), Vec::new());
        for (group, sighting) in self
            .record
            .signs
            .iter()
            .filter_map(|(sign, sighting)| Some((pick(sign)?, sighting)))
        {
            support.add(group, &sighting.evidence);
            reasons.extend(Some(sighting.detail.as_str()).filter(|reason| !reason.is_empty()));
        }
        (!support.groups.is_empty()).then_some((support, reasons))
    }

    /// A sentence with the cloud's own reasons for the failures of these groups, or nothing.
    pub(super) fn cloud_said(&self, failed: &Support) -> String {
        let reasons: IndexSet<&str> = failed
            .groups
            .iter()
            .filter_map(|group| Some(&*self.seen(&Symptom::CloudSaid(Arc::clone(group)))?.detail))
            .collect();
        if reasons.is_empty() {
            String::new()
        } else {
            format!(
                " AWS says {}.",
                prose::list(
                    reasons.iter().map(|reason| format!("`{reason}`")),
                    MOST_NAMED
                )
            )
        }
    }

    /// What the cluster has now, unless the log shows the priorities at work and so is of another time.
    fn live(&self) -> Option<&PriorityConfig<'_>> {
        self.subject
            .filter(|subject| subject.origin == Origin::Live && !self.record.shows_expander_at_work)
    }

    fn payload_rejected(&self) -> Option<Cause> {
        let (message, lines) = if let Some(Sighting { evidence, detail }) =
            self.seen(&Symptom::Rejected)
        {
            (
                format!(
                    "The autoscaler refused the priority ConfigMap, so no priority counted: {detail}."
                ),
                evidence.clone(),
            )
        } else {
            let configmap = self
                .live()
                .filter(|live| !live.payload.loads())?
                .configmap?;
            let message =
                "The priority ConfigMap in the cluster does not load, so no priority counts.";
            (
                message.to_owned(),
                vec![line_at(&configmap.place, "the ConfigMap")],
            )
        };
        let help = "Run `kops-priority check` on the ConfigMap: it shows the line and the fix.";
        Some(Support::of(lines).into_cause(Kind::PayloadRejected, message, help))
    }

    fn priorities_unused(&self) -> Option<Cause> {
        const SET_EXPANDER: &str = "Put `priority` first in the autoscaler's --expander; with kops, that is spec.clusterAutoscaler.expander.";
        const APPLY: &str = "Apply the ConfigMap cluster-autoscaler-priority-expander in the autoscaler's own namespace.";
        let unranked = self
            .seen(&Symptom::Unranked)
            .map(|sighting| sighting.evidence.clone());
        let has_unmatched = self
            .record
            .signs
            .keys()
            .any(|sign| matches!(sign, Symptom::Unmatched(_)));
        let (cause, help, lines) = if let Some(sighting) = self.seen(&Symptom::OtherExpander) {
            (
                format!("its expanders are {}", prose::quote(&sighting.detail)),
                SET_EXPANDER,
                sighting.evidence.clone(),
            )
        } else if let Some(sighting) = self.seen(&Symptom::Forbidden) {
            let help = "Let its service account list and watch ConfigMaps in its own namespace.";
            (
                "it may not read ConfigMaps".to_owned(),
                help,
                sighting.evidence.clone(),
            )
        } else if let Some(reason) = self.autoscaler.why_surely_unused()
            && !self.record.shows_expander_at_work
        {
            let setting = reason
                .place
                .iter()
                .map(|place| line_at(place, place.line().text()));
            (
                reason.to_string(),
                SET_EXPANDER,
                setting.chain(unranked.into_iter().flatten()).collect(),
            )
        } else if self.live().is_some_and(|live| live.configmap.is_none()) {
            (
                "the cluster has no priority ConfigMap".to_owned(),
                APPLY,
                unranked.unwrap_or_default(),
            )
        } else if let Some(sighting) = self.seen(&Symptom::NoneRanked)
            && !has_unmatched
        {
            let help = "Give the groups priorities of 0 or more; `kops-priority explain` shows what each has.";
            (
                "no candidate had a priority that can win".to_owned(),
                help,
                sighting.evidence.clone(),
            )
        } else {
            let cause = "it chose a group with no word from the priority expander, so the ConfigMap is missing or \
                another expander decides";
            let help = "Run `kops-priority check --fetch`, which tells which of the two it is. If the log is an \
                excerpt, the expander's lines may only have been left out.";
            (cause.to_owned(), help, unranked?)
        };
        Some(Support::of(lines).into_cause(
            Kind::PrioritiesUnused,
            format!("The autoscaler does not use the priorities: {cause}."),
            help,
        ))
    }

    fn going_round(&self) -> Option<Cause> {
        let Rounds {
            first: [first, last_failed, again],
            count,
            groups,
        } = self.rounds?;
        let lines = [
            Some(&first.evidence),
            first.ending.as_ref(),
            last_failed.ending.as_ref(),
            Some(&again.evidence),
        ];
        let mut support = Support::of(lines.into_iter().flatten().cloned());
        support.evidence.dedup();
        support.groups.extend(groups.iter().copied().cloned());
        let before = if self.order.has_priorities {
            "a lower tier"
        } else {
            "any group outside these"
        };
        let times = if *count == 1 {
            String::new()
        } else {
            format!(" It came back to a failed group {count} times.")
        };
        let message = format!(
            "The autoscaler went round {}. The backoff of {} ran out while the others failed, so it was tried again \
             before {before}.{times}",
            support.names(),
            first.group
        );
        let help = "Make a backoff outlast the failures of all the other groups: keep fewer of them, shorten the \
            provision time, or lengthen the backoff.";
        Some(support.into_cause(Kind::GoingRound, message, help))
    }

    /// Would it have lost anyway?
    fn is_outranked(&self, group: &str, instead: Option<&Choice>) -> bool {
        matches!(instead, Some(Choice::Group(winner)) if self.order.is_above(winner, group) == Some(true))
    }

    fn backed_off(&self) -> Option<Cause> {
        let (mut support, mut reasons) = (Support::default(), IndexSet::new());
        reasons.extend(
            self.attempts
                .iter()
                .filter_map(|attempt| attempt.reason.as_deref()),
        );
        let has_reasons = !reasons.is_empty();
        for (sign, Sighting { evidence, detail }) in &self.record.signs {
            match sign {
                Symptom::Failed(group) | Symptom::PassedOver { group, .. }
                    if self.is_stuck(group) => {}
                Symptom::Failed(group) => {
                    support.add(group, evidence);
                    if !has_reasons && !detail.is_empty() {
                        reasons.insert(detail.as_str());
                    }
                }
                Symptom::PassedOver {
                    group,
                    obstacle: obstacle @ (Obstacle::BackedOff | Obstacle::Unhealthy),
                    instead,
                } if !self.is_outranked(group, instead.as_ref()) => {
                    support.add(group, evidence);
                    if *obstacle == Obstacle::Unhealthy {
                        reasons.insert(UNHEALTHY);
                    }
                }
                Symptom::NotTriggered(Obstacle::BackedOff | Obstacle::Unhealthy) => {
                    support.show(evidence)
                }
                _ => {}
            }
        }
        for group in self.status {
            let (state, reason) = match &group.state {
                Some(State::BackedOff(code)) => ("Backoff", code.as_deref()),
                Some(State::Unhealthy) => ("Unhealthy", Some(UNHEALTHY)),
                _ => continue,
            };
            support.add(
                &group.id,
                group
                    .place
                    .as_ref()
                    .map(|place| line_at(place, &format!("{}: {state}", group.id)))
                    .as_slice(),
            );
            reasons.extend(reason.filter(|_| !has_reasons));
        }
        if support.evidence.is_empty() {
            return None;
        }
        let why = if reasons.is_empty() {
            String::new()
        } else {
            format!(" ({})", prose::list(&reasons, MOST_NAMED))
        };
        let is_only_unhealthy = reasons.len() == 1 && reasons.contains(UNHEALTHY);
        let failed = if is_only_unhealthy {
            "became unhealthy"
        } else {
            "failed to get nodes"
        };
        let said = self.cloud_said(&support);
        let message = format!(
            "{} {failed}{why} and {} set aside.{said}{}",
            support.names(),
            support.verb(),
            self.sequel(&support)
        );
        let help = if is_only_unhealthy {
            "Find out why its nodes are not Ready, and mend or remove them."
        } else if said.contains("Exceeded") || said.contains("limit") {
            "This is a quota of the account, so more machine types will not help: ask AWS to raise it."
        } else if said.contains("price") {
            "Raise the group's maxPrice, or leave it out of a mixedInstancesPolicy to pay up to the On-Demand price."
        } else if !said.is_empty() && said.to_lowercase().contains("capacity") {
            "Capacity ran out: give the group more machine types, or add groups in other zones."
        } else if reasons.contains("timeout") {
            "A timeout means that no node joined in time: look in the cloud for whether a machine was launched, and \
             if so at why it did not join."
        } else {
            "Look up the failure in the cloud's record of the group. If capacity ran out, give the group more \
             machine types and zones."
        };
        Some(support.into_cause(Kind::BackedOff, message, help))
    }

    /// What was tried after the failures of these groups.
    fn sequel(&self, failed: &Support) -> String {
        let Some(first) = self.attempts.iter().position(Attempt::has_failed) else {
            return String::new();
        };
        let streaks: HashSet<usize> = self
            .attempts
            .iter()
            .filter(|attempt| attempt.has_failed())
            .map(|attempt| attempt.streak)
            .collect();
        let mut others = self.attempts[first..]
            .iter()
            .filter(|attempt| !failed.groups.contains(&attempt.group))
            .peekable();
        if others.peek().is_none() {
            return " The input shows no attempt on another group after that.".to_owned();
        }
        let next = others.find(|attempt| streaks.contains(&attempt.streak));
        next.map(|attempt| format!(" Then {} was tried.", attempt.group))
            .unwrap_or_default()
    }

    /// The groups that had this obstacle when they would have been chosen, and what happened instead.
    fn passed_over(&self, wanted: Obstacle) -> Option<(Support, String)> {
        let (mut support, mut winners) = (Support::default(), IndexSet::new());
        for (sign, sighting) in &self.record.signs {
            let Symptom::PassedOver {
                group,
                obstacle,
                instead,
            } = sign
            else {
                continue;
            };
            if *obstacle == wanted
                && self.order.would_have_won(group, wanted, instead.as_ref()) == Some(true)
            {
                support.add(group, &sighting.evidence);
                if let Some(Choice::Group(winner)) = instead {
                    winners.insert(winner);
                }
            }
        }
        support.show(
            self.seen(&Symptom::NotTriggered(wanted))
                .map_or(&[], |sighting| &sighting.evidence),
        );
        let instead = if winners.is_empty() {
            "no group could take the pods".to_owned()
        } else {
            format!("the autoscaler chose {}", prose::list(winners, MOST_NAMED))
        };
        (!support.evidence.is_empty()).then_some((support, instead))
    }

    fn at_max_size(&self) -> Option<Cause> {
        let (mut support, instead) = self.passed_over(Obstacle::Full)?;
        if support.groups.is_empty() {
            support.groups.extend(
                self.status
                    .iter()
                    .filter(|group| group.is_full())
                    .map(|group| group.id.as_str().into()),
            );
        }
        let message = format!(
            "{} {} at the maximum size, and {instead}.",
            support.names(),
            support.verb()
        );
        let help = "Raise the group's maxSize, if the pods fit it: the autoscaler does not test that for a full group.";
        Some(support.into_cause(Kind::AtMaxSize, message, help))
    }

    fn does_not_fit(&self) -> Option<Cause> {
        let (support, instead) = self.passed_over(Obstacle::DoesNotFit)?;
        let message = format!("A pod did not fit {}, and {instead}.", support.names());
        let groups = Vec::from_iter(support.groups.iter().filter_map(|id| self.order.group(id)));
        let help = misfit::advice(&groups, &support.evidence, self.autoscaler, self.pods);
        Some(support.into_cause(Kind::DoesNotFit, message, &help))
    }

    fn balanced(&self) -> Option<Cause> {
        let (mut support, mut winners) = (Support::default(), IndexSet::new());
        for (sign, sighting) in &self.record.signs {
            let Symptom::Diverted {
                winner,
                receiver,
                is_tied,
            } = sign
            else {
                continue;
            };
            if is_tied
                .map(|is_tied| !is_tied)
                .or_else(|| self.order.is_above(winner, receiver))
                == Some(true)
            {
                support.add(receiver, &sighting.evidence);
                winners.insert(winner);
            }
        }
        let message = format!(
            "The autoscaler chose {}, but balancing gave nodes to {}, in a lower tier.",
            prose::list(&winners, MOST_NAMED),
            support.names()
        );
        let help = "Give the tiers different node labels, so that they are not similar, or turn off \
            --balance-similar-node-groups.";
        (!winners.is_empty()).then(|| support.into_cause(Kind::Balanced, message, help))
    }

    fn group_unmatched(&self) -> Option<Cause> {
        // Old versions say this of groups that do match.
        let is_trusted = |group: &Id| {
            !self.record.is_of_unknown_version() || self.order.priority(group).is_none()
        };
        let (support, _) = self.support(|sign| {
            if let Symptom::Unmatched(group) = sign {
                Some(group).filter(|id| is_trusted(id))
            } else {
                None
            }
        })?;
        let effect = match self.seen(&Symptom::NoneRanked) {
            Some(_) => "When no candidate had a priority, the autoscaler chose without them.",
            None => "Such a group is chosen only when no group that matches is left.",
        };
        let message = format!(
            "By the log, {} matched no pattern. {effect}",
            support.names()
        );
        let help = "Add a pattern that matches the whole id, or a lowest tier with `.*`.";
        Some(support.into_cause(Kind::GroupUnmatched, message, help))
    }
}
