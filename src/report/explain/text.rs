use std::collections::BTreeSet;
use std::iter;

use indexmap::IndexMap;

use super::{
    amount, has_kinds, idle_title, market, names, notes, priority, reasons, remarks, setting_rows,
    size,
};
use crate::analysis::explain::{Explanation, RankedGroup};
use crate::model::node_group::NodeGroup;
use crate::model::resources::{CPU, MEMORY};
use crate::report::names::Names;
use crate::report::terminal::{BOLD, RED, Terminal, WIDTH, columns, escape, paragraph};
use crate::text::prose;

const MOST_NAMES: usize = 10;

/// A title, and a printable cell for each group.
type Column = (&'static str, Vec<String>);

pub fn write(ladder: &Explanation, paint: Terminal) -> String {
    let names = names(ladder);
    let reason = ladder.subject.autoscaler.why_unused().map(|reason| {
        paint.with(
            RED.bold(),
            paragraph(
                &format!(
                    "The priorities are not in use: {}.",
                    escape(&reason.to_string())
                ),
                "",
            )
            .trim_end(),
        ) + "\n"
    });
    let mut sections: Vec<String> = reason
        .into_iter()
        .chain([paragraph(
            &format!("Priorities by {}", escape(&ladder.subject.label)),
            "",
        )])
        .collect();
    if !ladder.rungs.is_empty() {
        sections.extend(rungs(ladder, &names, paint));
    }
    if has_kinds(ladder) {
        // Kinds with the same answer share a line, and so do groups with the same reason.
        let mut answers: IndexMap<(String, String), Vec<String>> = IndexMap::new();
        for forecast in &ladder.pods {
            let takers = ladder.takers(forecast);
            let groups = if takers.is_empty() {
                "none".to_owned()
            } else {
                names.list(&takers, MOST_NAMES)
            };
            let mut by_reason: IndexMap<String, Vec<String>> = IndexMap::new();
            reasons(ladder, forecast)
                .into_iter()
                .for_each(|(id, reason)| by_reason.entry(reason).or_default().push(names.of(id)));
            let line = |(reason, ids): (String, Vec<String>)| {
                paragraph(
                    &format!("{}, {}", prose::list(ids, MOST_NAMES), escape(&reason)),
                    "    ",
                )
            };
            answers
                .entry((groups, by_reason.into_iter().map(line).collect()))
                .or_default()
                .push(forecast.kind.demand.name());
        }
        let line = |((groups, why), pods): ((String, String), Vec<String>)| {
            paragraph(
                &format!("{}: {groups}", escape(&prose::list(pods, MOST_NAMES))),
                "  ",
            ) + &why
        };
        sections.push(
            "The groups that each kind of pod fits, best first:\n".to_owned()
                + &answers.into_iter().map(line).collect::<String>(),
        );
    }
    if !ladder.idle.is_empty() {
        sections.push(paragraph(idle_title(ladder), "") + &patterns(ladder.idle.iter().copied()));
    }
    sections.push(settings(ladder, paint));
    let notes = notes(ladder, |text| escape(text).into_owned())
        .into_iter()
        .chain(names.legend().filter(|_| !ladder.rungs.is_empty()));
    sections.push(paragraph(&notes.collect::<Vec<String>>().join(" "), ""));
    sections.join("\n")
}

/// One line for each group. Where that is too wide, the patterns move below the table, and then details are dropped.
fn rungs(ladder: &Explanation, names: &Names, paint: Terminal) -> Vec<String> {
    let column = |title: &'static str, cell: &dyn Fn(&RankedGroup) -> String| {
        (title, ladder.rungs.iter().map(cell).collect())
    };
    let mut table: Vec<Column> = vec![
        column("PRIORITY", &priority),
        column("GROUP", &|rung| names.of(rung.group.id)),
        column("TYPE", &|rung| market(rung.group)),
        column("SIZE", &|rung| size(rung.group)),
        column("ZONES", &|rung| {
            escape(&zones(rung.group.zones)).into_owned()
        }),
        column("MACHINES", &|rung| {
            escape(&machines(rung.group)).into_owned()
        }),
        column("CPU", &|rung| amount(rung.group, CPU)),
        column("MEM", &|rung| amount(rung.group, MEMORY)),
        column("PATTERN", &|rung| {
            telling_pattern(rung).map_or(String::new(), |(_, pattern)| shown(pattern))
        }),
        column("NOTE", &remarks),
    ];
    table.retain(|(_, cells)| cells.iter().any(|cell| !cell.is_empty()));
    for dispensable in ["PATTERN", "MACHINES", "ZONES", "SIZE"] {
        let width = |(title, cells): &Column| {
            cells
                .iter()
                .map(|cell| cell.chars().count())
                .fold(title.len(), usize::max)
                + 2
        };
        if table.iter().map(width).sum::<usize>() > WIDTH + 2 {
            table.retain(|(title, _)| *title != dispensable);
        }
    }

    let head = table.iter().map(|(title, _)| (*title).to_owned()).collect();
    let rows = (0..ladder.rungs.len())
        .map(|row| table.iter().map(|(_, cells)| cells[row].clone()).collect());
    let mut sections = vec![with_head(
        &iter::once(head).chain(rows).collect::<Vec<Vec<String>>>(),
        paint,
    )];
    let moved: BTreeSet<(i64, &str)> = ladder.rungs.iter().filter_map(telling_pattern).collect();
    if !moved.is_empty() && table.iter().all(|(title, _)| *title != "PATTERN") {
        sections
            .push("The patterns that decide:\n".to_owned() + &patterns(moved.into_iter().rev()));
    }
    sections
}

