//! Finds the values files that no release lists, and the base files under them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::names;
use super::stack::Stack;
use crate::formats::contents::Contents;
use crate::formats::installs::helm::ChartKind;
use crate::text::source::Provenance;
use crate::workspace::discovery::files::Files;

/// Merges the values files that the user named, in the order of the arguments. Returns `None`
/// unless one of them shows that they are for the autoscaler's chart.
pub(super) fn arguments(files: &Files, consumed: &BTreeSet<PathBuf>) -> Option<Stack> {
    let mut by_position = BTreeMap::new();
    for (path, file) in &files.given {
        if let Provenance::Argument { position, .. } = file.source.provenance
            && !consumed.contains(path)
            && (!file.values.is_empty() || file.is_named_but_unrecognized())
        {
            by_position.insert(position, file);
        }
    }
    if by_position.values().all(|file| file.values.is_empty()) {
        return None;
    }
    let mut layers = Vec::new();
    for file in by_position.into_values() {
        let layer = Stack::from_file(file);
        if !file.values.is_empty() || !layer.values.settings().is_empty() {
            layers.push(layer);
        }
    }
    layers.into_iter().reduce(|all, next| all.under(&next))
}

/// Returns each values file in the searched directories. That includes the other environments of
/// a base file, even if nothing in them shows that they are for the autoscaler.
pub(super) fn candidates(files: &Files, consumed: &BTreeSet<PathBuf>) -> BTreeMap<PathBuf, Stack> {
    let mut paths = BTreeSet::new();
    for (path, file) in &files.given {
        if !file.values.is_empty()
            && !consumed.contains(path)
            && !is_vendored_default(path, file, files)
        {
            paths.insert(path.clone());
        }
    }
    let mut others = other_environments(&paths, files);
    others.retain(|path| files.file_system.has(path) && !files.is_excluded(path));
    paths.extend(others);

    let mut candidates = BTreeMap::new();
    for path in paths {
        if let Some(file) = files.get(&path) {
            candidates.insert(path, Stack::from_file(&file));
        }
    }
    candidates
}

fn is_vendored_default(path: &Path, file: &Contents, files: &Files) -> bool {
    names::is_base(path)
        && file.values.iter().all(|values| values.is_nested.is_none())
        && path.parent().and_then(|chart| files.chart_in(chart)) == Some(ChartKind::Vendored)
}

/// Returns the paths at which the base files among `paths` may have further environments.
fn other_environments(paths: &BTreeSet<PathBuf>, files: &Files) -> BTreeSet<PathBuf> {
    let mut others = BTreeSet::new();
    // A set, so that a directory with many environments is listed once.
    let mut environment_directories = BTreeSet::new();
    for base in paths.iter().filter(|path| names::is_base(path)) {
        let Some(directory) = base.parent() else {
            continue;
        };
        for sibling in files.list(directory).iter() {
            if names::is_conventional_layer(sibling) {
                others.insert(sibling.clone());
            }
        }
        // If `prod/values.yaml` is layered on a base above it, then so is `dev/values.yaml`.
        if let Some(above) = directory.parent()
            && !bases(base, files).is_empty()
        {
            environment_directories.insert((above, names::file_name(base)));
        }
    }
    for (above, name) in environment_directories {
        others.extend(files.list(above).iter().map(|entry| entry.join(name)));
    }
    others
}

/// Returns the base files beside a file and in each directory above it, the outermost first.
pub(super) fn bases(path: &Path, files: &Files) -> Vec<PathBuf> {
    let mut bases = Vec::new();
    for directory in path.ancestors().skip(1) {
        let is_beside_environment = path.parent() == Some(directory) && names::is_environment(path);
        for name in names::BASES {
            let base = directory.join(name);
            let is_relevant =
                files.has_values_or_unchecked(&base) && files.given[&base].source.is_discovered();
            if base != path
                && (is_relevant || (is_beside_environment && files.list(directory).contains(&base)))
            {
                bases.push(base);
            }
        }
    }
    bases.reverse();
    bases
}
