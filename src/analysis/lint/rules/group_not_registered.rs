//! Detects a node group that the autoscaler does not know, according to its status or its flags.
//!
//! The autoscaler never grows such a group, however high its priority. Usually the cluster has not
//! been updated since the group was added, or the group lacks discovery tags.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::model::autoscaler::{Autoscaler, GroupSelection, Layer, Setting};
use crate::model::node_group::{NodeGroup, Registration};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::{self, quote};

pub(crate) static RULE: Rule = Rule {
    name: "group-not-registered",
    severity: Severity::Warning,
    summary: "a managed group that the autoscaler does not know",
    description: "The autoscaler never grows a group that it does not know of, whatever its priority. \
        kops tells it of a new group only at the next update of the cluster, and discovery by tags \
        misses a group that lacks them. The autoscaler's status decides. Without it, the groups are \
        compared with `--nodes` and `asg:tag=` discovery in its flags or Helm values.",
    needs: Some(Need::Status),
    applies_to: AppliesTo::CopyInEffect,
    check,
};

const MAX_LISTED_TAGS: usize = 5;

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    check_groups(context.config.autoscaler, &context.ranking.groups)
}

pub(crate) fn check_groups(autoscaler: &Autoscaler, groups: &[NodeGroup]) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for group in groups {
        let diagnostic = match (group.registration, autoscaler.selection()) {
            (Registration::MissingFromStatus, _) => describe_missing_from_status(group),
            (Registration::NotSelected, Some(selection)) => describe_not_selected(group, selection),
            _ => continue,
        };
        diagnostics.push(diagnostic.at(group.place.cloned()).with_subject(group.id));
    }
    diagnostics
}

fn describe_missing_from_status(group: &NodeGroup) -> Diagnostic {
    let message = format!(
        "the autoscaler's status does not list {}, so it never grows",
        quote(group.id)
    );
    Diagnostic::warning(message)
        .help("update the cluster, or give the group the tags by which the autoscaler discovers it")
}

fn describe_not_selected(group: &NodeGroup, selection: &Setting<GroupSelection>) -> Diagnostic {
    let id = quote(group.id);
    let source = selection.layer.name();
    let missing_tags = match group.tags() {
        Some(tags) => selection.value.missing_tags(tags),
        None => Vec::new(),
    };
    if !missing_tags.is_empty() {
        let tags = prose::list(missing_tags.iter().map(|tag| quote(tag)), MAX_LISTED_TAGS);
        let message =
            format!("{id} lacks a tag by which the autoscaler discovers groups, so it never grows");
        return Diagnostic::warning(message).help(format!(
            "add {tags} to the group's `cloudLabels`, or change the discovery tags in {source}"
        ));
    }
    let help = if selection.layer == Layer::Helm {
        "add the group to `autoscalingGroups` in the Helm values".to_owned()
    } else {
        format!(
            "add a --nodes flag for it to {source}; if kops installs the autoscaler, run \
             `kops update cluster` for all groups"
        )
    };
    let message = format!("no --nodes flag of the autoscaler names {id}, so it never grows");
    Diagnostic::warning(message).help(help)
}
