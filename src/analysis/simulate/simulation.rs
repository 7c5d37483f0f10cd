//! All that `simulate` finds for one cluster.

use std::time::Duration;

use super::{Forecast, Outage, Outcome, Timing, Verdict, WhatIf, what_ifs};
use crate::analysis::evaluation::Evaluation;
use crate::analysis::priority_config::PriorityConfig;
use crate::model::cluster::Cluster;
use crate::model::node_group::NodeGroup;

/// Without `--within`, a fallback that can take longer than this gets advice.
const SLOW: Duration = Duration::from_mins(10);

pub struct Simulation<'a> {
    pub cluster: &'a Cluster,
    pub subject: &'a PriorityConfig<'a>,
    pub groups: &'a [NodeGroup<'a>],
    pub timing: Timing,
    pub within: Option<Duration>,
    /// Those that are worth a word.
    pub forecasts: Vec<Forecast<'a>>,
    /// With balancing on, the outcome if there are enough pods for all similar groups.
    pub with_many_pods: Option<Outcome>,
    seed: u64,
}

impl<'a> Simulation<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>, outage: &Outage, within: Option<Duration>) -> Self {
        let (cluster, subject, ranking) = (
            evaluation.cluster,
            &evaluation.config,
            evaluation.effective_ranking(),
        );
        let forecasts = outage.answers(ranking, subject, &cluster.pods);
        let with_many_pods = subject
            .autoscaler
            .balances()
            .then(|| main(&forecasts).with_many_pods(outage, subject.autoscaler));
        Self {
            cluster,
            subject,
            groups: &ranking.groups,
            timing: outage.timing,
            within,
            forecasts,
            with_many_pods,
            seed: outage.seed,
        }
    }

    /// The forecast that decides the answer: that for ordinary pods or, of given pods, the worst.
    pub fn main(&self) -> &Forecast<'a> {
        main(&self.forecasts)
    }

    /// Priorities that do not count are no sure fallback, and neither is an expander that we do not model.
    pub fn is_well(&self) -> bool {
        self.subject.is_in_use() && self.main().outcome.is_within(self.within)
    }

    /// What would make the answer better; none unless it is slow or unsure.
    pub fn advice(&self) -> Option<Vec<WhatIf>> {
        let main = self.main();
        let is_late = main
            .outcome
            .times
            .is_none_or(|times| times.max > self.within.unwrap_or(SLOW));
        ((is_late || (main.outcome.verdict != Verdict::Always && main.hazard.is_none()))
            && !main.working.is_empty())
        .then(|| what_ifs(&main.shape, main.fewest_blockers(), &self.timing, self.seed))
    }

    /// The outcome if machines start and never join, where that differs from the failure that is simulated.
    pub fn by_timeout(&self) -> Option<Outcome> {
        let timing = Timing {
            fails_after: self.timing.provision_time,
            ..self.timing
        };
        (!self.timing.is_timeout() && !self.main().failing.is_empty())
            .then(|| Outcome::of(&self.main().shape, &timing, self.seed))
    }
}

fn main<'f, 'a>(forecasts: &'f [Forecast<'a>]) -> &'f Forecast<'a> {
    let given = forecasts
        .iter()
        .rev()
        .filter(|forecast| forecast.kind.demand.is_given());
    given
        .max_by_key(|forecast| forecast.outcome.badness())
        .unwrap_or(&forecasts[0])
}
