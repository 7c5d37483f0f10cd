//! Writes findings as a GitLab Code Quality report.
//!
//! GitLab recognizes a finding across commits by its *fingerprint*, which must be unique within a
//! report.

use std::collections::HashMap;
use std::hash::Hasher;
use std::path::Path;

use fnv::FnvHasher;
use serde_json::{Value, json};

use crate::analysis::lint::Finding;
use crate::report::findings::{checkout_location, message_with_help};
use crate::report::json;
use crate::text::diagnostic::Severity;

pub(crate) fn render(findings: &[Finding], checkout: &Path) -> String {
    let mut occurrences: HashMap<u64, u64> = HashMap::new();
    let mut issues = Vec::new();
    for finding in findings {
        let diagnostic = &finding.diagnostic;
        let location = checkout_location(diagnostic, checkout);

        // Findings that differ only in their line get consecutive fingerprints.
        let hash = hash_finding(finding, &location.file);
        let earlier = occurrences.entry(hash).or_default();
        let fingerprint = hash.wrapping_add(*earlier);
        *earlier += 1;

        issues.push(json!({
            "description": message_with_help(diagnostic),
            "check_name": finding.rule.name,
            "fingerprint": format!("{fingerprint:016x}"),
            "severity": severity_name(diagnostic.severity),
            "location": {"path": location.file, "lines": {"begin": location.position.line}},
        }));
    }
    json::render(&Value::Array(issues))
}

/// The hash leaves out the line, so that GitLab recognizes a finding after its lines have moved.
fn hash_finding(finding: &Finding, file: &str) -> u64 {
    let identity = [finding.rule.name, file, &finding.diagnostic.message].join("\0");
    let mut hasher = FnvHasher::default();
    hasher.write(identity.as_bytes());
    hasher.finish()
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "major",
        Severity::Warning => "minor",
        Severity::Note => "info",
    }
}
