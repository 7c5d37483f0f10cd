use crate::analysis::lint::{Rule, RuleContext};
use crate::analysis::pods::{PodClass, PodKind};
use crate::model::nodes::Market;
use crate::model::priorities::Priorities;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "spot-not-preferred",
    severity: Severity::Note,
    summary: "On-Demand at or above Spot for the same pods",
    about: "The highest number wins, and a group without a priority has 0. Where the input does not tell which groups \
        are Spot, the rule goes by plain words in the patterns, such as `spot` and `on-demand`. If the order is meant, \
        as for reserved instances, allow the rule.",
    needs: None,
    check,
};

const HELP: &str = "the highest number wins: give Spot the higher priority, or allow this rule if the order is meant";

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    match case
        .ranking
        .groups
        .iter()
        .any(|group| group.market().is_some())
    {
        true if case.priorities_decide() && case.cluster.has_priorities() => by_markets(case),
        true => Vec::new(),
        false => by_names(&case.config.payload.priorities)
            .into_iter()
            .collect(),
    }
}

fn by_markets(case: &RuleContext) -> Vec<Diagnostic> {
    let ranking = &case.ranking;
    let outranked = |kind: &PodKind| {
        let growing = || {
            kind.groups.iter().copied().filter(|&index| {
                ranking.groups[index].can_grow() && kind.unsure.binary_search(&index).is_err()
            })
        };
        let lowest_spot = growing().rfind(|&index| ranking.groups[index].is_spot())?;
        let is_too_high = |&index: &usize| {
            ranking.groups[index].market() == Some(Market::OnDemand)
                && ranking.rank(index) >= ranking.rank(lowest_spot)
        };
        let on_demand: Vec<usize> = growing().filter(is_too_high).collect();
        let rank = ranking.rank(*on_demand.last()?);
        let spot = growing()
            .find(|&index| ranking.groups[index].is_spot() && ranking.rank(index) <= rank)?;
        let subjects: Vec<String> = on_demand
            .iter()
            .map(|&index| ranking.groups[index].id.to_owned())
            .collect();
        let (groups, relation) = match (subjects.len(), ranking.rank(spot) == rank) {
            (1, true) => ("group", "ties with"),
            (1, false) => ("group", "outranks"),
            (_, true) => ("groups", "tie with or outrank"),
            (_, false) => ("groups", "outrank"),
        };
        let (names, spot) = (
            prose::list(subjects.iter().map(|id| quote(id)), 3),
            &ranking.groups[spot],
        );
        let note = Diagnostic::note(format!(
            "the On-Demand {groups} {names} {relation} the Spot group {}",
            quote(spot.id)
        ));
        Some(Diagnostic {
            subjects,
            ..note.at(spot.priority_place()).help(HELP)
        })
    };
    let kinds = case.forecasts().iter().map(|forecast| &forecast.kind);
    kinds
        .filter(|kind| matches!(kind.demand, PodClass::Ordinary | PodClass::Taints(_)))
        .filter_map(outranked)
        .collect()
}

/// Patterns tell nothing of pods, so only an order in which no Spot pattern comes first counts.
fn by_names(priorities: &Priorities) -> Option<Diagnostic> {
    let highest = |market: Market| {
        priorities
            .entries()
            .find(|(_, entry)| Market::by_name(entry.pattern.text()) == Some(market))
    };
    let ((high, on_demand), (low, spot)) = highest(Market::OnDemand)
        .zip(highest(Market::Spot))
        .filter(|((high, _), (low, _))| high >= low)?;
    let relation = if high == low { "ties with" } else { "outranks" };
    let message = format!(
        "by their names, On-Demand ({} at {high}) {relation} Spot ({} at {low})",
        quote(on_demand.pattern.text()),
        quote(spot.pattern.text())
    );
    Some(Diagnostic::note(message).at(spot.place.clone()).help(HELP))
}
