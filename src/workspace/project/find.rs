//! Finds the project file that a command uses.

use std::path::{Path, PathBuf};

use super::file::FILE_NAME;
use crate::io::read::{self, STDIN};
use crate::io::walk::FileSystem;
use crate::text::diagnostic::{Diagnostic, Result};

const MISNAMED: &str = ".kops-priority.yml";

/// Where a project file is, and how it applies.
pub(crate) struct Location {
    /// The absolute path of the project file.
    pub path: PathBuf,
    /// Whether the command line leaves the choice of files to the entries.
    pub lists_files: bool,
}

/// Finds the project file for a command's paths and its `--config`.
pub(super) fn locate(
    paths: &[PathBuf],
    config: Option<&Path>,
    file_system: &dyn FileSystem,
) -> Result<Option<Location>> {
    if let Some(path) = config.map(read::absolute) {
        let lists_files = paths.is_empty() || only_path(paths).as_deref() == path.parent();
        return Ok(Some(Location { path, lists_files }));
    }
    if let Some(location) = in_only_path(paths, file_system)? {
        return Ok(Some(location));
    }
    let here = read::absolute(Path::new("."));
    // Without paths the file decides what is read and written, so outside a repository it has to be
    // right here.
    let path = if paths.is_empty() && repository_root(&here).is_none() {
        in_directory(&here, file_system)?
    } else {
        find_above(&here, file_system)?
    };
    Ok(path.map(|path| Location {
        path,
        lists_files: paths.is_empty(),
    }))
}

/// The project file in the directory that is a command's only path.
pub(crate) fn in_only_path(
    paths: &[PathBuf],
    file_system: &dyn FileSystem,
) -> Result<Option<Location>> {
    let Some(directory) = only_path(paths) else {
        return Ok(None);
    };
    Ok(in_directory(&directory, file_system)?.map(|path| Location {
        path,
        lists_files: true,
    }))
}

/// The nearest project file at or above an absolute path, without leaving its repository.
pub(crate) fn find_above(start: &Path, file_system: &dyn FileSystem) -> Result<Option<PathBuf>> {
    let root = repository_root(start);
    for directory in start.ancestors() {
        let found = in_directory(directory, file_system)?;
        if found.is_some() || Some(directory) == root {
            return Ok(found);
        }
    }
    Ok(None)
}

pub(crate) fn repository_root(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|directory| directory.join(".git").exists())
}

/// Fails if `directory` has a project file that ends in `.yml`. Ignoring its settings could put the
/// ConfigMap in the wrong namespace.
pub(crate) fn refuse_misnamed(directory: &Path, file_system: &dyn FileSystem) -> Result<()> {
    let path = directory.join(MISNAMED);
    if !file_system.has(&path) {
        return Ok(());
    }
    let name = read::display_name(&read::relative(&path));
    let error = Diagnostic::error(format!(
        "{name} is not read, because a project file must be named {FILE_NAME}"
    ));
    Err(error.help(format!("rename it to {FILE_NAME}")))
}

fn only_path(paths: &[PathBuf]) -> Option<PathBuf> {
    match paths {
        [only] if only != Path::new(STDIN) => Some(read::absolute(only)),
        _ => None,
    }
}

fn in_directory(directory: &Path, file_system: &dyn FileSystem) -> Result<Option<PathBuf>> {
    let path = directory.join(FILE_NAME);
    if file_system.has(&path) {
        return Ok(Some(path));
    }
    refuse_misnamed(directory, file_system)?;
    Ok(None)
}
