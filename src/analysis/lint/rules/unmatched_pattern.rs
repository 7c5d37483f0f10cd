use std::collections::HashMap;

use crate::analysis::lint::{Need, Rule, RuleContext, glob};
use crate::generate::kops_spelling;
use crate::model::cluster::InputConfigMap;
use crate::model::manifests::{Group, Scaler};
use crate::model::node_group::NodeGroup;
use crate::model::priorities::Entry;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "unmatched-pattern",
    severity: Severity::Warning,
    summary: "a pattern that matches no known group",
    about: "A pattern is matched against the id that the autoscaler has for a group, never against its labels or \
        tags. The finding names the nearest id. Where kops itself lists a group that the autoscaler does not manage, \
        or several clusters share the ConfigMap, it is a note.",
    needs: Some(Need::Groups),
    check,
};

/// Looking for the nearest id compares with every id, so it is done for this many pairs at most.
const MOST_COMPARISONS: usize = 10_000;

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    if case.config.payload.placeholder().is_some() || case.may_lack_groups {
        return Vec::new();
    }
    let groups = &case.ranking.groups;
    let unmatched: Vec<&Entry> = case
        .ranking
        .matches
        .iter()
        .filter(|found| found.groups.is_empty())
        .map(|found| &found.entry)
        .collect();
    let owners: HashMap<String, &Group> =
        match case.generating_fleet().filter(|_| !unmatched.is_empty()) {
            Some(fleet) => fleet
                .groups
                .iter()
                .map(|group| (kops_spelling(fleet, group), group))
                .collect(),
            None => HashMap::new(),
        };

    let is_subject = |written: &&InputConfigMap| {
        case.config
            .configmap
            .is_some_and(|judged| std::ptr::eq(judged, &written.configmap))
    };
    let is_shared = !unmatched.is_empty()
        && case
            .cluster
            .configmaps
            .iter()
            .find(is_subject)
            .is_some_and(|written| written.is_shared);
    let describe = |(index, entry): (usize, &Entry)| {
        let text = entry.pattern.text();
        let diagnostic = match owners.get(text) {
            Some(owner) if owner.scaler == Scaler::Autoscaler => Diagnostic::warning(format!(
                "kops writes {} for this group, which does not match its id {}",
                quote(text),
                quote(&owner.cloud_groups[0].id)
            ))
            .help("set createPriorityExpanderConfig: false, and apply our rendering in the default style"),
            Some(_) => {
                Diagnostic::note(format!("kops lists {}, but the autoscaler does not manage this group", quote(text)))
                    .help("the entry does no harm; our default style leaves it out")
            }
            None => {
                let nearest = (index * groups.len() < MOST_COMPARISONS).then(|| nearest(text, groups)).flatten();
                let nearest = nearest.map_or("compare it with the ids that `explain` shows".to_owned(), |id| {
                    format!("the nearest id is {id}")
                });
                let cause = match text.contains('=') {
                    true => "patterns match ids, not labels or tags",
                    false => "a pattern is a case-sensitive regexp, searched for in a group's id",
                };
                let is_mended =
                    glob::as_regexp(text).is_some_and(|meant| groups.iter().map(|group| group.id).any(meant.matcher()));
                let help = glob::help(text).filter(|_| is_mended).unwrap_or_else(|| cause.to_owned());
                Diagnostic::warning(format!("{} matches no known group, so it has no effect", quote(text)))
                    .help(format!("{help}; {nearest}"))
            }
        };
        diagnostic
            .at(entry.place.clone())
            .about(text)
            .at_most(if is_shared {
                Severity::Note
            } else {
                Severity::Warning
            })
    };
    unmatched.into_iter().enumerate().map(describe).collect()
}

fn nearest<'a>(pattern: &str, groups: &[NodeGroup<'a>]) -> Option<&'a str> {
    let words = pattern
        .replace(['.', '*', '^', '$', '\\'], "")
        .to_lowercase();
    // Shared pairs of letters count, wherever they stand, as a pattern is mostly part of an id.
    let likeness = |id: &str| {
        strsim::sorensen_dice(
            &words[..words.floor_char_boundary(200)],
            &id.replace('.', "").to_lowercase(),
        )
    };
    groups
        .iter()
        .rev()
        .map(|group| (likeness(group.id), group.id))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, id)| id)
}
