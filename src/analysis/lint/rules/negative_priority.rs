//! Detects a tier (a priority with its list of patterns) whose priority is below -1.
//!
//! The autoscaler's priority expander starts its search for the highest priority at -1. It
//! therefore treats the groups of a lower tier as if no pattern matched them, and their order among
//! each other is lost.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::priorities::{LOWEST_EFFECTIVE_PRIORITY, Tier};
use crate::text::diagnostic::{Diagnostic, Severity};

pub(crate) static RULE: Rule = Rule {
    name: "negative-priority",
    severity: Severity::Warning,
    summary: "a priority below -1, which never wins",
    description: "The expander looks for the highest priority from -1 upwards. Groups below that count \
        as unmatched, and their order among each other is lost.",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let tiers = &context.config.payload.priorities.tiers;
    let mut diagnostics = Vec::new();
    for (&priority, tier) in tiers.range(..LOWEST_EFFECTIVE_PRIORITY) {
        if !tier.entries.is_empty() {
            diagnostics.push(describe(priority, tier));
        }
    }
    diagnostics
}

fn describe(priority: i64, tier: &Tier) -> Diagnostic {
    let message = format!(
        "priority {priority} never wins: below {LOWEST_EFFECTIVE_PRIORITY}, a group counts as unmatched"
    );
    Diagnostic::warning(message)
        .at(tier.place.clone())
        .with_subject(priority)
        .help("renumber the tiers from 0 upwards")
}
