//! Which of two groups the user prefers.

use std::collections::HashMap;

use super::record::Choice;
use crate::model::autoscaler::Autoscaler;
use crate::model::fit::Host;
use crate::model::node_group::NodeGroup;
use crate::model::nodes::Market;
use crate::model::observation::Obstacle;
use crate::model::pod::Pod;
use crate::model::ranking::{Match, Ranking};

pub struct Order<'a> {
    ranking: &'a Ranking<'a>,
    positions: HashMap<&'a str, usize>,
    /// Priorities that match no group may well be another cluster's.
    pub has_priorities: bool,
    /// Of any tier or group. `None` is that of a group that matches nothing.
    lowest: Option<i64>,
    autoscaler: &'a Autoscaler,
    pods: &'a [Pod],
}

impl<'a> Order<'a> {
    pub fn new(ranking: &'a Ranking<'a>, autoscaler: &'a Autoscaler, pods: &'a [Pod]) -> Self {
        let tiers = ranking.matches.iter().map(|found| Some(found.priority));
        Self {
            autoscaler,
            pods,
            ranking,
            positions: ranking
                .groups
                .iter()
                .enumerate()
                .map(|(at, group)| (group.id, at))
                .collect(),
            has_priorities: ranking.matches.iter().any(|found| !found.groups.is_empty()),
            lowest: tiers
                .chain((0..ranking.groups.len()).map(|group| ranking.rank(group)))
                .min()
                .flatten(),
        }
    }

    pub fn priority(&self, id: &str) -> Option<i64> {
        self.ranking.priority(*self.positions.get(id)?)
    }

    pub fn rank(&self, id: &str) -> Option<i64> {
        self.ranking.rank(*self.positions.get(id)?)
    }

    pub fn group(&self, id: &str) -> Option<&NodeGroup<'a>> {
        self.positions.get(id).map(|&at| &self.ranking.groups[at])
    }

    /// By the manifests, else by the plain words in its name.
    pub fn is_spot(&self, id: &str) -> Option<bool> {
        self.group(id)
            .and_then(NodeGroup::market)
            .or_else(|| Market::by_name(id))
            .map(Market::is_spot)
    }

    /// By the priorities. Without any, Spot is taken to be preferred to On-Demand, and of the rest nothing is known.
    pub fn is_above(&self, one: &str, other: &str) -> Option<bool> {
        if self.has_priorities {
            return Some(self.rank(one) > self.rank(other));
        }
        let (one, other) = (self.is_spot(one)?, self.is_spot(other)?);
        (one != other).then_some(one)
    }

    /// Is there, or may there be, something below this group?
    pub fn has_fallback(&self, id: &str) -> bool {
        if self.has_priorities {
            self.lowest < self.rank(id)
        } else {
            self.is_spot(id) != Some(false)
        }
    }

    /// The patterns above this priority that match no known group.
    pub fn idle_above(&self, rank: Option<i64>) -> impl Iterator<Item = &Match> {
        self.ranking
            .matches
            .iter()
            .filter(move |found| Some(found.priority) > rank && found.groups.is_empty())
    }

    /// Would the group have been chosen but for the obstacle? `None` if the input does not tell.
    pub fn would_have_won(
        &self,
        id: &str,
        obstacle: Obstacle,
        instead: Option<&Choice>,
    ) -> Option<bool> {
        if obstacle == Obstacle::Full && self.is_fixed(id) {
            return Some(false);
        }
        if obstacle == Obstacle::Full && self.takes_a_pod(id) == Some(false) {
            return Some(false);
        }
        let Choice::Group(winner) = instead? else {
            return Some(true);
        };
        let has_other_machines = self
            .has_gpus(id)
            .zip(self.has_gpus(winner))
            .is_some_and(|(one, other)| one != other);
        let is_for_other_pods = match obstacle {
            _ if !self.pods.is_empty() => false,
            // A taint on the preferred group may be the very mistake.
            Obstacle::DoesNotFit => {
                has_other_machines || self.is_tainted(winner) && !self.is_tainted(id)
            }
            _ => has_other_machines || self.is_tainted(winner) != self.is_tainted(id),
        };
        self.is_above(id, winner)
            .filter(|is_above| !(*is_above && is_for_other_pods))
    }

    /// `None` unless pods are given.
    fn takes_a_pod(&self, id: &str) -> Option<bool> {
        let host = Host::new(
            self.group(id).filter(|_| !self.pods.is_empty())?,
            self.autoscaler,
            self.pods,
        );
        Some(
            self.pods
                .iter()
                .any(|pod| !pod.is_daemon && !host.fits(pod).node.is_no()),
        )
    }

    fn has_gpus(&self, id: &str) -> Option<bool> {
        Some(self.group(id)?.nodes?.machines()[0]?.gpus > 0)
    }

    /// Such a group is always at its maximum size.
    fn is_fixed(&self, id: &str) -> bool {
        let has_one_size = self
            .group(id)
            .is_some_and(|group| group.size.max > Some(0) && group.size.min == group.size.max);
        has_one_size || id.contains(".masters.") || id.contains("control-plane")
    }

    fn is_tainted(&self, id: &str) -> bool {
        self.group(id)
            .is_some_and(|group| !group.taints().is_empty())
    }
}
