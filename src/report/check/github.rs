//! Workflow commands, which GitHub Actions turns into annotations.

use super::{Report, in_file, message_and_help};
use crate::analysis::lint::Finding;
use crate::report::terminal::escape;
use crate::text::diagnostic::Severity;

pub fn write(report: &Report) -> String {
    let line = |Finding {
                    rule, diagnostic, ..
                }: &Finding| {
        let command = if diagnostic.severity == Severity::Note {
            "notice"
        } else {
            diagnostic.severity.name()
        };
        let place = in_file(diagnostic).map(|(file, at)| {
            format!(
                "file={},line={},col={},",
                property(file),
                at.line,
                at.column
            )
        });
        format!(
            "::{command} {}title={}::{}\n",
            place.unwrap_or_default(),
            rule.name,
            data(&message_and_help(diagnostic))
        )
    };
    report.findings.iter().map(line).collect()
}

fn data(text: &str) -> String {
    escape(
        &text
            .replace('%', "%25")
            .replace('\r', "%0D")
            .replace('\n', "%0A"),
    )
    .into_owned()
}

fn property(text: &str) -> String {
    // The leading `.` keeps `data` from escaping a `::` at the start in its own way.
    data(&format!(".{text}"))[1..]
        .replace(':', "%3A")
        .replace(',', "%2C")
}
