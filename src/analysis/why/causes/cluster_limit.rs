//! The cause `cluster-limit`: a cluster-wide limit, or too many unready nodes, stops all scale-ups.

use super::builder::CauseBuilder;
use super::cause::{Cause, CauseKind};
use super::context::CauseContext;
use crate::analysis::why::history::Symptom;
use crate::model::observation::Obstacle;
use crate::text::prose;

const HELP: &str = "For a limit, raise the autoscaler's --max-nodes-total, cores-total or \
    memory-total. For health, mend or remove the nodes that are not Ready: it stops at 45% of them.";

pub(crate) fn find(context: &CauseContext) -> Option<Cause> {
    let from_autoscaler = context.first_occurrence(&Symptom::ClusterLimited);
    let from_pod_event =
        context.first_occurrence(&Symptom::ScaleUpNotTriggered(Obstacle::ClusterLimit));
    let evidence = from_autoscaler.or(from_pod_event)?.evidence.first()?;
    let message = format!(
        "A limit on the whole cluster, or its health, stops scale-ups: {}.",
        prose::quote(&evidence.text)
    );
    let cause = CauseBuilder::with_evidence(vec![evidence.clone()]);
    Some(cause.build(CauseKind::ClusterLimit, message, HELP))
}
