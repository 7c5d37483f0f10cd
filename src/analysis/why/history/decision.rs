//! Follows one *decision*, in which the autoscaler chooses the node group to scale up.
//!
//! A decision is logged over many lines: the skipped groups, the top tier, the chosen group, the
//! plan, and an attempt for each group in the plan. What they mean depends on how the decision
//! ends, so they are held here and turned into symptoms afterward.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::attempts::{Attempts, Trigger};
use super::symptoms::{Choice, Symptom, Symptoms};
use crate::model::observation::{Evidence, Fact, GroupId, Obstacle};
use crate::text::limits;

/// At verbosity 4, a decision opens with two lines: `Starting main loop` and `Upcoming N nodes`.
const OPENING_LINES: u8 = 2;

/// What the log has shown of the current decision so far.
#[derive(Default)]
pub(crate) struct Decision {
    opening_lines_seen: u8,
    skipped_groups: HashMap<GroupId, Skip>,
    has_priority_expander_message: bool,
    top_tier: HashSet<GroupId>,
    chosen: Option<ChosenGroup>,
    /// The line that announces balancing.
    balancing: Option<Arc<Evidence>>,
    plan: Option<Plan>,
    has_attempt: bool,
}

struct Skip {
    obstacle: Obstacle,
    evidence: Arc<Evidence>,
}

struct ChosenGroup {
    group: GroupId,
    evidence: Arc<Evidence>,
}

struct Plan {
    groups: Vec<GroupId>,
    evidence: Arc<Evidence>,
}

impl Decision {
    pub(crate) fn has_chosen_group(&self) -> bool {
        self.chosen.is_some()
    }

    /// Returns whether the decision has no room for another skipped group.
    pub(crate) fn is_at_size_limit(&self) -> bool {
        self.skipped_groups.len() >= limits::SYMPTOMS
    }

    /// Returns whether the fact cannot belong to this decision. No message marks the end of one.
    pub(crate) fn is_ended_by(&self, fact: &Fact) -> bool {
        match fact {
            Fact::ScanStarted => true,
            // These follow the choice of a group.
            Fact::Balancing | Fact::ScaleUpPlanned(_) | Fact::ScaleUpStarted(_) => false,
            // These can appear at any time.
            Fact::ConfigMapsForbidden | Fact::Error(_) | Fact::Malformed => false,
            _ => self.has_chosen_group(),
        }
    }

    /// Remembers if the fact shows that the priority expander took part in the decision.
    pub(crate) fn track_priority_expander(&mut self, fact: &Fact) {
        self.has_priority_expander_message |= matches!(
            fact,
            Fact::PrioritiesLoaded
                | Fact::PrioritiesRejected(_)
                | Fact::GroupUnmatched(_)
                | Fact::NoCandidateRanked
                | Fact::InTopTier(_)
        );
    }

    pub(crate) fn mark_scan_start(&mut self) {
        self.opening_lines_seen = 1;
    }

    pub(crate) fn count_opening_line(&mut self) {
        self.opening_lines_seen = self.opening_lines_seen.saturating_add(1);
    }

    pub(crate) fn skip_group(
        &mut self,
        group: GroupId,
        obstacle: Obstacle,
        evidence: Arc<Evidence>,
    ) {
        self.skipped_groups
            .insert(group, Skip { obstacle, evidence });
    }

    pub(crate) fn add_to_top_tier(&mut self, group: GroupId) {
        if self.top_tier.len() < limits::SYMPTOMS {
            self.top_tier.insert(group);
        }
    }

    pub(crate) fn set_chosen_group(&mut self, group: GroupId, evidence: Arc<Evidence>) {
        self.chosen = Some(ChosenGroup { group, evidence });
    }

    pub(crate) fn set_balancing(&mut self, evidence: Arc<Evidence>) {
        self.balancing = Some(evidence);
    }

    pub(crate) fn set_plan(&mut self, groups: Vec<GroupId>, evidence: Arc<Evidence>) {
        self.plan = Some(Plan { groups, evidence });
    }

