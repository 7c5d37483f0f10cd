//! What `explain` prints.

pub mod json;
pub mod markdown;
pub mod text;

use crate::analysis::explain::{Ladder, Rung, Ties};
use crate::model::fleet::Group;
use crate::model::priorities::LOWEST_USEFUL;
use crate::text::prose;

fn has_manifests(ladder: &Ladder) -> bool {
    ladder.rungs.iter().any(|rung| rung.group.group.is_some())
}

fn priority(rung: &Rung) -> String {
    rung.winner.map_or("none".to_owned(), |(priority, _)| priority.to_string())
}

fn size(group: &Group) -> String {
    let bound = |size: Option<i32>| size.map_or("?".to_owned(), |size| size.to_string());
    format!("{}-{}", bound(group.min_size), bound(group.max_size))
}

fn idle_title(ladder: &Ladder) -> &'static str {
    if ladder.rungs.is_empty() {
        "No group is known, so here are the tiers alone; add manifests, --group or --groups:"
    } else {
        "Patterns that decide for no known group:"
    }
}

/// How to read the ladder.
fn notes(ladder: &Ladder) -> Vec<&'static str> {
    let mut notes = vec![match ladder.ties {
        Ties::Chance => {
            "Of the groups that fit the pending pods, the highest priority wins. Ties are broken at random."
        }
        Ties::NextExpander => {
            "Of the groups that fit the pending pods, the highest priority wins. Ties go to the next expander in the chain, and then to chance."
        }
    }];
    let has =
        |test: fn(Option<i64>) -> bool| ladder.rungs.iter().any(|rung| test(rung.winner.map(|(priority, _)| priority)));
    notes.extend(
        has(|priority| priority.is_none())
            .then_some("An unmatched group, which no pattern matches, grows only when no matched group can."),
    );
    notes.extend(
        has(|priority| priority.is_some_and(|priority| priority < LOWEST_USEFUL))
            .then_some("A priority below -1 counts as unmatched."),
    );
    notes.extend(
        ladder.balances.then_some("Balancing is on, so a scale-up may also spread to similar groups of any priority."),
    );
    notes
}

pub fn summary(ladder: &Ladder) -> String {
    format!("first choice: {}", prose::list(ladder.rungs.iter().take(1).map(|rung| rung.group.id), 3))
}
