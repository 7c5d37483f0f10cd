use super::Comparison;
use crate::diff::{Change, Status};
use crate::report::terminal::{GREEN, RED, Terminal, columns, escape};

pub fn write(report: &Comparison, paint: Terminal) -> String {
    let mut sections: Vec<String> = report
        .problems
        .iter()
        .map(|problem| paint.finding(problem))
        .collect();
    sections.push(report.unified(paint));
    for (noun, changes) in report.tables() {
        let cell = |value: Option<String>| {
            value.map_or("none".to_owned(), |value| escape(&value).into_owned())
        };
        let row = |Change {
                       name,
                       live,
                       desired,
                   }| vec![escape(&name).into_owned(), cell(live), cell(desired)];
        let head = vec![noun.to_uppercase(), "LIVE".to_owned(), "DESIRED".to_owned()];
        sections.push(
            columns(
                &[head]
                    .into_iter()
                    .chain(changes.into_iter().map(row))
                    .collect::<Vec<_>>(),
            )
            .join("\n")
                + "\n",
        );
    }
    let (word, rest) = report.verdict(|name| escape(name).into_owned());
    let style = if report.drift.status == Status::InSync {
        GREEN
    } else {
        RED
    };
    sections.push(format!(
        "{}: {rest}\n  desired: {}\n  live:    {}\n",
        paint.with(style.bold(), word),
        escape(&report.desired),
        escape(&report.live.to_string())
    ));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}
