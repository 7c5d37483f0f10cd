//! What `check` and `review` find in one cluster: the rules' findings, and the files that are too
//! broken to check.

use super::lint::rules::misread_input;
use super::lint::{self, CheckResult, Finding, Suppressions};
use crate::model::cluster::Cluster;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Result};

pub(crate) struct ClusterCheck {
    pub result: CheckResult,
    /// An error for each broken file. If there is any, `result` is incomplete.
    pub broken_files: Vec<Finding>,
    /// The reason why the cluster had nothing to check, if that is the case.
    pub nothing_to_check: Option<Diagnostic>,
}

impl ClusterCheck {
    pub(crate) fn new(cluster: &Cluster, suppressions: &Suppressions) -> Result<Self> {
        let mut result = lint::check(cluster, suppressions)?;

        // The error for a broken manifest cannot be suppressed, because the groups that it defines
        // would silently go missing.
        let mut broken_files = broken_files_in(cluster, Scope::Manifests);
        let mut allowable = broken_files_in(cluster, Scope::Configuration);
        result.notes.extend(suppressions.apply(&mut allowable));
        broken_files.append(&mut allowable);

        let is_empty = result.checked_nothing() && result.unchecked_files.is_empty();
        Ok(Self {
            result,
            broken_files,
            nothing_to_check: is_empty.then(|| cluster.no_payload_error("check")),
        })
    }
}

fn broken_files_in(cluster: &Cluster, scope: Scope) -> Vec<Finding> {
    let files = cluster
        .unchecked_files
        .iter()
        .filter(|file| file.is_broken() && file.scope == scope);
    files
        .map(|file| misread_input::RULE.finding(file.diagnostic.clone(), cluster))
        .collect()
}
