//! What the autoscaler did, and why, from its own words.

mod attempts;
mod causes;
mod caveats;
mod collector;
mod errors;
mod misfit;
mod preferences;
mod record;
mod retry_loop;
mod stoppages;

use std::collections::BTreeSet;
use std::mem;

use jiff::Timestamp;

pub use self::attempts::{Attempt, Outcome, between};
use self::causes::CauseContext;
pub use self::causes::{Cause, Kind};
pub use self::collector::{LogCollector, Reading};
use self::preferences::Order;
pub use self::record::Record;
use self::record::{Choice, Symptom};
pub use self::retry_loop::Remedies;
use crate::analysis::evaluation::Evaluation;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::Cluster;
use crate::model::node_group::ListedGroup;
use crate::model::observation::Id;
use crate::model::ranking::Ranking;
use crate::model::version::Version;
use crate::text::diagnostic::Result;

pub struct Diagnosis<'a> {
    pub cluster: Option<&'a str>,
    pub autoscaler: &'a Autoscaler,
    /// In order, each with its group's priority.
    pub attempts: Vec<(Attempt, Option<i64>)>,
    pub causes: Vec<Cause>,
    /// For the cause `going-round`.
    pub remedies: Option<Remedies>,
    pub span: Option<(Timestamp, Timestamp)>,
    /// What the evidence cannot show.
    pub caveats: Vec<String>,
    /// Why it cannot show that there is no cause.
    pub doubts: Vec<String>,
    /// Of all logs. `None` without one.
    pub lines: Option<u64>,
    pub scans: u64,
}

impl Record {
    pub fn is_of_unknown_version(&self) -> bool {
        self.version
            .and_then(Version::minor)
            .is_some_and(|minor| !(22..=36).contains(&minor))
    }

    /// The groups that it names, so that they can be ranked beside those of the manifests.
    pub fn groups(&self) -> Vec<ListedGroup> {
        let mut ids: BTreeSet<&Id> = self
            .attempts
            .list
            .iter()
            .map(|attempt| &attempt.group)
            .collect();
        for sign in self.signs.keys() {
            match sign {
                Symptom::PassedOver {
                    group,
                    instead: Some(Choice::Group(other)),
                    ..
                }
                | Symptom::Diverted {
                    winner: group,
                    receiver: other,
                    ..
                } => ids.extend([group, other]),
                Symptom::PassedOver { group, .. }
                | Symptom::Failed(group)
                | Symptom::Unmatched(group)
                | Symptom::NoTemplate(group)
                | Symptom::Waiting(group)
                | Symptom::Undeletable(group) => ids.extend([group]),
                _ => {}
            }
        }
        ids.into_iter()
            .map(|id| ListedGroup::new(id, None))
            .collect()
    }
}

impl<'a> Diagnosis<'a> {
    /// The cluster must list the record's groups. `subject` is its payload, if the input has one.
    pub fn new(
        Reading {
            mut record,
            lines,
            mut caveats,
            doubts,
        }: Reading,
        cluster: &'a Cluster,
        evaluation: Option<&'a Evaluation<'a>>,
    ) -> Result<Self> {
        let unranked = Ranking::without_priorities(cluster.node_groups()?);
        let ranking = evaluation.map_or(&unranked, Evaluation::loaded_ranking);
        let subject = evaluation.map(|evaluation| &evaluation.config);
        let autoscaler = subject.map_or(&cluster.autoscaler, |subject| subject.autoscaler);
        let order = &Order::new(ranking, autoscaler, &cluster.pods);
        let mut attempts: Vec<Attempt> = mem::take(&mut record.attempts.list).into();
        if attempts.iter().all(|attempt| attempt.time.is_some()) {
            attempts.sort_by_key(|attempt| attempt.time);
        }

        let rounds = retry_loop::find(&attempts, order);
        let grounds = CauseContext {
            record: &record,
            attempts: &attempts,
            rounds: rounds.as_ref(),
            order,
            status: &cluster.listed_groups,
            subject,
            autoscaler,
            pods: &cluster.pods,
        };
        let causes = grounds.causes();
        caveats.splice(..0, grounds.caveats(&causes));
        let priorities: Vec<Option<i64>> = attempts
            .iter()
            .map(|attempt| order.priority(&attempt.group))
            .collect();
        Ok(Self {
            cluster: cluster.name.as_deref(),
            autoscaler,
            causes,
            caveats,
            doubts: [grounds.doubts(), doubts].concat(),
            lines,
            scans: record.scans,
            remedies: rounds
                .and_then(|rounds| Remedies::new(&rounds, &attempts, &record, autoscaler)),
            span: record.span,
            attempts: attempts.into_iter().zip(priorities).collect(),
        })
    }
}
