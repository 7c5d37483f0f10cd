//! What `check` prints.

pub mod github;
pub mod gitlab;
pub mod json;
pub mod sarif;
pub mod text;

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::lint::Finding;
use crate::model::configmap;
use crate::text::diagnostic::Diagnostic;
use crate::text::source;
use crate::text::source::Position;

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Which copies were taken for what a cluster gets.
    pub judged: Vec<String>,
    pub also_checked: Vec<String>,
    /// The rules that could not run for want of group ids.
    pub skipped: BTreeSet<&'static str>,
}

impl Report {
    /// What was looked at and what was not, a sentence each.
    pub fn scope(&self) -> Vec<String> {
        let judged = self.judged.iter().map(|label| format!("judged {label}"));
        let others = self.also_checked.iter().map(|label| format!("also checked {label}"));
        let skipped = (!self.skipped.is_empty()).then(|| {
            format!(
                "skipped for want of group ids (give manifests, --group or --groups): {}",
                Vec::from_iter(self.skipped.iter().copied()).join(", ")
            )
        });
        judged.chain(others).chain(skipped).collect()
    }
}

/// A finding's file and position; none for what came from a cluster.
fn in_file(diagnostic: &Diagnostic) -> Option<(&str, Position)> {
    diagnostic
        .place
        .as_ref()
        .filter(|place| place.source.is_file)
        .map(|place| (place.source.name.as_str(), place.position()))
}

/// The same for code hosts, which want a path from the checkout and drop or refuse a finding without one.
fn in_checkout(diagnostic: &Diagnostic, directory: &Path) -> (String, Position) {
    let (file, position) = in_file(diagnostic).unwrap_or((configmap::NAME, Position { line: 1, column: 1 }));
    let path = source::normalised(&directory.join(file));
    (path.strip_prefix(directory).unwrap_or(&path).display().to_string(), position)
}

/// For the formats that have one field for both.
fn message_and_help(diagnostic: &Diagnostic) -> String {
    match &diagnostic.help {
        Some(help) => format!("{}. Help: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}
