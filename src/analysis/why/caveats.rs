//! What the evidence hints at or cannot show.

use std::collections::BTreeSet;

use super::causes::{Cause, CauseContext, Kind};
use super::record::Symptom;
use crate::model::observation::Obstacle;
use crate::text::{limits, prose};

const MOST_NAMED: usize = 5;

impl CauseContext<'_> {
    pub fn caveats(&self, causes: &[Cause]) -> Vec<String> {
        let Self {
            record,
            attempts,
            order,
            subject,
            ..
        } = self;
        let lacks_priorities =
            !order.has_priorities && subject.is_none_or(|subject| subject.payload.loads());
        let full = self
            .status
            .iter()
            .filter(|group| group.is_full())
            .map(|group| group.id.as_str());
        let all = [
            self.unnamed_errors(),
            self.disagreement(),
            self.other_pods(causes),
            self.seen(&Symptom::CloudRecordDenied).map(|_| {
                "The autoscaler may not read why a launch fails, so it waits out the provision time. Give its role \
                 autoscaling:DescribeScalingActivities."
                    .to_owned()
            }),
            self.idle_patterns(),
            attempts.is_empty().then(|| {
                "No scale-up is shown. The autoscaler reads the priorities only during one, so its silence does not \
                 prove them sound; `kops-priority check` judges them."
                    .to_owned()
            }),
            (lacks_priorities && !attempts.is_empty()).then(|| {
                "No priorities are known for these groups, so only the words Spot and On-Demand in their names tell \
                 which is preferred. Give the manifests or the ConfigMap too."
                    .to_owned()
            }),
            naming(
                "Full, and perhaps preferred, which the manifests and --pod would tell",
                self.undecided(Obstacle::Full),
            ),
            naming(
                "No fit for some pod, and perhaps preferred, which the manifests and --pod would tell",
                self.undecided(Obstacle::DoesNotFit),
            ),
            naming("Full, by the autoscaler's status", full.collect()),
            (record.attempts.dropped > 0).then(|| {
                let (kept, dropped) = (limits::ATTEMPTS, record.attempts.dropped);
                format!("Only the last {kept} attempts are looked at, and not the {dropped} before them.")
            }),
        ];
        all.into_iter().flatten().collect()
    }

    /// Why the log cannot show that there is no cause.
    pub fn doubts(&self) -> Vec<String> {
        let at = |sign: Symptom| {
            self.seen(&sign)
                .map(|sighting| &sighting.evidence[0])
                .map(|line| format!("{}:{}, {},", line.file, line.line, prose::quote(&line.text)))
        };
        let structured = at(Symptom::Structured).map(|line| {
            format!(
                "The log has a wording that we do not know: {line} has the form of versions after 1.36. Give the \
                 autoscaler's events, which keep their wording."
            )
        });
        let garbled = || {
            at(Symptom::Garbled).map(|line| {
                format!(
                    "We cannot read {line} and perhaps more. If a collector has cut lines short, give the log as \
                     kubectl prints it."
                )
            })
        };
        let version = if self.record.is_of_unknown_version() {
            self.record.version
        } else {
            None
        };
        let all = [
            structured.or_else(garbled),
            (self.record.shows_expander_at_work && self.attempts.is_empty() && self.record.scans == 0).then(|| {
                "The log shows the expander at work and no scale-up, so lines are missing. Give all of it.".to_owned()
            }),
            version.map(|version| format!("The log is of {version}, and we know the messages of 1.22 to 1.36.")),
            self.record
                .lacks_signs
                .then(|| "The log names too many groups to follow them all. Give a part of it.".to_owned()),
        ];
        all.into_iter().flatten().collect()
    }

    fn unnamed_errors(&self) -> Option<String> {
        let errors = self.errors().1;
        (!errors.is_empty()).then(|| {
            format!(
                "Errors that we have no name for: {}.",
                prose::list(errors.iter().map(|error| error.quoted()), MOST_NAMED)
            )
        })
    }

    fn disagreement(&self) -> Option<String> {
        let unmatched = self.record.signs.keys().filter_map(|sign| {
            if let Symptom::Unmatched(group) = sign {
                Some(group)
            } else {
                None
            }
        });
        let matched = Some(prose::list(
            unmatched.filter(|group| self.order.priority(group).is_some()),
            MOST_NAMED,
        ))
        .filter(|names| !names.is_empty())?;
        let label = &self.subject?.label;
        Some(format!(
            "The log and {label} disagree: a pattern there matches {matched}, which the log calls unmatched. \
             `kops-priority diff` tells whether the cluster has another."
        ))
    }

    fn other_pods(&self, causes: &[Cause]) -> Option<String> {
        let groups = causes
            .iter()
            .filter(|cause| matches!(cause.kind, Kind::AtMaxSize | Kind::DoesNotFit))
            .flat_map(|cause| &cause.groups);
        let unknown = groups.filter(|id| {
            self.order
                .group(id)
                .is_none_or(|group| group.nodes.is_none())
        });
        naming(
            "Perhaps meant for other pods, which the manifests and --pod would tell",
            unknown.map(|id| &**id).collect(),
        )
    }

    /// The log never names a group that a catch-all pattern has ranked too low.
    fn idle_patterns(&self) -> Option<String> {
        let best = self
            .attempts
            .iter()
            .map(|attempt| self.order.rank(&attempt.group))
            .max()?;
        let idle = self.order.idle_above(best).next()?;
        if !self.order.has_priorities {
            return None;
        }
        Some(format!(
            "The pattern {} has a higher priority, {}, than any group that was tried, and matches no group in the \
             input. If it should, compare it with the group's whole id.",
            prose::quote(idle.entry.pattern.text()),
            idle.priority
        ))
    }

    /// The groups that had this obstacle, and may or may not have lost by it.
    fn undecided(&self, wanted: Obstacle) -> BTreeSet<&str> {
        let groups = self.record.signs.keys().filter_map(|sign| match sign {
            Symptom::PassedOver {
                group,
                obstacle,
                instead,
            } if *obstacle == wanted => self
                .order
                .would_have_won(group, wanted, instead.as_ref())
                .is_none()
                .then_some(&**group),
            _ => None,
        });
        groups.collect()
    }
}

fn naming(what: &str, groups: BTreeSet<&str>) -> Option<String> {
    (!groups.is_empty()).then(|| format!("{what}: {}.", prose::list(groups, MOST_NAMED)))
}
