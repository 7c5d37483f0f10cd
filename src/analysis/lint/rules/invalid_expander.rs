use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::model::autoscaler::WhyUnused;
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-expander",
    severity: Severity::Error,
    summary: "a chain of expanders with which the autoscaler does not start",
    about: "The autoscaler exits at once on an unknown name, a repeat, or anything after `random`. It trims no space \
        after a comma. Chains exist from 1.23, `priority` from 1.14, `grpc` from 1.24, and `least-nodes` from 1.31 \
        (and in 1.28.7, 1.29.5 and 1.30.3).",
    needs: Some(Need::Settings),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let reason = case
        .config
        .autoscaler
        .why_unused()
        .filter(|reason| matches!(reason.value, WhyUnused::Invalid(_)));
    let help = "put the priority expander first, and at most `random` last, with no spaces";
    Vec::from_iter(reason.map(|reason| {
        Diagnostic::error(reason.to_string())
            .at(reason.place)
            .help(help)
    }))
}
