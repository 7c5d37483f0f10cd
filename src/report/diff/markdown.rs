use super::Comparison;
use crate::diff::Change;
use crate::report::markdown::{block, code, table};
use crate::report::terminal::Terminal;

pub fn write(report: &Comparison) -> String {
    let (word, rest) = report.verdict(code);
    let mut sections = vec![
        format!("**{word}**: {rest}\n"),
        format!("Desired: {}\n", code(&report.desired)),
    ];
    sections.extend(
        report
            .problems
            .iter()
            .map(|problem| block("text", &Terminal::PLAIN.finding(problem))),
    );
    sections.extend(
        Some(report.unified(Terminal::PLAIN))
            .filter(|diff| !diff.is_empty())
            .map(|diff| block("diff", &diff)),
    );
    for (noun, changes) in report.tables() {
        let cell = |value: Option<String>| match value {
            None => "none".to_owned(),
            Some(number) if number.parse::<i64>().is_ok() => number,
            Some(text) => code(&text),
        };
        let row = |Change {
                       name,
                       live,
                       desired,
                   }| vec![code(&name), cell(live), cell(desired)];
        sections.push(table(
            &[noun, "live", "desired"],
            changes.into_iter().map(row),
        ));
    }
    sections.join("\n")
}
