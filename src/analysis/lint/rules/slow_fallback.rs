use std::time::Duration;

use indexmap::IndexMap;

use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::analysis::pods::PodClass;
use crate::analysis::simulate::{Forecast, Hazard, Timing, Verdict};
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::duration;
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "slow-fallback",
    severity: Severity::Warning,
    summary: "Spot groups that give way late or never",
    about: "If all Spot groups run dry, no other group that takes the same pods is surely tried within 30 minutes. \
        For ordinary pods, and for the workloads of `--pod`, it is a warning. For pods that need a taint's groups, a \
        pool, an architecture or a zone, and where we are not sure that a pod fits, it is a note. A cluster that \
        neither sets priorities nor uses the priority expander is left alone, as is a payload that does not load. \
        See [simulate](simulate.md).",
    needs: Some(Need::Markets),
    check,
};

const PATIENCE: Duration = Duration::from_mins(30);

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    if !case.priorities_decide() {
        return Vec::new();
    }
    let is_slow = |forecast: &&Forecast| {
        forecast.is_distinct
            && forecast.failing.iter().any(|group| group.is_spot())
            && !forecast.outcome.is_within(Some(PATIENCE))
    };
    let (timing, kinds) = (
        Timing::of(case.config.autoscaler),
        std::cell::LazyCell::new(|| case.kinds()),
    );
    // Kinds that fare alike share one finding.
    let mut alike: IndexMap<(Severity, String, String, bool), Vec<&Forecast>> = IndexMap::new();
    for forecast in case.forecasts().iter().filter(is_slow) {
        let demand = &forecast.kind.demand;
        let is_for_another_rule = match demand {
            // `template-mismatch` tells of a fallback that spans zones.
            PodClass::Zone(_) => {
                forecast.hazard.is_some()
                    || (forecast.working.is_empty()
                        && kinds
                            .suited(demand)
                            .iter()
                            .map(|&index| &case.ranking.groups[index])
                            .any(|group| !group.is_spot() && group.can_grow()))
            }
            // `spot-not-preferred` tells of large On-Demand groups on top.
            PodClass::OnceFull(_, full) => {
                room(
                    case.ranking
                        .groups
                        .iter()
                        .filter(|group| full.contains_key(group.id)),
                ) >= room(forecast.failing.iter().copied())
            }
            _ => false,
        };
        let is_sure =
            matches!(demand, PodClass::Ordinary | PodClass::Given(..)) && forecast.hazard.is_none();
        let (effect, help) = describe(forecast, &timing);
        if !is_for_another_rule {
            let key = (
                if is_sure {
                    Severity::Warning
                } else {
                    Severity::Note
                },
                effect,
                help,
                *demand == PodClass::Ordinary,
            );
            alike.entry(key).or_default().push(forecast);
        }
    }
    let finding = |((severity, effect, help, is_ordinary), all): (
        (Severity, String, String, bool),
        Vec<&Forecast>,
    )| {
        let (first, subjects) = (
            &all[0].kind.demand,
            Vec::from_iter(all.iter().map(|forecast| forecast.kind.demand.name())),
        );
        let mut others: String = subjects[1..]
            .iter()
            .take(5)
            .map(|name| format!(" or {}", prose::quote(name)))
            .collect();
        if subjects.len() > 6 {
            others += &format!(" or {} more", subjects.len() - 6);
        }
        let whose = if is_ordinary {
            String::new()
        } else {
            format!("for {}{others}: ", first.describe().trim_end_matches(','))
        };
        let place = case.place_of(first).or(all[0].failing[0].priority_place());
        Diagnostic {
            subjects,
            ..Diagnostic::new(severity, format!("{whose}if Spot runs dry, {effect}"))
                .at(place)
                .help(help)
        }
    };
    alike.into_iter().map(finding).collect()
}

fn room<'a>(groups: impl Iterator<Item = &'a NodeGroup<'a>>) -> i64 {
    groups
        .map(|group| {
            i64::from(group.size.max.unwrap_or(0)) - i64::from(group.size.min.unwrap_or(0))
        })
        .sum()
}

/// What happens, and what to do.
fn describe(forecast: &Forecast, timing: &Timing) -> (String, String) {
    if let Some(hazard) = forecast.hazard {
        let help = if matches!(hazard, Hazard::Misfit(_)) {
            "`kops-priority explain` tells why"
        } else {
            "turn awsUseStaticInstanceList off"
        };
        return (
            format!("the fallback is not sure: {hazard}"),
            help.to_owned(),
        );
    }
    let spot = prose::count(forecast.failing.len(), "Spot group");
    let effect = match (forecast.outcome.verdict, forecast.outcome.times) {
        _ if forecast.working.is_empty() => {
            "pods stay pending: there is no other group to fall back to".to_owned()
        }
        (Verdict::Always, Some(times)) => {
            format!(
                "the autoscaler goes round {spot} for up to {} before it falls back",
                duration::format(times.max)
            )
        }
        (Verdict::Never, _) => {
            format!("the autoscaler goes round {spot} for ever, and never falls back")
        }
        _ => format!("the autoscaler may go round {spot} without ever falling back"),
    };
    let help = match (forecast.hindered().find(|(group, _)| !group.is_spot()), forecast.kind.demand.pods()) {
        _ if !forecast.working.is_empty() => format!(
            "this takes a failure to be seen after {}; `kops-priority simulate` shows what would fix it",
            duration::format(timing.fails_after)
        ),
        (Some((group, hindrance)), _) => format!("{} {hindrance}", prose::quote(group.id)),
        (None, PodClass::Given(..)) => {
            "add an On-Demand group that they fit; `kops-priority explain --pod` tells why the others do not".to_owned()
        }
        (None, PodClass::Ordinary | PodClass::Taints(_)) => {
            "add an On-Demand group that these pods fit, at a lower priority; one with other taints does not count"
                .to_owned()
        }
        (None, _) => "add an On-Demand group for them, at a lower priority".to_owned(),
    };
    (effect, help)
}
