//! Collects the resources of every overlay, release and loose file.

use super::files::Files;
use super::parts::Resource;
use super::{builds, releases, stacks};
use crate::formats::contents::ConfigItem;
use crate::text::source::Source;
use std::path::Path;

/// `is_of_one_cluster` tells whether a file's path sets it apart as one cluster's.
pub(super) fn gather(files: &Files, is_of_one_cluster: &dyn Fn(&Source) -> bool) -> Vec<Resource> {
    let built = builds::resources(files);
    files.used.borrow_mut().extend(built.consumed);
    let mut parts = built.resources;
    let loose = || {
        files
            .given
            .iter()
            .filter(|(path, _)| files.is_loose(path) && !is_vendored_template(path, files))
    };
    let items: Vec<&ConfigItem> = loose().flat_map(|(_, file)| &file.items).collect();
    for item in items {
        parts.extend(
            releases::resources_of(item, files)
                .into_iter()
                .chain(builds::unlisted(item, files).map(Resource::of_gap)),
        );
    }
    // By now, the releases have taken their values files.
    parts.extend(
        loose()
            .flat_map(|(_, file)| &file.unchecked)
            .map(|part| Resource::of_gap(part.file.clone())),
    );
    parts
        .iter_mut()
        .filter_map(|part| part.gap.as_mut())
        .for_each(|gap| stacks::take_beneath(gap, files));
    parts.extend(stacks::parts(files, is_of_one_cluster));
    parts
}

fn is_vendored_template(path: &Path, files: &Files) -> bool {
    let templates = path
        .ancestors()
        .find(|ancestor| ancestor.ends_with("templates"));
    templates
        .and_then(Path::parent)
        .is_some_and(|chart| stacks::chart_in(chart, files) == Some(stacks::Chart::Vendored))
}
