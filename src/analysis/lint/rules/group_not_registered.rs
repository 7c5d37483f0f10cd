use crate::analysis::lint::{CheckMode, Need, Rule, RuleContext};
use crate::model::node_group::{NodeGroup, Registration};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "group-not-registered",
    severity: Severity::Warning,
    summary: "a managed group that the autoscaler's own status does not list",
    about: "The autoscaler never grows a group that it does not know of, whatever its priority. kops tells it of a new \
        group only at the next update of the cluster, and discovery by tags misses a group that lacks them.",
    needs: Some(Need::Status),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let missing = case.ranking.groups.iter().filter(|group| {
        group.registration == Registration::MissingFromStatus && case.role != CheckMode::Other
    });
    let finding = |group: &NodeGroup| {
        Diagnostic::warning(format!(
            "the autoscaler's status does not list {}, so it never grows",
            prose::quote(group.id)
        ))
        .at(group.place.cloned())
        .about(group.id)
        .help("update the cluster, or give the group the tags by which the autoscaler discovers it")
    };
    missing.map(finding).collect()
}
