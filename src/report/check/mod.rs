//! What `check` prints.

pub mod github;
pub mod gitlab;
pub mod json;
pub mod sarif;
pub mod text;

use std::collections::BTreeSet;
use std::path::Path;

use crate::analysis::lint::{CheckResult, Finding, Need};
use crate::model::configmap;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Position;
use crate::text::{prose, source};

#[derive(Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    /// Which copies were taken for what a cluster gets.
    pub judged: Vec<String>,
    pub also_checked: Vec<String>,
    pub skipped: BTreeSet<(Need, &'static str)>,
    /// The name of each file that is not judged, and why.
    pub unjudged: BTreeSet<(String, String)>,
    /// What could not be checked, each with its cluster.
    pub errors: Vec<(Option<String>, Diagnostic)>,
    pub clusters: Vec<String>,
}

impl Report {
    pub fn add(&mut self, checked: CheckResult) {
        self.findings.extend(checked.findings);
        self.judged.extend(checked.judged);
        self.also_checked.extend(checked.also_checked);
        self.skipped.extend(checked.skipped);
        self.unjudged.extend(checked.unjudged);
    }

    /// What was looked at, in one line. If `is_verbose`, each copy has a line, and so has what was skipped.
    pub fn scope(&self, is_verbose: bool) -> Vec<String> {
        if !is_verbose {
            let parts = [
                ("judged", &self.judged),
                ("also checked", &self.also_checked),
            ]
            .into_iter()
            .filter(|(_, labels)| !labels.is_empty());
            let line = parts
                .map(|(verb, labels)| format!("{verb} {}", prose::list(labels, 2)))
                .collect::<Vec<_>>()
                .join("; ");
            return Vec::from_iter((!line.is_empty()).then_some(line));
        }
        let judged = self.judged.iter().map(|label| format!("judged {label}"));
        let others = self
            .also_checked
            .iter()
            .map(|label| format!("also checked {label}"));
        let skipped = Vec::from_iter(&self.skipped);
        let skipped = skipped.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let rules = prose::list(same.iter().map(|(_, rule)| rule), same.len());
            match same[0].0 {
                Need::Groups => format!("skipped {rules}: give the groups, as manifests or with --group or --groups"),
                Need::Markets => {
                    format!("skipped {rules}: give manifests or AWS's JSON, which tell Spot from On-Demand")
                }
                Need::Settings => {
                    format!("skipped {rules}: give the Cluster, the Deployment or Helm values, or use --fetch")
                }
                Need::Status => format!("{rules} runs only with the autoscaler's status, as from --fetch"),
            }
        });
        judged.chain(others).chain(skipped).collect()
    }
}

/// A finding's file and position; none for what came from a cluster.
fn in_file(diagnostic: &Diagnostic) -> Option<(&str, Position)> {
    diagnostic
        .place
        .as_ref()
        .filter(|place| place.source.path().is_some())
        .map(|place| (place.source.name.as_str(), place.position()))
}

/// The same for code hosts, which want a path from the checkout and drop or refuse a finding without one.
fn in_checkout(diagnostic: &Diagnostic, directory: &Path) -> (String, Position) {
    let (file, position) =
        in_file(diagnostic).unwrap_or((configmap::NAME, Position { line: 1, column: 1 }));
    let path = source::normalized(&directory.join(file));
    (
        path.strip_prefix(directory)
            .unwrap_or(&path)
            .display()
            .to_string(),
        position,
    )
}

/// For the formats that have one field for both.
fn message_and_help(diagnostic: &Diagnostic) -> String {
    match &diagnostic.help {
        Some(help) => format!("{}. Help: {help}", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}
