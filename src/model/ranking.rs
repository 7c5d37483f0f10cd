//! Which pattern gives each group its priority.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::node_group::NodeGroup;
use super::priorities::{Entry, LOWEST_USEFUL, Priorities, matching};
use crate::text::diagnostic::Result;

/// One entry, and the groups that it matches.
pub struct Match {
    pub priority: i64,
    pub entry: Entry,
    /// Indices into the ranking's groups, ascending.
    pub groups: Vec<usize>,
}

pub struct Ranking<'a> {
    pub groups: Vec<NodeGroup<'a>>,
    /// Highest tier first.
    pub matches: Vec<Match>,
    /// For each group, its first match.
    winners: Vec<Option<usize>>,
}

impl<'a> Ranking<'a> {
    pub fn new(priorities: &Priorities, groups: Vec<NodeGroup<'a>>) -> Result<Self> {
        let patterns: Vec<_> = priorities
            .entries()
            .map(|(_, entry)| &entry.pattern)
            .collect();
        let ids: Vec<&str> = groups.iter().map(|group| group.id).collect();
        let found = priorities.entries().zip(matching(&patterns, &ids)?);
        let matches: Vec<Match> = found
            .map(|((priority, entry), groups)| Match {
                priority,
                entry: entry.clone(),
                groups,
            })
            .collect();

        let mut winners = vec![None; groups.len()];
        for (index, found) in matches.iter().enumerate() {
            for &group in &found.groups {
                winners[group].get_or_insert(index);
            }
        }
        Ok(Self {
            groups,
            matches,
            winners,
        })
    }

    /// A ranking in which no pattern matches any group.
    pub fn without_priorities(groups: Vec<NodeGroup<'a>>) -> Self {
        Self {
            winners: vec![None; groups.len()],
            groups,
            matches: Vec::new(),
        }
    }

    /// The match that gives a group its priority.
    pub fn winner(&self, group: usize) -> Option<&Match> {
        self.winners[group].map(|index| &self.matches[index])
    }

    pub fn winner_index(&self, group: usize) -> Option<usize> {
        self.winners[group]
    }

    /// The groups that get their priority from `found`.
    pub fn won_by(&self, found: &Match) -> impl Iterator<Item = usize> {
        let is_won = |group: &usize| {
            self.winner(*group)
                .is_some_and(|winner| std::ptr::eq(winner, found))
        };
        found.groups.iter().copied().filter(is_won)
    }

    pub fn priority(&self, group: usize) -> Option<i64> {
        self.winner(group).map(|found| found.priority)
    }

    /// What the expander goes by: a group whose priority can never win is as good as unmatched.
    pub fn rank(&self, group: usize) -> Option<i64> {
        self.priority(group)
            .filter(|&priority| priority >= LOWEST_USEFUL)
    }

    /// The groups that the autoscaler knows of, in the order in which it prefers them.
    pub fn best_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.groups.len())
            .filter(|&group| self.groups[group].is_registered())
            .collect();
        order.sort_by_key(|&group| Reverse(self.rank(group)));
        order
    }

    pub fn places(&self) -> Vec<usize> {
        places((0..self.groups.len()).map(|group| self.rank(group)))
    }

    /// Each group with its priority.
    pub fn iter(&self) -> impl Iterator<Item = (&NodeGroup<'a>, Option<i64>)> {
        self.groups
            .iter()
            .enumerate()
            .map(|(index, group)| (group, self.priority(index)))
    }
}

/// Each rank's place among the distinct ones, so that the numbers themselves do not count.
pub fn places(ranks: impl Iterator<Item = Option<i64>> + Clone) -> Vec<usize> {
    let distinct = Vec::from_iter(ranks.clone().collect::<BTreeSet<_>>());
    ranks
        .map(|rank| distinct.partition_point(|&other| other < rank))
        .collect()
}
