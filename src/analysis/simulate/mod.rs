//! Will the autoscaler give up on groups that cannot get machines, and after how long?

mod model;
mod outcome;
mod remedy;
mod simulation;
mod timing;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::time::Duration;

pub use self::model::Shape;
pub use self::outcome::{Attempt, Outcome, Times, Verdict};
pub use self::remedy::{Change, WhatIf, what_ifs};
pub use self::simulation::Simulation;
pub use self::timing::{NOT_READY_TIME, Timing};
use super::pods::{Kinds, PodClass, PodKind};
use crate::analysis::priority_config::PriorityConfig;
use crate::model::autoscaler::Autoscaler;
use crate::model::fit;
use crate::model::node_group::NodeGroup;
use crate::model::nodes::Market;
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;
use crate::text::prose::quote;

pub const DEFAULT_SEED: u64 = 1;

/// What to simulate.
pub struct Outage<'a> {
    pub is_unavailable: &'a dyn Fn(&NodeGroup) -> bool,
    /// The Spot groups whose reclaimed nodes would count as coming for ever.
    pub stuck: HashSet<String>,
    pub timing: Timing,
    pub seed: u64,
}

/// What happens to one kind of pod.
pub struct Forecast<'a> {
    pub kind: PodKind<'a>,
    /// The groups that fit, best first.
    pub fitting: Vec<&'a NodeGroup<'a>>,
    /// Those that can grow and that the expander picks from first.
    pub first_choice: Vec<&'a NodeGroup<'a>>,
    /// Those that fail, down to the first tier with one that works.
    pub failing: Vec<&'a NodeGroup<'a>>,
    /// Those that it can fall back to first.
    pub working: Vec<&'a NodeGroup<'a>>,
    pub shape: Shape,
    pub outcome: Outcome,
    /// Why a fallback is not sure, where it is not for the timers.
    pub hazard: Option<Hazard<'a>>,
    /// Pods that need a place are worth a word only if they fare otherwise than ordinary ones.
    pub is_distinct: bool,
}

#[derive(Clone, Copy)]
pub enum Hazard<'a> {
    /// The pods may not fit the node that this group boots.
    Misfit(&'a NodeGroup<'a>),
    Stuck(&'a NodeGroup<'a>),
    /// Every scan may fail, as the autoscaler may not know this type of an empty group.
    UnlistedType(&'a str),
}

impl Outage<'_> {
    /// Spot runs dry.
    pub fn of_spot(autoscaler: &Autoscaler) -> Self {
        Self {
            is_unavailable: &|group| group.is_spot(),
            stuck: HashSet::new(),
            timing: Timing::of(autoscaler),
            seed: DEFAULT_SEED,
        }
    }

    /// Those that are worth a word: for the given workloads or, without any, for the usual kinds of pod.
    pub fn answers<'a>(
        &self,
        ranking: &'a Ranking<'a>,
        subject: &PriorityConfig,
        pods: &'a [Pod],
    ) -> Vec<Forecast<'a>> {
        let kinds = Kinds::new(ranking, subject.autoscaler, pods);
        let demands = if pods.is_empty() {
            kinds.usual()
        } else {
            kinds.given()
        };
        let mut all = self.forecasts(kinds.with_full(&demands), ranking, subject);
        all.retain(|forecast| forecast.is_distinct);
        all
    }

    pub fn forecasts<'a>(
        &self,
        kinds: Vec<PodKind<'a>>,
        ranking: &'a Ranking<'a>,
        subject: &PriorityConfig,
    ) -> Vec<Forecast<'a>> {
        let scales_up = subject.why_no_scale_up().is_none();
        let fails_scans = subject
            .autoscaler
            .version()
            .minor()
            .is_none_or(|minor| minor <= 33);
        let unlisted = ranking
            .groups
            .iter()
            .filter(|group| fails_scans && group.is_empty())
            .find_map(|group| fit::unlisted_type(group, subject.autoscaler));
        // Many kinds have the same shape, and the trials are the costly part.
        let mut outcomes: HashMap<Shape, Outcome> = HashMap::new();
        let forecast = |kind: PodKind<'a>| {
            let growing: Vec<usize> = kind
                .groups
                .iter()
                .copied()
                .filter(|&index| scales_up && ranking.groups[index].can_grow())
                .collect();
            let groups = |indices: &[usize]| {
                indices
                    .iter()
                    .map(|&index| &ranking.groups[index])
                    .collect::<Vec<_>>()
            };
            let is_available = |index: &usize| {
                let group = &ranking.groups[*index];
                !(self.is_unavailable)(group)
                    && !group.nodes.is_some_and(|nodes| nodes.is_suspended)
            };
            let is_sure = |index: &usize| kind.unsure.binary_search(index).is_err();
            // On the way to a sure group, one whose node may not take the pods is one more that fails.
            let has_sure = growing
                .iter()
                .any(|index| is_available(index) && is_sure(index));
            let mut tiers = growing
                .chunk_by(|&a, &b| ranking.rank(a) == ranking.rank(b))
                .peekable();
            let first_choice = groups(tiers.peek().copied().unwrap_or_default());
            let (mut counts, mut failing, mut working) = (Vec::new(), Vec::new(), Vec::new());
            while let Some(tier) = tiers.next_if(|_| working.is_empty()) {
                let (good, bad): (Vec<usize>, Vec<usize>) = tier
                    .iter()
                    .partition(|index| is_available(index) && (!has_sure || is_sure(index)));
                counts.push(bad.len());
                failing.extend(groups(&bad));
                working = groups(&good);
            }
            let shape = Shape {
                failing: counts,
                working: working.len(),
            };
            let mut outcome = *outcomes
                .entry(shape.clone())
                .or_insert_with(|| Outcome::of(&shape, &self.timing, self.seed));
            let fitting = groups(&kind.groups);
            let stuck = || {
                fitting
                    .iter()
                    .find(|group| self.stuck.contains(group.id) && (self.is_unavailable)(group))
                    .map(|group| Hazard::Stuck(group))
            };
            let misfit = working
                .first()
                .filter(|_| !has_sure)
                .map(|group| Hazard::Misfit(group));
            let hazard = if outcome.verdict == Verdict::Always {
                misfit.or(unlisted.map(Hazard::UnlistedType)).or_else(stuck)
            } else {
                None
            };
            outcome.verdict = hazard.map_or(outcome.verdict, |_| Verdict::Sometimes);
            Forecast {
                fitting,
                kind,
                first_choice,
                failing,
                working,
                shape,
                outcome,
                hazard,
                is_distinct: true,
            }
        };
        let mut all: Vec<Forecast> = kinds.into_iter().map(forecast).collect();
        let ordinary = all
            .iter()
            .find(|forecast| forecast.kind.demand == PodClass::Ordinary)
            .map(Forecast::gist);
        for forecast in all
            .iter_mut()
            .filter(|forecast| forecast.kind.demand.is_placement())
        {
            forecast.is_distinct = Some(forecast.gist()) != ordinary;
        }
        all
    }
}

