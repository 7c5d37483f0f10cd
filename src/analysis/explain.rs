//! The ladder: every group in the order in which the expander prefers it.

use super::simulate::{Forecast, Outage};
use crate::model::candidate::Candidate;
use crate::model::cluster::{Cluster, Subject};
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;

pub struct Ladder<'a> {
    pub subject: &'a Subject<'a>,
    pub cluster_name: Option<&'a str>,
    /// Highest first, and unmatched groups last.
    pub rungs: Vec<Rung<'a>>,
    /// The groups that the autoscaler does not know of.
    pub unregistered: Vec<&'a Candidate<'a>>,
    /// The patterns that give no known group its priority, highest first.
    pub idle: Vec<(i64, &'a str)>,
    pub pods: Vec<Forecast<'a>>,
}

pub struct Rung<'a> {
    pub group: &'a Candidate<'a>,
    /// Its priority, and the pattern that gives it.
    pub winner: Option<(i64, &'a str)>,
}

impl<'a> Ladder<'a> {
    pub fn new(cluster: &'a Cluster, subject: &'a Subject<'a>, ranking: &'a Ranking<'a>, pods: &[Pod]) -> Self {
        let winner = |index: usize| ranking.winner(index).map(|found| (found.priority, found.entry.pattern.text()));
        let idle = ranking.matches.iter().filter(|found| {
            // Of two patterns in one tier that match a group, neither is idle.
            found.groups.iter().all(|&group| ranking.priority(group) != Some(found.priority))
        });
        let mut forecasts = Outage { pods, ..Outage::of_spot(subject.autoscaler) }.forecasts(ranking, subject);
        forecasts.retain(|forecast| forecast.is_distinct);
        Self {
            subject,
            cluster_name: cluster.name.as_deref(),
            rungs: ranking
                .best_first()
                .into_iter()
                .map(|index| Rung { group: &ranking.groups[index], winner: winner(index) })
                .collect(),
            unregistered: ranking.groups.iter().filter(|group| !group.is_registered()).collect(),
            idle: idle.map(|found| (found.priority, found.entry.pattern.text())).collect(),
            pods: forecasts,
        }
    }
}
