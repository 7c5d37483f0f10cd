//! The output of `why --format json`.

use serde_json::{Value, json};

use super::advice;
use crate::analysis::why::{Attempt, Cause, Diagnosis};

pub(crate) fn to_json(diagnosis: &Diagnosis) -> Value {
    let mut attempts = Vec::new();
    for (attempt, priority) in &diagnosis.attempts {
        attempts.push(attempt_json(attempt, *priority));
    }
    let mut causes = Vec::new();
    for cause in &diagnosis.causes {
        causes.push(cause_json(diagnosis, cause));
    }
    let (from, to) = diagnosis.time_range.unzip();
    json!({
        "cluster": diagnosis.cluster_name,
        "attempts": attempts,
        "causes": causes,
        "notes": advice::notes(diagnosis),
        "doubts": diagnosis.doubts,
        "read": {"lines": diagnosis.line_count, "scans": diagnosis.scan_count, "from": from, "to": to},
    })
}

fn attempt_json(attempt: &Attempt, priority: Option<i64>) -> Value {
    json!({
        "time": attempt.start_time,
        "group": *attempt.group,
        "priority": priority,
        "outcome": attempt.outcome,
        "reason": attempt.reason,
    })
}

fn cause_json(diagnosis: &Diagnosis, cause: &Cause) -> Value {
    let groups: Vec<&str> = cause.groups.iter().map(AsRef::as_ref).collect();
    let mut lines = Vec::new();
    for evidence in &cause.evidence {
        lines.push(json!({"file": *evidence.file, "line": evidence.line, "text": evidence.text}));
    }
    json!({
        "cause": cause.kind.name(),
        "message": cause.message,
        "help": advice::help(diagnosis, cause).join(" "),
        "groups": groups,
        "evidence": lines,
    })
}
