//! Finds the files that a project file should list and does not.
//!
//! An unlisted manifest of a listed cluster is an error for that cluster, since its ConfigMap would
//! lack those groups. Any other unlisted file is only reported.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Entries, ListedCluster};
use crate::formats::{file_filter, locked_file};
use crate::io::read::{self, InputFile};
use crate::io::walk::FoundFiles;
use crate::model::unchecked::{Scope, UncheckedCause, UncheckedFile};
use crate::text::diagnostic::{Diagnostic, DiagnosticKind};
use crate::text::prose::quote;
use crate::text::source::{Source, Span};
use crate::workspace::discovery::{ClusterId, ClusterPlan, Plan};

/// An unlisted manifest, and an entry whose cluster may need it.
struct Missing<'a> {
    source: Arc<Source>,
    key: &'a str,
}

impl<'a> Missing<'a> {
    fn new(source: &Arc<Source>, entry: &'a ListedCluster) -> Self {
        Self {
            source: Arc::clone(source),
            key: &entry.key,
        }
    }
}

impl Entries<'_> {
    /// Adds the unlisted files to a plan that has the cluster of every entry. `project` is the
    /// absolute path of the project file.
    pub(super) fn add_unlisted_files(&self, plan: &mut Plan, project: &Path) {
        let mut by_entry: HashMap<&str, Vec<UncheckedFile>> = HashMap::new();
        let mut others = self.other_files();
        for Missing { source, key } in self.missing_manifests() {
            let file = missing_manifest(&source, key, project);
            by_entry.entry(key).or_default().push(file);
            others.remove(&source.name);
        }
        for (source, scope) in others.into_values() {
            let file = unlisted_file(&source, scope, project);
            plan.unassigned.unchecked_files.push(file);
        }

        let listed = self.clusters_by_name();
        for cluster in &mut plan.clusters {
            let key = cluster.name.as_deref().unwrap_or_default();
            let missing = by_entry.remove(key).unwrap_or_default();
            cluster.unchecked_files.extend(missing);
            // A group's label that names another listed cluster is not a typo.
            cluster.notices.retain(|notice| {
                let mut labels = notice.subjects.iter();
                notice.kind != DiagnosticKind::LostPriority
                    || !labels.any(|label| listed.contains_key(label.as_str()))
            });
        }
    }

    /// Compares the entries with what a run without a project file would give to each cluster.
    fn missing_manifests(&self) -> Vec<Missing<'_>> {
        if !self.may_have_unlisted_manifest() && self.passed_over.is_empty() {
            return Vec::new();
        }
        let inferred = self.infer_from(self.found.values());
        let by_name = self.clusters_by_name();
        let mut missing = Vec::new();
        let mut recognized = HashSet::new();
        let mut nameless: Vec<&Arc<Source>> = manifests(&inferred.unassigned).collect();
        for cluster in &inferred.clusters {
            let Some(id) = cluster.id() else {
                continue;
            };
            let entries = entries_for(&id, &by_name);
            recognized.extend(entries.iter().map(|entry| entry.key.as_str()));
            for source in additional_manifests(cluster, &entries) {
                let names_cluster = source.text.contains(&id.name);
                if !names_cluster {
                    nameless.push(source);
                }
                for entry in &entries {
                    if names_cluster || self.is_unlisted_beside(source, entry) {
                        missing.push(Missing::new(source, entry));
                    }
                }
            }
        }
        // Inference cannot find a cluster that has neither a Cluster document nor labels.
        for entry in &self.clusters {
            if !recognized.contains(entry.key.as_str()) {
                missing.extend(self.missing_beside(entry, &nameless));
            }
        }
        missing.sort_by(|a, b| (a.key, &a.source.name).cmp(&(b.key, &b.source.name)));
        missing.dedup_by(|a, b| a.key == b.key && a.source.name == b.source.name);
        missing
    }

    /// A quick test that spares a fully listed repository from being parsed twice.
    fn may_have_unlisted_manifest(&self) -> bool {
        self.found
            .iter()
            .any(|(path, file)| !self.listed.contains(path) && may_be_manifest(file))
    }

    /// Returns those of the `candidates` that are unlisted and beside the manifests of an entry.
    fn missing_beside<'a>(
        &self,
        entry: &'a ListedCluster,
        candidates: &[&Arc<Source>],
    ) -> Vec<Missing<'a>> {
        candidates
            .iter()
            .filter(|source| self.is_unlisted_beside(source, entry))
            .map(|source| Missing::new(source, entry))
            .collect()
    }

    /// Returns whether a file is in no entry, although it is under the directory that holds all the
    /// manifests of `entry`.
    fn is_unlisted_beside(&self, source: &Source, entry: &ListedCluster) -> bool {
        let Some(path) = source.path().filter(|path| !self.listed.contains(*path)) else {
            return false;
        };
        let Some(first) = entry.manifests.first() else {
            return false;
        };
        let mut directories = first.ancestors().skip(1);
        let home = directories.find(|directory| {
            entry
                .manifests
                .iter()
                .all(|other| other.starts_with(directory))
        });
        home.is_some_and(|home| path.starts_with(home))
    }

    /// Returns, by name, each relevant file that no entry reads, and the files of the clusters that
    /// have no entry.
    fn other_files(&self) -> BTreeMap<String, (Arc<Source>, Scope)> {
        let unread = self.found.iter().filter(|(path, _)| !self.is_read(path));
        let rest = self.infer_from(unread.map(|(_, file)| file));
        let by_name = self.clusters_by_name();
        let mut files = BTreeMap::new();
        for cluster in rest
            .clusters
            .iter()
            .chain([&rest.unassigned, &rest.foreign])
        {
            for (source, scope) in sources(cluster) {
                if !cluster.manifest_files.is_empty()
                    || source.path().is_none_or(|path| !self.is_read(path))
                {
                    files.insert(source.name.clone(), (Arc::clone(source), scope));
                }
            }
        }
        for cluster in self.passed_over.values() {
            let Some(id) = cluster.id() else {
                continue;
            };
            if entries_for(&id, &by_name).is_empty() {
                for (source, scope) in sources(cluster) {
                    files.insert(source.name.clone(), (Arc::clone(source), scope));
                }
            }
        }
        files
    }

    fn is_read(&self, path: &Path) -> bool {
        self.listed.contains(path) || self.referenced.contains(path)
    }

    fn infer_from<'a>(&self, files: impl Iterator<Item = &'a InputFile>) -> Plan {
        Plan::infer(
            FoundFiles {
                files: files.cloned().collect(),
                ..FoundFiles::default()
            },
            self.file_system,
            None,
        )
    }

    fn clusters_by_name(&self) -> HashMap<&str, Vec<&ListedCluster>> {
        let mut by_name: HashMap<&str, Vec<&ListedCluster>> = HashMap::new();
        for cluster in &self.clusters {
            by_name.entry(&cluster.id.name).or_default().push(cluster);
        }
        by_name
    }
}

