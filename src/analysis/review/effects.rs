//! What a cluster's files make the autoscaler do, before or after the change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;

use crate::analysis::evaluation::Evaluation;
use crate::analysis::pods::{Kinds, PodClass};
use crate::analysis::priority_config::PriorityConfig;
use crate::analysis::simulate::{Forecast, Outage, Outcome, Verdict};
use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::cluster::Cluster;
use crate::model::nodes::Market;
use crate::text::diagnostic::Result;
use crate::text::go::duration;
use crate::text::source::Source;

#[derive(Default)]
pub(super) struct Effects {
    pub priorities: BTreeMap<String, i64>,
    /// Those that people wrote. They may change for groups that we do not know.
    pub patterns: BTreeSet<(i64, String)>,
    /// By the name of the autoscaler's flag.
    pub settings: BTreeMap<&'static str, String>,
    /// Its own kinds of pod, ordinary ones first.
    pub demands: Vec<PodClass>,
    /// Whether its priorities decide, or why not. `None` if that is not known.
    pub in_use: Option<Result<(), String>>,
    /// Templates, patches and the like.
    pub unjudged: Vec<Arc<Source>>,
    /// The files that those take in.
    pub beneath: Vec<Arc<Source>>,
}

/// What one kind of pod gets.
#[derive(Clone)]
pub struct Answer {
    pub demand: PodClass,
    pub first_choice: Vec<String>,
    pub markets: BTreeSet<Market>,
    /// If Spot runs dry.
    pub outcome: Outcome,
    pub priorities_decide: bool,
    /// Does any Spot group take these pods?
    pub has_spot: bool,
    /// Would a group be their fallback, if it had a node in their zone for the autoscaler to see?
    pub has_unseen_fallback: bool,
    pub(super) is_distinct: bool,
}

/// Tells a kind of pod from the others, on either side: its name, whether it is a workload, and its turn among
/// namesakes.
pub(super) type Key = (String, bool, usize);

impl Effects {
    pub fn of(cluster: &Cluster) -> Result<Self> {
        let mut effects = Self {
            settings: settings(&cluster.autoscaler),
            ..Self::default()
        };
        let gaps = cluster
            .unchecked_files
            .iter()
            .filter(|gap| !gap.is_broken());
        effects.unjudged.extend(
            gaps.clone()
                .map(|gap| &gap.source)
                .chain(&cluster.unread_workloads)
                .cloned(),
        );
        effects
            .beneath
            .extend(gaps.flat_map(|gap| &gap.affected_files).cloned());
        for written in &cluster.configmaps {
            let payload = PriorityConfig::of_input(written)?.payload;
            effects.patterns.extend(
                payload
                    .priorities
                    .entries()
                    .map(|(priority, entry)| (priority, entry.pattern.text().to_owned())),
            );
            effects.unjudged.extend(
                payload
                    .placeholder()
                    .and_then(|flaw| flaw.place.clone())
                    .map(|place| place.source),
            );
        }
        let Some(subject) = in_effect(cluster)? else {
            return Ok(effects);
        };
        let evaluation = Evaluation::new(cluster, subject)?;
        let (subject, ranking) = (&evaluation.config, evaluation.loaded_ranking());
        effects.priorities = ranking
            .iter()
            .filter_map(|(group, priority)| Some((group.id.to_owned(), priority?)))
            .collect();
        let kinds = Kinds::new(ranking, subject.autoscaler, &cluster.pods);
        effects.demands = kinds
            .with_full(&[kinds.usual(), kinds.given()].concat())
            .into_iter()
            .map(|kind| kind.demand)
            .collect();
        effects.settings = settings(subject.autoscaler);
        effects.in_use = match subject.why_unused() {
            _ if subject.autoscaler.is_in_doubt => None,
            Some(reason) => Some(Err(reason.to_string())),
            None if !subject.payload.loads() => Some(Err("the ConfigMap does not load".to_owned())),
            None if cluster.has_priorities() => Some(Ok(())),
            None => cluster
                .unchecked_files
                .is_empty()
                .then(|| Err("none is set any more".to_owned())),
        };
        Ok(effects)
    }
}

