//! Detects a list of expanders that the autoscaler does not accept.
//!
//! The autoscaler exits at startup if `--expander` has an unknown or repeated name, or anything
//! after `random`. The cluster then does not scale at all.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::model::autoscaler::WhyUnused;
use crate::text::diagnostic::{Diagnostic, Severity};

pub(crate) static RULE: Rule = Rule {
    name: "invalid-expander",
    severity: Severity::Error,
    summary: "a chain of expanders with which the autoscaler does not start",
    description: "The autoscaler exits at once on an unknown name, a repeat, or anything after `random`. \
        It trims no space after a comma. Chains exist from 1.23, `priority` from 1.14, `grpc` from \
        1.24, and `least-nodes` from 1.31 (and in 1.28.7, 1.29.5 and 1.30.3).",
    needs: Some(Need::Settings),
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let Some(reason) = context.config.autoscaler.why_unused() else {
        return Vec::new();
    };
    // `expander-not-priority` reports the other reasons.
    if !matches!(reason.value, WhyUnused::InvalidExpanders(_)) {
        return Vec::new();
    }
    let error = Diagnostic::error(reason.to_string())
        .at(reason.place)
        .help("put the priority expander first, and at most `random` last, with no spaces");
    vec![error]
}
