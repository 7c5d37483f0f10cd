//! Which of many files lie nearest to another in the directory tree.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use crate::text::source::Source;

/// Things by number, each in one file or several.
pub(super) struct Nearest {
    /// For each file and each directory, the things in or under it, ascending.
    under: HashMap<PathBuf, Vec<usize>>,
}

impl Nearest {
    pub fn new<'a>(things: impl IntoIterator<Item = (usize, &'a Source)>) -> Self {
        let distinct: BTreeSet<(usize, &Path)> =
            things.into_iter().filter_map(|(thing, source)| Some((thing, source.path()?))).collect();
        let mut under: HashMap<PathBuf, Vec<usize>> = HashMap::new();
        for (thing, path) in distinct {
            for ancestor in path.ancestors() {
                let things = under.entry(ancestor.to_owned()).or_default();
                if things.last() != Some(&thing) {
                    things.push(thing);
                }
            }
        }
        Self { under }
    }

    /// The things that share the longest start of their path with `source`, and that start.
    pub fn around<'a>(&self, source: &'a Source) -> Option<(&[usize], &'a Path)> {
        source.path()?.ancestors().find_map(|ancestor| Some((self.under.get(ancestor)?.as_slice(), ancestor)))
    }

    pub fn to(&self, source: &Source) -> &[usize] {
        self.around(source).map_or(&[], |(things, _)| things)
    }
}
