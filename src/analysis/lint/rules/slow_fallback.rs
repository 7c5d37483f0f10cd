//! Detects pods that would wait long, or forever, for a node if no Spot capacity were left.
//!
//! The autoscaler moves on to a lower tier only while every higher group is backed off. With many
//! Spot groups, the first one's backoff expires before the last one has failed, so the autoscaler
//! cycles through them and never tries On-Demand. The rule relies on a simulation of that outage,
//! which gives a *forecast* for each class of pods.

use std::time::Duration;

use indexmap::IndexMap;

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::analysis::pods::PodClass;
use crate::analysis::simulate::{FallbackRisk, Forecast, Timing, Verdict};
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::duration;
use crate::text::prose::{self, quote};

pub(crate) static RULE: Rule = Rule {
    name: "slow-fallback",
    severity: Severity::Warning,
    summary: "Spot groups that give way late or never",
    description: "If all Spot groups run dry, no other group that takes the same pods is surely tried \
        within 30 minutes. For ordinary pods, and for the workloads of `--pod`, it is a warning. \
        For pods that need a taint's groups, a pool, an architecture or a zone, and where we are \
        not sure that a pod fits, it is a note. A cluster that neither sets priorities nor uses \
        the priority expander is left alone, as is a payload that does not load. See \
        [simulate](simulate.md).",
    needs: Some(Need::Markets),
    applies_to: AppliesTo::DecidingCopy,
    check,
};

/// The longest wait for a fallback that is not reported.
const ACCEPTABLE_WAIT: Duration = Duration::from_mins(30);

/// How many classes of pods a message names after the first one.
const MAX_OTHER_CLASSES: usize = 5;

const PINNED_PODS_EFFECT: &str = "pods stay pending if they also select those groups or need their \
    hardware; pods that only tolerate the taints fall back";
const PINNED_PODS_HELP: &str = "if you have such pods, add an On-Demand group that they fit, at a \
    lower priority";

/// What goes wrong for a class of pods. Classes with the same problem share a finding.
#[derive(PartialEq, Eq, Hash)]
struct Problem {
    severity: Severity,
    effect: String,
    help: String,
    /// Ordinary pods get a finding of their own, whose message names no class.
    is_for_ordinary_pods: bool,
}

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let timing = Timing::from_autoscaler(context.config.autoscaler);
    let mut forecasts_by_problem: IndexMap<Problem, Vec<&Forecast>> = IndexMap::new();
    for forecast in context.forecasts() {
        if !is_slow(forecast) || is_reported_elsewhere(context, forecast) {
            continue;
        }
        let mut problem = Problem {
            severity: severity(forecast),
            effect: effect(forecast),
            help: help(forecast, &timing),
            is_for_ordinary_pods: forecast.class_fit.class == PodClass::Ordinary,
        };
        if only_pinned_pods_lack_fallback(context, forecast) {
            problem.effect = PINNED_PODS_EFFECT.to_owned();
            problem.help = PINNED_PODS_HELP.to_owned();
        }
        let forecasts = forecasts_by_problem.entry(problem).or_default();
        forecasts.push(forecast);
    }
    forecasts_by_problem
        .into_iter()
        .map(|(problem, forecasts)| describe(context, problem, &forecasts))
        .collect()
}

fn is_slow(forecast: &Forecast) -> bool {
    forecast.is_worth_reporting
        && forecast.failing.iter().any(|group| group.is_spot())
        && !forecast
            .outcome
            .always_falls_back_within(Some(ACCEPTABLE_WAIT))
}

fn is_reported_elsewhere(context: &RuleContext, forecast: &Forecast) -> bool {
    let groups = &context.ranking.groups;
    let class = &forecast.class_fit.class;
    match class {
        // `template-mismatch` reports a fallback that spans several zones.
        PodClass::Zone(_) => {
            let suited = context.pod_classes().suitable_groups(class);
            let is_fallback_hidden = forecast.fallback.is_empty()
                && suited
                    .iter()
                    .any(|&index| !groups[index].is_spot() && groups[index].can_grow());
            forecast.risk.is_some() || is_fallback_hidden
        }
        // These pods fit the groups of both other classes, so a finding for either is enough.
        PodClass::Tolerating(taints) => {
            let related = [PodClass::Ordinary, PodClass::Taints(taints.clone())];
            let mut forecasts = context.forecasts().iter();
            forecasts.any(|other| related.contains(&other.class_fit.class) && is_slow(other))
        }
        // `spot-not-preferred` reports large On-Demand groups that rank above Spot.
        PodClass::OnceFull(_, full) => {
            let on_demand = groups.iter().filter(|group| full.contains_key(group.id));
            let on_demand_headroom: i64 = on_demand.map(headroom).sum();
            let spot_headroom: i64 = forecast.failing.iter().copied().map(headroom).sum();
            on_demand_headroom >= spot_headroom
        }
        _ => false,
    }
}

