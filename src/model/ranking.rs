//! Applies priorities to node groups, as the priority expander does.
//!
//! A group's *priority* is the highest among the patterns that match its id. Its *effective
//! priority* is the same, except that a priority too low ever to win counts as none. Groups are
//! referred to by their index in [`Ranking::groups`].

use std::cmp::Reverse;

use super::node_group::NodeGroup;
use super::priorities::{Entry, LOWEST_EFFECTIVE_PRIORITY, Pattern, Priorities, match_all};
use crate::text::diagnostic::Result;

/// One entry of a payload, with the groups that its pattern matches. There may be none.
pub struct PatternMatches {
    /// The position in [`Ranking::matches`]. It tells apart entries that are otherwise equal.
    index: usize,
    pub priority: i64,
    pub entry: Entry,
    /// The indices of the matched groups, in ascending order.
    pub groups: Vec<usize>,
}

/// The result of matching every pattern against every node group.
pub struct Ranking<'a> {
    pub groups: Vec<NodeGroup<'a>>,
    /// One element for each entry of the payload, highest priority first.
    pub matches: Vec<PatternMatches>,
    /// For each group, the index of the first element of `matches` that includes it.
    winners: Vec<Option<usize>>,
}

impl<'a> Ranking<'a> {
    /// Ranks the groups. This fails only if matching would exceed one of the limits.
    pub fn new(priorities: &Priorities, groups: Vec<NodeGroup<'a>>) -> Result<Self> {
        let patterns: Vec<&Pattern> = priorities
            .entries()
            .map(|(_, entry)| &entry.pattern)
            .collect();
        let ids: Vec<&str> = groups.iter().map(|group| group.id).collect();
        let groups_by_pattern = match_all(&patterns, &ids)?;

        let mut matches = Vec::with_capacity(patterns.len());
        let mut winners = vec![None; groups.len()];
        for ((priority, entry), matched_groups) in priorities.entries().zip(groups_by_pattern) {
            // The entries come highest priority first, so the first match of a group wins.
            for &group in &matched_groups {
                winners[group].get_or_insert(matches.len());
            }
            matches.push(PatternMatches {
                index: matches.len(),
                priority,
                entry: entry.clone(),
                groups: matched_groups,
            });
        }
        Ok(Self {
            groups,
            matches,
            winners,
        })
    }

    /// Creates a ranking in which no pattern matches any group.
    pub fn without_priorities(groups: Vec<NodeGroup<'a>>) -> Self {
        Self {
            winners: vec![None; groups.len()],
            groups,
            matches: Vec::new(),
        }
    }

    /// Returns the entry that gives a group its priority.
    pub fn winner(&self, group: usize) -> Option<&PatternMatches> {
        self.winners[group].map(|index| &self.matches[index])
    }

    /// Returns the index in `matches` of the entry that gives a group its priority.
    pub fn winner_index(&self, group: usize) -> Option<usize> {
        self.winners[group]
    }

    /// Returns the groups that get their priority from `entry`, which must be one of this
    /// ranking's `matches`.
    pub fn won_by(&self, entry: &PatternMatches) -> impl Iterator<Item = usize> {
        let groups = entry.groups.iter().copied();
        groups.filter(|&group| self.winners[group] == Some(entry.index))
    }

    /// Returns a group's priority, or `None` if no pattern matches it.
    pub fn priority(&self, group: usize) -> Option<i64> {
        self.winner(group).map(|winner| winner.priority)
    }

    /// Returns the priority that the expander acts on. It treats a group whose priority can never
    /// win like one that no pattern matches.
    pub fn effective_priority(&self, group: usize) -> Option<i64> {
        self.priority(group)
            .filter(|&priority| priority >= LOWEST_EFFECTIVE_PRIORITY)
    }

    /// Returns the groups that the autoscaler knows about, in the order in which it prefers them.
    pub fn best_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.groups.len())
            .filter(|&group| self.groups[group].is_registered())
            .collect();
        order.sort_by_key(|&group| Reverse(self.effective_priority(group)));
        order
    }

    /// Returns the relative order of all groups, as [`relative_order`] defines it.
    pub fn relative_order(&self) -> Vec<usize> {
        relative_order((0..self.groups.len()).map(|group| self.effective_priority(group)))
    }

    /// Returns each group with its priority.
    pub fn iter(&self) -> impl Iterator<Item = (&NodeGroup<'a>, Option<i64>)> {
        self.groups
            .iter()
            .enumerate()
            .map(|(index, group)| (group, self.priority(index)))
    }
}

/// Replaces each priority with the number of distinct priorities below it.
///
/// Two lists of priorities get the same result if they order the groups in the same way, whatever
/// the numbers are.
pub(crate) fn relative_order(priorities: impl Iterator<Item = Option<i64>> + Clone) -> Vec<usize> {
    let mut distinct: Vec<Option<i64>> = priorities.clone().collect();
    distinct.sort_unstable();
    distinct.dedup();
    priorities
        .map(|priority| distinct.partition_point(|&other| other < priority))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_relative_order_does_not_depend_on_the_numbers() {
        let sparse = [Some(50), None, Some(10), Some(50)];
        let dense = [Some(3), Some(1), Some(2), Some(3)];
        assert_eq!(relative_order(sparse.into_iter()), [2, 0, 1, 2]);
        assert_eq!(relative_order(dense.into_iter()), [2, 0, 1, 2]);
    }
}
