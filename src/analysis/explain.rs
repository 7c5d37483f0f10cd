//! The ladder: every group in the order in which the expander prefers it.

use super::pods::PodClass;
use super::simulate::{Forecast, Hazard, Outage};
use crate::analysis::evaluation::Evaluation;
use crate::analysis::priority_config::PriorityConfig;
use crate::model::fit::Reason;
use crate::model::node_group::NodeGroup;

pub struct Explanation<'a> {
    pub subject: &'a PriorityConfig<'a>,
    pub groups: &'a [NodeGroup<'a>],
    pub cluster_name: Option<&'a str>,
    /// Highest first, and unmatched groups last.
    pub rungs: Vec<RankedGroup<'a>>,
    /// The groups that the autoscaler does not know of.
    pub unregistered: Vec<&'a NodeGroup<'a>>,
    /// The patterns that give no known group its priority, highest first.
    pub idle: Vec<(i64, &'a str)>,
    pub pods: Vec<Forecast<'a>>,
}

pub struct RankedGroup<'a> {
    pub group: &'a NodeGroup<'a>,
    /// Its priority, and the pattern that gives it.
    pub winner: Option<(i64, &'a str)>,
}

impl<'a> Explanation<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>) -> Self {
        let (cluster, subject, ranking) = (
            evaluation.cluster,
            &evaluation.config,
            evaluation.loaded_ranking(),
        );
        let winner = |index: usize| {
            ranking
                .winner(index)
                .map(|found| (found.priority, found.entry.pattern.text()))
        };
        let idle = ranking.matches.iter().filter(|found| {
            // Of two patterns in one tier that match a group, neither is idle.
            found
                .groups
                .iter()
                .all(|&group| ranking.priority(group) != Some(found.priority))
        });
        let forecasts =
            Outage::of_spot(subject.autoscaler).answers(ranking, subject, &cluster.pods);
        Self {
            subject,
            groups: &ranking.groups,
            cluster_name: cluster.name.as_deref(),
            rungs: ranking
                .best_first()
                .into_iter()
                .map(|index| RankedGroup {
                    group: &ranking.groups[index],
                    winner: winner(index),
                })
                .collect(),
            unregistered: ranking
                .groups
                .iter()
                .filter(|group| !group.is_registered())
                .collect(),
            idle: idle
                .map(|found| (found.priority, found.entry.pattern.text()))
                .collect(),
            pods: forecasts,
        }
    }

    /// The groups that some pods fit, best first. For a given workload, only those that can still grow count.
    pub fn takers(&self, pods: &Forecast<'a>) -> Vec<&'a NodeGroup<'a>> {
        pods.fitting
            .iter()
            .copied()
            .filter(|group| group.can_grow() || !pods.kind.demand.is_given())
            .collect()
    }

    /// The groups that do not take a given workload, each with the reason.
    pub fn misfits(&self, pods: &Forecast<'a>) -> Vec<(&'a str, String)> {
        let misfits = pods.kind.fits.iter().filter(|(_, fits)| fits.seen.is_no());
        let misfits = misfits.filter_map(|(index, fits)| {
            Some((self.groups[*index].id, fits.seen.reason()?.to_string()))
        });
        let full = pods
            .hindered()
            .filter(|_| pods.kind.demand.is_given())
            .map(|(group, hindrance)| (group.id, format!("fits, but the group {hindrance}")));
        misfits.chain(full).collect()
    }

    /// The groups for which the answer may be another, each with the reason.
    pub fn unsure(&self, pods: &Forecast) -> Vec<(&'a str, String)> {
        if let Some(Hazard::UnlistedType(name)) = pods.hazard {
            let reason = format!("the pod {}", Reason::UnlistedType(name));
            return pods
                .kind
                .groups
                .iter()
                .map(|&index| (self.groups[index].id, reason.clone()))
                .collect();
        }
        if pods.kind.demand.is_given() {
            return pods
                .kind
                .fits
                .iter()
                .filter_map(|(index, fits)| Some((self.groups[*index].id, fits.doubt()?)))
                .collect();
        }
        let reason = match pods.kind.demand.pods() {
            PodClass::Zone(_) => "a new node may be in another of its zones",
            PodClass::Given(..) => "a new node may not take the pod",
            _ => "its nodes have a taint that the autoscaler does not see while it is empty",
        };
        pods.kind
            .unsure
            .iter()
            .map(|&index| (self.groups[index].id, reason.to_owned()))
            .collect()
    }
}
