//! Paths to the list of files in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::read::{File, STDIN, unreadable};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;

/// Every file under `paths`, once each, in an order that does not depend on theirs.
pub fn walk(paths: &[PathBuf], warnings: &mut Vec<Diagnostic>) -> Result<Vec<File>> {
    let mut walk = Walk { files: Vec::new(), seen: HashSet::new(), warnings };
    let mut paths: Vec<&Path> = paths.iter().map(PathBuf::as_path).collect();
    paths.sort();
    // Named files go first, so that one that is also in a named directory still counts as named.
    let (directories, files): (Vec<&Path>, Vec<&Path>) =
        paths.iter().partition(|&&path| path != Path::new(STDIN) && path.is_dir());
    for path in files {
        walk.file(path, true);
    }
    for path in directories {
        walk.directory(path, 0)?;
    }
    walk.files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(walk.files)
}

struct Walk<'a> {
    files: Vec<File>,
    seen: HashSet<PathBuf>,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Walk<'_> {
    /// False for a second way to the same place, which also ends symlink loops.
    fn is_new(&mut self, path: &Path) -> bool {
        self.seen.insert(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))
    }

    fn file(&mut self, path: &Path, named: bool) {
        if self.is_new(path) {
            self.files.push(File { path: path.to_owned(), named });
        }
    }

    fn directory(&mut self, path: &Path, depth: usize) -> Result<()> {
        if depth > limits::DIRECTORY_DEPTH {
            let message =
                format!("{} is deeper than the limit of {} directories", path.display(), limits::DIRECTORY_DEPTH);
            return Err(Diagnostic::error(message).help("name the directory that holds the manifests"));
        }
        if !self.is_new(path) {
            return Ok(());
        }
        for entry in entries(path).map_err(|error| unreadable(path, &error))? {
            match fs::metadata(&entry) {
                Ok(kind) if kind.is_dir() => self.directory(&entry, depth + 1)?,
                Ok(kind) if kind.is_file() => self.file(&entry, false),
                // Opening a pipe or a device could wait for ever.
                Ok(_) => {}
                Err(error) if entry.is_symlink() => {
                    self.warnings
                        .push(Diagnostic::warning(format!("skipped the broken link {}: {error}", entry.display())));
                }
                Err(error) => return Err(unreadable(&entry, &error)),
            }
        }
        Ok(())
    }
}

/// The entries of a directory that count, sorted.
fn entries(directory: &Path) -> io::Result<Vec<PathBuf>> {
    let mut names = fs::read_dir(directory)?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    names.retain(|name| !name.as_encoded_bytes().starts_with(b"."));
    // A state store also holds completed specs, backups and addons, which repeat the manifests.
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    if directory.join("config").is_file() && (has("instancegroup") || has("cluster-completed.spec")) {
        names.retain(|name| name == "config" || name == "instancegroup");
    }
    names.sort();
    Ok(names.iter().map(|name| directory.join(name)).collect())
}
