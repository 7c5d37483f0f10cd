use super::{Case, Finding, Rule};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "misread-input",
    severity: Severity::Warning,
    summary: "input that is not read as it is meant",
    about: "kops ignores a misspelt field and the first of two equal keys, and drops a document whose `---` has more on \
        its line, all in silence. The finding is also for a file that you name and from which nothing is read \
        (a note, if it seems unrelated), and for a priority ConfigMap in a directory that is skipped because it is \
        not YAML.",
    needs_groups: false,
    check,
};

/// The rest are found while reading, before there is a payload to judge.
fn check(case: &Case) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        let FlawKind::Placeholder { text } = flaw else { return None };
        let message =
            format!("this is an unrendered template: {} holds a placeholder that has not been filled in", quote(text));
        Some(Diagnostic::warning(message).help("check the rendered file, or the cluster's copy with --fetch"))
    })
}

pub fn findings(misread: Vec<Diagnostic>) -> Vec<Finding> {
    misread.into_iter().map(|diagnostic| Finding { rule: &RULE, diagnostic }).collect()
}
