//! Which values files go to Helm together, where no release lists them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::nearest::Nearest;
use crate::formats::helm::Values;
use crate::text::source::Provenance;

/// One cluster's values files, as the sets that Helm would get. `common` ones lie under all the rest.
pub(super) fn layered(files: Vec<Values>, common: Option<Values>) -> Vec<Values> {
    let (mut named, mut by_directory) =
        (BTreeMap::<usize, Vec<Values>>::new(), BTreeMap::<PathBuf, Vec<Values>>::new());
    for values in files {
        match &values.place.source.provenance {
            Provenance::Named { position, .. } => named.entry(*position).or_default().push(values),
            _ => by_directory.entry(values.place.source.resolve("")).or_default().push(values),
        }
    }

    // A directory's set lies on top of that of the nearest directory above it.
    let mut sets: BTreeMap<PathBuf, Vec<Values>> = BTreeMap::new();
    let mut bases = HashSet::new();
    for (directory, files) in by_directory {
        let above =
            directory.ancestors().find_map(|ancestor| sets.get_key_value(ancestor)).filter(|(_, sets)| sets.len() == 1);
        bases.extend(above.map(|(path, _)| path.clone()));
        let own = in_directory(&files, above.map(|(_, sets)| &sets[0]).or(common.as_ref()));
        sets.insert(directory, own);
    }
    let is_release = |directory: &PathBuf, set: &Values| set.has_priorities() || !bases.contains(directory);
    let mut all: Vec<Values> = sets
        .iter()
        .flat_map(|(directory, sets)| sets.iter().filter(|set| is_release(directory, set)))
        .cloned()
        .collect();
    if !named.is_empty() || all.is_empty() {
        all.extend(merged(common.iter().chain(named.values().flatten())));
    }
    with_expanders(all)
}

pub(super) fn merged<'a>(files: impl IntoIterator<Item = &'a Values>) -> Option<Values> {
    let mut files = files.into_iter();
    let first = files.next()?.clone();
    Some(files.fold(first, Values::overlaid))
}

/// `values.yaml` comes first. Other files that set the same thing are alternatives, such as one for
/// each environment, and each makes a set with the files that nothing contests.
fn in_directory(files: &[Values], above: Option<&Values>) -> Vec<Values> {
    let is_base =
        |values: &&Values| values.place.source.path().and_then(Path::file_stem).is_some_and(|stem| stem == "values");
    let (bases, others): (Vec<&Values>, Vec<&Values>) = files.iter().partition(is_base);
    let mut setters: HashMap<String, usize> = HashMap::new();
    others.iter().flat_map(|values| values.keys()).for_each(|key| *setters.entry(key).or_default() += 1);
    let (alternatives, uncontested): (Vec<&Values>, Vec<&Values>) =
        others.iter().partition(|values| values.keys().iter().any(|key| setters[key] > 1));

    let shared = merged(above.into_iter().chain(bases).chain(uncontested));
    if alternatives.is_empty() {
        return shared.into_iter().collect();
    }
    alternatives.into_iter().filter_map(|own| merged(shared.iter().chain([own]))).collect()
}

/// Priorities without an expander go with the nearest sets that have an expander and no priorities.
fn with_expanders(sets: Vec<Values>) -> Vec<Values> {
    let (lenders, others): (Vec<Values>, Vec<Values>) =
        sets.into_iter().partition(|set| set.has_expander() && !set.has_priorities());
    let nearest = Nearest::new(lenders.iter().map(|set| set.place.source.as_ref()).enumerate());
    let (mut all, mut lent) = (Vec::new(), HashSet::<usize>::new());
    for set in others {
        let own = if set.has_priorities() && !set.has_expander() { nearest.to(&set.place.source) } else { &[] };
        lent.extend(own);
        all.extend(own.iter().map(|&lender| lenders[lender].clone().overlaid(&set)));
        all.extend(own.is_empty().then_some(set));
    }
    all.extend(lenders.into_iter().enumerate().filter(|(index, _)| !lent.contains(index)).map(|(_, set)| set));
    all
}
