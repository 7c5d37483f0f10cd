//! Finds the directories that overlays refer to, and the files to deploy from them.

use std::path::{Path, PathBuf};

use crate::formats::installs::overlay::{self, Directory, Overlay};
use crate::workspace::discovery::files::Files;

/// Returns the directory that Flux or Argo CD deploys. A path with a placeholder gives one
/// directory for each environment, and a path that is not in this repository gives none.
pub(super) fn locate(overlay: &Overlay, directory: &Directory, files: &Files) -> Vec<PathBuf> {
    // A path that starts with a placeholder, or is the root itself, would fit any repository.
    let relative = directory.path.trim_start_matches(['.', '/']);
    if !relative.starts_with(char::is_alphanumeric) {
        return Vec::new();
    }
    let Some(path) = files.locate(&overlay.place.source, &directory.path) else {
        return Vec::new();
    };
    let environments = files.environments(&path);
    if environments.is_empty() {
        vec![path]
    } else {
        environments.into_values().collect()
    }
}

/// Returns the path of the kustomization file in a directory.
pub(super) fn kustomization_in(directory: &Path, files: &Files) -> Option<PathBuf> {
    overlay::FILE_NAMES
        .iter()
        .map(|name| directory.join(name))
        .find(|path| files.may_be_ours(path) && files.get(path).is_some())
}

/// Returns whether the user has excluded a directory or its kustomization file.
pub(super) fn is_excluded(directory: &Path, files: &Files) -> bool {
    overlay::FILE_NAMES
        .iter()
        .any(|name| files.is_excluded(&directory.join(name)))
        || files.is_excluded(directory)
}

/// Returns the relevant files that Flux or Argo CD deploys from a directory with no kustomization.
pub(super) fn plain_files(directory: &Path, is_recursive: bool, files: &Files) -> Vec<PathBuf> {
    let mut paths = Vec::new();
    for (path, file) in files.given.range(directory.to_owned()..) {
        if !path.starts_with(directory) {
            break;
        }
        let is_reached = is_recursive || path.parent() == Some(directory);
        if is_reached && !file.items.is_empty() && !belongs_to_tool(path, directory, files) {
            paths.push(path.clone());
        }
    }
    paths
}

/// Returns whether a file is part of a kustomization or a chart somewhere inside `top`.
fn belongs_to_tool(path: &Path, top: &Path, files: &Files) -> bool {
    let parents = path.ancestors().skip(1);
    for parent in parents.take_while(|parent| parent.starts_with(top)) {
        let mut names = overlay::FILE_NAMES.iter().chain(&["Chart.yaml"]);
        if names.any(|name| files.file_system.has(&parent.join(name))) {
            return true;
        }
    }
    false
}
