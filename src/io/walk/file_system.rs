//! Access to the files that other files refer to, such as the base of a kustomization.

use std::path::{Path, PathBuf};

use crate::io::read::InputFile;

/// A view of files, such as the work tree, a git revision, or the work tree with pending edits.
/// All paths are absolute.
pub trait FileSystem {
    /// Reads a file. Returns `None` if there is no regular file at `path`, or it cannot be read.
    fn read(&self, path: &Path) -> Option<InputFile>;

    /// Returns whether a file or a directory exists at `path`.
    fn has(&self, path: &Path) -> bool;

    /// Returns the entries of a directory, except for those that are hidden or excluded.
    fn list(&self, directory: &Path) -> Vec<PathBuf>;

    /// Returns whether the user has excluded a file or a directory itself, regardless of the
    /// directories above it. A glob of `--exclude` may be relative to `named_directory`.
    fn excludes_entry(&self, path: &Path, named_directory: &Path) -> bool;
}
