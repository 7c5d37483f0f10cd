//! `check --fix`, up to the point where it checks again.

use anyhow::{Result, bail};

use super::arguments::JudgeOptions;
use super::check;
use super::console::Console;
use super::editor::Changes;
use crate::analysis::lint::{Finding, misread_input};
use crate::io::read;
use crate::text::diagnostic::Diagnostic;
use crate::text::prose;

/// One fix may bring the next to light, and a file shows only so many findings at a time.
const MOST_ROUNDS: usize = 100;

pub fn run(judged: &JudgeOptions, console: &Console) -> Result<()> {
    let JudgeOptions { input, cluster, pod, .. } = judged;
    let mut paths = input.paths.iter().chain(&cluster.live).chain(&cluster.groups).chain(pod);
    if let Some(stream) =
        paths.find(|path| path.as_os_str() == read::STDIN || (path.exists() && !path.is_file() && !path.is_dir()))
    {
        let error = Diagnostic::error(format!(
            "--fix edits files and reads them again, and {} is no file",
            read::name_of(stream)
        ));
        bail!(error.help("give the files themselves; without --fix, each finding shows its fix"));
    }
    for _ in 0..MOST_ROUNDS {
        // Comments are found by their position, which each round moves.
        let allowances = input.allowances(input.open_project()?);
        let (all, _) = check::examine_all(judged, &allowances, console)?;
        let mut findings: Vec<Finding> = all
            .into_iter()
            .flat_map(|examination| examination.result)
            .flat_map(|examined| examined.checked.findings)
            .collect();
        allowances.apply(&mut findings);
        findings.retain(|finding| !finding.diagnostic.fix.is_empty());
        // Other fixes may rest on a field that is misspelt, so they wait for the next round.
        let is_misreading = |finding: &Finding| finding.rule.name == misread_input::RULE.name;
        if findings.iter().any(is_misreading) {
            findings.retain(is_misreading);
        }
        let changes = Changes::new(findings.into_iter().flat_map(|finding| finding.diagnostic.fix))?;
        if changes.names().len() == 0 {
            break;
        }
        changes.verify()?;
        changes.write()?;
        console.tell(&changes.diff(console.error_paint));
        console.say([Diagnostic::note(format!("fixed {}", prose::list(changes.names(), 10)))]);
    }
    Ok(())
}
