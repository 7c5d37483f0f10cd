//! The label by which an InstanceGroup names its cluster, and what to do if it is missing or wrong.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::set::ManifestSet;
use crate::formats::contents::Contents;
use crate::formats::manifests::kops::{self, InstanceGroup};
use crate::formats::manifests::manifest::Manifest;
use crate::io::walk::FileSystem;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Severity};
use crate::text::prose;

/// Each suspect is compared with every cluster, and real typos are few.
const MAX_SUSPECTS: usize = 20;

/// A label is taken for a typo if this many edits turn it into a cluster's name.
const MAX_TYPO_EDITS: usize = 2;

/// Labels the groups in a copy of a state store, as kops does when it reads them.
pub(super) fn add_state_store_labels(files: &mut [Contents], file_system: &dyn FileSystem) {
    let mut names_by_file: HashMap<PathBuf, String> = HashMap::new();
    for file in files.iter() {
        if let (Some(path), [cluster]) = (file.source.path(), &file.kops.clusters[..]) {
            names_by_file.insert(path.to_owned(), cluster.name.clone());
        }
    }
    for file in files {
        let Some(directory) = file.source.path().and_then(state_store_directory) else {
            continue;
        };
        let config = directory.join("config");
        let name = match names_by_file.get(&config) {
            Some(name) => Some(name.as_str()),
            None if file_system.has(&config) => {
                directory.file_name().and_then(|name| name.to_str())
            }
            None => None,
        };
        for group in &mut file.kops.groups {
            if group.body.cluster.is_none() {
                group.body.cluster = name.map(str::to_owned);
            }
        }
    }
}

/// Returns the cluster's directory, if `path` has the form `CLUSTER/instancegroup/NAME`.
fn state_store_directory(path: &Path) -> Option<&Path> {
    let parent = path.parent()?;
    parent
        .parent()
        .filter(|_| parent.ends_with("instancegroup"))
}

pub(super) fn missing_label(group: &Manifest<InstanceGroup>) -> Diagnostic {
    let message = format!(
        "group {} has no `{}` label, so kops will refuse it",
        prose::quote(&group.name),
        kops::CLUSTER_LABEL
    );
    Diagnostic::error(message).at(group.place.clone())
}

/// Returns the warning for a group without a label that is taken to belong to `cluster`.
pub(super) fn assumed_label(group: &Manifest<InstanceGroup>, cluster: &str) -> Diagnostic {
    missing_label(group)
        .cap_severity(Severity::Warning)
        .with_kind(DiagnosticKind::Assumption)
        .help(format!("add the label; we took it to be `{cluster}`"))
}

/// Finds the groups whose label has a typo. Such a group would form a cluster of its own, and the
/// real cluster would lose its priority, so the real cluster gets a notice. If it has a group of
/// the same name, nothing is lost, and a warning is returned instead.
pub(super) fn report_misspelled(sets: &mut [ManifestSet]) -> Vec<Diagnostic> {
    let suspects: Vec<usize> = (0..sets.len())
        .filter(|&index| sets[index].kops().is_some() && !has_kops_cluster(&sets[index]))
        .take(MAX_SUSPECTS)
        .collect();
    let mut warnings = Vec::new();
    for suspect in suspects {
        let label = &sets[suspect].name;
        let Some(meant) = sets
            .iter()
            .position(|set| has_kops_cluster(set) && is_typo(label, &set.name))
        else {
            continue;
        };
        let (Some(mislabeled), Some(real)) = (sets[suspect].kops(), sets[meant].kops()) else {
            continue;
        };
        let group = &mislabeled.groups[0];
        let message = format!(
            "this group's label names {}, which has no Cluster document",
            prose::quote(label)
        );
        let warning = Diagnostic::warning(message)
            .at(group.place.clone())
            .with_subject(label)
            .help(format!("did you mean `{}`?", sets[meant].name));
        if real.groups.iter().any(|other| other.name == group.name) {
            warnings.push(warning);
        } else {
            let notice = warning.with_kind(DiagnosticKind::LostPriority);
            sets[meant].notices.push(notice);
        }
    }
    warnings
}

fn has_kops_cluster(set: &ManifestSet) -> bool {
    set.kops()
        .is_some_and(|manifests| !manifests.clusters.is_empty())
}

fn is_typo(label: &str, name: &str) -> bool {
    label.len().abs_diff(name.len()) <= MAX_TYPO_EDITS
        && strsim::osa_distance(label, name) <= MAX_TYPO_EDITS
}
