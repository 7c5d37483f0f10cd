//! Finds the values and releases that an unchecked file may override, so that they cause no
//! findings of their own.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::formats::file_names;
use crate::model::unchecked::UncheckedFile;
use crate::text::heuristics;
use crate::text::source::Source;
use crate::workspace::discovery::files::Files;
use crate::workspace::discovery::resource::Resource;

/// Adds to each unchecked file the values files that it may use, and returns all of their paths.
pub(super) fn attach(
    resources: &mut [Resource],
    files: &Files,
    consumed: &BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let mut attached = BTreeSet::new();
    for resource in resources {
        let Some(unchecked) = &mut resource.unchecked else {
            continue;
        };
        let mut layers = values_near(&unchecked.source, files, consumed);
        // A release with computed paths may use any of the values files around it.
        if !may_declare_release(&unchecked.source) {
            layers.retain(|layer| names_file(&unchecked.source, layer));
        }
        for source in &unchecked.affected_files {
            let near = values_near(source, files, consumed);
            layers.extend(near.into_iter().filter(|layer| names_file(source, layer)));
        }
        for layer in layers {
            if attached.insert(layer.path().map(PathBuf::from).unwrap_or_default()) {
                unchecked.affected_files.push(layer);
            }
        }
    }
    attached
}

/// Marks a release as not checked if unchecked Terraform code reads the file that declares it. That
/// file is then only data, to which the code may add any values.
pub(super) fn defer_to_reader(resource: Resource, unchecked: &[&UncheckedFile]) -> Resource {
    let Some(declaration) = resource.paths.first().cloned() else {
        return resource;
    };
    if !resource.is_chart() || is_terraform(&declaration) {
        return resource;
    }
    let Some(&reader) = unchecked
        .iter()
        .find(|file| reads(&file.source, &declaration))
    else {
        return resource;
    };
    let resource = Resource {
        unchecked: None,
        ..resource
    };
    resource.beneath(Some(reader.clone()), &[declaration])
}

fn reads(code: &Source, data: &Source) -> bool {
    is_terraform(code) && is_near(code, data) && names_file(code, data)
}

fn is_terraform(source: &Source) -> bool {
    source.path().is_some_and(file_names::is_terraform)
}

fn is_near(source: &Source, other: &Source) -> bool {
    let directory = source.resolve_path("");
    other.path().is_some_and(|path| path.starts_with(directory))
}

/// Returns the values files that are not consumed, in the directory of `source` or below it.
fn values_near(source: &Source, files: &Files, consumed: &BTreeSet<PathBuf>) -> Vec<Arc<Source>> {
    let mut found = Vec::new();
    if !source.is_discovered() {
        return found;
    }
    let directory = source.resolve_path("");
    for (path, file) in files.given.range(directory.clone()..) {
        if !path.starts_with(&directory) {
            break;
        }
        if !file.values.is_empty() && file.source.is_discovered() && !consumed.contains(path) {
            found.push(Arc::clone(&file.source));
        }
    }
    found
}

fn may_declare_release(source: &Source) -> bool {
    heuristics::content_lines(&source.text).any(|line| line.to_lowercase().contains("chart"))
}

/// Returns whether the text of `source` has the file name of `other`.
fn names_file(source: &Source, other: &Source) -> bool {
    let name = other.path().and_then(|path| path.file_name()?.to_str());
    name.is_some_and(|name| source.text.contains(name))
}