    /// Notes an attempt on the group, and returns how it relates to the previous attempt.
    pub(crate) fn register_attempt(&mut self, group: &GroupId) -> Trigger {
        let is_planned = self
            .plan
            .as_ref()
            .is_some_and(|plan| plan.groups.contains(group));
        let trigger = if self.has_attempt && is_planned {
            Trigger::SamePlan
        } else {
            Trigger::NewDecision
        };
        self.has_attempt = true;
        trigger
    }

    /// Ends a decision in which the autoscaler found no candidate.
    pub(crate) fn finish_without_candidates(
        mut self,
        evidence: &Arc<Evidence>,
        symptoms: &mut Symptoms,
    ) {
        if self.is_fully_logged() && self.skipped_groups.is_empty() {
            symptoms.add(Symptom::NoGroupConsidered, evidence);
        }
        self.report_skipped_groups(Some(Choice::NoGroup), Some(evidence), symptoms);
    }

    /// Ends the decision, and records the symptoms and the attempts that it implies.
    pub(crate) fn finish(mut self, symptoms: &mut Symptoms, attempts: &mut Attempts) {
        let Some(chosen) = self.chosen.take() else {
            self.report_skipped_groups(None, None, symptoms);
            return;
        };
        let choice = Choice::Group(Arc::clone(&chosen.group));
        self.report_skipped_groups(Some(choice), Some(&chosen.evidence), symptoms);
        if self.is_fully_logged() && self.plan.is_some() && !self.has_priority_expander_message {
            symptoms.add(Symptom::PriorityExpanderSilent, &chosen.evidence);
        }

        let plan = self.plan.take().unwrap_or_else(|| Plan {
            groups: vec![Arc::clone(&chosen.group)],
            evidence: Arc::clone(&chosen.evidence),
        });
        // An excerpt may omit the lines of the attempts. A whole log, which has the opening lines,
        // omits them only if there were no attempts.
        if !self.has_attempt && self.opening_lines_seen == 0 {
            let mut trigger = Trigger::NewDecision;
            for group in &plan.groups {
                attempts.start(group, chosen.evidence.time, &chosen.evidence, trigger);
                trigger = Trigger::SamePlan;
            }
        }
        self.report_balancing(&chosen, plan, symptoms);
    }

    /// Returns whether the log is verbose enough that the absence of a message is meaningful.
    fn is_fully_logged(&self) -> bool {
        self.opening_lines_seen == OPENING_LINES
    }

    fn report_skipped_groups(
        &mut self,
        choice: Option<Choice>,
        choice_evidence: Option<&Arc<Evidence>>,
        symptoms: &mut Symptoms,
    ) {
        let mut skipped_groups: Vec<(GroupId, Skip)> = self.skipped_groups.drain().collect();
        skipped_groups.sort_by_key(|(_, skip)| (skip.evidence.time, skip.evidence.line));
        for (group, skip) in skipped_groups {
            // A group that one pod does not fit can still be a candidate for another pod.
            let was_chosen = matches!(&choice, Some(Choice::Group(chosen)) if *chosen == group);
            if was_chosen || self.top_tier.contains(&group) {
                continue;
            }
            let symptom = Symptom::GroupSkipped {
                group,
                obstacle: skip.obstacle,
                choice: choice.clone(),
            };
            let lines = [Some(&skip.evidence), choice_evidence];
            symptoms.add_with_lines(symptom, lines.into_iter().flatten());
        }
    }

    /// Adds a symptom for each group in the plan other than the chosen one.
    fn report_balancing(&self, chosen: &ChosenGroup, plan: Plan, symptoms: &mut Symptoms) {
        for receiver in plan.groups {
            if receiver == chosen.group {
                continue;
            }
            let is_top_tier_logged = self.top_tier.contains(&chosen.group);
            let is_same_tier = if is_top_tier_logged {
                Some(self.top_tier.contains(&receiver))
            } else {
                None
            };
            let symptom = Symptom::Balanced {
                chosen: Arc::clone(&chosen.group),
                receiver,
                is_same_tier,
            };
            let lines = [
                Some(&chosen.evidence),
                self.balancing.as_ref(),
                Some(&plan.evidence),
            ];
            symptoms.add_with_lines(symptom, lines.into_iter().flatten());
        }
    }
}
