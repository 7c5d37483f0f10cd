//! The sentences that open the report of `simulate`, and that say whether the autoscaler falls
//! back.

use crate::analysis::simulate::{FallbackOutcome, Simulation, Verdict};
use crate::model::node_group::NodeGroup;
use crate::report::fallback;
use crate::report::names::{self, ShortNames};
use crate::text::go::duration;
use crate::text::prose;

/// What the forecast assumes for a cluster whose kops addon is off.
pub(super) const ASSUMED_AUTOSCALER: &str =
    "an autoscaler that you install yourself, with the priority expander";

const MAX_CLASSES: usize = 2;
const MAX_TARGETS: usize = 3;

/// Returns the verdict with its caveats. The result contains users' text.
pub(crate) fn headline(simulation: &Simulation) -> String {
    let config = simulation.config;
    let mut sentences = Vec::new();
    if let Some(cause) = config.why_no_scale_up() {
        sentences.push(format!(
            "The autoscaler never falls back, or scales up at all: {cause}."
        ));
    } else {
        if let Some(reason) = config.why_unused() {
            sentences.push(format!(
                "The priorities are not in use: {reason}. All groups are taken to tie."
            ));
        } else if let Some(reason) = config.why_use_is_assumed() {
            sentences.push(format!(
                "The priorities are not in use: {reason}. What follows assumes {ASSUMED_AUTOSCALER}."
            ));
        }
        sentences.push(deciding_verdict(simulation));
    }
    if let Some(pods) = other_pods_at_risk(simulation) {
        sentences.push(format!("There is no sure fallback for {pods}."));
    }
    sentences.join(" ")
}

/// Lists the classes of pods that may not fall back, although those of the deciding forecast always
/// do.
pub(crate) fn other_pods_at_risk(simulation: &Simulation) -> Option<String> {
    if simulation.deciding_forecast().outcome.verdict != Verdict::Always {
        return None;
    }
    let mut classes = Vec::new();
    for forecast in &simulation.forecasts {
        if forecast.outcome.verdict != Verdict::Always {
            classes.push(names::describe_pods(&forecast.class_fit.class));
        }
    }
    if classes.is_empty() {
        return None;
    }
    Some(prose::list(classes, MAX_CLASSES))
}

fn deciding_verdict(simulation: &Simulation) -> String {
    let deciding = simulation.deciding_forecast();
    let for_pods = for_pods(simulation);
    if deciding.fallback.is_empty() {
        let reason = if deciding.fitting.is_empty() {
            "no group fits"
        } else {
            "no group that fits can get machines"
        };
        return format!("The autoscaler never falls back{for_pods}: {reason}.");
    }

    let target = describe_target(&deciding.fallback);
    let premise = premise(simulation);
    let after_time = after_time(&deciding.outcome);
    let failing_groups = prose::count(deciding.failing.len(), "failing group");
    if let Some(hazard) = deciding.risk {
        return format!(
            "{premise} only sometimes falls back to {target}{for_pods}{after_time}: {hazard}."
        );
    }
    match deciding.outcome.verdict {
        Verdict::Always if deciding.failing.is_empty() => {
            let reason = if deciding.groups_unable_to_grow().next().is_some() {
                ", as it passes over each group that cannot grow"
            } else {
                ": nothing that fails ranks as high"
            };
            format!("The autoscaler always picks {target} at once{for_pods}{reason}.")
        }
        Verdict::Always => {
            let too_late = too_late(simulation);
            format!("{premise} always falls back to {target}{for_pods}{after_time}{too_late}.")
        }
        Verdict::Sometimes => format!(
            "{premise} only sometimes falls back to {target}{for_pods}{after_time}; otherwise it \
             keeps going round {failing_groups}."
        ),
        Verdict::Never | Verdict::Undecided => format!(
            "{premise} never falls back to {target}{for_pods}: of {failing_groups}, one is always \
             out of its backoff again before the others have failed."
        ),
    }
}

/// Names the groups that the autoscaler falls back to.
fn describe_target(groups: &[&NodeGroup]) -> String {
    // The verdict is read on its own, so it keeps the cluster's name in the ids.
    let ids = ShortNames::default().list(groups, MAX_TARGETS);
    if groups.len() > 1 {
        format!("one of {ids}")
    } else {
        ids
    }
}

/// Starts a sentence with the time that a failure is assumed to take.
fn premise(simulation: &Simulation) -> String {
    let delay = simulation.timing.fails_after;
    if delay.is_zero() {
        return "With failures seen at once, the autoscaler".to_owned();
    }
    format!(
        "With failures seen after {}, the autoscaler",
        duration::format(delay)
    )
}

/// Says which pods the verdict is about. It is empty if there are only ordinary pods.
fn for_pods(simulation: &Simulation) -> String {
    let class = &simulation.deciding_forecast().class_fit.class;
    if simulation.forecasts.len() > 1 || class.is_workload() {
        format!(" for {}", class.describe())
    } else {
        String::new()
    }
}

/// Says how long the fallback takes. It is empty if no trial fell back.
fn after_time(outcome: &FallbackOutcome) -> String {
    let Some(times) = outcome.times else {
        return String::new();
    };
    let range = fallback::time_range(times);
    if times.min == times.max {
        format!(", after {range}")
    } else {
        format!(
            ", after {range} (median {})",
            duration::format(times.median)
        )
    }
}

/// Says that the fallback misses the limit of `--within`. It is empty otherwise.
fn too_late(simulation: &Simulation) -> String {
    match simulation.time_limit {
        Some(limit)
            if !simulation
                .deciding_forecast()
                .outcome
                .always_falls_back_within(Some(limit)) =>
        {
            format!(", which is not within {}", duration::format(limit))
        }
        _ => String::new(),
    }
}
