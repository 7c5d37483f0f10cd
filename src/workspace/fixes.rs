//! `check --fix`, up to the point where it checks again, and the choice of the fixes that can be made.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::editor;
use super::editor::Changes;
use crate::analysis::lint;
use crate::analysis::lint::Finding;
use crate::cli::arguments::JudgeOptions;
use crate::cli::commands::check;
use crate::cli::console::Console;
use crate::io::read;
use crate::text::diagnostic::Diagnostic;
use crate::text::edit::Edit;
use crate::text::prose;

/// One fix may reveal the next, such as a misspelled key inside a misspelled section. Such chains are short.
const MOST_ROUNDS: usize = 10;

pub fn run(judged: &JudgeOptions, console: &Console) -> Result<()> {
    let JudgeOptions {
        input,
        cluster,
        pod,
        ..
    } = judged;
    let mut paths = input
        .paths
        .iter()
        .chain(&cluster.live)
        .chain(&cluster.groups)
        .chain(pod);
    if let Some(stream) = paths.find(|path| {
        path.as_os_str() == read::STDIN || (path.exists() && !path.is_file() && !path.is_dir())
    }) {
        let error = Diagnostic::error(format!(
            "--fix edits files and reads them again, and {} is no file",
            read::name_of(stream)
        ));
        bail!(error.help("give the files themselves; without --fix, each finding shows its fix"));
    }
    for _ in 0..MOST_ROUNDS {
        // Comments are found by their position, which each round moves.
        let suppressions = input.suppressions(input.open_project()?);
        let (all, _) = check::examine_all(judged, &suppressions, console)?;
        let mut findings: Vec<Finding> = all
            .into_iter()
            .flat_map(|examination| examination.result)
            .flat_map(|examined| examined.checked.findings)
            .collect();
        suppressions.apply(&mut findings);
        withhold_invalid(&mut findings);
        let changes = Changes::new(
            findings
                .into_iter()
                .flat_map(|finding| finding.diagnostic.fix),
        )?;
        if changes.names().len() == 0 {
            break;
        }
        changes.write()?;
        console.tell(&changes.diff(console.error_paint));
        console.say([Diagnostic::note(format!(
            "fixed {}",
            prose::list(changes.names(), 10)
        ))]);
    }
    Ok(())
}

/// Sorts the findings, and removes each fix that would break its file or that conflicts with an earlier fix.
///
/// `check` and `check --fix` both call this, so the fixes that one offers are those that the other makes.
pub fn withhold_invalid(findings: &mut Vec<Finding>) {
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
