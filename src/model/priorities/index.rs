//! Many patterns against many ids, without trying every pair.

use std::cmp::Reverse;
use std::collections::HashMap;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use indexmap::IndexMap;

use super::Pattern;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::{limits, prose};

/// For each pattern, the indices of the ids that it matches, ascending.
///
/// Each pattern is tried only on the ids that hold its rarest piece of literal text.
pub fn matching(patterns: &[&Pattern], ids: &[&str]) -> Result<Vec<Vec<usize>>> {
    if ids.is_empty() {
        return Ok(vec![Vec::new(); patterns.len()]);
    }
    let mut frequency: HashMap<&str, usize> = HashMap::new();
    for clue in patterns.iter().flat_map(|pattern| pattern.clues()) {
        *frequency.entry(clue).or_default() += 1;
    }
    // Each chosen clue, and how many patterns rely on it.
    let mut clues: IndexMap<&str, usize> = IndexMap::new();
    let chosen: Vec<Option<usize>> = (patterns.iter())
        .map(|pattern| {
            let clue = pattern
                .clues()
                .min_by_key(|clue| (frequency[clue], Reverse(clue.len())))?;
            let entry = clues.entry(clue);
            let index = entry.index();
            *entry.or_default() += 1;
            Some(index)
        })
        .collect();

    let mut comparisons = chosen.iter().filter(|clue| clue.is_none()).count() * ids.len();
    let mut holders: Vec<Vec<usize>> = vec![Vec::new(); clues.len()];
    let finder = AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .prefilter(false)
        .build(clues.keys());
    let finder = finder.map_err(|_| too_many())?;
    for (index, id) in ids.iter().enumerate() {
        for clue in finder
            .find_overlapping_iter(*id)
            .map(|found| found.pattern().as_usize())
        {
            if holders[clue].last() != Some(&index) {
                holders[clue].push(index);
                comparisons += clues[clue];
            }
        }
        if comparisons > limits::COMPARISONS {
            return Err(too_many());
        }
    }

    let everyone: Vec<usize> = (0..ids.len()).collect();
    let mut steps: usize = 0;
    let matches = patterns.iter().zip(chosen).map(|(pattern, clue)| {
        let candidates = clue.map_or(&everyone, |clue| &holders[clue]);
        steps += pattern.steps_per_byte()
            * candidates
                .iter()
                .map(|&index| ids[index].len())
                .sum::<usize>();
        if steps > limits::MATCHING_STEPS {
            let message = format!(
                "matching {} passes the limit of {} steps",
                prose::quote(pattern.text()),
                limits::MATCHING_STEPS
            );
            return Err(Diagnostic::error(message)
                .help("use fewer optional parts, such as .* in place of .{0,1000}"));
        }
        let is_match = pattern.matcher();
        Ok(candidates
            .iter()
            .copied()
            .filter(|&index| is_match(ids[index]))
            .collect())
    });
    matches.collect()
}

fn too_many() -> Diagnostic {
    Diagnostic::error(format!(
        "matching these patterns takes more than the limit of {} comparisons",
        limits::COMPARISONS
    ))
    .help("use fewer patterns that could match any group")
}
