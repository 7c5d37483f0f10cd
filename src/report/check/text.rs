use super::Report;
use crate::report::terminal::{BOLD, Paint, printable};
use crate::text::diagnostic::Severity;
use crate::text::prose;

pub fn write(report: &Report, paint: Paint) -> String {
    let mut out: String = report.findings.iter().map(|finding| paint.finding(finding) + "\n").collect();
    out.extend(report.scope().iter().map(|line| format!("{}\n", printable(line))));

    let tally = |severity: Severity| {
        let number = report.findings.iter().filter(|finding| finding.diagnostic.severity == severity).count();
        (number > 0).then(|| prose::count(number, severity.name()))
    };
    let counts = prose::list([Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(tally), 3);
    out + &paint.with(BOLD, if counts.is_empty() { "no findings" } else { &counts }) + "\n"
}
