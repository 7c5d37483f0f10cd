use super::{Case, Rule};
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "no-patterns",
    severity: Severity::Warning,
    summary: "a payload that loads but holds nothing",
    about: "A payload of comments or empty tiers loads, matches nothing, and leaves the choice to chance.",
    needs_groups: false,
    check,
};

fn check(case: &Case) -> Vec<Diagnostic> {
    let payload = &case.subject.payload;
    if !payload.is_whole() || payload.priorities.entries().next().is_some() {
        return Vec::new();
    }
    let first_tier = payload.priorities.tiers.values().find_map(|tier| tier.place.clone());
    let place = first_tier.or_else(|| case.subject.configmap?.data.first().map(|datum| datum.key.place.clone()));
    vec![
        Diagnostic::warning("this payload has no patterns, so no group is preferred to another")
            .at(place)
            .help("add a tier, such as 10: with - .*spot.* under it"),
    ]
}
