//! Decides which of the findings' fixes can be made without breaking a file.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use super::editor::{self, Changes};
use crate::analysis::lint::{self, Finding};
use crate::text::edit::Edit;

/// Sorts the findings, and removes each fix that would break its file or that conflicts with an
/// earlier fix.
///
/// `check` and `check --fix` both call this, so the fixes that one offers are those that the other
/// makes.
pub(crate) fn withhold_invalid(findings: &mut Vec<Finding>) {
    lint::sort(findings);
    let mut real_paths: HashMap<String, PathBuf> = HashMap::new();
    let mut by_file: BTreeMap<PathBuf, Vec<&mut Vec<Edit>>> = BTreeMap::new();
    for finding in findings {
        let Some(edit) = finding.diagnostic.fix.first() else {
            continue;
        };
        let source = &edit.place.source;
        let path = real_paths
            .entry(source.name.clone())
            .or_insert_with(|| editor::real_path(source));
        by_file
            .entry(path.clone())
            .or_default()
            .push(&mut finding.diagnostic.fix);
    }
    for mut fixes in by_file.into_values() {
        accept_valid(&mut fixes, &mut Vec::new());
    }
}

/// Adds to `accepted` the fixes of one file that are valid together with it, and clears the others.
///
/// An invalid fix is rare, so all are tried at once, and they are split in half only if that fails.
fn accept_valid(fixes: &mut [&mut Vec<Edit>], accepted: &mut Vec<Edit>) {
    let mut edits = accepted.clone();
    for fix in fixes.iter() {
        edits.extend_from_slice(fix);
    }
    if Changes::new(edits.clone()).is_ok_and(|changes| changes.are_valid()) {
        *accepted = edits;
    } else if let [only] = fixes {
        only.clear();
    } else {
        let (first, second) = fixes.split_at_mut(fixes.len() / 2);
        accept_valid(first, accepted);
        accept_valid(second, accepted);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::source::{Source, Span};

    #[test]
    fn of_two_fixes_that_overlap_only_the_first_is_kept() {
        let source = Source::remote("a.yaml", "one: 1\ntwo: 2\n");
        let mut first = vec![Edit::new(source.place(Span::new(0, 3)), "first")];
        let mut overlapping = vec![Edit::new(source.place(Span::new(1, 3)), "ther")];
        let mut separate = vec![Edit::new(source.place(Span::new(7, 10)), "second")];
        accept_valid(
            &mut [&mut first, &mut overlapping, &mut separate],
            &mut Vec::new(),
        );
        assert_eq!([first.len(), overlapping.len(), separate.len()], [1, 0, 1]);
    }
}
