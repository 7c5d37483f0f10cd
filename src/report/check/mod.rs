//! What `check` prints: its findings as text, as JSON, or in the format of a CI system.

mod document;
mod github;
mod gitlab;
mod json;
mod results;
mod sarif;

use std::path::PathBuf;

pub(crate) use self::results::CheckReport;
use super::document::text;
use super::terminal::Terminal;

/// The output format of `check`.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum CheckFormat {
    Text,
    Json,
    Github,
    Gitlab,
    Sarif,
}

pub(crate) struct PrintOptions {
    pub format: CheckFormat,
    /// Whether the text lists everything that was checked, and the rules that were skipped.
    pub verbose: bool,
    /// Whether the text starts with a table of the clusters, as it does for `-A`.
    pub has_cluster_rows: bool,
    pub terminal: Terminal,
    /// The directory that paths in the GitLab and SARIF formats are relative to.
    pub working_directory: PathBuf,
}

pub(crate) fn print(report: &CheckReport, options: &PrintOptions) -> String {
    let findings = &report.findings;
    match options.format {
        CheckFormat::Text => {
            let mut blocks = Vec::new();
            if options.has_cluster_rows {
                blocks.push(document::cluster_table(report));
            }
            blocks.extend(findings.iter().map(document::finding_with_fix));
            blocks.push(document::conclusion(report, options.verbose));
            text::render(&blocks.into(), options.terminal)
        }
        CheckFormat::Json => json::render(report),
        CheckFormat::Github => github::render(findings),
        CheckFormat::Gitlab => gitlab::render(findings, &options.working_directory),
        CheckFormat::Sarif => sarif::render(findings, &options.working_directory),
    }
}
