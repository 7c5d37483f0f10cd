use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::analysis::pods;
use crate::analysis::priority_config::Origin;
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "unmatched-group",
    severity: Severity::Warning,
    summary: "a managed group that no pattern matches",
    about: "Such a group is used only when no matched group can take the pods. It is often one that was added after \
        the payload was written. For a group with taints that no other has, the finding is a note.",
    needs: Some(Need::Groups),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    // With patterns missing we cannot tell, and with none at all `no-patterns` says it once.
    if !case.config.payload.is_whole() || case.ranking.matches.is_empty() {
        return Vec::new();
    }
    let describe = |candidate: &NodeGroup| {
        let help = match candidate
            .group
            .filter(|_| case.generating_fleet().is_some())
        {
            Some(group) if !group.listed_by_kops && case.config.origin == Origin::Kops => {
                "kops lists only groups that have the field `autoscale`: add `autoscale: true`"
            }
            Some(_) => {
                "set createPriorityExpanderConfig: false, and apply our rendering in the default style"
            }
            None => "add a pattern for it, or a low catch-all such as 0: with - .* under it",
        };
        let message = format!(
            "no pattern of {} matches {}, so it grows only when no other group can",
            case.config.label,
            quote(candidate.id)
        );
        Diagnostic::warning(message)
            .at(candidate.place.cloned())
            .about(candidate.id)
            .help(help)
    };
    let groups = case
        .ranking
        .iter()
        .zip(pods::without_rivals(&case.ranking.groups));
    let unmatched =
        groups.filter(|((candidate, priority), _)| priority.is_none() && candidate.is_registered());
    unmatched
        .map(|((candidate, _), is_alone)| {
            describe(candidate).at_most(if is_alone {
                Severity::Note
            } else {
                Severity::Warning
            })
        })
        .collect()
}
