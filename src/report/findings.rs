//! Describes lint findings for programs: in our own JSON, and in the terms that the CI formats
//! share.

use std::path::Path;

use serde_json::{Value, json};

use crate::analysis::lint::Finding;
use crate::model::configmap;
use crate::text::diagnostic::Diagnostic;
use crate::text::edit::Edit;
use crate::text::source::{self, Position};

/// A position in a file on disk.
pub(crate) struct Location {
    pub file: String,
    pub position: Position,
}

/// Returns where a diagnostic points, or `None` if that is not a file, as for a live ConfigMap.
pub(crate) fn file_location(diagnostic: &Diagnostic) -> Option<Location> {
    let place = diagnostic.place.as_ref()?;
    place.source.path()?;
    Some(Location {
        file: place.source.name.clone(),
        position: place.position(),
    })
}

/// Returns where a diagnostic points, with a path relative to `checkout` if the file is inside it.
///
/// Code hosts drop or reject a finding that has no file, so the ConfigMap's name stands in for one.
pub(crate) fn checkout_location(diagnostic: &Diagnostic, checkout: &Path) -> Location {
    let location = file_location(diagnostic).unwrap_or_else(|| Location {
        file: configmap::NAME.to_owned(),
        position: Position { line: 1, column: 1 },
    });
    let absolute = source::normalize_path(&checkout.join(&location.file));
    let relative = absolute.strip_prefix(checkout).unwrap_or(&absolute);
    Location {
        file: relative.display().to_string(),
        position: location.position,
    }
}

/// Joins the message and the help, for the formats that have one field for both.
pub(crate) fn message_with_help(diagnostic: &Diagnostic) -> String {
    match &diagnostic.help {
        Some(help) => format!("{}. Help: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}

/// Returns the array of findings that the JSON of `check`, `diff` and `review` contains. A finding
/// in a shared file is repeated for each cluster, so that filtering by cluster loses none.
pub(crate) fn to_json(findings: &[Finding]) -> Value {
    let mut objects = Vec::new();
    for finding in findings {
        for cluster in finding.clusters() {
            objects.push(finding_json(finding, cluster));
        }
    }
    Value::Array(objects)
}

fn finding_json(finding: &Finding, cluster: Option<&str>) -> Value {
    let diagnostic = &finding.diagnostic;
    let location = file_location(diagnostic);
    let location = location.as_ref();
    json!({
        "cluster": cluster,
        "rule": finding.rule.name,
        "severity": diagnostic.severity,
        "message": diagnostic.message,
        "help": diagnostic.help,
        "fix": fix_json(&diagnostic.fix),
        "file": location.map(|location| &location.file),
        "line": location.map(|location| location.position.line),
        "column": location.map(|location| location.position.column),
        "location": diagnostic.place.as_ref().map(ToString::to_string),
    })
}

fn fix_json(edits: &[Edit]) -> Value {
    if edits.is_empty() {
        return Value::Null;
    }
    let edits: Value = edits.iter().map(edit_json).collect();
    json!({"edits": edits})
}

fn edit_json(edit: &Edit) -> Value {
    let start = edit.place.position();
    let end = edit.place.end_position();
    json!({
        "file": edit.place.source.name,
        "line": start.line,
        "column": start.column,
        "end_line": end.line,
        "end_column": end.column,
        "text": edit.text,
    })
}
