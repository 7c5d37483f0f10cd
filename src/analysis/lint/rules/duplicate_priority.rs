use crate::analysis::lint::{Rule, RuleContext};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "duplicate-priority",
    severity: Severity::Error,
    summary: "a tier lost to a later one with the same key",
    about: "Tiers with the same number are not merged: one replaces the other, and the payload loads without a word. \
        `8` and `010` are the same number.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        let FlawKind::Duplicate { priority, winner } = flaw else {
            return None;
        };
        let other = winner.as_ref().map_or("again".to_owned(), |place| {
            format!("again on line {}", place.position().line)
        });
        Some(
            Diagnostic::error(format!(
                "this tier's patterns are lost: priority {priority} is given {other}"
            ))
            .help(format!("put both lists under one {priority}:")),
        )
    })
}