/// Returns whether pods that need tainted groups have no fallback, although pods that only tolerate
/// the taints have one. If an On-Demand group with those taints cannot grow, that is the cause.
fn only_pinned_pods_lack_fallback(context: &RuleContext, forecast: &Forecast) -> bool {
    let PodClass::Taints(taints) = &forecast.class_fit.class else {
        return false;
    };
    if !forecast.fitting.iter().all(|group| group.is_spot()) {
        return false;
    }
    let tolerating = PodClass::Tolerating(taints.clone());
    let mut forecasts = context.forecasts().iter();
    forecast.fallback.is_empty()
        && forecasts.any(|other| {
            other.class_fit.class == tolerating && !other.fallback.is_empty() && !is_slow(other)
        })
}

/// Returns how many nodes a group can add to its minimum size.
fn headroom(group: &NodeGroup) -> i64 {
    i64::from(group.size.max.unwrap_or(0)) - i64::from(group.size.min.unwrap_or(0))
}

/// Returns a warning only if such pods surely exist and the problem is certain.
fn severity(forecast: &Forecast) -> Severity {
    match forecast.class_fit.class {
        PodClass::Ordinary | PodClass::Workload(..) if forecast.risk.is_none() => Severity::Warning,
        _ => Severity::Note,
    }
}

/// Says what happens to the pods during the outage.
fn effect(forecast: &Forecast) -> String {
    if let Some(hazard) = forecast.risk {
        return format!("the fallback is not sure: {hazard}");
    }
    if forecast.fallback.is_empty() {
        return "pods stay pending: there is no other group to fall back to".to_owned();
    }
    let spot_groups = prose::count(forecast.failing.len(), "Spot group");
    match (forecast.outcome.verdict, forecast.outcome.times) {
        (Verdict::Always, Some(times)) => format!(
            "the autoscaler goes round {spot_groups} for up to {} before it falls back",
            duration::format(times.max)
        ),
        (Verdict::Never, _) => {
            format!("the autoscaler goes round {spot_groups} for ever, and never falls back")
        }
        _ => format!("the autoscaler may go round {spot_groups} without ever falling back"),
    }
}

fn help(forecast: &Forecast, timing: &Timing) -> String {
    match forecast.risk {
        Some(FallbackRisk::PodsMayNotFit(_)) => "`kops-priority explain` tells why".to_owned(),
        Some(_) => "turn awsUseStaticInstanceList off".to_owned(),
        None if forecast.fallback.is_empty() => missing_fallback_help(forecast),
        None => format!(
            "this takes a failure to be seen after {}; `kops-priority simulate` shows what would \
             fix it",
            duration::format(timing.fails_after)
        ),
    }
}

fn missing_fallback_help(forecast: &Forecast) -> String {
    // A group that would be the fallback if it could grow is the most useful thing to point at.
    if let Some((group, reason)) = forecast
        .groups_unable_to_grow()
        .find(|(group, _)| !group.is_spot())
    {
        return format!("{} {reason}", quote(group.id));
    }
    let help = match forecast.class_fit.class.base_class() {
        PodClass::Workload(..) => {
            "add an On-Demand group that they fit; `kops-priority explain --pod` tells why the \
             others do not"
        }
        PodClass::Ordinary | PodClass::Taints(_) => {
            "add an On-Demand group that these pods fit, at a lower priority; one with other \
             taints does not count"
        }
        _ => "add an On-Demand group for them, at a lower priority",
    };
    help.to_owned()
}

fn describe(context: &RuleContext, problem: Problem, forecasts: &[&Forecast]) -> Diagnostic {
    let first = forecasts[0];
    let class_names: Vec<String> = forecasts
        .iter()
        .map(|forecast| forecast.class_fit.class.name())
        .collect();
    let prefix = if problem.is_for_ordinary_pods {
        String::new()
    } else {
        format!(
            "for {}: ",
            list_classes(&first.class_fit.class, &class_names[1..])
        )
    };
    let message = format!("{prefix}if Spot runs dry, {}", problem.effect);
    let place = context
        .workload_place(&first.class_fit.class)
        .or_else(|| first.failing[0].priority_place());

    let mut diagnostic = Diagnostic::new(problem.severity, message)
        .at(place)
        .help(problem.help);
    diagnostic.subjects = class_names;
    diagnostic
}

/// Describes the first class of pods in full, and adds the names of the others.
fn list_classes(first: &PodClass, other_names: &[String]) -> String {
    let mut list = first.describe().trim_end_matches(',').to_owned();
    for name in other_names.iter().take(MAX_OTHER_CLASSES) {
        list += &format!(" or {}", quote(name));
    }
    if other_names.len() > MAX_OTHER_CLASSES {
        list += &format!(" or {} more", other_names.len() - MAX_OTHER_CLASSES);
    }
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_list_of_classes_is_cut_short() {
        let first = PodClass::Zone("a".to_owned());
        let others = ["b", "c", "d", "e", "f", "g", "h"].map(String::from);
        assert_eq!(
            list_classes(&first, &others[..5]),
            "pods that need `a` or `b` or `c` or `d` or `e` or `f`"
        );
        assert_eq!(
            list_classes(&first, &others),
            "pods that need `a` or `b` or `c` or `d` or `e` or `f` or 2 more"
        );
    }
}
