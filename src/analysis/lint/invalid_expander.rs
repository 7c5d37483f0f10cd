use super::{Case, Need, Rule};
use crate::model::autoscaler::{Autoscaler, WhyUnused};
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "invalid-expander",
    severity: Severity::Error,
    summary: "a chain of expanders with which the autoscaler does not start",
    about: "The autoscaler exits at once on an unknown name, a repeat, or anything after `random`. It trims no space \
        after a comma. Chains exist from 1.23, and the priority expander from 1.14.",
    needs: Some(Need::Settings),
    check: |case: &Case| of(case.subject.autoscaler).into_iter().collect(),
};

pub(super) fn of(autoscaler: &Autoscaler) -> Option<Diagnostic> {
    let reason = autoscaler.why_unused().filter(|reason| matches!(reason.value, WhyUnused::Invalid(_)))?;
    Some(
        Diagnostic::error(reason.to_string())
            .at(reason.place)
            .help("put the priority expander first, and at most `random` last, with no spaces"),
    )
}
