//! The causes for which the autoscaler does not get as far as choosing among the groups.

use std::sync::Arc;

use super::Outcome;
use super::causes::{Cause, CauseContext, Kind, Support};
use super::errors::Error;
use super::record::Symptom;
use crate::model::observation::{Id, Obstacle};
use crate::text::prose;

const MOST_QUOTED: usize = 3;

impl CauseContext<'_> {
    /// The errors that show that it fails, and the others.
    pub(super) fn errors(&self) -> (Vec<&Error>, Vec<&Error>) {
        self.record.errors.split(
            self.record.scans,
            self.attempts
                .iter()
                .any(|attempt| attempt.outcome == Outcome::Succeeded),
        )
    }

    pub(super) fn autoscaler_failing(&self) -> Option<Cause> {
        let (errors, _) = self.errors();
        let what = if errors.first()?.is_fatal() {
            "died"
        } else {
            "meets an error in its scans"
        };
        let message = format!(
            "The autoscaler {what}: {}.",
            prose::list(errors.iter().map(|error| error.quoted()), MOST_QUOTED)
        );
        let help = "Mend this first, as no priority helps while it lasts. A refusal by the cloud is most often for \
            its role, a quota or capacity.";
        Some(
            Support::of(
                errors
                    .iter()
                    .take(MOST_QUOTED)
                    .map(|error| Arc::clone(&error.first)),
            )
            .into_cause(Kind::AutoscalerFailing, message, help),
        )
    }

    pub(super) fn no_template(&self) -> Option<Cause> {
        let (support, reasons) = self.support(|sign| {
            if let Symptom::NoTemplate(group) = sign {
                Some(group)
            } else {
                None
            }
        })?;
        let why = reasons
            .first()
            .map(|reason| format!(": {reason}"))
            .unwrap_or_default();
        let message = format!(
            "The autoscaler could build no template node for {}, so it cannot grow that from zero{why}.",
            support.names()
        );
        let help = if why.contains("unknown EC2 instance type") {
            "Its built-in list lacks this machine type. Turn awsUseStaticInstanceList off, move to a newer \
             autoscaler, or put an older type first."
        } else {
            "Check that the group's machine type exists, and that the autoscaler's role may describe its launch \
             template and machine types."
        };
        Some(support.into_cause(Kind::NoTemplate, message, help))
    }

    pub(super) fn no_groups(&self) -> Option<Cause> {
        let knows_some =
            |sign: &Symptom| matches!(sign, Symptom::NotTriggered(_) | Symptom::Limited);
        if !self.record.groups().is_empty()
            || self.record.signs.keys().any(knows_some)
            || self.status.iter().any(|group| group.state.is_some())
        {
            return None;
        }
        let message =
            "Pods wait, and the autoscaler looks at no group for them, so it seems to know none."
                .to_owned();
        let help = "Compare its --nodes or --node-group-auto-discovery with the groups' names, tags and region. With \
            kops, a group needs the role Node, and `autoscale` not false.";
        Some(
            Support::of(self.seen(&Symptom::NoGroup)?.evidence.clone()).into_cause(
                Kind::NoGroups,
                message,
                help,
            ),
        )
    }

    /// Only verbosity 4 shows whether a pod waits for those machines.
    pub(super) fn is_stuck(&self, group: &Id) -> bool {
        let has = |sign: fn(Id) -> Symptom| self.seen(&sign(Arc::clone(group))).is_some();
        if self.record.scans == 0 {
            has(Symptom::Undeletable)
        } else {
            has(Symptom::Waiting) && (has(Symptom::Undeletable) || has(Symptom::KeepsFailing))
        }
    }

    pub(super) fn stuck_upcoming(&self) -> Option<Cause> {
        let mut support = Support::default();
        let mut held_by_size = None;
        for (sign, sighting) in &self.record.signs {
            if let Symptom::Undeletable(group)
            | Symptom::KeepsFailing(group)
            | Symptom::Waiting(group)
            | Symptom::CloudSaid(group) = sign
                && self.is_stuck(group)
            {
                support.groups.insert(Arc::clone(group));
                support.show(&sighting.evidence);
                held_by_size =
                    held_by_size.or(matches!(sign, Symptom::Undeletable(_)).then_some(group));
            }
        }
        let mut message = format!(
            "Machines of {} that will never come still count as coming, so nothing else is tried for their pods.",
            support.names()
        );
        let size = held_by_size
            .and_then(|id| self.order.group(id)?.size.min)
            .map(|min| format!(" of {min}"))
            .unwrap_or_default();
        message.extend(held_by_size.map(|_| {
            format!(" The group's minSize{size} keeps the autoscaler from giving them up.")
        }));
        message += &self.cloud_said(&support);
        let help = match held_by_size {
            Some(_) => {
                "Set the group's minSize to 0, or move to autoscaler 1.36. For now, lower its minimum and desired \
                 size in the cloud."
            }
            None => {
                "Lower the group's desired size in the cloud to the number of machines that run, and check that the \
                 autoscaler's role may do so itself."
            }
        };
        (!support.groups.is_empty()).then(|| support.into_cause(Kind::StuckUpcoming, message, help))
    }

    pub(super) fn cluster_limit(&self) -> Option<Cause> {
        let line = self
            .seen(&Symptom::Limited)
            .or(self.seen(&Symptom::NotTriggered(Obstacle::Limited)))?
            .evidence
            .first()?;
        let message = format!(
            "A limit on the whole cluster, or its health, stops scale-ups: {}.",
            prose::quote(&line.text)
        );
        let help = "For a limit, raise the autoscaler's --max-nodes-total, cores-total or memory-total. For health, \
            mend or remove the nodes that are not Ready: it stops at 45% of them.";
        Some(Support::of([Arc::clone(line)]).into_cause(Kind::ClusterLimit, message, help))
    }
}
