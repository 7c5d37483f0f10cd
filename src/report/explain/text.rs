use super::{has_manifests, idle_title, notes, priority, size};
use crate::analysis::explain::{Ladder, Rung};
use crate::report::terminal::{BOLD, DIM, Paint, WIDTH, columns, paragraph, printable, short_id};

/// The second line of a group starts under its id.
const INDENT: &str = "            ";

pub fn write(ladder: &Ladder, paint: Paint) -> String {
    let mut sections = vec![format!("Priorities by {}\n", printable(ladder.label))];
    if !ladder.rungs.is_empty() {
        sections.push(rungs(ladder, paint));
    }
    if !ladder.idle.is_empty() {
        let lines = ladder.idle.iter().map(|(priority, pattern)| format!("{priority:<8}  {}\n", printable(pattern)));
        sections.push(paragraph(idle_title(ladder), "") + &lines.collect::<String>());
    }
    sections.push(paragraph(&notes(ladder).join(" "), ""));
    sections.join("\n")
}

/// One line per group if all fit; otherwise the last columns move to lines of their own.
fn rungs(ladder: &Ladder, paint: Paint) -> String {
    let has_details = has_manifests(ladder);
    let head: &[&str] = if has_details {
        &["PRIORITY", "GROUP", "TYPE", "SIZE", "MACHINES", "PATTERN"]
    } else {
        &["PRIORITY", "GROUP", "PATTERN"]
    };
    let mut rows = vec![head.iter().map(|&title| title.to_owned()).collect()];
    rows.extend(ladder.rungs.iter().map(|rung| cells(rung, has_details)));

    let width = |column: usize| rows.iter().map(|row: &Vec<String>| row[column].chars().count() + 2).max().unwrap_or(0);
    let mut used = 0;
    let fitting = (0..head.len()).take_while(|&column| {
        used += width(column);
        used <= WIDTH + 2
    });
    let kept = fitting.count().max(2);
    let moved: Vec<Vec<String>> = rows.iter_mut().map(|row| row.split_off(kept)).collect();

    let mut lines = columns(&rows).into_iter().zip(moved);
    let mut out = lines.next().map_or_else(String::new, |(head, _)| paint.with(BOLD, head) + "\n");
    for (line, moved) in lines {
        out.extend([&line, "\n"]);
        for (title, cell) in head[kept..].iter().zip(moved).filter(|(_, cell)| !cell.is_empty()) {
            let text = format!("{}: {cell}", title.to_lowercase());
            // A pattern is never broken, so that it can be copied.
            let text = if *title == "MACHINES" { paragraph(&text, INDENT) } else { [INDENT, &text].concat() };
            out.extend([&paint.with(DIM, text.trim_end()), "\n"]);
        }
    }
    out
}

fn cells(rung: &Rung, has_details: bool) -> Vec<String> {
    let mut cells = vec![priority(rung), short_id(rung.group.id).into_owned()];
    match rung.group.group {
        Some(group) => cells.extend([
            group.market.name().to_owned(),
            size(group),
            printable(&group.machine_types.join(", ")).into_owned(),
        ]),
        None if has_details => cells.resize(5, String::new()),
        None => {}
    }
    cells.push(match rung.winner {
        Some((_, "")) => "''".to_owned(),
        Some((_, pattern)) => printable(pattern).into_owned(),
        None => "(unmatched)".to_owned(),
    });
    cells
}
