//! Recognizes a payload that is a template.
//!
//! A *placeholder* is text such as `{{ .name }}` or `${name}`, which another tool replaces before
//! the payload reaches the cluster. It often makes the payload look broken, so it is reported in
//! place of the flaws that it causes.

use super::flaw::{Flaw, FlawKind};
use super::tiers::Priorities;
use crate::text::heuristics;

/// Adds a flaw for each placeholder in a payload, and removes the flaws that placeholders explain.
pub(super) fn report(text: &str, priorities: &Priorities, flaws: &mut Vec<Flaw>) {
    let placeholders = find_all(text, priorities, flaws);
    if placeholders.is_empty() {
        return;
    }
    // What looks wrong with the structure of a template may be right once it is rendered.
    flaws.retain(|flaw| placeholder_in_flaw(flaw).is_none() && !is_structural(flaw));
    flaws.extend(placeholders);
}

fn find_all(text: &str, priorities: &Priorities, flaws: &[Flaw]) -> Vec<Flaw> {
    let mut placeholders: Vec<Flaw> = flaws.iter().filter_map(placeholder_in_flaw).collect();
    for (_, entry) in priorities.entries() {
        if let Some(kind) = placeholder_in(entry.pattern.text()) {
            let place = entry.place.clone();
            placeholders.push(Flaw { kind, place });
        }
    }

    // A placeholder can also break the structure on another line than its own.
    if placeholders.is_empty()
        && let Some(flaw) = flaws.iter().find(|flaw| is_structural(flaw))
        && let Some(kind) = heuristics::content_lines(text).find_map(placeholder_in)
    {
        let place = flaw.place.clone();
        placeholders.push(Flaw { kind, place });
    }
    placeholders
}

/// Returns the flaw to report instead of `flaw`, if the text that it is about has a placeholder.
fn placeholder_in_flaw(flaw: &Flaw) -> Option<Flaw> {
    let text = match &flaw.kind {
        FlawKind::Syntax { line, .. } => line,
        FlawKind::BadKey { text } | FlawKind::BadPattern { text, .. } => text,
        _ => return None,
    };
    Some(Flaw {
        kind: heuristics::content_lines(text).find_map(placeholder_in)?,
        place: flaw.place.clone(),
    })
}

fn placeholder_in(text: &str) -> Option<FlawKind> {
    heuristics::find_placeholder(text)?;
    Some(FlawKind::Placeholder {
        text: text.trim().to_owned(),
    })
}

fn is_structural(flaw: &Flaw) -> bool {
    matches!(
        flaw.kind,
        FlawKind::Syntax { .. } | FlawKind::NotMap { .. } | FlawKind::NotList { .. }
    )
}
