//! Which findings are the same before and after a change. Each is known by its rule and its subjects, so its file, its
//! line and its words may all change.

use std::collections::HashMap;

use super::State;
use crate::analysis::lint::Finding;
use crate::text::diagnostic::Severity;

/// The cluster, the rule and one subject.
type Identity = (Option<String>, &'static str, String);

/// Leaves the fixed findings in `base` and the new ones in `head`.
pub fn drop_common(base: &mut [State], head: &mut [State]) {
    // A file that belongs to no one cluster is the only cluster's for as long as there is only one.
    let is_one_scope = base.iter().chain(&*head).any(|state| state.name.is_none())
        && base.len().min(head.len()) == 1;
    let scope = |state: &State| state.name.clone().filter(|_| !is_one_scope);
    let tally = |side: &[State]| {
        let mut all: HashMap<Identity, Vec<Severity>> = HashMap::new();
        for (state, finding) in side
            .iter()
            .flat_map(|state| state.findings.iter().map(move |finding| (state, finding)))
        {
            identities(scope(state), finding).for_each(|identity| {
                all.entry(identity)
                    .or_default()
                    .push(finding.diagnostic.severity)
            });
        }
        all.values_mut().for_each(|severities| severities.sort());
        all
    };
    let (mut in_base, mut in_head) = (tally(base), tally(head));
    for state in head {
        let scope = scope(state);
        state
            .findings
            .sort_by_key(|finding| std::cmp::Reverse(finding.diagnostic.severity));
        state.findings.retain(|finding| {
            let is_new = |identity: &Identity| {
                in_base
                    .get_mut(identity)
                    .and_then(|old| old.pop_if(|old| *old >= finding.diagnostic.severity))
                    .is_none()
            };
            identities(scope.clone(), finding).filter(is_new).count() > 0
        });
    }
    for state in base {
        let scope = scope(state);
        state.findings.retain(|finding| {
            identities(scope.clone(), finding)
                .filter_map(|identity| in_head.get_mut(&identity)?.pop())
                .count()
                == 0
        });
    }
}

fn identities(
    scope: Option<String>,
    Finding {
        rule, diagnostic, ..
    }: &Finding,
) -> impl Iterator<Item = Identity> {
    let subjects = diagnostic
        .subjects
        .iter()
        .cloned()
        .chain(diagnostic.subjects.is_empty().then(String::new));
    subjects.map(move |subject| (scope.clone(), rule.name, subject))
}
