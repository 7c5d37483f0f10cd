//! Recognizes the autoscaler's messages in Kubernetes events, whichever format those came in.

use std::sync::Arc;

use jiff::Timestamp;

use crate::formats::logs::{message, sdk_error};
use crate::model::observation::{Evidence, Observation};

/// Kubernetes puts this before the message of an event that stands for several similar ones.
const COMBINED_PREFIX: &str = "(combined from similar events): ";

/// Returns what the message `text` says the autoscaler did, or `None` if it may be from another
/// program. `file` and `line` say where the message was found.
pub(super) fn from_event_message(
    file: &Arc<str>,
    line: u64,
    time: Option<Timestamp>,
    text: &str,
) -> Option<Observation> {
    let text = text.trim().trim_start_matches(COMBINED_PREFIX);
    let text = &sdk_error::strip_request_details(text);
    let (fact, surroundings) = message::parse(text)?;
    // Events of other programs may quote the autoscaler's words, but they do not start with them.
    if !surroundings.before.is_empty() || !fact.identifies_autoscaler() {
        return None;
    }
    Some(Observation {
        fact,
        evidence: Evidence::new(file, line, time, text),
    })
}
