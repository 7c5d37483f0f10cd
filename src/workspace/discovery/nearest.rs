//! Finds which of many files lie nearest to another in the directory tree.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::text::source::Source;

/// An index of the items of some list, each of which is in one or more files.
pub(super) struct Nearest {
    /// For each file and each directory, the ascending indices of the items in or under it.
    items_under: HashMap<PathBuf, Rc<[usize]>>,
}

impl Nearest {
    pub(super) fn new<'a>(files: impl IntoIterator<Item = (usize, &'a Source)>) -> Self {
        let mut items_under: HashMap<&Path, BTreeSet<usize>> = HashMap::new();
        for (item, source) in files {
            for ancestor in source.path().into_iter().flat_map(Path::ancestors) {
                // The directories above one that has the item already have it too.
                if !items_under.entry(ancestor).or_default().insert(item) {
                    break;
                }
            }
        }
        let items_under = items_under
            .into_iter()
            .map(|(path, items)| (path.to_owned(), items.into_iter().collect()))
            .collect();
        Self { items_under }
    }

    /// Returns the items whose paths have the longest prefix in common with that of `source`,
    /// together with that prefix.
    pub(super) fn around<'a>(&self, source: &'a Source) -> Option<(&Rc<[usize]>, &'a Path)> {
        let mut ancestors = source.path()?.ancestors();
        ancestors.find_map(|ancestor| Some((self.items_under.get(ancestor)?, ancestor)))
    }

    pub(super) fn to(&self, source: &Source) -> &[usize] {
        self.around(source).map_or(&[], |(items, _)| items)
    }
}
