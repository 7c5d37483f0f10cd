//! The cause `no-groups`: pods are pending, and the autoscaler does not seem to know any group.

use super::builder::CauseBuilder;
use super::cause::{Cause, CauseKind};
use super::context::CauseContext;
use crate::analysis::why::history::Symptom;

const MESSAGE: &str =
    "Pods wait, and the autoscaler looks at no group for them, so it seems to know none.";
const HELP: &str = "Compare its --nodes or --node-group-auto-discovery with the groups' names, \
    tags and region. With kops, a group needs the role Node, and `autoscale` not false.";

pub(crate) fn find(context: &CauseContext) -> Option<Cause> {
    let occurrence = context.first_occurrence(&Symptom::NoGroupConsidered)?;
    if knows_some_group(context) {
        return None;
    }
    let cause = CauseBuilder::with_evidence(occurrence.evidence.clone());
    Some(cause.build(CauseKind::NoGroups, MESSAGE.to_owned(), HELP))
}

/// Returns whether a scale-up, another symptom or the status shows that the autoscaler does have groups.
fn knows_some_group(context: &CauseContext) -> bool {
    if !context.attempts.is_empty() {
        return true;
    }
    let symptoms = &context.history.symptoms;
    let has_obstacles = symptoms.any(|symptom| {
        matches!(
            symptom,
            Symptom::ScaleUpNotTriggered(_) | Symptom::ClusterLimited
        )
    });
    let status_lists_groups = context
        .listed_groups
        .iter()
        .any(|group| group.state.is_some());
    has_obstacles || status_lists_groups || !symptoms.named_groups().is_empty()
}
