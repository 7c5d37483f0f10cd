//! Detects a node group that is in the manifests but not in the autoscaler's status ConfigMap.
//!
//! The autoscaler never grows a group that it does not know, however high its priority. Usually
//! the cluster has not been updated since the group was added, or the group lacks discovery tags.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::model::node_group::{NodeGroup, Registration};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "group-not-registered",
    severity: Severity::Warning,
    summary: "a managed group that the autoscaler's own status does not list",
    description: "The autoscaler never grows a group that it does not know of, whatever its priority. \
        kops tells it of a new group only at the next update of the cluster, and discovery by tags \
        misses a group that lacks them.",
    needs: Some(Need::Status),
    applies_to: AppliesTo::CopyInEffect,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let groups = &context.ranking.groups;
    groups
        .iter()
        .filter(|group| group.registration == Registration::MissingFromStatus)
        .map(describe)
        .collect()
}

fn describe(group: &NodeGroup) -> Diagnostic {
    let message = format!(
        "the autoscaler's status does not list {}, so it never grows",
        quote(group.id)
    );
    Diagnostic::warning(message)
        .at(group.place.cloned())
        .with_subject(group.id)
        .help("update the cluster, or give the group the tags by which the autoscaler discovers it")
}
