//! The repository as it was at a git revision.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::formats::file_filter;
use crate::io::read::{self, InputFile};
use crate::io::walk::{FileSystem, FileTree, FoundFiles};
use crate::text::diagnostic::Result;
use crate::workspace::git::Revision;
use crate::workspace::open::Workspace;
use crate::workspace::project;

/// The files of the base revision. A file that has not changed is read from the work tree, and any
/// other from a temporary copy of the revision.
pub(crate) struct BaseFiles<'a> {
    pub revision: &'a Revision,
    pub copy: FileTree,
    pub work_tree: &'a FileTree,
}

impl<'a> BaseFiles<'a> {
    pub(crate) fn new(
        revision: &'a Revision,
        workspace: &Workspace,
        work_tree: &'a FileTree,
    ) -> Result<Self> {
        let copy = workspace.tree_at(revision.path_in_copy(&read::absolute(Path::new("."))))?;
        Ok(Self {
            revision,
            copy,
            work_tree,
        })
    }

    /// The files that were under some paths, even if those paths have not been copied.
    pub(crate) fn walk(&self, paths: &[PathBuf]) -> Result<FoundFiles> {
        let existing: Vec<PathBuf> = paths.iter().filter(|path| path.exists()).cloned().collect();
        let current = project::walk_work_tree(&existing)?;
        let absolute: Vec<PathBuf> = paths.iter().map(|path| read::absolute(path)).collect();

        let mut candidates: BTreeSet<&Path> = current
            .files
            .iter()
            .filter_map(|file| file.source.path())
            .collect();
        for path in self.revision.changed_under(&absolute) {
            if file_filter::is_named_like_data(path) {
                candidates.insert(path);
            }
        }
        let files = candidates
            .into_iter()
            .filter_map(|path| self.read(path))
            .collect();
        Ok(FoundFiles {
            files,
            directories: current.directories,
            ..FoundFiles::default()
        })
    }
}

impl FileSystem for BaseFiles<'_> {
    fn read(&self, path: &Path) -> Option<InputFile> {
        if self.revision.is_unchanged(path) {
            return self.work_tree.read(path);
        }
        self.revision.copy_file(path).ok()?;
        self.copy.read(path)
    }

    fn has(&self, path: &Path) -> bool {
        self.revision.has_uncopied(path) || self.copy.has(path) || path.is_dir()
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        let mut paths = self.work_tree.list(directory);
        paths.retain(|path| self.has(path));
        let deleted = self
            .revision
            .uncopied_changes()
            .filter(|file| file.parent() == Some(directory) && !file.exists());
        paths.extend(deleted.cloned());
        paths.extend(self.copy.list(directory));
        paths
    }

    fn excludes_entry(&self, path: &Path, named_directory: &Path) -> bool {
        self.work_tree.excludes_entry(path, named_directory)
    }
}
