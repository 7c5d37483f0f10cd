//! Collects the resources of every overlay, release and standalone file.
//!
//! This happens in stages. A stage *consumes* the files that it uses as part of something larger,
//! and later stages do not check those files by themselves.

mod unchecked_layers;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::files::Files;
use super::resource::Resource;
use super::{builds, releases, stacks};
use crate::formats::contents::Contents;
use crate::formats::installs::helm::{ChartKind, PRIORITIES_KEY};
use crate::text::source::Source;

#[derive(Default)]
pub(super) struct Gathered {
    pub resources: Vec<Resource>,
    /// The files that are part of a build or a release, and so are not checked by themselves.
    pub consumed: BTreeSet<PathBuf>,
}

impl Gathered {
    /// Adds the resources of a stage, and consumes the values files that they were made from.
    fn add(&mut self, resources: Vec<Resource>) {
        for resource in &resources {
            self.consumed.extend(resource.values_files.iter().cloned());
        }
        self.resources.extend(resources);
    }
}

/// `is_of_one_cluster` tells whether a file's path shows that it belongs to a single cluster.
pub(super) fn gather(files: &Files, is_of_one_cluster: &dyn Fn(&Source) -> bool) -> Gathered {
    let mut gathered = Gathered::default();

    // Kustomize builds consume the files that they list.
    let built = builds::resources(files);
    gathered.consumed = built.consumed;
    gathered.add(built.resources);

    // Releases consume their values files.
    gathered.add(standalone_objects(files, &gathered.consumed));

    // Files that cannot be checked consume the values files that they may override.
    gathered.add(unchecked_files(files, &gathered.consumed));
    let layers = unchecked_layers::attach(&mut gathered.resources, files, &gathered.consumed);
    gathered.consumed.extend(layers);

    // No release lists the remaining values files, so they are combined by convention.
    gathered.add(stacks::resources(
        files,
        &gathered.consumed,
        is_of_one_cluster,
    ));
    gathered
}

/// Returns the resources of the ConfigMaps, Deployments and releases that are in no build.
fn standalone_objects(files: &Files, consumed: &BTreeSet<PathBuf>) -> Vec<Resource> {
    let standalone = standalone_files(files, consumed);
    let mut unchecked = Vec::new();
    for file in &standalone {
        unchecked.extend(file.unchecked.iter().map(|part| &part.file));
    }

    let mut resources = Vec::new();
    for file in standalone {
        for item in &file.items {
            for resource in releases::resources_of(item, files) {
                resources.push(unchecked_layers::defer_to_reader(resource, &unchecked));
            }
            resources.extend(builds::unlisted(item, files).map(Resource::of_unchecked));
        }
    }
    resources
}

fn unchecked_files(files: &Files, consumed: &BTreeSet<PathBuf>) -> Vec<Resource> {
    let mut resources = Vec::new();
    for file in standalone_files(files, consumed) {
        for part in &file.unchecked {
            resources.push(Resource::of_unchecked(part.file.clone()));
        }
    }
    resources
}

fn standalone_files<'a>(files: &'a Files, consumed: &BTreeSet<PathBuf>) -> Vec<&'a Contents> {
    let mut standalone = Vec::new();
    for (path, file) in &files.given {
        if !consumed.contains(path) && !is_vendored_template(path, &file.source, files) {
            standalone.push(file.as_ref());
        }
    }
    standalone
}

/// Returns whether a file is a template of the autoscaler's own chart. What those render is
/// predicted from the values.
fn is_vendored_template(path: &Path, source: &Source, files: &Files) -> bool {
    let templates = path.ancestors().find(|above| above.ends_with("templates"));
    let Some(chart) = templates.and_then(Path::parent) else {
        return false;
    };
    // Priorities that do not come from the chart's value were added by the user.
    let has_own_priorities =
        source.text.contains("priorities:") && !source.text.contains(PRIORITIES_KEY);
    !has_own_priorities && files.chart_in(chart) == Some(ChartKind::Vendored)
}
