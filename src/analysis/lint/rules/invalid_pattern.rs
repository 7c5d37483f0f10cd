use crate::analysis::lint::{Rule, RuleContext, glob};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::go::regexp::ErrorKind;
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "invalid-pattern",
    severity: Severity::Error,
    summary: "a pattern that Go's regexp rejects",
    about: "Patterns are regexps in the RE2 syntax of Go, searched for anywhere in the id of a group. They are not \
        shell globs, and have no lookaround and no backreferences. One bad pattern voids the whole payload.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        let FlawKind::BadPattern { text, error } = flaw else { return None };
        let help = match error.kind {
            ErrorKind::Lookaround => Some(
                "RE2 cannot look ahead to rule groups out; put the groups that you prefer in a higher tier, and \
                 leave the rest to a low .*"
                    .into(),
            ),
            ErrorKind::Backreference => Some("write the repeated text out".into()),
            ErrorKind::NothingToRepeat | ErrorKind::RepeatedRepeat => glob::help(text),
            _ => None,
        };
        let help = help.unwrap_or_else(|| "use Go's RE2 syntax; a backslash makes punctuation literal".into());
        Some(case.voids(&format!("{} is no Go regexp: {error}", prose::quote(text))).help(help))
    })
}
