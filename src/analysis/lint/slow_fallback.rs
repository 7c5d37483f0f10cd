use std::time::Duration;

use super::{Case, Need, Rule};
use crate::analysis::simulate::{DEFAULT_SEED, Scenario, Timing, Verdict};
use crate::model::fleet::Candidate;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::duration;
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "slow-fallback",
    severity: Severity::Warning,
    summary: "Spot groups that give way late or never",
    about: "The finding is there exactly when `simulate --within 30m`, with its defaults, would fail: if all Spot \
        groups of the manifests run dry, no other group is tried within 30 minutes. A cluster that neither sets \
        priorities nor uses the priority expander is left alone, as is a payload that does not load. See [simulate](simulate.md).",
    needs: Some(Need::Groups),
    check,
};

const PATIENCE: Duration = Duration::from_mins(30);

fn check(case: &Case) -> Vec<Diagnostic> {
    slow(case).into_iter().collect()
}

fn slow(case: &Case) -> Option<Diagnostic> {
    case.governed_fleet()?;
    let uses_priorities = case.subject.autoscaler.uses_priorities() || case.cluster.has_priorities();
    if !uses_priorities
        || !case.subject.payload.loads()
        || !case.subject.payload.is_whole()
        || !case.ranking.groups.iter().any(Candidate::is_spot)
    {
        return None;
    }
    let scenario = Scenario::new(&case.ranking, Candidate::is_spot);
    let timing = Timing::of(case.subject.autoscaler);
    let outcome = scenario.run(&timing, DEFAULT_SEED);
    let spot = prose::count(scenario.failing().count(), "Spot group");
    let message = match (outcome.verdict, outcome.times) {
        _ if outcome.is_within(Some(PATIENCE)) => return None,
        _ if scenario.working().is_empty() => {
            "if Spot runs dry, pods stay pending: there is no other group to fall back to".to_owned()
        }
        (Verdict::Always, Some(times)) => format!(
            "if Spot runs dry, the autoscaler goes round {spot} for up to {} before it falls back",
            duration::format(times.max)
        ),
        (Verdict::Never, _) => {
            format!("if Spot runs dry, the autoscaler goes round {spot} for ever, and never falls back")
        }
        _ => format!("if Spot runs dry, the autoscaler may go round {spot} without ever falling back"),
    };
    let place = scenario.failing().next().and_then(|candidate| candidate.group).map(|group| group.priority_place());
    let help = format!(
        "this takes a failure to be seen after {}; `kops-priority simulate` shows what would fix it",
        duration::format(timing.fails_after)
    );
    Some(Diagnostic::warning(message).at(place).help(help))
}
