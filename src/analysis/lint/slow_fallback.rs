use std::time::Duration;

use super::{Case, Need, Rule};
use crate::analysis::pods::Basis;
use crate::analysis::simulate::{Forecast, Outage, Timing, Verdict};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::duration;
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "slow-fallback",
    severity: Severity::Warning,
    summary: "Spot groups that give way late or never",
    about: "If all Spot groups run dry, no other group that takes the same pods is surely tried within 30 minutes. \
        For ordinary pods it is a warning. For those that need a taint's groups, an architecture or a zone, it is a \
        note. A cluster that neither sets priorities nor uses the priority expander is left alone, as is a payload \
        that does not load. See [simulate](simulate.md).",
    needs: Some(Need::Markets),
    check,
};

const PATIENCE: Duration = Duration::from_mins(30);

fn check(case: &Case) -> Vec<Diagnostic> {
    if !case.priorities_decide() {
        return Vec::new();
    }
    let outage = Outage::of_spot(case.subject.autoscaler);
    let is_slow = |forecast: &Forecast| !forecast.failing.is_empty() && !forecast.outcome.is_within(Some(PATIENCE));
    let forecasts = outage.forecasts(&case.ranking, case.subject);
    // Kinds that fare alike share one finding.
    let mut findings: Vec<(&Forecast, Vec<&str>)> = Vec::new();
    for forecast in forecasts.iter().filter(|forecast| forecast.is_distinct && is_slow(forecast)) {
        let is_alike = |other: &Forecast| {
            [other, forecast].iter().all(|own| own.kind.basis == Basis::Placement) && other.shape == forecast.shape
        };
        match findings.last_mut().filter(|(first, _)| is_alike(first)) {
            Some((_, others)) => others.push(&forecast.kind.name),
            None => findings.push((forecast, Vec::new())),
        }
    }
    findings.iter().map(|(forecast, others)| describe(forecast, others, &outage.timing)).collect()
}

fn describe(forecast: &Forecast, others: &[&str], timing: &Timing) -> Diagnostic {
    let spot = prose::count(forecast.failing.len(), "Spot group");
    let effect = match (forecast.outcome.verdict, forecast.outcome.times) {
        _ if forecast.working.is_empty() => "pods stay pending: there is no other group to fall back to".to_owned(),
        (Verdict::Always, Some(times)) => {
            format!("the autoscaler goes round {spot} for up to {} before it falls back", duration::format(times.max))
        }
        (Verdict::Never, _) => format!("the autoscaler goes round {spot} for ever, and never falls back"),
        _ => format!("the autoscaler may go round {spot} without ever falling back"),
    };
    let help = match forecast.hindered().find(|(group, _)| !group.is_spot()) {
        _ if !forecast.working.is_empty() => {
            format!(
                "this takes a failure to be seen after {}; `kops-priority simulate` shows what would fix it",
                duration::format(timing.fails_after)
            )
        }
        Some((group, hindrance)) => format!("{} {hindrance}", prose::quote(group.id)),
        None if forecast.kind.basis == Basis::Placement => {
            "add an On-Demand group for them, at a lower priority".to_owned()
        }
        None => "add an On-Demand group that these pods fit, at a lower priority; one with other taints does not count"
            .to_owned(),
    };
    let diagnostic = match forecast.kind.basis {
        Basis::Ordinary => Diagnostic::warning(format!("if Spot runs dry, {effect}")),
        _ => {
            let others: String = others.iter().map(|name| format!(" or {}", prose::quote(name))).collect();
            Diagnostic::note(format!("for {}{others}: if Spot runs dry, {effect}", forecast.kind.describe()))
        }
    };
    diagnostic.at(forecast.failing[0].priority_place()).help(help)
}
