use crate::analysis::lint::{Rule, RuleContext};
use crate::model::priorities::LOWEST_USEFUL;
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "negative-priority",
    severity: Severity::Warning,
    summary: "a priority below -1, which never wins",
    about: "The expander looks for the highest priority from -1 upwards. Groups below that count as unmatched, and \
        their order among each other is lost.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let too_low = case
        .config
        .payload
        .priorities
        .tiers
        .range(..LOWEST_USEFUL)
        .filter(|(_, tier)| !tier.entries.is_empty());
    too_low
        .map(|(priority, tier)| {
            Diagnostic::warning(format!(
                "priority {priority} never wins: below {LOWEST_USEFUL}, a group counts as unmatched"
            ))
            .at(tier.place.clone())
            .about(priority)
            .help("renumber the tiers from 0 upwards")
        })
        .collect()
}
