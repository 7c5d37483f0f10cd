//! Gives access to the input files, and reads the files that they refer to on demand.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::formats::contents::Contents;
use crate::formats::installs::helm::{ChartKind, Values};
use crate::io::walk::FileSystem;
use crate::model::unchecked::UncheckedFile;
use crate::text::heuristics;
use crate::text::source::{self, Source};

pub(super) struct Files<'a> {
    pub given: BTreeMap<PathBuf, Rc<Contents>>,
    /// The directories that were searched. Every relevant file in them is in `given`, unless it is
    /// hidden or excluded.
    pub directories: &'a [PathBuf],
    pub file_system: &'a dyn FileSystem,
    contents_cache: RefCell<HashMap<PathBuf, Option<Rc<Contents>>>>,
    listing_cache: RefCell<HashMap<PathBuf, Rc<BTreeSet<PathBuf>>>>,
}

impl<'a> Files<'a> {
    pub(crate) fn new(
        given: BTreeMap<PathBuf, Rc<Contents>>,
        directories: &'a [PathBuf],
        file_system: &'a dyn FileSystem,
    ) -> Self {
        Self {
            given,
            directories,
            file_system,
            contents_cache: RefCell::default(),
            listing_cache: RefCell::default(),
        }
    }

    pub(crate) fn get(&self, path: &Path) -> Option<Rc<Contents>> {
        if let Some(file) = self.given.get(path) {
            return Some(Rc::clone(file));
        }
        let mut cache = self.contents_cache.borrow_mut();
        let file = cache.entry(path.to_owned()).or_insert_with(|| {
            let file = self.file_system.read(path)?;
            Some(Rc::new(Contents::read(file)))
        });
        file.clone()
    }

    /// Returns false for a file that the search has found to be unrelated, or has left out at the
    /// user's request. The search does not look at hidden files, so those may still be relevant.
    pub(crate) fn may_be_ours(&self, path: &Path) -> bool {
        if self.given.contains_key(path) {
            return true;
        }
        let Some(directory) = self.searched_directory_of(path) else {
            return true;
        };
        let mut entries = path.ancestors().take_while(|entry| *entry != directory);
        entries.clone().any(is_hidden)
            && !entries.any(|entry| self.file_system.excludes_entry(entry, directory))
    }

    /// Returns the innermost of the searched directories that hold `path`.
    fn searched_directory_of(&self, path: &Path) -> Option<&Path> {
        let directories = self.directories.iter().map(PathBuf::as_path);
        directories
            .filter(|directory| path.starts_with(directory))
            .max()
    }

    pub(crate) fn list(&self, directory: &Path) -> Rc<BTreeSet<PathBuf>> {
        let mut cache = self.listing_cache.borrow_mut();
        let listing = cache
            .entry(directory.to_owned())
            .or_insert_with(|| Rc::new(self.file_system.list(directory).into_iter().collect()));
        Rc::clone(listing)
    }

    /// Returns whether the user named this file, as opposed to a directory that holds it.
    pub(crate) fn is_argument(&self, path: &Path) -> bool {
        let file = self.given.get(path);
        file.is_some_and(|file| !file.source.is_discovered())
    }

    /// Returns whether an input file has values for the autoscaler, or may have some.
    pub(crate) fn has_values_or_unchecked(&self, path: &Path) -> bool {
        let file = self.given.get(path);
        file.is_some_and(|file| !file.values.is_empty() || !file.unchecked.is_empty())
    }

    /// Returns how the chart in a directory is related to the autoscaler's, if it is.
    pub(crate) fn chart_in(&self, directory: &Path) -> Option<ChartKind> {
        let metadata = self.get(&directory.join("Chart.yaml"))?;
        // A chart with `apiVersion: v1` lists its dependencies in a separate file.
        if let Some(requirements) = self.get(&directory.join("requirements.yaml"))
            && let Some(kind) = ChartKind::from_metadata(&requirements.source)
        {
            return Some(kind);
        }
        ChartKind::from_metadata(&metadata.source)
    }

    /// Returns whether the user has asked to leave out this file.
    pub(crate) fn is_excluded(&self, path: &Path) -> bool {
        if self.given.contains_key(path) {
            return false;
        }
        let Some(parent) = path.parent() else {
            return false;
        };
        // A listing omits every hidden entry, whether or not it is excluded.
        let is_left_out = if is_hidden(path) {
            let directory = self.searched_directory_of(path).unwrap_or(parent);
            self.file_system.excludes_entry(path, directory)
        } else {
            !self.list(parent).contains(path)
        };
        is_left_out && self.file_system.has(path)
    }

    /// Resolves a path that starts at the root of the repository that holds `from`. The root is
    /// taken to be the nearest directory above `from` in which the path exists.
    pub(crate) fn locate(&self, from: &Source, path: &str) -> Option<PathBuf> {
        for root in from.path()?.ancestors().skip(1) {
            let candidate = source::normalize_path(&root.join(path.trim_start_matches('/')));
            if root.parent().is_some() && self.has_match(&candidate) {
                return Some(candidate);
            }
        }
        None
    }

    /// Returns whether a path, which may have a placeholder, matches anything that exists.
    pub(crate) fn has_match(&self, pattern: &Path) -> bool {
        self.file_system.has(pattern) || !self.environments(pattern).is_empty()
    }

    /// Returns the files that match a path such as `values-{{ .Environment.Name }}.yaml`, by the
    /// name of their environment.
    pub(crate) fn environments(&self, pattern: &Path) -> BTreeMap<String, PathBuf> {
        let text = pattern.to_string_lossy();
        let Some((before, placeholder, after)) = heuristics::split_at_placeholder(&text) else {
            return BTreeMap::new();
        };
        let (directory, start) = before.rsplit_once('/').unwrap_or_default();
        let end = after.split('/').next().unwrap_or_default();
        let mut environments = BTreeMap::new();
        for entry in self.list(Path::new(directory)).iter() {
            let Some(name) = name_between(entry, start, end) else {
                continue;
            };
            let path = PathBuf::from(text.replace(placeholder, name));
            if self.file_system.has(&path) {
                environments.insert(name.to_owned(), path);
            }
        }
        environments
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn name_between<'a>(path: &'a Path, prefix: &str, suffix: &str) -> Option<&'a str> {
    let name = path.file_name()?.to_str()?;
    name.strip_prefix(prefix)?.strip_suffix(suffix)
}

/// Reads a file as one layer of Helm values, even if nothing in it shows that it is one.
pub(super) fn values_in(file: &Contents) -> Result<Values, Box<UncheckedFile>> {
    match (file.unchecked.first(), file.values.split_first()) {
        (Some(part), _) => Err(part.file.clone().into()),
        (None, Some((first, others))) => Ok(others.iter().fold(first.clone(), Values::merged_with)),
        (None, None) => Ok(Values::from_file(&file.source)),
    }
}
