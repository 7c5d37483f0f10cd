//! The files that a project file should list and does not. A manifest of a listed cluster stops that cluster, since a
//! rendering would lack its groups. Any other file is only reported.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{ClusterId, Entries, ListedCluster};
use crate::formats::{file_filter, locked_file};
use crate::io::read::{self, InputFile};
use crate::io::walk::FoundFiles;
use crate::model::unchecked::{Scope, UncheckedCause, UncheckedFile};
use crate::text::diagnostic::Diagnostic;
use crate::text::prose::quote;
use crate::text::source::{Source, Span};
use crate::workspace::discovery::inputs::ClusterInputs;
use crate::workspace::discovery::layout::Layout;

pub(crate) struct Unlisted {
    /// By an entry's key, a gap for each manifest of its cluster.
    pub by_entry: HashMap<String, Vec<UncheckedFile>>,
    /// Nothing but a gap for each of the other files.
    pub rest: Layout,
}

/// An unlisted manifest, and an entry whose cluster may need it.
struct Missing<'a> {
    source: Arc<Source>,
    key: &'a str,
}

impl Entries<'_> {
    /// The names of the clusters in the entries' files.
    pub(crate) fn cluster_names(&self) -> HashSet<String> {
        self.clusters
            .iter()
            .map(|cluster| cluster.id.name.clone())
            .collect()
    }

    /// Call it after `layout` has seen every entry. `project` is the absolute path of the project file.
    pub(crate) fn unlisted(self, project: &Path) -> Unlisted {
        let mut by_entry: HashMap<String, Vec<UncheckedFile>> = HashMap::new();
        let mut reported = HashSet::new();
        for Missing { source, key } in self.missing_manifests() {
            by_entry
                .entry(key.to_owned())
                .or_default()
                .push(missing_gap(&source, key, project));
            reported.insert(source.name.clone());
        }
        let mut others = self.other_files();
        others.retain(|name, _| !reported.contains(name));
        let gaps = others
            .into_values()
            .map(|(source, topic)| other_gap(&source, topic, project))
            .collect();
        let rest = Layout {
            clusters: Vec::new(),
            unclaimed: ClusterInputs {
                gaps,
                ..ClusterInputs::default()
            },
            foreign: ClusterInputs::default(),
            used: HashSet::new(),
            warnings: self.warnings,
        };
        Unlisted { by_entry, rest }
    }

    /// Compares the entries with what a run without a project file would give to each cluster.
    fn missing_manifests(&self) -> Vec<Missing<'_>> {
        let has_suspect = self
            .found
            .iter()
            .any(|(path, file)| !self.listed.contains(path) && may_be_manifest(file));
        if !has_suspect && self.passed_over.is_empty() {
            return Vec::new();
        }
        let inferred = self.infer_from(self.found.values());
        let by_name = self.clusters_by_name();
        let mut missing = Vec::new();
        let mut recognized = HashSet::new();
        let mut nameless: Vec<&Arc<Source>> = manifests(&inferred.unclaimed).collect();
        for share in &inferred.clusters {
            let Some(id) = ClusterId::of(share) else {
                continue;
            };
            let entries = entries_for(&id, &by_name);
            recognized.extend(entries.iter().map(|entry| entry.key.as_str()));
            let own: HashSet<&Path> = entries
                .iter()
                .flat_map(|entry| &entry.manifests)
                .map(PathBuf::as_path)
                .collect();
            let (listed, others): (Vec<_>, Vec<_>) = manifests(share)
                .partition(|source| source.path().is_some_and(|path| own.contains(path)));
            // A copy of a listed file, or a link to it, adds no group.
            let texts: HashSet<&str> = listed.iter().map(|source| source.text.as_str()).collect();
            for source in others
                .into_iter()
                .filter(|source| !texts.contains(source.text.as_str()))
            {
                let names_cluster = source.text.contains(&id.name);
                if !names_cluster {
                    nameless.push(source);
                }
                for entry in entries
                    .iter()
                    .filter(|entry| names_cluster || self.is_unlisted_beside(source, entry))
                {
                    missing.push(Missing {
                        source: Arc::clone(source),
                        key: &entry.key,
                    });
                }
            }
        }
        // Only its key names a cluster that has neither a Cluster document nor labels, so inference cannot find it.
        for entry in self
            .clusters
            .iter()
            .filter(|entry| !recognized.contains(entry.key.as_str()))
        {
            for source in nameless
                .iter()
                .filter(|source| self.is_unlisted_beside(source, entry))
            {
                missing.push(Missing {
                    source: Arc::clone(source),
                    key: &entry.key,
                });
            }
        }
        missing.sort_by(|a, b| (a.key, &a.source.name).cmp(&(b.key, &b.source.name)));
        missing.dedup_by(|a, b| a.key == b.key && a.source.name == b.source.name);
        missing
    }

    /// Whether no entry lists a file that lies in or under the directory that holds all of a cluster's manifests.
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

    /// By name, each relevant file that no entry reads, and the manifests of clusters that have no entry.
    fn other_files(&self) -> BTreeMap<String, (Arc<Source>, Scope)> {
        let unread = self.found.iter().filter(|(path, _)| !self.is_read(path));
        let rest = self.infer_from(unread.map(|(_, file)| file));
        let by_name = self.clusters_by_name();
        let mut files = BTreeMap::new();
        for share in rest.clusters.iter().chain([&rest.unclaimed, &rest.foreign]) {
            for (source, topic) in sources(share) {
                if !share.manifest_files.is_empty()
                    || source.path().is_none_or(|path| !self.is_read(path))
                {
                    files.insert(source.name.clone(), (Arc::clone(source), topic));
                }
            }
        }
        for share in self.passed_over.values() {
            if ClusterId::of(share).is_some_and(|id| entries_for(&id, &by_name).is_empty()) {
                files.extend(
                    sources(share)
                        .map(|(source, topic)| (source.name.clone(), (Arc::clone(source), topic))),
                );
            }
        }
        files
    }

    fn is_read(&self, path: &Path) -> bool {
        self.listed.contains(path) || self.referenced.contains(path)
    }

    fn infer_from<'a>(&self, files: impl Iterator<Item = &'a InputFile>) -> Layout {
        Layout::infer(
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

/// The files that hold a cluster's manifests, or may do so.
pub(super) fn manifests(share: &ClusterInputs) -> impl Iterator<Item = &Arc<Source>> {
    let gaps = share
        .gaps
        .iter()
        .filter(|gap| gap.scope == Scope::Manifests);
    share
        .manifest_files
        .iter()
        .chain(gaps.map(|gap| &gap.source))
}

/// All of a cluster's files. The manifests come last, so that they decide the topic of a file that holds both.
fn sources(share: &ClusterInputs) -> impl Iterator<Item = (&Arc<Source>, Scope)> {
    let gaps = share
        .gaps
        .iter()
        .chain(share.parts.iter().filter_map(|part| part.gap()));
    let others = share
        .parts
        .iter()
        .filter_map(|part| part.paths.last())
        .chain(gaps.map(|gap| &gap.source));
    others
        .map(|source| (source, Scope::Configuration))
        .chain(manifests(share).map(|source| (source, Scope::Manifests)))
}

/// A quick test that spares a fully listed repository from being parsed twice.
fn may_be_manifest(
    InputFile {
        source,
        read_error: damage,
    }: &InputFile,
) -> bool {
    let text = &source.text;
    damage.is_some()
        || text.is_empty()
        || locked_file::is_locked(text)
        || file_filter::mentions_manifest(text)
        || ["InstanceGroup", "NodePool"]
            .iter()
            .any(|kind| text.contains(kind))
}

fn missing_gap(source: &Arc<Source>, key: &str, project: &Path) -> UncheckedFile {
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

fn other_gap(source: &Arc<Source>, topic: Scope, project: &Path) -> UncheckedFile {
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
    UncheckedFile::new(source, error, UncheckedCause::Unfinished, topic)
}

/// A file's path as the project file would list it.
fn path_in(project: &Path, source: &Source) -> String {
    let inside = source
        .path()
        .zip(project.parent())
        .and_then(|(path, directory)| path.strip_prefix(directory).ok());
    quote(&inside.map_or(source.name.clone(), |path| path.display().to_string()))
}
