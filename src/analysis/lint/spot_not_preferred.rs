use super::{Case, Rule};
use crate::analysis::pods::{self, Basis, PodKind};
use crate::model::nodes::Market;
use crate::model::priorities::Priorities;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Severity};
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

fn check(case: &Case) -> Vec<Diagnostic> {
    match case.ranking.groups.iter().any(|group| group.market().is_some()) {
        true if case.priorities_decide() && case.cluster.has_priorities() => by_markets(&case.ranking),
        true => Vec::new(),
        false => by_names(&case.subject.payload.priorities).into_iter().collect(),
    }
}

fn by_markets(ranking: &Ranking) -> Vec<Diagnostic> {
    let outranked = |kind: PodKind| {
        let growing = || kind.groups.iter().copied().filter(|&index| ranking.groups[index].can_grow());
        let on_demand = growing().find(|&index| ranking.groups[index].market() == Some(Market::OnDemand))?;
        let spot = growing()
            .find(|&index| ranking.groups[index].is_spot() && ranking.rank(index) <= ranking.rank(on_demand))?;
        let relation = if ranking.rank(spot) == ranking.rank(on_demand) { "ties with" } else { "outranks" };
        let (on_demand, spot) = (&ranking.groups[on_demand], &ranking.groups[spot]);
        let note = Diagnostic::note(format!(
            "the On-Demand group {} {relation} the Spot group {}",
            quote(on_demand.id),
            quote(spot.id)
        ));
        Some(note.at(spot.priority_place()).help(HELP))
    };
    pods::kinds(ranking, &[]).into_iter().filter(|kind| kind.basis != Basis::Placement).filter_map(outranked).collect()
}

/// Patterns tell nothing of pods, so only an order in which no Spot pattern comes first counts.
fn by_names(priorities: &Priorities) -> Option<Diagnostic> {
    let highest =
        |market: Market| priorities.entries().find(|(_, entry)| Market::by_name(entry.pattern.text()) == Some(market));
    let ((high, on_demand), (low, spot)) =
        highest(Market::OnDemand).zip(highest(Market::Spot)).filter(|((high, _), (low, _))| high >= low)?;
    let relation = if high == low { "ties with" } else { "outranks" };
    let message = format!(
        "by their names, On-Demand ({} at {high}) {relation} Spot ({} at {low})",
        quote(on_demand.pattern.text()),
        quote(spot.pattern.text())
    );
    Some(Diagnostic::note(message).at(spot.place.clone()).help(HELP))
}