/// Where a row is too long, its place stands alone, without the start of its path.
fn settings(ladder: &Explanation, paint: Terminal) -> String {
    let head = ["SETTING", "VALUE", "FROM"].map(str::to_owned);
    let mut rows: Vec<Vec<String>> = iter::once(head)
        .chain(setting_rows(ladder))
        .map(|row| row.iter().map(|cell| escape(cell).into_owned()).collect())
        .collect();
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count() + 2)
            .max()
            .unwrap_or(0)
    };
    let room = WIDTH.saturating_sub(width(0) + width(1)).max(20);
    for from in rows
        .iter_mut()
        .map(|row| &mut row[2])
        .filter(|from| from.chars().count() > room)
    {
        let place = from
            .split_once(", ")
            .map_or(from.as_str(), |(_, place)| place);
        let excess = place.chars().count().saturating_sub(room);
        *from = if excess == 0 {
            place.to_owned()
        } else {
            "..."
                .chars()
                .chain(place.chars().skip(excess + 3))
                .collect()
        };
    }
    with_head(&rows, paint)
}

fn with_head(rows: &[Vec<String>], paint: Terminal) -> String {
    columns(rows)
        .into_iter()
        .enumerate()
        .map(|(index, line)| if index == 0 { paint.with(BOLD, line) } else { line } + "\n")
        .collect()
}

/// A pattern is never broken, so that it can be copied.
fn patterns<'a>(all: impl Iterator<Item = (i64, &'a str)>) -> String {
    all.map(|(priority, pattern)| format!("{priority:<8}  {}\n", shown(pattern)))
        .collect()
}

fn shown(pattern: &str) -> String {
    if pattern.is_empty() {
        "''".to_owned()
    } else {
        escape(pattern).into_owned()
    }
}

/// `None` for one that only spells out the group's id or its name in kops.
fn telling_pattern<'a>(RankedGroup { group, winner }: &RankedGroup<'a>) -> Option<(i64, &'a str)> {
    let is_plain = |pattern: &str| {
        let text = pattern
            .trim_start_matches('^')
            .trim_end_matches('$')
            .replace('\\', "");
        text == group.id
            || (crate::report::names::is_on_gce(group.id)
                && group.id.ends_with(&text.replace('.', "-")))
    };
    winner.filter(|(_, pattern)| pattern.is_empty() || !is_plain(pattern))
}

/// `us-east-1a,b,c`.
fn zones(zones: &[String]) -> String {
    let region = zones
        .first()
        .map_or("", |first| first.trim_end_matches(char::is_alphabetic));
    let shortened = zones.iter().enumerate().map(|(index, zone)| {
        if index == 0 {
            zone
        } else {
            zone.strip_prefix(region).unwrap_or(zone)
        }
    });
    shortened.collect::<Vec<&str>>().join(",")
}

fn machines(group: &NodeGroup) -> String {
    match group.nodes.map_or(&[][..], |nodes| &nodes.machine_types) {
        [] => String::new(),
        [only] => only.clone(),
        [first, others @ ..] => format!("{first} +{}", others.len()),
    }
}
