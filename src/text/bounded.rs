//! A list of diagnostics that stays short, however many a file gives rise to.

use std::collections::BTreeMap;
use std::mem;

use super::diagnostic::{Diagnostic, Kind};
use super::limits;

/// Keeps the first `limits::FINDINGS` of each file, and counts the rest.
#[derive(Default)]
pub struct Bounded {
    kept: Vec<Diagnostic>,
    by_file: BTreeMap<Option<String>, Tally>,
}

#[derive(Default)]
struct Tally {
    seen: usize,
    /// The first of the gravest that were left out. It stands for them all, so the exit code stays right.
    gravest: Option<Diagnostic>,
}

impl Extend<Diagnostic> for Bounded {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        for diagnostic in diagnostics {
            if self.has_room_for(&diagnostic) {
                self.kept.push(diagnostic);
            }
        }
    }
}

impl Bounded {
    /// Counts a diagnostic, and tells whether there is room for it. There always is for an earlier count.
    pub fn has_room_for(&mut self, diagnostic: &Diagnostic) -> bool {
        if diagnostic.kind == Kind::Surplus {
            return true;
        }
        let tally = self
            .by_file
            .entry(
                diagnostic
                    .place
                    .as_ref()
                    .map(|place| place.source.name.clone()),
            )
            .or_default();
        tally.seen += 1;
        let has_room = tally.seen <= limits::FINDINGS;
        if !has_room
            && tally
                .gravest
                .as_ref()
                .is_none_or(|gravest| gravest.severity < diagnostic.severity)
        {
            tally.gravest = Some(diagnostic.clone());
        }
        has_room
    }

    /// For each file that had too many, a diagnostic that says how many.
    pub fn counts(self) -> impl Iterator<Item = Diagnostic> {
        self.by_file
            .into_values()
            .filter_map(|Tally { seen, gravest }| {
                let Diagnostic {
                    severity, place, ..
                } = gravest?;
                let message = format!(
                    "{} more of this kind in this file are left out",
                    seen - limits::FINDINGS
                );
                let count = Diagnostic::new(severity, message).of_kind(Kind::Surplus);
                Some(count.at(place).help(format!(
                    "the limit is {}; mend those, and run again",
                    limits::FINDINGS
                )))
            })
    }

    /// Those that were kept, then the counts.
    pub fn into_vec(mut self) -> Vec<Diagnostic> {
        mem::take(&mut self.kept)
            .into_iter()
            .chain(self.counts())
            .collect()
    }
}