impl<'a> Forecast<'a> {
    /// Those of the first choice.
    pub fn markets(&self) -> BTreeSet<Market> {
        self.first_choice
            .iter()
            .filter_map(|group| group.market())
            .collect()
    }

    fn gist(&self) -> (Verdict, BTreeSet<Market>) {
        (self.outcome.verdict, self.markets())
    }

    /// The groups that fit and cannot grow, each with the reason.
    pub fn hindered(&self) -> impl Iterator<Item = (&'a NodeGroup<'a>, String)> {
        self.fitting
            .iter()
            .filter_map(|&group| Some((group, group.hindrance()?)))
    }

    /// How few groups could stand for those above the fallback. One group has one architecture and one set of taints,
    /// and while it is empty the autoscaler sees only one of its zones.
    pub fn fewest_blockers(&self) -> usize {
        self.failing[..self.shape.blockers()]
            .iter()
            .map(|group| (group.architecture(), group.taints(), group.zones))
            .collect::<BTreeSet<_>>()
            .len()
    }

    /// With balancing and a pod for each group, similar groups are tried together. Groups of which nothing is known are
    /// taken to be similar.
    pub fn with_many_pods(&self, outage: &Outage, autoscaler: &Autoscaler) -> Outcome {
        let likeness = |group: &&'a NodeGroup<'a>| {
            group.nodes.map(|nodes| {
                (
                    nodes.machine_types.first(),
                    nodes.balancing_labels(autoscaler),
                )
            })
        };
        let mut seen = BTreeSet::new();
        let mut rest = self.failing.iter();
        let failing = self.shape.failing.iter().map(|&count| {
            rest.by_ref()
                .take(count)
                .filter(|group| seen.insert(likeness(group)))
                .count()
        });
        let shape = Shape {
            failing: failing.collect(),
            working: self.shape.working,
        };

        let first: BTreeSet<_> = self
            .first_choice
            .iter()
            .filter_map(likeness)
            .filter(|(machine, _)| machine.is_some())
            .collect();
        let mut sound = self
            .fitting
            .iter()
            .filter(|group| group.can_grow() && !(outage.is_unavailable)(group));
        let mut outcome = Outcome::of(&shape, &outage.timing, outage.seed);
        // A similar group that works gets a node at once, but only if there are more pods than the others take.
        if first.len() == 1
            && sound.any(|group| likeness(group).is_some_and(|alike| first.contains(&alike)))
        {
            outcome
                .times
                .iter_mut()
                .for_each(|times| times.min = Duration::ZERO);
            outcome.verdict = outcome.verdict.min(Verdict::Sometimes);
        }
        outcome.verdict = outcome
            .verdict
            .max(self.hazard.map_or(Verdict::Always, |_| Verdict::Sometimes));
        outcome
    }
}

impl fmt::Display for Hazard<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Misfit(group) => write!(
                f,
                "the pods may not fit the node that {} boots",
                quote(group.id)
            ),
            Self::Stuck(group) => write!(
                f,
                "if nodes of {} are reclaimed, its minSize keeps them counted as coming, and their pods wait (rule \
                 spot-min-size)",
                quote(group.id)
            ),
            Self::UnlistedType(name) => {
                write!(
                    f,
                    "the autoscaler's built-in list of types may lack {}, and then every scan fails",
                    quote(name)
                )
            }
        }
    }
}
