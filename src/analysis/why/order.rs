//! Which of two groups the user prefers.

use std::collections::HashMap;

use crate::model::nodes::Market;
use crate::model::ranking::Ranking;

pub struct Order<'a> {
    ranking: &'a Ranking<'a>,
    positions: HashMap<&'a str, usize>,
}

impl<'a> Order<'a> {
    pub fn new(ranking: &'a Ranking<'a>) -> Self {
        Self { ranking, positions: ranking.groups.iter().enumerate().map(|(at, group)| (group.id, at)).collect() }
    }

    /// Priorities that match no group may well be another cluster's.
    pub fn has_priorities(&self) -> bool {
        self.ranking.matches.iter().any(|found| !found.groups.is_empty())
    }

    pub fn priority(&self, id: &str) -> Option<i64> {
        self.ranking.priority(*self.positions.get(id)?)
    }

    pub fn rank(&self, id: &str) -> Option<i64> {
        self.ranking.rank(*self.positions.get(id)?)
    }

    /// By the manifests, else by the plain words in its name.
    pub fn is_spot(&self, id: &str) -> Option<bool> {
        let known = self.positions.get(id).and_then(|&at| self.ranking.groups[at].market());
        known.or_else(|| Market::by_name(id)).map(Market::is_spot)
    }

    /// By the priorities. Without any, Spot is taken to be preferred to On-Demand, and of the rest nothing is known.
    pub fn is_above(&self, one: &str, other: &str) -> Option<bool> {
        if self.has_priorities() {
            return Some(self.rank(one) > self.rank(other));
        }
        let (one, other) = (self.is_spot(one)?, self.is_spot(other)?);
        (one != other).then_some(one)
    }

    /// Is there a tier or a group below this priority?
    pub fn has_below(&self, rank: Option<i64>) -> bool {
        let has_tier = self.ranking.matches.iter().any(|found| Some(found.priority) < rank);
        has_tier || (0..self.ranking.groups.len()).any(|group| self.ranking.rank(group) < rank)
    }
}
