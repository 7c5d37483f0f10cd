use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Report, in_file};
use crate::analysis::lint::Finding;

pub fn write(report: &Report) -> String {
    crate::report::json(&json!({
        "findings": findings(&report.findings),
        "judged": report.judged,
        "also_checked": report.also_checked,
        "unjudged": Vec::from_iter(report.unjudged.iter().map(|(file, reason)| json!({"file": file, "reason": reason}))),
        "skipped": report.skipped.iter().map(|(_, rule)| rule).collect::<BTreeSet<_>>(),
        "errors": report.errors.iter().map(|(cluster, error)| json!({"cluster": cluster, "error": error.located()})).collect::<Vec<Value>>(),
    }))
}

pub fn findings(findings: &[Finding]) -> Vec<Value> {
    let finding = |Finding { rule, diagnostic, cluster }: &Finding| {
        let (file, position) = in_file(diagnostic).unzip();
        json!({
            "cluster": cluster, "rule": rule.name,
            "severity": diagnostic.severity,
            "message": diagnostic.message,
            "help": diagnostic.help,
            "file": file,
            "line": position.map(|position| position.line),
            "column": position.map(|position| position.column),
            "location": diagnostic.place.as_ref().map(ToString::to_string),
        })
    };
    findings.iter().map(finding).collect()
}
