use std::collections::{BTreeSet, HashMap};

use super::Report;
use crate::analysis::lint::Finding;
use crate::report::patch;
use crate::report::rows::{self, Body, Row, Status};
use crate::report::terminal::{BOLD, LONGEST_SNIPPET, Terminal};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::edit::Edit;
use crate::text::prose;

pub fn write(report: &Report, is_verbose: bool, paint: Terminal) -> String {
    let mut out: String = report
        .findings
        .iter()
        .map(|finding| paint.finding(finding) + &fix(&finding.diagnostic, paint) + "\n")
        .collect();
    out.extend(
        report
            .scope(is_verbose)
            .iter()
            .map(|line| paint.wrapped(line, 0) + "\n"),
    );
    let verdict = match report.errors.len() {
        0 => tally(&report.findings),
        errors if report.findings.is_empty() => {
            format!(
                "incomplete: {} kept some of the input from being checked",
                prose::count(errors, "error")
            )
        }
        errors => format!(
            "{}; incomplete: {} kept some of the input from being checked",
            tally(&report.findings),
            prose::count(errors, "other error")
        ),
    };
    let files: BTreeSet<&String> = report.unjudged.iter().map(|(file, _)| file).collect();
    let unjudged = format!("; {} not judged", prose::count(files.len(), "file"));
    out + &paint.with(
        BOLD,
        verdict + if files.is_empty() { "" } else { &unjudged },
    ) + "\n"
}

/// A row for each cluster.
pub fn rows(report: &Report, paint: Terminal) -> String {
    let mut by_cluster: HashMap<Option<&String>, Vec<Finding>> = HashMap::new();
    report.findings.iter().for_each(|finding| {
        by_cluster
            .entry(finding.cluster.as_ref())
            .or_default()
            .push(finding.clone())
    });
    let errors: HashMap<Option<&String>, &Diagnostic> = report
        .errors
        .iter()
        .map(|(cluster, error)| (cluster.as_ref(), error))
        .collect();
    let row = |name: Option<&String>| {
        let findings = by_cluster.get(&name).map_or(&[][..], Vec::as_slice);
        let is_well = findings
            .iter()
            .all(|finding| finding.diagnostic.severity == Severity::Note);
        let answered = || Status::Answered {
            is_well,
            summary: tally(findings),
            body: Body::Text(String::new()),
        };
        let status = errors
            .get(&name)
            .map_or_else(answered, |&error| Status::Failed(error.clone()));
        Row {
            cluster: name.map_or(rows::OTHER_FILES, String::as_str).to_owned(),
            status,
        }
    };
    let nameless = (by_cluster.contains_key(&None) || errors.contains_key(&None)).then_some(None);
    rows::table_of(
        &report
            .clusters
            .iter()
            .map(Some)
            .chain(nameless)
            .map(row)
            .collect::<Vec<Row>>(),
        paint,
    ) + "\n"
}

fn tally(findings: &[Finding]) -> String {
    let count = |severity: Severity| {
        let number = findings
            .iter()
            .filter(|finding| finding.diagnostic.severity == severity)
            .count();
        (number > 0).then(|| prose::count(number, severity.name()))
    };
    let counts = prose::list(
        [Severity::Error, Severity::Warning, Severity::Note]
            .into_iter()
            .filter_map(count),
        3,
    );
    if counts.is_empty() {
        "no findings".to_owned()
    } else {
        counts
    }
}

fn fix(diagnostic: &Diagnostic, paint: Terminal) -> String {
    // A line of minified JSON would swamp the report.
    let is_short = |edit: &Edit| edit.place.whole_line().text().len() <= LONGEST_SNIPPET;
    let lines = if diagnostic.fix.iter().all(is_short) {
        patch::brief(&diagnostic.fix, paint)
    } else {
        Vec::new()
    };
    let heading = (!diagnostic.fix.is_empty()).then(|| {
        format!(
            "--fix mends this{}",
            if lines.is_empty() { "" } else { ":" }
        )
    });
    heading
        .into_iter()
        .chain(lines)
        .map(|line| format!("  {line}\n"))
        .collect()
}
