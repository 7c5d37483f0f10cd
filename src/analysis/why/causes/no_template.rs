//! The cause `no-template`: the autoscaler could not build a template node for a group.
//!
//! A *template node* is its prediction of what a new node would look like. Without one, it cannot
//! tell whether a pod fits an empty group.

use super::builder::CauseBuilder;
use super::cause::{Cause, CauseKind};
use super::context::CauseContext;
use crate::analysis::why::history::Symptom;

const UNKNOWN_TYPE_HELP: &str = "Its built-in list lacks this machine type. Turn \
    awsUseStaticInstanceList off, move to a newer autoscaler, or put an older type first.";
const GENERAL_HELP: &str = "Check that the group's machine type exists, and that the autoscaler's \
    role may describe its launch template and machine types.";

pub(crate) fn find(context: &CauseContext) -> Option<Cause> {
    let mut cause = CauseBuilder::default();
    let mut first_reason = None;
    for (symptom, occurrence) in context.history.symptoms.iter() {
        let Symptom::NoTemplate(group) = symptom else {
            continue;
        };
        cause.add_group(group, &occurrence.evidence);
        if first_reason.is_none() && !occurrence.detail.is_empty() {
            first_reason = Some(&occurrence.detail);
        }
    }
    if cause.groups.is_empty() {
        return None;
    }

    let problem = format!(
        "The autoscaler could build no template node for {}, so it cannot grow that from zero",
        cause.group_names()
    );
    let message = match first_reason {
        Some(reason) => format!("{problem}: {reason}."),
        None => format!("{problem}."),
    };
    let help = match first_reason {
        Some(reason) if reason.contains("unknown EC2 instance type") => UNKNOWN_TYPE_HELP,
        _ => GENERAL_HELP,
    };
    Some(cause.build(CauseKind::NoTemplate, message, help))
}
