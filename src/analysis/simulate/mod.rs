//! Will the autoscaler give up on groups that cannot get machines, and after how long?

mod model;
mod outcome;
mod remedy;
mod simulation;
mod timing;

use std::collections::{BTreeSet, HashMap};

pub use self::model::Shape;
pub use self::outcome::{Attempt, Outcome, Times, Verdict};
pub use self::remedy::{Change, WhatIf, what_ifs};
pub use self::simulation::Simulation;
pub use self::timing::{NOT_READY_TIME, Timing};
use super::pods::{self, Basis, PodKind};
use crate::model::autoscaler::Autoscaler;
use crate::model::candidate::Candidate;
use crate::model::cluster::Subject;
use crate::model::nodes::Market;
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;

pub const DEFAULT_SEED: u64 = 1;

/// What to simulate.
pub struct Outage<'a> {
    /// Without any, each kind of pod that the groups give rise to.
    pub pods: &'a [Pod],
    pub is_unavailable: &'a dyn Fn(&Candidate) -> bool,
    pub timing: Timing,
    pub seed: u64,
}

/// What happens to one kind of pod.
pub struct Forecast<'a> {
    pub kind: PodKind,
    /// The groups that fit, best first.
    pub fitting: Vec<&'a Candidate<'a>>,
    /// Those that can grow and that the expander picks from first.
    pub first_choice: Vec<&'a Candidate<'a>>,
    /// Those that fail, down to the first tier with one that works.
    pub failing: Vec<&'a Candidate<'a>>,
    /// Those that it can fall back to first.
    pub working: Vec<&'a Candidate<'a>>,
    pub shape: Shape,
    pub outcome: Outcome,
    /// Pods that need a place are worth a word only if they fare otherwise than ordinary ones.
    pub is_distinct: bool,
}

impl Outage<'_> {
    /// Spot runs dry.
    pub fn of_spot(autoscaler: &Autoscaler) -> Self {
        Self { pods: &[], is_unavailable: &|group| group.is_spot(), timing: Timing::of(autoscaler), seed: DEFAULT_SEED }
    }

    /// One for each kind of pod; the first is for ordinary ones, unless pods are given.
    pub fn forecasts<'a>(&self, ranking: &Ranking<'a>, subject: &Subject) -> Vec<Forecast<'a>> {
        let scales_up = subject.standstill().is_none();
        // Many kinds have the same shape, and the trials are the costly part.
        let mut outcomes: HashMap<Shape, Outcome> = HashMap::new();
        let forecast = |kind: PodKind| {
            let growing: Vec<usize> =
                kind.groups.iter().copied().filter(|&index| scales_up && ranking.groups[index].can_grow()).collect();
            let groups = |indices: &[usize]| indices.iter().map(|&index| &ranking.groups[index]).collect::<Vec<_>>();
            let mut tiers = growing.chunk_by(|&a, &b| ranking.rank(a) == ranking.rank(b)).map(groups).peekable();
            let first_choice = tiers.peek().cloned().unwrap_or_default();
            let (mut counts, mut failing, mut working) = (Vec::new(), Vec::new(), Vec::new());
            while let Some(tier) = tiers.next_if(|_| working.is_empty()) {
                let own: Vec<&Candidate>;
                (own, working) = tier.into_iter().partition(|group| (self.is_unavailable)(group));
                counts.push(own.len());
                failing.extend(own);
            }
            let shape = Shape { failing: counts, working: working.len() };
            let outcome =
                *outcomes.entry(shape.clone()).or_insert_with(|| Outcome::of(&shape, &self.timing, self.seed));
            Forecast {
                fitting: groups(&kind.groups),
                kind,
                first_choice,
                failing,
                working,
                shape,
                outcome,
                is_distinct: true,
            }
        };
        let mut all: Vec<Forecast> = pods::kinds(ranking, self.pods).into_iter().map(forecast).collect();
        let ordinary = all[0].gist();
        for own in all.iter_mut().filter(|own| own.kind.basis == Basis::Placement) {
            own.is_distinct = own.gist() != ordinary;
        }
        all
    }
}

impl<'a> Forecast<'a> {
    /// Those of the first choice.
    pub fn markets(&self) -> BTreeSet<Market> {
        self.first_choice.iter().filter_map(|group| group.market()).collect()
    }

    fn gist(&self) -> (Verdict, BTreeSet<Market>) {
        (self.outcome.verdict, self.markets())
    }

    /// The groups that fit and cannot grow, each with the reason.
    pub fn hindered(&self) -> impl Iterator<Item = (&'a Candidate<'a>, String)> {
        self.fitting.iter().filter_map(|&group| Some((group, group.hindrance()?)))
    }

    /// How few groups could stand for those above the fallback. One group has one architecture and one set of taints.
    pub fn fewest_blockers(&self) -> usize {
        self.failing[..self.shape.blockers()]
            .iter()
            .map(|group| (group.architecture(), group.taints()))
            .collect::<BTreeSet<_>>()
            .len()
    }

    /// With balancing and a pod for each group, similar groups are tried together. Groups of which nothing is known are taken to be similar.
    pub fn with_many_pods(&self, outage: &Outage) -> Outcome {
        let likeness = |group: &&'a Candidate<'a>| {
            group.nodes.map(|nodes| (nodes.machine_types.first(), nodes.balancing_labels()))
        };
        let mut seen = BTreeSet::new();
        let mut rest = self.failing.iter();
        let failing = self
            .shape
            .failing
            .iter()
            .map(|&count| rest.by_ref().take(count).filter(|group| seen.insert(likeness(group))).count());
        let mut shape = Shape { failing: failing.collect(), working: self.shape.working };

        let first: BTreeSet<_> =
            self.first_choice.iter().filter_map(likeness).filter(|(machine, _)| machine.is_some()).collect();
        let mut sound = self.fitting.iter().filter(|group| group.can_grow() && !(outage.is_unavailable)(group));
        if first.len() == 1 && sound.any(|group| likeness(group).is_some_and(|own| first.contains(&own))) {
            shape.failing = vec![0];
        }
        Outcome::of(&shape, &outage.timing, outage.seed)
    }
}
