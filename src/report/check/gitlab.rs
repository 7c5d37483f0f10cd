//! GitLab's Code Quality report.

use std::collections::HashMap;
use std::hash::Hasher;
use std::path::Path;

use fnv::FnvHasher;
use serde_json::{Value, json};

use super::{Report, in_checkout, message_and_help};
use crate::analysis::lint::Finding;
use crate::text::diagnostic::Severity;

pub fn write(report: &Report, directory: &Path) -> String {
    let mut seen: HashMap<u64, u64> = HashMap::new();
    let issue = |Finding {
                     rule, diagnostic, ..
                 }: &Finding| {
        let (path, at) = in_checkout(diagnostic, directory);
        // Without the line, so that GitLab knows a finding again after the file has shifted.
        let mut hasher = FnvHasher::default();
        hasher.write(
            [rule.name, &path, &diagnostic.message]
                .join("\0")
                .as_bytes(),
        );
        let repeat = seen
            .entry(hasher.finish())
            .and_modify(|count| *count += 1)
            .or_default();
        json!({
            "description": message_and_help(diagnostic),
            "check_name": rule.name,
            "fingerprint": format!("{:016x}", hasher.finish().wrapping_add(*repeat)),
            "severity": match diagnostic.severity {
                Severity::Error => "major",
                Severity::Warning => "minor",
                Severity::Note => "info",
            },
            "location": {"path": path, "lines": {"begin": at.line}},
        })
    };
    crate::report::json(&report.findings.iter().map(issue).collect::<Vec<Value>>())
}
