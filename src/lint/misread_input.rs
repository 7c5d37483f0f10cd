use super::{Finding, Rule};
use crate::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "misread-input",
    severity: Severity::Warning,
    summary: "input that is not read as it is meant",
    about: "kops ignores a misspelt field and the first of two equal keys, and drops a document whose `---` has more on \
        its line, all in silence. The finding is also for a file that you name and from which nothing is read \
        (a note, if it seems unrelated), and for a priority ConfigMap in a directory that is skipped because it is \
        not YAML.",
    needs_groups: false,
    // These are found while reading, before there is a cluster to review.
    check: |_| Vec::new(),
};

pub fn findings(misread: Vec<Diagnostic>) -> Vec<Finding> {
    misread.into_iter().map(|diagnostic| Finding { rule: &RULE, diagnostic }).collect()
}
