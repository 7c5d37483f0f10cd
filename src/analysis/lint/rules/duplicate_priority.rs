//! Detects two tiers with the same priority.
//!
//! The autoscaler does not merge them. It keeps one and silently drops the other, so the groups of
//! the dropped tier lose their priority.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::flaws;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};

pub(crate) static RULE: Rule = Rule {
    name: "duplicate-priority",
    severity: Severity::Error,
    summary: "a tier lost to a later one with the same key",
    description: "Tiers with the same number are not merged: one replaces the other, and the payload \
        loads without a word. `8` and `010` are the same number.",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    flaws::diagnose(context, describe)
}

fn describe(flaw: &FlawKind) -> Option<Diagnostic> {
    let FlawKind::Duplicate { priority, winner } = flaw else {
        return None;
    };
    let again = match winner {
        Some(place) => format!("again on line {}", place.position().line),
        None => "again".to_owned(),
    };
    let message = format!("this tier's patterns are lost: priority {priority} is given {again}");
    Some(Diagnostic::error(message).help(format!("put both lists under one {priority}:")))
}
