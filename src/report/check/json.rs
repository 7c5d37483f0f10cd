use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Report, in_file};
use crate::analysis::lint::Finding;
use crate::text::edit::Edit;

pub fn write(report: &Report) -> String {
    let unjudged = report
        .unjudged
        .iter()
        .map(|(file, reason)| json!({"file": file, "reason": reason}));
    let errors = report
        .errors
        .iter()
        .map(|(cluster, error)| json!({"cluster": cluster, "error": error.located()}));
    crate::report::json(&json!({
        "findings": findings(&report.findings),
        "judged": report.judged,
        "also_checked": report.also_checked,
        "unjudged": Vec::from_iter(unjudged),
        "skipped": report.skipped.iter().map(|(_, rule)| rule).collect::<BTreeSet<_>>(),
        "errors": Vec::from_iter(errors),
    }))
}

pub fn findings(findings: &[Finding]) -> Vec<Value> {
    let finding = |Finding {
                       rule,
                       diagnostic,
                       cluster,
                       ..
                   }: &Finding| {
        let (file, position) = in_file(diagnostic).unzip();
        json!({
            "cluster": cluster,
            "rule": rule.name,
            "severity": diagnostic.severity,
            "message": diagnostic.message,
            "help": diagnostic.help,
            "fix": (!diagnostic.fix.is_empty()).then(|| json!({
                "edits": Vec::from_iter(diagnostic.fix.iter().map(edit)),
            })),
            "file": file,
            "line": position.map(|position| position.line),
            "column": position.map(|position| position.column),
            "location": diagnostic.place.as_ref().map(ToString::to_string),
        })
    };
    findings.iter().map(finding).collect()
}

fn edit(Edit { place, text }: &Edit) -> Value {
    let (start, end) = (place.position(), place.end());
    json!({
        "file": place.source.name,
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
        "text": text,
    })
}
