//! The blocks that make up the text output of `check`.

use std::collections::{BTreeSet, HashMap};

use super::results::CheckReport;
use crate::analysis::lint::Finding;
use crate::report::clusters::{self, OTHER_FILES, Outcome, Row};
use crate::report::document::{Block, message, plain};
use crate::report::edits;
use crate::report::printed::{Body, Format, Printed, Summary};
use crate::report::terminal::{BOLD, MAX_SNIPPET_LENGTH};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::edit::Edit;
use crate::text::prose;

/// Returns a table with the number of findings in each cluster.
pub(crate) fn cluster_table(report: &CheckReport) -> Block {
    // The key `None` stands for the files that belong to no cluster.
    let mut counts: HashMap<Option<&str>, Counts> = HashMap::new();
    for finding in &report.findings {
        for cluster in finding.clusters() {
            counts.entry(cluster).or_default().add(finding);
        }
    }
    let mut errors: HashMap<Option<&str>, &Diagnostic> = HashMap::new();
    for (cluster, error) in &report.errors {
        errors.insert(cluster.as_deref(), error);
    }

    let mut names: Vec<_> = report
        .clusters
        .iter()
        .map(|name| Some(name.as_str()))
        .collect();
    if counts.contains_key(&None) || errors.contains_key(&None) {
        names.push(None);
    }
    let mut rows = Vec::new();
    for name in names {
        let outcome = match errors.get(&name) {
            Some(&error) => Outcome::Failed(error.clone()),
            None => counts.get(&name).copied().unwrap_or_default().to_outcome(),
        };
        rows.push(Row {
            cluster: name.unwrap_or(OTHER_FILES).to_owned(),
            outcome,
        });
    }
    clusters::summary_table(&rows, Format::Text)
}

/// Shows a finding and, if it has a fix, the lines that `--fix` would change.
pub(crate) fn finding_with_fix(finding: &Finding) -> Block {
    let fix = &finding.diagnostic.fix;
    if fix.is_empty() {
        return finding.into();
    }
    Block::Section(vec![finding.into(), Block::Indented(fix_preview(fix))])
}

fn fix_preview(fix: &[Edit]) -> Vec<Block> {
    // A line of minified JSON would swamp the report.
    let has_short_lines = fix
        .iter()
        .all(|edit| edit.place.whole_line().text().len() <= MAX_SNIPPET_LENGTH);
    if has_short_lines {
        let diff = edits::changed_lines(fix);
        if !diff.lines.is_empty() {
            return vec![Block::Line(plain("--fix mends this:")), Block::Diff(diff)];
        }
    }
    vec![Block::Line(plain("--fix mends this"))]
}

/// Says what was checked, and ends with the totals.
pub(crate) fn conclusion(report: &CheckReport, verbose: bool) -> Block {
    let mut blocks = Vec::new();
    for line in report.describe_scope(verbose) {
        blocks.push(Block::LogLine(message(line)));
    }
    blocks.push(Block::Line(plain(totals(report)).styled(BOLD)));
    Block::Section(blocks)
}

fn totals(report: &CheckReport) -> String {
    let has_findings = !report.findings.is_empty();
    let has_errors = !report.errors.is_empty();
    let mut clauses = Vec::new();

    // After an error, "no findings" would be a false all-clear.
    if has_findings || !has_errors {
        let mut counts = Counts::default();
        for finding in &report.findings {
            counts.add(finding);
        }
        clauses.push(counts.describe());
    }
    if has_errors {
        let noun = if has_findings { "other error" } else { "error" };
        let errors = prose::count(report.errors.len(), noun);
        clauses.push(format!(
            "incomplete: {errors} kept some of the input from being checked"
        ));
    }
    // A file can be listed with several reasons.
    let unchecked: BTreeSet<&String> = report
        .unchecked_files
        .iter()
        .map(|(file, _)| file)
        .collect();
    if !unchecked.is_empty() {
        clauses.push(format!(
            "{} not judged",
            prose::count(unchecked.len(), "file")
        ));
    }
    clauses.join("; ")
}

/// The number of findings of each severity.
#[derive(Clone, Copy, Default)]
struct Counts {
    errors: usize,
    warnings: usize,
    notes: usize,
}

impl Counts {
    fn add(&mut self, finding: &Finding) {
        match finding.diagnostic.severity {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
            Severity::Note => self.notes += 1,
        }
    }

    fn describe(self) -> String {
        let mut parts = Vec::new();
        for (count, noun) in [
            (self.errors, "error"),
            (self.warnings, "warning"),
            (self.notes, "note"),
        ] {
            if count > 0 {
                parts.push(prose::count(count, noun));
            }
        }
        if parts.is_empty() {
            return "no findings".to_owned();
        }
        prose::list(parts, usize::MAX)
    }

    /// Returns a cluster's outcome. It has no body, because all findings follow the table.
    fn to_outcome(self) -> Outcome {
        Outcome::Reported(Printed {
            is_success: self.errors == 0 && self.warnings == 0,
            summary: Summary {
                label: self.describe(),
                detail: None,
            },
            body: Body::Text(String::new()),
        })
    }
}
