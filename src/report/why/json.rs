use serde_json::{Value, json};

use crate::analysis::why::{Attempt, Cause, Diagnosis};

pub fn write(account: &Diagnosis) -> String {
    let attempt = |(attempt, priority): &(Attempt, Option<i64>)| {
        json!({
            "time": attempt.time,
            "group": *attempt.group,
            "priority": priority,
            "outcome": attempt.outcome,
            "reason": attempt.reason,
        })
    };
    let cause = |cause: &Cause| {
        let evidence = cause
            .evidence
            .iter()
            .map(|line| json!({"file": *line.file, "line": line.line, "text": line.text}));
        json!({
            "cause": cause.kind.name(),
            "message": cause.message,
            "help": super::help(account, cause).join(" "),
            "groups": cause.groups.iter().map(|id| &**id).collect::<Vec<&str>>(),
            "evidence": evidence.collect::<Vec<Value>>(),
        })
    };
    let (from, to) = account.span.unzip();
    crate::report::json(&json!({
        "cluster": account.cluster,
        "attempts": account.attempts.iter().map(attempt).collect::<Vec<Value>>(),
        "causes": account.causes.iter().map(cause).collect::<Vec<Value>>(),
        "notes": Vec::from_iter(super::notes(account)),
        "doubts": account.doubts,
        "read": {"lines": account.lines, "scans": account.scans, "from": from, "to": to},
    }))
}
