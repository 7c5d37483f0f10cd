//! The ladder: every group in the order in which the expander prefers it.

use std::cmp::Reverse;

use crate::model::autoscaler::Autoscaler;
use crate::model::fleet::Candidate;
use crate::model::ranking::Ranking;

pub struct Ladder<'a> {
    /// Which copy it is of.
    pub label: &'a str,
    /// Highest first, and unmatched groups last.
    pub rungs: Vec<Rung<'a>>,
    /// The patterns that give no known group its priority, highest first.
    pub idle: Vec<(i64, &'a str)>,
    pub ties: Ties,
    pub balances: bool,
}

pub struct Rung<'a> {
    pub group: &'a Candidate<'a>,
    /// Its priority, and the pattern that gives it.
    pub winner: Option<(i64, &'a str)>,
}

/// What decides between groups of one priority.
#[derive(Clone, Copy)]
pub enum Ties {
    /// kops allows no chain of expanders.
    Chance,
    NextExpander,
}

impl<'a> Ladder<'a> {
    pub fn new(label: &'a str, ranking: &'a Ranking<'a>, autoscaler: &Autoscaler) -> Self {
        let winner = |index: usize| ranking.winner(index).map(|found| (found.priority, found.entry.pattern.text()));
        let mut rungs: Vec<Rung> =
            ranking.groups.iter().enumerate().map(|(index, group)| Rung { group, winner: winner(index) }).collect();
        rungs.sort_by_key(|rung| Reverse(rung.winner.map(|(priority, _)| priority)));
        let idle = ranking.matches.iter().filter(|found| ranking.won_by(found).next().is_none());
        Self {
            label,
            rungs,
            idle: idle.map(|found| (found.priority, found.entry.pattern.text())).collect(),
            ties: if autoscaler.expanders().is_some_and(|chain| chain.len() == 1) {
                Ties::Chance
            } else {
                Ties::NextExpander
            },
            balances: autoscaler.balances(),
        }
    }
}
