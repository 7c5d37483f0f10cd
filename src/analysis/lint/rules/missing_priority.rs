use std::collections::HashSet;

use crate::analysis::lint::{Rule, RuleContext};
use crate::model::manifests::{Group, Scaler};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "missing-priority",
    severity: Severity::Note,
    summary: "a group without a priority among groups that have one",
    about: "It gets 0, and so comes last. That is often a new group whose priority was forgotten. A group counts \
        only if one with the same taints has a priority.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let Some(fleet) = case
        .governed_fleet()
        .filter(|fleet| case.wants_advice() && fleet.custom().is_none())
    else {
        return Vec::new();
    };
    let managed = || fleet.scaled_by(Scaler::Autoscaler);
    let ranked: HashSet<_> = managed()
        .filter(|group| group.priority.is_some())
        .map(|group| &group.nodes.taints)
        .collect();
    let finding = |group: &Group| {
        let note = Diagnostic::note(format!(
            "{} has no priority, so it gets 0, beside groups that have one",
            quote(&group.name)
        ));
        note.at(group.place.clone())
            .about(&group.name)
            .help("give it one; write 0 if that is meant")
    };
    managed()
        .filter(|group| group.lacks_priority && ranked.contains(&group.nodes.taints))
        .map(finding)
        .collect()
}
