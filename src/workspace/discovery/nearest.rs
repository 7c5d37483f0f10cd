//! Which of many files lie nearest to another in the directory tree.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::text::source::Source;

/// An index of some list, each of whose items is in one file or several.
pub(super) struct Nearest {
    /// For each file and each directory, the positions of the items in or under it, ascending.
    under: HashMap<PathBuf, Vec<usize>>,
}

impl Nearest {
    pub(crate) fn new<'a>(items: impl IntoIterator<Item = (usize, &'a Source)>) -> Self {
        let distinct: BTreeSet<(usize, &Path)> = items
            .into_iter()
            .filter_map(|(item, source)| Some((item, source.path()?)))
            .collect();
        let mut under: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (item, path) in distinct {
            for ancestor in path.ancestors() {
                let items = under.entry(ancestor.to_owned()).or_default();
                if items.last() != Some(&item) {
                    items.push(item);
                }
            }
        }
        Self { under }
    }

    /// The items that share the longest start of their path with `source`, and that start.
    pub(crate) fn around<'a>(&self, source: &'a Source) -> Option<(&[usize], &'a Path)> {
        source
            .path()?
            .ancestors()
            .find_map(|ancestor| Some((self.under.get(ancestor)?.as_slice(), ancestor)))
    }

    pub(crate) fn to(&self, source: &Source) -> &[usize] {
        self.around(source).map_or(&[], |(items, _)| items)
    }
}
