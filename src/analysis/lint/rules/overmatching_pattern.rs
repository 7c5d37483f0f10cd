use std::collections::BTreeMap;

use crate::analysis::lint::{Need, Rule, RuleContext, glob};
use crate::analysis::pods;
use crate::model::ranking::{Match, Ranking};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "overmatching-pattern",
    severity: Severity::Warning,
    summary: "a pattern that lifts a group out of its lower tier",
    about: "Patterns are not anchored, and the highest match counts, so `nodes` takes `gpu-nodes` and `.*-preemptible` \
        takes `non-preemptible`. The finding is for a pattern that gives groups their priority although a lower tier \
        has a narrower pattern for them, one that matches a strict subset of the same groups. It is also for a shell \
        glob that takes more than it seems to: as a regexp, `spot*` takes `sports`. If each group that is lifted has \
        taints that no other has, the finding is a note.",
    needs: Some(Need::Groups),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let ranking = &case.ranking;
    let is_generated = case.generating_fleet().is_some();
    // For each pattern that lifts: the groups that it lifts, and the priority that they would have had.
    let mut lifted: BTreeMap<usize, BTreeMap<usize, i64>> = BTreeMap::new();
    for lower in &ranking.matches {
        for (lifter, group) in lifts(ranking, lower) {
            lifted
                .entry(lifter)
                .or_default()
                .entry(group)
                .or_insert(lower.priority);
        }
    }
    // A group that kops leaves out has no pattern of its own, but its manifest says what it wants.
    if is_generated {
        for (index, candidate) in ranking.groups.iter().enumerate() {
            if let (Some(group), Some(lifter)) = (candidate.group, ranking.winner_index(index))
                && group.priority() < ranking.matches[lifter].priority
            {
                lifted
                    .entry(lifter)
                    .or_default()
                    .insert(index, group.priority());
            }
        }
    }

    let is_alone = pods::without_rivals(&ranking.groups);
    let describe = |(lifter, groups): (usize, BTreeMap<usize, i64>)| {
        let severity = if groups.keys().all(|&group| is_alone[group]) {
            Severity::Note
        } else {
            Severity::Warning
        };
        let Match {
            priority, entry, ..
        } = &ranking.matches[lifter];
        let subjects = groups
            .keys()
            .map(|&group| ranking.groups[group].id.to_owned())
            .collect();
        let groups = prose::list(
            groups
                .iter()
                .map(|(&group, from)| format!("{} from {from}", quote(ranking.groups[group].id))),
            3,
        );
        let message = format!(
            "{} matches too much: it lifts {groups} to {priority}",
            quote(entry.pattern.text())
        );
        Diagnostic { subjects, ..Diagnostic::new(severity, message) }.at(entry.place.clone()).help(if is_generated {
            "rename a group, or set createPriorityExpanderConfig: false and apply our rendering, which anchors this \
             pattern"
        } else {
            "narrow it, for instance to ^ and the start of the ids that you mean"
        })
    };
    let globs = ranking
        .matches
        .iter()
        .filter_map(|found| stray_of_glob(ranking, found));
    lifted.into_iter().map(describe).chain(globs).collect()
}

/// A group that a glob gives its priority only because the star makes the character before it optional.
fn stray_of_glob(ranking: &Ranking, found: &Match) -> Option<Diagnostic> {
    let text = found.entry.pattern.text();
    let meant = glob::as_regexp(text)?;
    if text.contains(['\\', '[', '(', '|']) {
        return None;
    }
    let is_meant = meant.matcher();
    found
        .groups
        .iter()
        .find(|&&group| is_meant(ranking.groups[group].id))?;
    let stray = ranking
        .won_by(found)
        .map(|group| ranking.groups[group].id)
        .find(|id| !is_meant(id))?;
    let message = format!(
        "{} matches too much: it lifts {} to {}",
        quote(text),
        quote(stray),
        found.priority
    );
    Some(
        Diagnostic::warning(message)
            .at(found.entry.place.clone())
            .about(stray)
            .help(glob::help(text)?),
    )
}

/// The groups of `lower` that a wider pattern of a higher tier takes, each after that pattern's index.
fn lifts(ranking: &Ranking, lower: &Match) -> Vec<(usize, usize)> {
    let mut is_wider: BTreeMap<usize, bool> = BTreeMap::new();
    let takers = lower
        .groups
        .iter()
        .filter_map(|&group| Some((ranking.winner_index(group)?, group)));
    takers
        .filter(|&(index, _)| {
            let higher = &ranking.matches[index];
            let holds_all = || {
                lower
                    .groups
                    .iter()
                    .all(|group| higher.groups.binary_search(group).is_ok())
            };
            higher.priority > lower.priority
                && higher.groups.len() > lower.groups.len()
                && *is_wider.entry(index).or_insert_with(holds_all)
        })
        .collect()
}
