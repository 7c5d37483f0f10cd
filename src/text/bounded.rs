//! A list of diagnostics that stays short, however many a file gives rise to.

use std::collections::BTreeMap;

use crate::text::diagnostic::Diagnostic;
use crate::text::limits;

/// Keeps the first `limits::FINDINGS` of each file, and counts the rest.
#[derive(Default)]
pub struct Bounded {
    by_file: BTreeMap<Option<String>, InFile>,
}

#[derive(Default)]
struct InFile {
    kept: Vec<Diagnostic>,
    left_out: usize,
    /// The first of the gravest that were left out. It stands for them all, so the exit code stays right.
    gravest: Option<Diagnostic>,
}

impl Extend<Diagnostic> for Bounded {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        for diagnostic in diagnostics {
            let file =
                self.by_file.entry(diagnostic.place.as_ref().map(|place| place.source.name.clone())).or_default();
            if file.kept.len() < limits::FINDINGS {
                file.kept.push(diagnostic);
                continue;
            }
            file.left_out += 1;
            if file.gravest.as_ref().is_none_or(|gravest| gravest.severity < diagnostic.severity) {
                file.gravest = Some(diagnostic);
            }
        }
    }
}

impl Bounded {
    /// Those that were kept, and for each file one more that says how many were not.
    pub fn into_vec(self) -> Vec<Diagnostic> {
        let with_count = |InFile { kept, left_out, gravest }| {
            let count = gravest.map(|Diagnostic { severity, place, .. }| {
                let message = format!(
                    "{left_out} more of this kind in this file are left out, past the limit of {}",
                    limits::FINDINGS
                );
                Diagnostic::new(severity, message).at(place).help("mend those that are shown, and run again")
            });
            kept.into_iter().chain(count)
        };
        self.by_file.into_values().flat_map(with_count).collect()
    }
}
