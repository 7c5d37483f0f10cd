//! Which findings are the same before and after a change.

use std::collections::HashMap;

use super::State;
use crate::analysis::lint::Finding;
use crate::text::diagnostic::Severity;

/// A finding is known by what it is about: the names that it quotes and the text that it points at.
/// Its file, its line and the figures in its message may all change.
#[derive(PartialEq, Eq, Hash)]
struct Identity {
    rule: &'static str,
    severity: Severity,
    quotes: Vec<String>,
    text: String,
}

impl Identity {
    fn of(Finding { rule, diagnostic, .. }: &Finding) -> Self {
        let words = diagnostic.place.iter().flat_map(|place| place.text().split_whitespace());
        Self {
            rule: rule.name,
            severity: diagnostic.severity,
            quotes: diagnostic.message.split('`').skip(1).step_by(2).map(str::to_owned).collect(),
            text: words.collect(),
        }
    }
}

/// Leaves the fixed findings in `base` and the new ones in `head`.
pub fn drop_common(base: &mut [State], head: &mut [State]) {
    cancel(base, head, |state| state.name.clone());
    // A file that belongs to no one cluster is the only cluster's for as long as there is only one.
    if base.iter().chain(&*head).any(|state| state.name.is_none()) && base.len().min(head.len()) == 1 {
        cancel(base, head, |_| None);
    }
}

/// Pairs findings off one for one, among the clusters of the same scope.
fn cancel(base: &mut [State], head: &mut [State], scope: impl Fn(&State) -> Option<String>) {
    let tally = |side: &[State]| {
        let mut counts: HashMap<_, usize> = HashMap::new();
        for state in side {
            state
                .findings
                .iter()
                .for_each(|finding| *counts.entry((scope(state), Identity::of(finding))).or_default() += 1);
        }
        counts
    };
    let (in_base, in_head) = (tally(base), tally(head));
    for (side, mut others) in [(base, in_head), (head, in_base)] {
        for state in side {
            let scope = scope(state);
            state.findings.retain(|finding| {
                let left = others.get_mut(&(scope.clone(), Identity::of(finding))).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
        }
    }
}
