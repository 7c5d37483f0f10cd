//! Detects a group whose manifest sets no priority although comparable groups have one.
//!
//! Such a group gets priority 0 and usually comes last. That is often an oversight in a new group.

use std::collections::HashSet;

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::manifests::{Group, Scaler};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "missing-priority",
    severity: Severity::Note,
    summary: "a group without a priority among groups that have one",
    description: "It gets 0, and so comes last. That is often a new group whose priority was forgotten. \
        A group counts only if one with the same taints has a priority.",
    needs: None,
    applies_to: AppliesTo::DecidingCopyUnlessRendering,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let Some(manifests) = &context.cluster.manifests else {
        return Vec::new();
    };
    // A custom config replaces the priorities of all groups.
    if manifests.custom_config().is_some() {
        return Vec::new();
    }

    // Only groups with the same taints compete for the same pods.
    let mut prioritized_taints = HashSet::new();
    for group in manifests.scaled_by(Scaler::Autoscaler) {
        if group.priority.is_some() {
            prioritized_taints.insert(&group.nodes.taints);
        }
    }
    manifests
        .scaled_by(Scaler::Autoscaler)
        .filter(|group| group.lacks_priority && prioritized_taints.contains(&group.nodes.taints))
        .map(describe)
        .collect()
}

fn describe(group: &Group) -> Diagnostic {
    let message = format!(
        "{} has no priority, so it gets 0, beside groups that have one",
        quote(&group.name)
    );
    Diagnostic::note(message)
        .at(group.place.clone())
        .with_subject(&group.name)
        .help("give it one; write 0 if that is meant")
}
