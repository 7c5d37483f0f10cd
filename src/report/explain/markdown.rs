use super::{has_manifests, idle_title, notes, priority, size};
use crate::analysis::explain::{Ladder, Rung};
use crate::report::markdown::{code, table};

pub fn write(ladder: &Ladder) -> String {
    let mut sections = vec![format!("**Priorities** by {}\n", code(ladder.label))];
    let head = ["priority", "group", "pattern", "type", "machines", "size"];
    let head = if has_manifests(ladder) { &head[..] } else { &head[..3] };
    let row = |rung: &Rung| {
        let mut row = vec![
            priority(rung),
            code(rung.group.id),
            rung.winner.map_or("unmatched".to_owned(), |(_, pattern)| code(pattern)),
        ];
        if let Some(group) = rung.group.group {
            let machines: Vec<String> = group.machine_types.iter().map(|machine| code(machine)).collect();
            row.extend([group.market.name().to_owned(), machines.join(", "), size(group)]);
        }
        row.resize(head.len(), String::new());
        row
    };
    if !ladder.rungs.is_empty() {
        sections.push(table(head, ladder.rungs.iter().map(row)));
    }
    if !ladder.idle.is_empty() {
        sections.push(format!("{}\n", idle_title(ladder)));
        sections.push(table(
            &["priority", "pattern"],
            ladder.idle.iter().map(|(priority, pattern)| vec![priority.to_string(), code(pattern)]),
        ));
    }
    sections.push(notes(ladder).join(" ") + "\n");
    sections.join("\n")
}