fn entries_for<'a>(
    id: &ClusterId,
    by_name: &HashMap<&str, Vec<&'a ListedCluster>>,
) -> Vec<&'a ListedCluster> {
    by_name
        .get(id.name.as_str())
        .into_iter()
        .flatten()
        .copied()
        .filter(|entry| entry.id.is_same(id))
        .collect()
}

/// Returns the manifests of an inferred cluster that its `entries` do not list. A copy of a listed
/// file, or a link to one, is left out because it adds no group.
fn additional_manifests<'a>(
    cluster: &'a ClusterPlan,
    entries: &[&ListedCluster],
) -> Vec<&'a Arc<Source>> {
    let listed_paths: HashSet<&Path> = entries
        .iter()
        .flat_map(|entry| &entry.manifests)
        .map(PathBuf::as_path)
        .collect();
    let listed_texts: HashSet<&str> = manifests(cluster)
        .filter(|source| {
            source
                .path()
                .is_some_and(|path| listed_paths.contains(path))
        })
        .map(|source| source.text.as_str())
        .collect();
    manifests(cluster)
        .filter(|source| !listed_texts.contains(source.text.as_str()))
        .collect()
}

/// The files that hold a cluster's manifests, or may do so.
pub(super) fn manifests(cluster: &ClusterPlan) -> impl Iterator<Item = &Arc<Source>> {
    let unchecked_files = cluster
        .unchecked_files
        .iter()
        .filter(|unchecked| unchecked.scope == Scope::Manifests);
    cluster
        .manifest_files
        .iter()
        .chain(unchecked_files.map(|unchecked| &unchecked.source))
}

/// Returns all of a cluster's files. The manifests come last, so that they decide the scope of a
/// file that holds both manifests and configuration.
fn sources(cluster: &ClusterPlan) -> impl Iterator<Item = (&Arc<Source>, Scope)> {
    let unchecked_files = cluster.unchecked_files.iter().chain(
        cluster
            .resources
            .iter()
            .filter_map(|resource| resource.unchecked()),
    );
    let others = cluster
        .resources
        .iter()
        .filter_map(|resource| resource.paths.last())
        .chain(unchecked_files.map(|unchecked| &unchecked.source));
    others
        .map(|source| (source, Scope::Configuration))
        .chain(manifests(cluster).map(|source| (source, Scope::Manifests)))
}

fn may_be_manifest(file: &InputFile) -> bool {
    let text = &file.source.text;
    file.read_error.is_some()
        || text.is_empty()
        || locked_file::is_locked(text)
        || file_filter::mentions_manifest(text)
        || ["InstanceGroup", "NodePool"]
            .iter()
            .any(|kind| text.contains(kind))
}

fn missing_manifest(source: &Arc<Source>, key: &str, project: &Path) -> UncheckedFile {
    let message = format!(
        "this file is not listed in {} for {}, so that cluster may be missing a group",
        read::display_name(&read::relative(project)),
        quote(key)
    );
    let help = format!(
        "add {} or its directory to the `files` of that entry",
        path_in(project, source)
    );
    let error = Diagnostic::error(message)
        .at(source.place(Span::at(0)))
        .help(help);
    UncheckedFile::new(source, error, UncheckedCause::Unfinished, Scope::Manifests)
}

fn unlisted_file(source: &Arc<Source>, scope: Scope, project: &Path) -> UncheckedFile {
    let message = format!(
        "this file is not listed in {}, so it is not checked",
        read::display_name(&read::relative(project))
    );
    let help = format!(
        "add {} or its directory to an entry's `files`",
        path_in(project, source)
    );
    let error = Diagnostic::error(message)
        .at(source.place(Span::at(0)))
        .help(help);
    UncheckedFile::new(source, error, UncheckedCause::Unfinished, scope)
}

/// A file's path as the project file would list it.
fn path_in(project: &Path, source: &Source) -> String {
    let inside = source
        .path()
        .zip(project.parent())
        .and_then(|(path, directory)| path.strip_prefix(directory).ok());
    quote(&inside.map_or(source.name.clone(), |path| path.display().to_string()))
}
