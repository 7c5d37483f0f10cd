//! All that a review compares of one cluster, before or after the change.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use crate::analysis::lint::Finding;
use crate::analysis::simulate::{Forecast, Outage, Outcome};
use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::cluster::Cluster;
use crate::model::nodes::Market;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::source::Source;

#[derive(Default)]
pub struct State {
    pub name: Option<String>,
    pub findings: Vec<Finding>,
    /// What kept it from being judged whole.
    pub errors: Vec<Diagnostic>,
    pub effects: Effects,
}

/// What a cluster's files make the autoscaler do.
#[derive(Default)]
pub struct Effects {
    pub(super) priorities: BTreeMap<String, i64>,
    /// Those that people wrote. They may change for groups that we do not know.
    pub(super) patterns: BTreeSet<(i64, String)>,
    /// By the name of the kind of pod, ordinary ones first.
    pub(super) answers: Vec<(String, Answer)>,
    /// By the name of the autoscaler's flag.
    pub(super) settings: BTreeMap<&'static str, String>,
    /// Templates and the like.
    pub(super) unjudged: Vec<Arc<Source>>,
}

/// What one kind of pod gets.
#[derive(Clone)]
pub struct Answer {
    /// The kind, for a sentence.
    pub pods: String,
    pub first_choice: Vec<String>,
    pub markets: BTreeSet<Market>,
    /// If Spot runs dry.
    pub outcome: Outcome,
    pub priorities_decide: bool,
    pub(super) is_distinct: bool,
}

impl Effects {
    pub fn of(cluster: &Cluster) -> Result<Self> {
        let unjudged = cluster.gaps.iter().map(|gap| Arc::clone(&gap.source)).collect();
        let mut patterns = BTreeSet::new();
        for written in &cluster.written {
            let tiers = written.subject()?.payload.priorities;
            patterns.extend(tiers.entries().map(|(priority, entry)| (priority, entry.pattern.text().to_owned())));
        }
        let Some(subject) = cluster.in_effect()?.filter(|_| !cluster.lacks_manifests()) else {
            return Ok(Self { patterns, unjudged, ..Self::default() });
        };
        let groups = cluster.groups()?;
        let ranking = Ranking::new(subject.loaded(), &groups)?;
        let priorities =
            ranking.iter().filter_map(|(group, priority)| Some((group.id.to_owned(), priority?))).collect();

        let answer = |forecast: Forecast| {
            let answer = Answer {
                pods: forecast.kind.describe(),
                first_choice: forecast.first_choice.iter().map(|group| group.id.to_owned()).collect(),
                markets: forecast.markets(),
                outcome: forecast.outcome,
                priorities_decide: subject.priorities_count(),
                is_distinct: forecast.is_distinct,
            };
            (forecast.kind.name, answer)
        };
        let deciding = if subject.priorities_count() { ranking } else { Ranking::new(subject.deciding(), &groups)? };
        let forecasts = Outage::of_spot(subject.autoscaler).forecasts(&deciding, &subject);
        let answers = forecasts.into_iter().filter(|_| !groups.is_empty()).map(answer).collect();
        Ok(Self { priorities, patterns, answers, settings: settings(subject.autoscaler), unjudged })
    }
}

/// The settings that bear on which group grows and when, even where Spot's usual way to fail does not show it.
fn settings(autoscaler: &Autoscaler) -> BTreeMap<&'static str, String> {
    let timers = Timer::ALL.map(|timer| (timer.flag(), duration::format(autoscaler.timer(timer))));
    let balancing = ("balance-similar-node-groups", autoscaler.balances().to_string());
    let chain = autoscaler.expanders().map(|names| ("expander", names.join(",")));
    timers.into_iter().chain([balancing]).chain(chain).collect()
}

impl Answer {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let gist = |own: &Self| (own.outcome.verdict, own.outcome.times, own.priorities_decide);
        (&self.first_choice, &self.markets, gist(self)) == (&other.first_choice, &other.markets, gist(other))
    }
}
