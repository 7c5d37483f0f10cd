//! The entry point of a walk: a tree of files on disk, with the rules for which of them to read.

use std::fs::{self, Metadata};
use std::io;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use super::excludes::{Excludes, discovered_provenance};
use super::file_system::FileSystem;
use super::filter::FileFilter;
use super::found_files::FoundFiles;
use super::ignore_files;
use super::reader::Reader;
use super::search::search_directory;
use crate::io::paths;
use crate::io::read::InputFile;
use crate::text::diagnostic::Result;
use crate::text::source::Provenance;

/// The work tree, or a copy of a git revision, as a source of input files.
pub struct FileTree {
    reader: Reader,
    excludes: Excludes,
}

impl FileTree {
    /// Creates a tree in which relative paths start from `root`. That is the empty path for the
    /// working directory itself, or the working directory's counterpart in a copy of a revision.
    ///
    /// This fails if one of the globs in `excludes` is invalid.
    pub fn new(root: PathBuf, excludes: &[String], filter: FileFilter) -> Result<Self> {
        Ok(Self {
            reader: Reader::new(root, filter),
            excludes: Excludes::new(excludes)?,
        })
    }

    /// Reads the files among `arguments`, and the wanted files in the directories among them.
    pub fn walk(&self, arguments: &[PathBuf]) -> Result<FoundFiles> {
        let mut found = FoundFiles::default();
        let mut directories = Vec::new();
        for (position, path) in arguments.iter().enumerate() {
            if !paths::is_stdin(path) && self.reader.location(path).is_dir() {
                directories.push(path);
                continue;
            }
            let provenance = Provenance::Argument {
                path: paths::absolute(path),
                position,
            };
            found.files.push(self.reader.read(path, provenance)?);
        }

        directories.sort();
        for directory in directories {
            search_directory(&self.reader, &self.excludes, directory, &mut found)?;
            found.directories.push(paths::absolute(directory));
        }

        found.files.retain(|file| !is_emptied_by_redirection(file));
        sort_and_deduplicate(&mut found.files);
        Ok(found)
    }

    /// Returns whether `--exclude` covers this absolute path, or a directory above it.
    pub fn is_excluded(&self, path: &Path) -> bool {
        let path = paths::relative(path);
        path.ancestors().any(|ancestor| {
            let is_directory = ancestor != path || ancestor.is_dir();
            self.excludes.matches(ancestor, Path::new(""), is_directory)
        })
    }
}

impl FileSystem for FileTree {
    fn read(&self, path: &Path) -> Option<InputFile> {
        let path = paths::relative(path);
        if !self.reader.location(&path).is_file() {
            return None;
        }
        let provenance = discovered_provenance(&path, Path::new(""));
        self.reader.read(&path, provenance).ok()
    }

    fn has(&self, path: &Path) -> bool {
        self.reader.location(&relative_from_dot(path)).exists()
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        let mut listed = Vec::new();
        // The walker could block forever on an ignore file that is not a regular file.
        if ignore_files::find_in_and_above(directory).is_err() {
            return listed;
        }

        let relative_directory = relative_from_dot(directory);
        let mut walker = ignore_files::walker(&self.reader.location(&relative_directory));
        walker.max_depth(Some(1));
        // The first entry is the directory itself.
        for entry in walker.build().flatten().skip(1) {
            let path = relative_directory.join(entry.file_name());
            let is_directory = entry.path().is_dir();
            if !self.excludes.matches(&path, Path::new("."), is_directory) {
                listed.push(directory.join(entry.file_name()));
            }
        }
        listed
    }

    fn excludes_entry(&self, path: &Path, named_directory: &Path) -> bool {
        let path = paths::relative(path);
        let named_directory = paths::relative(named_directory);
        let location = paths::absolute(&self.reader.location(&path));
        self.excludes
            .matches(&path, &named_directory, location.is_dir())
            || ignore_files::matches(&location)
    }
}

/// Returns a relative path that starts with `./`. Without that, the working directory itself would
/// be the empty path, which the operating system does not accept.
fn relative_from_dot(path: &Path) -> PathBuf {
    Path::new(".").join(paths::relative(path))
}

/// Sorts files by path and keeps one of each. A file that is both named and found counts as named.
fn sort_and_deduplicate(files: &mut Vec<InputFile>) {
    files.sort_by(|a, b| {
        let by_path = a.source.path().cmp(&b.source.path());
        by_path.then(a.source.is_discovered().cmp(&b.source.is_discovered()))
    });
    files.dedup_by(|a, b| a.source.path() == b.source.path());
}

/// Returns whether a file is empty because this program's output is redirected to it. In
/// `render . > FILE`, the shell truncates the file before the program starts.
fn is_emptied_by_redirection(file: &InputFile) -> bool {
    if !file.source.text.is_empty() {
        return false;
    }
    let Some(path) = file.source.path() else {
        return false;
    };
    let Ok(metadata) = fs::metadata(path) else {
        return false;
    };
    writes_to(io::stdout(), &metadata) || writes_to(io::stderr(), &metadata)
}

fn writes_to(stream: impl AsFd, file: &Metadata) -> bool {
    let Ok(descriptor) = stream.as_fd().try_clone_to_owned() else {
        return false;
    };
    let Ok(target) = fs::File::from(descriptor).metadata() else {
        return false;
    };
    target.dev() == file.dev() && target.ino() == file.ino()
}
