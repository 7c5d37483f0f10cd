//! The values of each release, from the files that it lists.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::helm;
use crate::formats::contents::Contents;
use crate::formats::helm::{Release, Values, ValuesSource};
use crate::text::source::{self, Located, Span};

/// A release's values and its namespace.
type Installation = (Values, Option<Located<String>>);

/// All releases, and the files that are part of one.
pub(super) fn with_values(files: &[Contents]) -> (Vec<Installation>, HashSet<PathBuf>) {
    let values_of = |file: &Contents| {
        let values = helm::merged(&file.values).unwrap_or_else(|| Values::empty(file.source.place(Span::at(0))));
        Some((file.source.path()?.to_owned(), values))
    };
    let has_releases = files.iter().any(|file| !file.releases.is_empty());
    let readable: BTreeMap<PathBuf, Values> =
        files.iter().filter(|file| has_releases && file.is_whole).filter_map(values_of).collect();
    let (mut all, mut listed) = (Vec::new(), HashSet::new());
    for release in files.iter().flat_map(|file| &file.releases) {
        for environment in environments(release, &readable) {
            // The file of an environment tells which cluster this is for.
            let mut place = release.place.clone();
            let mut values = release.values(|source| {
                let (path, values) = paths(release, source).into_iter().find_map(|path| {
                    let Some(((before, after), name)) = around_placeholder(&path).zip(environment.as_deref()) else {
                        return readable.get_key_value(&path);
                    };
                    readable
                        .get_key_value(Path::new(&[before, name, after].concat()))
                        .inspect(|(_, own)| place = own.place.clone())
                })?;
                listed.insert(path.clone());
                Some(values)
            });
            values.place = place;
            all.push((values, release.namespace.clone()));
        }
    }
    (all, listed)
}

/// Where a values file may be, the likeliest first.
fn paths(release: &Release, values: &ValuesSource) -> Vec<PathBuf> {
    match values {
        ValuesSource::File(path) => vec![path.clone()],
        ValuesSource::InRepository(end) => {
            let tops = release.place.source.path().into_iter().flat_map(Path::ancestors);
            tops.map(|top| source::normalised(&top.join(end))).collect()
        }
        ValuesSource::Inline(_) => Vec::new(),
    }
}

/// A path such as `values-{{ .Environment.Name }}.yaml` makes a release for each values file that it fits.
/// A release with no such file has the one environment `None`.
fn environments(release: &Release, readable: &BTreeMap<PathBuf, Values>) -> BTreeSet<Option<String>> {
    let mut names = BTreeSet::new();
    for pattern in release.sources.iter().flat_map(|values| paths(release, values)) {
        let Some((before, after)) = around_placeholder(&pattern) else { continue };
        let fitting = readable.iter().filter(|(_, values)| !values.keys().is_empty());
        let middles = fitting.filter_map(|(path, _)| path.to_str()?.strip_prefix(before)?.strip_suffix(after));
        names.extend(middles.filter(|name| !name.contains('/')).map(|name| Some(name.to_owned())));
    }
    if names.is_empty() { BTreeSet::from([None]) } else { names }
}

fn around_placeholder(path: &Path) -> Option<(&str, &str)> {
    let (before, rest) = path.to_str()?.split_once("{{")?;
    Some((before, rest.split_once("}}")?.1))
}
