//! The files that were given, and on demand those that they point to.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::formats::contents::Contents;
use crate::formats::installs::helm::Values;
use crate::io::walk::FileSystem;
use crate::model::unchecked::UncheckedFile;
use crate::text::heuristics;
use crate::text::source::{self, Source};

pub(super) struct Files<'a> {
    pub given: BTreeMap<PathBuf, Rc<Contents>>,
    /// Every file of ours in these is among the given ones.
    pub directories: &'a [PathBuf],
    pub file_system: &'a dyn FileSystem,
    pub read: RefCell<HashMap<PathBuf, Option<Rc<Contents>>>>,
    pub listings: RefCell<HashMap<PathBuf, Rc<BTreeSet<PathBuf>>>>,
    /// Those that are part of a build or a release, and so are not judged by themselves.
    pub used: RefCell<HashSet<PathBuf>>,
}

impl Files<'_> {
    pub(crate) fn get(&self, path: &Path) -> Option<Rc<Contents>> {
        let read = || {
            self.file_system
                .read(path)
                .map(|file| Rc::new(Contents::read(file)))
        };
        self.given.get(path).cloned().or_else(|| {
            self.read
                .borrow_mut()
                .entry(path.to_owned())
                .or_insert_with(read)
                .clone()
        })
    }

    /// The same, for a file that becomes part of something.
    pub(crate) fn take(&self, path: &Path) -> Option<Rc<Contents>> {
        self.used.borrow_mut().insert(path.to_owned());
        self.get(path)
    }

    /// Spares us reading again what the walk has found to be unrelated.
    pub(crate) fn may_be_ours(&self, path: &Path) -> bool {
        self.given.contains_key(path)
            || !self
                .directories
                .iter()
                .any(|directory| path.starts_with(directory))
    }

    pub(crate) fn is_loose(&self, path: &Path) -> bool {
        !self.used.borrow().contains(path)
    }

    pub(crate) fn list(&self, directory: &Path) -> Rc<BTreeSet<PathBuf>> {
        let list = || Rc::new(self.file_system.list(directory).into_iter().collect());
        Rc::clone(
            self.listings
                .borrow_mut()
                .entry(directory.to_owned())
                .or_insert_with(list),
        )
    }

    /// Has the user asked us to leave it out?
    pub(crate) fn is_excluded(&self, path: &Path) -> bool {
        let is_listed = path
            .parent()
            .is_some_and(|parent| self.list(parent).contains(path));
        !self.given.contains_key(path) && !is_listed && self.file_system.has(path)
    }

    /// A path from the top of the repository that holds `from`: the nearest directory above it where it leads to
    /// something.
    pub(crate) fn locate(&self, from: &Source, path: &str) -> Option<PathBuf> {
        let tops = from
            .path()?
            .ancestors()
            .skip(1)
            .filter(|top| top.parent().is_some());
        let mut candidates =
            tops.map(|top| source::normalize_path(&top.join(path.trim_start_matches('/'))));
        candidates.find(|candidate| {
            self.file_system.has(candidate) || !self.environments(candidate).is_empty()
        })
    }

    /// The paths that one such as `values-{{ .Environment.Name }}.yaml` stands for, by the name of the environment.
    pub(crate) fn environments(&self, pattern: &Path) -> BTreeMap<String, PathBuf> {
        let text = pattern.to_string_lossy();
        let Some((before, placeholder, after)) = heuristics::split_at_placeholder(&text) else {
            return BTreeMap::new();
        };
        let (directory, start) = before.rsplit_once('/').unwrap_or_default();
        let end = after.split('/').next().unwrap_or_default();
        let environment = |entry: &PathBuf| {
            let name = entry
                .file_name()?
                .to_str()?
                .strip_prefix(start)?
                .strip_suffix(end)?;
            let path = PathBuf::from(text.replace(placeholder, name));
            self.file_system.has(&path).then(|| (name.to_owned(), path))
        };
        self.list(Path::new(directory))
            .iter()
            .filter_map(environment)
            .collect()
    }
}

/// A file as one layer of Helm values, whatever else it may be.
pub(super) fn values_in(file: &Contents) -> Result<Values, Box<UncheckedFile>> {
    match (file.unchecked.first(), file.values.split_first()) {
        (Some(part), _) => Err(part.file.clone().into()),
        (None, Some((first, others))) => Ok(others.iter().fold(first.clone(), Values::merged_with)),
        (None, None) => Ok(Values::from_file(&file.source)),
    }
}
