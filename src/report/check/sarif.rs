//! SARIF 2.1.0, for code scanning.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, in_checkout, message_and_help};
use crate::analysis::lint::{Finding, RULES, Rule};
use crate::text::edit::Edit;

const URI_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub fn write(report: &Report, directory: &Path) -> String {
    crate::report::json(&json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": RULES.iter().copied().map(rule).collect::<Vec<Value>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": report.findings.iter().map(|finding| result(finding, directory)).collect::<Vec<Value>>(),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.about.split("\n\n").next()},
        "help": {"text": rule.about, "markdown": rule.about},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(
    Finding {
        rule, diagnostic, ..
    }: &Finding,
    directory: &Path,
) -> Value {
    let (file, at) = in_checkout(diagnostic, directory);
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    let artifact = json!({"uri": format!("{scheme}{}", utf8_percent_encode(&file, URI_PATH))});
    let mut result = json!({
        "ruleId": rule.name,
        "level": diagnostic.severity,
        "message": {"text": as_text(&message_and_help(diagnostic))},
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact,
            "region": {"startLine": at.line, "startColumn": at.column},
        }}],
    });
    if !diagnostic.fix.is_empty() {
        result["fixes"] = json!([{
            "description": {"text": as_text(diagnostic.help.as_deref().unwrap_or(rule.summary))},
            "artifactChanges": [{
                "artifactLocation": artifact,
                "replacements": Vec::from_iter(diagnostic.fix.iter().map(replacement)),
            }],
        }]);
    }
    result
}

fn replacement(Edit { place, text }: &Edit) -> Value {
    let (start, end) = (place.position(), place.end());
    let region = json!({"startLine": start.line, "startColumn": start.column, "endLine": end.line, "endColumn": end.column});
    json!({"deletedRegion": region, "insertedContent": {"text": text}})
}

/// In a message, SARIF reads `{0}` as an argument and `[text](target)` as a link.
fn as_text(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text.replace('[', "\\[").replace(']', "\\]")
    } else {
        text
    }
}
