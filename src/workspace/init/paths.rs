//! Chooses the `files` of each entry that `init` writes. A directory is preferred to its files,
//! since it also covers node groups that are added later.

use super::entry::Entry;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

/// Knows which directories hold the files of only one cluster. A cluster is identified by its first
/// manifest.
pub(crate) struct Directories<'a> {
    /// For each directory, the first manifest of the one cluster that has files in it, or `None` if
    /// there are others.
    owners: HashMap<&'a Path, Option<&'a Path>>,
    /// The paths that `init` was given. Nothing is known of the directories above them.
    walked: HashSet<&'a Path>,
    has_one_entry: bool,
}

impl<'a> Directories<'a> {
    /// All paths are relative, and the working directory is the empty path.
    pub(crate) fn new(entries: &'a BTreeMap<String, Entry>, given: &'a [PathBuf]) -> Self {
        let mut entry_counts: HashMap<Option<&Path>, usize> = HashMap::new();
        for entry in entries.values() {
            *entry_counts.entry(owner(entry)).or_default() += 1;
        }
        let mut directories = Self {
            owners: HashMap::new(),
            walked: given.iter().map(PathBuf::as_path).collect(),
            has_one_entry: entries.len() == 1,
        };
        for entry in entries.values() {
            for path in &entry.manifests {
                directories.claim(path, owner(entry));
            }
            // A cluster's several entries must not see each other's ConfigMaps and autoscalers.
            let is_only = entry_counts[&owner(entry)] == 1;
            for path in entry
                .others
                .iter()
                .chain(entry.output.as_ref().map(|output| &output.path))
            {
                directories.claim(path, owner(entry).filter(|_| is_only));
            }
        }
        directories
    }

    /// Records that `owner` has a file in each directory above `path`. A directory that is claimed
    /// by different owners has none.
    fn claim(&mut self, path: &'a Path, owner: Option<&'a Path>) {
        for directory in path.ancestors() {
            self.owners
                .entry(directory)
                .or_insert(owner)
                .take_if(|first| Some(*first) != owner);
        }
    }

    pub(crate) fn files_of(&self, entry: &Entry) -> Vec<PathBuf> {
        let top = Path::new("");
        let is_at_top = entry
            .manifests
            .iter()
            .any(|path| path.parent() == Some(top));
        if self.has_one_entry && is_at_top && self.walked.contains(top) {
            return vec![PathBuf::from(".")];
        }
        let mut seen = HashSet::new();
        let mut paths: Vec<&Path> = entry
            .manifests
            .iter()
            .map(|path| self.widest(path))
            .collect();
        paths.retain(|path| seen.insert(*path));
        // The order of values files matters, so either all of them are named or none is.
        if !entry
            .others
            .iter()
            .all(|other| other.ancestors().any(|directory| seen.contains(directory)))
        {
            paths.extend(
                entry
                    .others
                    .iter()
                    .map(PathBuf::as_path)
                    .filter(|path| seen.insert(*path)),
            );
        }
        paths.into_iter().map(Path::to_owned).collect()
    }

    /// The highest directory around a manifest that holds no other cluster's files, or else the
    /// file itself.
    fn widest<'p>(&self, manifest: &'p Path) -> &'p Path {
        manifest
            .ancestors()
            .take_while(|path| self.is_of_one_cluster(path))
            .last()
            .unwrap_or(manifest)
    }

    fn is_of_one_cluster(&self, path: &Path) -> bool {
        path.parent().is_some()
            && self.owners[path].is_some()
            && path.ancestors().any(|root| self.walked.contains(root))
    }
}

fn owner(entry: &Entry) -> Option<&Path> {
    entry.manifests.first().map(PathBuf::as_path)
}
