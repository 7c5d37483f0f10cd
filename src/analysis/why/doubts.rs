//! Finds the *doubts* in a history: the reasons why the log could be hiding a cause.
//!
//! If there is a doubt and no cause, `why` answers "cannot tell" rather than giving an all-clear.

use super::causes::CauseContext;
use super::history::{History, Symptom};
use crate::text::prose;

pub(super) fn find_all(context: &CauseContext) -> Vec<String> {
    let history = context.history;
    let mut doubts = Vec::new();
    doubts.extend(unreadable_message(history));
    if history.shows_priorities_in_use && context.attempts.is_empty() && history.scan_count == 0 {
        let doubt = "The log shows the expander at work and no scale-up, so lines are missing. \
            Give all of it.";
        doubts.push(doubt.to_owned());
    }
    if let Some(version) = history.unsupported_version() {
        doubts.push(format!(
            "The log is of {version}, and we know the messages of 1.22 to 1.36."
        ));
    }
    if history.symptoms.is_incomplete {
        let doubt = "The log names too many groups to follow them all. Give a part of it.";
        doubts.push(doubt.to_owned());
    }
    doubts
}

/// Reports the first message that could not be parsed. Structured messages take precedence, because
/// a newer wording would also explain any malformed ones.
fn unreadable_message(history: &History) -> Option<String> {
    if let Some(citation) = cite(history, &Symptom::StructuredMessage) {
        return Some(format!(
            "The log has a wording that we do not know: {citation}, has the form of versions \
             after 1.36. Give the autoscaler's events, which keep their wording."
        ));
    }
    let citation = cite(history, &Symptom::MalformedMessage)?;
    Some(format!(
        "We cannot read {citation}, and perhaps more. If a collector has cut lines short, give \
         the log as kubectl prints it."
    ))
}

/// Returns the location and the text of the first line that shows the symptom.
fn cite(history: &History, symptom: &Symptom) -> Option<String> {
    let evidence = history.symptoms.get(symptom)?.evidence.first()?;
    let text = prose::quote(&evidence.text);
    Some(format!("{}:{}, {text}", evidence.file, evidence.line))
}
