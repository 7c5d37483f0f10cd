//! Writes findings as SARIF 2.1.0, the format that code scanning services import.

use std::path::Path;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::analysis::lint::{Finding, RULES, Rule};
use crate::report::findings::{checkout_location, message_with_help};
use crate::report::json;
use crate::text::edit::Edit;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

/// The characters of a path that are percent-encoded in a URI.
const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

pub(crate) fn render(findings: &[Finding], checkout: &Path) -> String {
    let rules: Value = RULES.iter().copied().map(rule_json).collect();
    let results: Value = findings
        .iter()
        .map(|finding| result_json(finding, checkout))
        .collect();
    json::render(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules,
            }},
            "columnKind": "unicodeCodePoints",
            "results": results,
        }],
    }))
}

fn rule_json(rule: &Rule) -> Value {
    let first_paragraph = rule.description.split("\n\n").next();
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": first_paragraph},
        "help": {"text": rule.description, "markdown": rule.description},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result_json(finding: &Finding, checkout: &Path) -> Value {
    let diagnostic = &finding.diagnostic;
    let location = checkout_location(diagnostic, checkout);
    let artifact = json!({"uri": file_uri(&location.file)});
    let mut result = json!({
        "ruleId": finding.rule.name,
        "level": diagnostic.severity,
        "message": {"text": escape_message(&message_with_help(diagnostic))},
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact,
            "region": {
                "startLine": location.position.line,
                "startColumn": location.position.column,
            },
        }}],
    });
    if !diagnostic.fix.is_empty() {
        let description = diagnostic.help.as_deref().unwrap_or(finding.rule.summary);
        let replacements: Value = diagnostic.fix.iter().map(replacement_json).collect();
        result["fixes"] = json!([{
            "description": {"text": escape_message(description)},
            "artifactChanges": [{"artifactLocation": artifact, "replacements": replacements}],
        }]);
    }
    result
}

fn replacement_json(edit: &Edit) -> Value {
    let start = edit.place.position();
    let end = edit.place.end_position();
    json!({
        "deletedRegion": {
            "startLine": start.line,
            "startColumn": start.column,
            "endLine": end.line,
            "endColumn": end.column,
        },
        "insertedContent": {"text": edit.text},
    })
}

/// Returns a relative URI for a relative path, and a `file:` URI for an absolute one.
fn file_uri(path: &str) -> String {
    let scheme = if path.starts_with('/') { "file://" } else { "" };
    format!("{scheme}{}", utf8_percent_encode(path, ENCODED_IN_URI))
}

/// Keeps SARIF from reading `{0}` as a placeholder and `[text](target)` as a link.
fn escape_message(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text.replace('[', "\\[").replace(']', "\\]")
    } else {
        text
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_are_escaped_only_where_they_could_form_a_link() {
        assert_eq!(escape_message("[a-z]{2}"), "[a-z]{{2}}");
        assert_eq!(escape_message("[a-z](b|c)"), r"\[a-z\](b|c)");
    }
}
