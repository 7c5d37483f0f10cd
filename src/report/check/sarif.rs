//! SARIF 2.1.0, for code scanning.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Report, in_file, message_and_help};
use crate::lint::{Finding, RULES, Rule};

const URI_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn write(report: &Report) -> String {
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
            "results": report.findings.iter().map(result).collect::<Vec<Value>>(),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.about},
        "defaultConfiguration": {"level": rule.severity},
    })
}

fn result(Finding { rule, diagnostic }: &Finding) -> Value {
    let location = in_file(diagnostic).map(|(file, at)| {
        let scheme = if file.starts_with('/') { "file://" } else { "" };
        json!({"physicalLocation": {
            "artifactLocation": {"uri": format!("{scheme}{}", utf8_percent_encode(file, URI_PATH))},
            "region": {"startLine": at.line, "startColumn": at.column},
        }})
    });
    json!({
        "ruleId": rule.name,
        "level": diagnostic.severity,
        "message": {"text": without_links(&message_and_help(diagnostic))},
        "locations": Vec::from_iter(location),
    })
}

/// SARIF reads `[text](target)` in a message as a link.
fn without_links(text: &str) -> String {
    if text.contains("](") { text.replace('[', "\\[").replace(']', "\\]") } else { text.to_owned() }
}