fn in_effect(cluster: &Cluster) -> Result<Option<PriorityConfig<'_>>> {
    Ok(PriorityConfig::in_effect(cluster)?.filter(|_| !cluster.has_broken_manifest()))
}

/// For a cluster's own kinds of pod and those of the other side. A pool that it lacks altogether gets no answer.
pub(super) fn answers(
    cluster: &Cluster,
    effects: &Effects,
    other: &Effects,
) -> Result<IndexMap<Key, Answer>> {
    let (groups, mut answers) = (cluster.node_groups()?, IndexMap::new());
    let Some(subject) = in_effect(cluster)?.filter(|_| !groups.is_empty()) else {
        return Ok(answers);
    };
    let evaluation = Evaluation::new(cluster, subject)?;
    let (subject, ranking) = (&evaluation.config, evaluation.effective_ranking());
    let kinds = Kinds::new(ranking, subject.autoscaler, &cluster.pods);
    let known = BTreeSet::from_iter(&effects.demands);
    let has_pool =
        |demand: &PodClass| *demand == PodClass::Ordinary || !kinds.suited(demand).is_empty();
    let others = other
        .demands
        .iter()
        .filter(|demand| !known.contains(demand) && has_pool(demand.pods()));
    let all = effects
        .demands
        .iter()
        .chain(others)
        .map(|demand| kinds.of(demand))
        .collect();
    for forecast in Outage::of_spot(subject.autoscaler).forecasts(all, ranking, subject) {
        let mut key = (
            forecast.kind.demand.name(),
            forecast.kind.demand.pods().is_given(),
            0,
        );
        while answers.contains_key(&key) {
            key.2 += 1;
        }
        let mut suited = kinds
            .suited(&forecast.kind.demand)
            .iter()
            .map(|&index| &groups[index]);
        let has_unseen_fallback =
            forecast.working.is_empty() && suited.any(|group| group.can_grow() && !group.is_spot());
        answers.insert(
            key,
            Answer {
                has_unseen_fallback,
                ..Answer::of(forecast, subject)
            },
        );
    }
    Ok(answers)
}

/// The settings that bear on which group grows and when, even where Spot's usual way to fail does not show it.
fn settings(autoscaler: &Autoscaler) -> BTreeMap<&'static str, String> {
    if autoscaler.is_in_doubt {
        return BTreeMap::new();
    }
    let timers = Timer::ALL.map(|timer| (timer.flag(), duration::format(autoscaler.timer(timer))));
    let others = [
        (
            "balance-similar-node-groups",
            autoscaler.balances().to_string(),
        ),
        ("namespace", autoscaler.namespace().to_owned()),
    ];
    let chain = autoscaler
        .expanders()
        .map(|names| ("expander", names.join(",")));
    let version = autoscaler.version.as_ref().map(|version| {
        (
            "version",
            version
                .value
                .minor()
                .map_or("unknown".to_owned(), |minor| format!("1.{minor}")),
        )
    });
    timers
        .into_iter()
        .chain(others)
        .chain(chain)
        .chain(version)
        .collect()
}

impl Answer {
    fn of(forecast: Forecast, subject: &PriorityConfig) -> Self {
        Self {
            first_choice: forecast
                .first_choice
                .iter()
                .map(|group| group.id.to_owned())
                .collect(),
            markets: forecast.markets(),
            outcome: forecast.outcome,
            priorities_decide: subject.is_in_use(),
            has_spot: forecast
                .fitting
                .iter()
                .any(|group| group.is_spot() && group.can_grow()),
            has_unseen_fallback: false,
            is_distinct: forecast.is_distinct,
            demand: forecast.kind.demand,
        }
    }

    /// A fallback that depends on where a node runs is one that may come.
    pub(super) fn prospect(&self) -> Verdict {
        if self.has_unseen_fallback {
            Verdict::Sometimes
        } else {
            self.outcome.verdict
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        let gist = |answer: &Self| {
            (
                answer.outcome.verdict,
                answer.outcome.times,
                answer.priorities_decide,
                answer.has_unseen_fallback,
            )
        };
        (&self.first_choice, &self.markets, gist(self))
            == (&other.first_choice, &other.markets, gist(other))
    }
}
