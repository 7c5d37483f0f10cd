use super::{
    amount, has_details, has_kinds, idle_title, market, notes, priority, reasons, remarks,
    setting_rows, size,
};
use crate::analysis::explain::{Explanation, RankedGroup};
use crate::analysis::simulate::Forecast;
use crate::model::resources::{CPU, MEMORY};
use crate::report::markdown::{code, table};

pub fn write(ladder: &Explanation) -> String {
    let reason = ladder.subject.autoscaler.why_unused().map(|reason| {
        format!(
            "**The priorities are not in use**: {}\n",
            code(&reason.to_string())
        )
    });
    let mut sections: Vec<String> = reason
        .into_iter()
        .chain([format!(
            "**Priorities** by {}\n",
            code(&ladder.subject.label)
        )])
        .collect();
    let codes =
        |texts: &mut dyn Iterator<Item = &str>| texts.map(code).collect::<Vec<String>>().join(", ");
    let head = [
        "priority", "group", "pattern", "type", "machines", "CPUs", "memory", "size", "zones",
        "note",
    ];
    let head = if has_details(ladder) {
        &head[..]
    } else {
        &head[..3]
    };
    let row = |rung @ RankedGroup { group, winner }: &RankedGroup| {
        let mut row = vec![
            priority(rung),
            code(group.id),
            winner.map_or("unmatched".to_owned(), |(_, pattern)| code(pattern)),
            market(group),
            codes(
                &mut group
                    .nodes
                    .iter()
                    .flat_map(|nodes| &nodes.machine_types)
                    .map(String::as_str),
            ),
            amount(group, CPU),
            amount(group, MEMORY),
            size(group),
            codes(&mut group.zones.iter().map(String::as_str)),
            remarks(rung),
        ];
        row.truncate(head.len());
        row
    };
    if !ladder.rungs.is_empty() {
        sections.push(table(head, ladder.rungs.iter().map(row)));
    }
    if has_kinds(ladder) {
        let row = |forecast: &Forecast| {
            vec![
                code(&forecast.kind.demand.name()),
                codes(&mut ladder.takers(forecast).iter().map(|group| group.id)),
            ]
        };
        sections.push(table(
            &["pods", "groups, best first"],
            ladder.pods.iter().map(row),
        ));
        let of_pods = |forecast: &Forecast| {
            Vec::from_iter(reasons(ladder, forecast).into_iter().map(|(id, reason)| {
                vec![code(&forecast.kind.demand.name()), code(id), code(&reason)]
            }))
        };
        let rows: Vec<Vec<String>> = ladder.pods.iter().flat_map(of_pods).collect();
        if !rows.is_empty() {
            sections.push(table(&["pods", "group", "does it fit?"], rows));
        }
    }
    if !ladder.idle.is_empty() {
        sections.push(format!("{}\n", idle_title(ladder)));
        sections.push(table(
            &["priority", "pattern"],
            ladder
                .idle
                .iter()
                .map(|(priority, pattern)| vec![priority.to_string(), code(pattern)]),
        ));
    }
    sections.push(table(
        &["setting", "value", "from"],
        setting_rows(ladder)
            .into_iter()
            .map(|[name, value, from]| vec![name, code(&value), code(&from)]),
    ));
    sections.push(notes(ladder, code).join(" ") + "\n");
    sections.join("\n")
}
