use crate::analysis::lint::{Finding, Rule, RuleContext};
use crate::model::cluster::Cluster;
use crate::model::priorities::FlawKind;
use crate::model::unchecked::UncheckedCause;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "misread-input",
    severity: Severity::Warning,
    summary: "input that is not read as it is meant",
    about: "kops ignores a misspelt field and the first of two equal keys, and drops a document whose `---` has more \
        on its line, all in silence. The finding is also for a file that you name and from which nothing is read (a \
        note, if it seems unrelated), and for what may change the ConfigMap or the autoscaler's flags and [is not \
        judged](input.md#what-is-judged), such as a template or a patch. A broken file is an error.",
    needs: None,
    check,
};

/// The rest are found while reading, before there is a payload to judge.
fn check(case: &RuleContext) -> Vec<Diagnostic> {
    case.flaws(|flaw| {
        let FlawKind::Placeholder { text } = flaw else {
            return None;
        };
        let message = format!(
            "this is an unrendered template: {} holds a placeholder that has not been filled in",
            quote(text)
        );
        Some(Diagnostic::warning(message).help(
            "check the rendered file, or the cluster's copy with `kops-priority check --fetch`",
        ))
    })
}

/// On the files that are misread, and on those that are only a step on the way.
pub fn findings(cluster: &Cluster) -> Vec<Finding> {
    let unfinished = cluster
        .unchecked_files
        .iter()
        .filter(|gap| gap.cause == UncheckedCause::Unfinished)
        .map(|gap| gap.diagnostic.clone().at_most(Severity::Warning));
    cluster
        .misread()
        .chain(unfinished)
        .map(|diagnostic| RULE.finding(diagnostic, cluster))
        .collect()
}
