use std::collections::HashMap;

use crate::analysis::lint::{Rule, RuleContext};
use crate::model::priorities::matching;
use crate::model::ranking::{Match, Ranking};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "shadowed-tier",
    severity: Severity::Warning,
    summary: "a tier that can never decide",
    about: "The highest number wins, and a group has the highest priority that matches it. So a tier decides nothing \
        if a higher one matches all that it does. The usual cause is the belief that 1 comes first, which puts the \
        catch-all on top. A low catch-all, or a general pattern under special ones, is sound.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let ranking = &case.ranking;
    let coverers = coverers(ranking);
    let mut first = 0;
    let mut found = Vec::new();
    for tier in ranking.matches.chunk_by(|a, b| a.priority == b.priority) {
        let covered = &coverers[first..first + tier.len()];
        first += tier.len();
        // A pattern that matches no group is for `unmatched-pattern`, and neither saves nor sinks its tier.
        let in_play = tier
            .iter()
            .zip(covered)
            .filter(|(matched, coverer)| coverer.is_some() || !matched.groups.is_empty());
        let shadows: Option<Vec<&Match>> = in_play
            .map(|(matched, coverer)| coverer.or_else(|| taker(ranking, matched)))
            .collect();
        let Some([shadow, ..]) = shadows.as_deref() else {
            continue;
        };

        let (priority, pattern) = (tier[0].priority, &shadow.entry.pattern);
        let help = if pattern.is_catch_all() {
            "the highest number wins: give the catch-all the lowest"
        } else {
            "narrow the higher patterns, or remove this tier"
        };
        let message = format!(
            "tier {priority} can never decide: all that it matches is taken higher up, as by {} at {}",
            quote(pattern.text()),
            shadow.priority
        );
        found.push(
            Diagnostic::warning(message)
                .at(case.config.payload.priorities.tiers[&priority]
                    .place
                    .clone())
                .about(tier[0].entry.pattern.text())
                .help(help),
        );
    }
    found
}

/// A higher pattern that takes known groups of `own`, if all of them are taken and `own` is not
/// simply a more general pattern that waits for groups to come.
fn taker<'a>(ranking: &'a Ranking, matched: &Match) -> Option<&'a Match> {
    let takers: Option<Vec<&Match>> = matched
        .groups
        .iter()
        .map(|&group| {
            ranking
                .winner(group)
                .filter(|taker| taker.priority > matched.priority)
        })
        .collect();
    takers?
        .into_iter()
        .find(|taker| !matched.entry.pattern.covers(&taker.entry.pattern))
}

/// For each entry, one in a higher tier that matches whatever it could match, known or not.
fn coverers<'a>(ranking: &'a Ranking) -> Vec<Option<&'a Match>> {
    let all = &ranking.matches;
    let mut coverers: Vec<Option<&Match>> = vec![None; all.len()];
    // A pattern that wins a known group is plainly not covered, and most do.
    let suspects: Vec<usize> = (0..all.len())
        .filter(|&index| ranking.won_by(&all[index]).next().is_none())
        .collect();
    if suspects.is_empty() {
        return coverers;
    }
    let mut consider = |higher: &'a Match, index: usize| {
        if higher.priority > all[index].priority
            && higher.entry.pattern.covers(&all[index].entry.pattern)
        {
            coverers[index].get_or_insert(higher);
        }
    };

    let catch_all = all.iter().find(|found| found.entry.pattern.is_catch_all());
    let by_text: HashMap<&str, &Match> = all
        .iter()
        .rev()
        .map(|found| (found.entry.pattern.text(), found))
        .collect();
    for &index in &suspects {
        catch_all
            .into_iter()
            .chain([by_text[all[index].entry.pattern.text()]])
            .for_each(|higher| consider(higher, index));
    }
    // Treating each literal as an id lets the index find the literals that may cover it.
    let (indices, samples): (Vec<usize>, Vec<&str>) = suspects
        .iter()
        .filter_map(|&index| Some((index, all[index].entry.pattern.sample()?)))
        .unzip();
    let literals: Vec<&Match> = all
        .iter()
        .filter(|found| found.entry.pattern.sample().is_some())
        .collect();
    let patterns: Vec<_> = literals.iter().map(|found| &found.entry.pattern).collect();
    for (higher, matched) in literals
        .iter()
        .zip(matching(&patterns, &samples).unwrap_or_default())
    {
        matched
            .into_iter()
            .for_each(|sample| consider(higher, indices[sample]));
    }
    coverers
}
