//! Detects a pattern that Go's `regexp` package cannot compile.
//!
//! One such pattern makes the autoscaler reject the whole payload, so every group loses its
//! priority. The usual causes are shell globs, and lookaround or backreferences, which RE2 lacks.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::analysis::lint::{flaws, glob};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::regexp::{self, ErrorKind};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "invalid-pattern",
    severity: Severity::Error,
    summary: "a pattern that Go's regexp rejects",
    description: "Patterns are regexps in the RE2 syntax of Go, searched for anywhere in the id of a \
        group. They are not shell globs, and have no lookaround and no backreferences. One bad \
        pattern voids the whole payload.",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

const SYNTAX_HELP: &str = "use Go's RE2 syntax; a backslash makes punctuation literal";
const LOOKAROUND_HELP: &str = "RE2 cannot look ahead to rule groups out; put the groups that you \
    prefer in a higher tier, and leave the rest to a low .*";

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    flaws::diagnose(context, |flaw| describe(context, flaw))
}

fn describe(context: &RuleContext, flaw: &FlawKind) -> Option<Diagnostic> {
    let FlawKind::BadPattern { text, error } = flaw else {
        return None;
    };
    let cause = format!("{} is no Go regexp: {error}", quote(text));
    Some(flaws::rejection(context, &cause).help(help(text, error)))
}

fn help(pattern: &str, error: &regexp::Error) -> String {
    match error.kind {
        ErrorKind::Lookaround => LOOKAROUND_HELP.to_owned(),
        ErrorKind::Backreference => "write the repeated text out".to_owned(),
        ErrorKind::NothingToRepeat | ErrorKind::RepeatedRepeat => {
            glob::help(pattern).unwrap_or_else(|| SYNTAX_HELP.to_owned())
        }
        _ => SYNTAX_HELP.to_owned(),
    }
}
