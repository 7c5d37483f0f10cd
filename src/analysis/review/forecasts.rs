//! Compares what each class of pods gets before and after the change: its first choice, and its
//! fallback if Spot capacity runs out.
//!
//! The pod classes are derived from the groups, so a change can add or remove some. Each side is
//! therefore simulated for the classes of both sides.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::delta::Delta;
use crate::analysis::evaluation::Evaluation;
use crate::analysis::pods::{PodClass, PodClasses};
use crate::analysis::simulate::{FallbackOutcome, Forecast, Outage, Verdict};
use crate::model::nodes::Market;

/// The parts of a [`Forecast`] that a review compares and reports.
#[derive(Clone)]
pub(crate) struct ForecastSummary {
    pub class: PodClass,
    /// The ids of the groups that the expander picks from first.
    pub first_choice: Vec<String>,
    pub first_choice_markets: BTreeSet<Market>,
    pub outcome: FallbackOutcome,
    pub priorities_in_use: bool,
    /// Whether the pods fit any Spot group that can grow.
    pub fits_spot: bool,
    /// Whether the pods lack a fallback only because a group is empty. The group would be their
    /// fallback if it had a running node, such as one in their zone, for the autoscaler to go by.
    pub fallback_needs_running_node: bool,
    is_worth_reporting: bool,
}

impl ForecastSummary {
    fn new(forecast: Forecast, evaluation: &Evaluation, pod_classes: &PodClasses) -> Self {
        let groups = evaluation.groups();
        let has_suitable_fallback = pod_classes
            .suitable_groups(&forecast.class_fit.class)
            .iter()
            .any(|&index| groups[index].can_grow() && !groups[index].is_spot());
        Self {
            first_choice: forecast
                .first_choice
                .iter()
                .map(|group| group.id.to_owned())
                .collect(),
            first_choice_markets: forecast.first_choice_markets(),
            outcome: forecast.outcome,
            priorities_in_use: evaluation.config.is_in_use(),
            fits_spot: forecast
                .fitting
                .iter()
                .any(|group| group.is_spot() && group.can_grow()),
            fallback_needs_running_node: forecast.fallback.is_empty() && has_suitable_fallback,
            is_worth_reporting: forecast.is_worth_reporting,
            class: forecast.class_fit.class,
        }
    }

    /// Returns the verdict, where a fallback that depends on a running node counts as "sometimes".
    fn optimistic_verdict(&self) -> Verdict {
        if self.fallback_needs_running_node {
            Verdict::Sometimes
        } else {
            self.outcome.verdict
        }
    }

    fn has_same_result(&self, other: &Self) -> bool {
        self.first_choice == other.first_choice
            && self.first_choice_markets == other.first_choice_markets
            && self.outcome.verdict == other.outcome.verdict
            && self.outcome.times == other.outcome.times
            && self.priorities_in_use == other.priorities_in_use
            && self.fallback_needs_running_node == other.fallback_needs_running_node
    }
}

impl Delta<ForecastSummary> {
    /// Returns whether the pods had a fallback, and the change removes it or makes it less certain.
    pub(crate) fn loses_fallback(&self) -> bool {
        let Some(base) = &self.base else {
            return false;
        };
        if !matches!(
            base.optimistic_verdict(),
            Verdict::Always | Verdict::Sometimes
        ) {
            return false;
        }
        match &self.head {
            Some(head) => head.optimistic_verdict() > base.optimistic_verdict(),
            // We assume that a pool with no groups left was retired on purpose. A workload that
            // still needs it has a forecast of its own in the head.
            None => base.class == PodClass::Ordinary,
        }
    }

    fn is_reportable_change(&self) -> bool {
        match (&self.base, &self.head) {
            (Some(base), Some(head)) => {
                (base.is_worth_reporting || head.is_worth_reporting) && !base.has_same_result(head)
            }
            (Some(only), None) | (None, Some(only)) => only.is_worth_reporting,
            (None, None) => false,
        }
    }
}

/// Identifies a class on either side. The `PodClass` itself would not do, since a workload's index
/// can change.
#[derive(PartialEq, Eq, Hash)]
struct ClassKey {
    name: String,
    is_workload: bool,
    /// The number of earlier classes with the same name on the same side.
    occurrence: usize,
}

/// Returns the classes of pods whose forecast differs. Those that exist only in the base come last.
pub(super) fn changed_forecasts(
    base: Option<&Evaluation>,
    head: Option<&Evaluation>,
) -> Vec<Delta<ForecastSummary>> {
    let base_classes = base.map(list_classes).unwrap_or_default();
    let head_classes = head.map(list_classes).unwrap_or_default();
    let mut base_summaries = summarize(base, &base_classes, &head_classes);
    let head_summaries = summarize(head, &head_classes, &base_classes);

    let mut deltas = Vec::new();
    for (key, summary) in head_summaries {
        deltas.push(Delta {
            base: base_summaries.swap_remove(&key),
            head: Some(summary),
            name: key.name,
        });
    }
    for (key, summary) in base_summaries {
        deltas.push(Delta {
            name: key.name,
            base: Some(summary),
            head: None,
        });
    }
    deltas.retain(Delta::is_reportable_change);
    deltas
}

/// Returns the standard classes and the workloads of one side, starting with ordinary pods.
fn list_classes(evaluation: &Evaluation) -> Vec<PodClass> {
    let autoscaler = evaluation.config.autoscaler;
    let pod_classes = PodClasses::new(
        evaluation.loaded_ranking(),
        autoscaler,
        &evaluation.cluster.pods,
    );
    let mut classes = pod_classes.standard();
    classes.extend(pod_classes.workloads());
    // This adds the `OnceFull` variants.
    let class_fits = pod_classes.fit_all(&classes);
    class_fits
        .into_iter()
        .map(|class_fit| class_fit.class)
        .collect()
}

/// Simulates a Spot outage on one side, for its own classes and for those of the other side that it
/// has a group for.
fn summarize(
    evaluation: Option<&Evaluation>,
    classes: &[PodClass],
    other_classes: &[PodClass],
) -> IndexMap<ClassKey, ForecastSummary> {
    let mut summaries = IndexMap::new();
    let Some(evaluation) = evaluation else {
        return summaries;
    };
    if evaluation.groups().is_empty() {
        return summaries;
    }
    let config = &evaluation.config;
    let ranking = evaluation.effective_ranking();
    let pod_classes = PodClasses::new(ranking, config.autoscaler, &evaluation.cluster.pods);

    let mut class_fits: Vec<_> = classes.iter().map(|class| pod_classes.fit(class)).collect();
    let already_fitted: BTreeSet<&PodClass> = classes.iter().collect();
    for class in other_classes {
        let base_class = class.base_class();
        let applies_here = *base_class == PodClass::Ordinary
            || !pod_classes.suitable_groups(base_class).is_empty();
        if applies_here && !already_fitted.contains(class) {
            class_fits.push(pod_classes.fit(class));
        }
    }

    for forecast in Outage::spot(config.autoscaler).forecasts(class_fits, ranking, config) {
        let class = &forecast.class_fit.class;
        let mut key = ClassKey {
            name: class.name(),
            is_workload: class.base_class().is_workload(),
            occurrence: 0,
        };
        while summaries.contains_key(&key) {
            key.occurrence += 1;
        }
        summaries.insert(
            key,
            ForecastSummary::new(forecast, evaluation, &pod_classes),
        );
    }
    summaries
}
