//! Decides whether two paths lead to the same file, even if that file does not exist yet.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::paths::follow_links;
use crate::text::source;

/// A value that is equal for two paths that lead to the same file.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct FileIdentity {
    /// The device and inode of the file, or of the last directory on its path that exists.
    device: u64,
    inode: u64,
    /// The part of the path that does not exist yet.
    missing_part: PathBuf,
}

impl FileIdentity {
    fn new(existing: &Path, missing_part: PathBuf) -> io::Result<Self> {
        let metadata = fs::metadata(existing)?;
        Ok(Self {
            device: metadata.dev(),
            inode: metadata.ino(),
            missing_part,
        })
    }
}

/// Returns the identity of the file that writing to `path` would create or replace.
pub(crate) fn identity(path: &Path) -> io::Result<FileIdentity> {
    // `fs::canonicalize` fails on a missing file, so links are followed one component at a time.
    let mut resolved = PathBuf::from(".");
    let mut components = path.components();
    while let Some(component) = components.next() {
        resolved = follow_links(&resolved.join(component))?;
        if !resolved.exists() {
            return identity_of_missing(&resolved.join(components.as_path()));
        }
    }
    FileIdentity::new(&resolved, PathBuf::new())
}

/// Identifies a file that does not exist by its nearest existing ancestor and the rest of its path.
fn identity_of_missing(path: &Path) -> io::Result<FileIdentity> {
    // The caller may have followed a link into a directory that does not exist either, so the last
    // directory that it visited is not necessarily the nearest existing ancestor.
    let existing = path
        .ancestors()
        .find(|ancestor| ancestor.exists())
        .unwrap_or(Path::new(""));
    let missing_part = path.strip_prefix(existing).unwrap_or(path);
    FileIdentity::new(existing, source::normalize_path(missing_part))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_to_a_missing_file_has_that_files_identity() {
        let directory = tempfile::tempdir().unwrap();
        let file = directory.path().join("out/priorities.yaml");
        let other_file = directory.path().join("out/other.yaml");
        let link = directory.path().join("link.yaml");
        std::os::unix::fs::symlink("out/priorities.yaml", &link).unwrap();

        assert!(identity(&link).unwrap() == identity(&file).unwrap());
        assert!(identity(&link).unwrap() != identity(&other_file).unwrap());
    }
}
