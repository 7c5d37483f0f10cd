//! The cause `autoscaler-failing`: the autoscaler crashed, or its scans keep ending in an error.

use super::builder::{CauseBuilder, MAX_LISTED};
use super::cause::{Cause, CauseKind};
use super::context::CauseContext;
use super::failure_advice;
use crate::text::prose;

const HELP: &str = "Mend this first, as no priority helps while it lasts. A refusal by the cloud \
    is most often for its role, a quota or capacity.";

pub(crate) fn find(context: &CauseContext) -> Option<Cause> {
    let errors = context.classify_errors().serious;
    let worst = errors.first()?;
    let problem = if worst.is_fatal() {
        "died"
    } else {
        "meets an error in its scans"
    };
    let list = prose::list(errors.iter().map(|error| error.describe()), MAX_LISTED);
    let message = format!("The autoscaler {problem}: {list}.");

    let evidence = errors
        .iter()
        .take(MAX_LISTED)
        .map(|error| error.first_evidence.clone())
        .collect();
    let texts = errors
        .iter()
        .map(|error| error.first_evidence.text.as_str());
    let help = failure_advice::advise_on_access(texts).unwrap_or(HELP);
    Some(CauseBuilder::with_evidence(evidence).build(CauseKind::AutoscalerFailing, message, help))
}
