//! Replacing a file, so that it is either the old one or the new one, whatever happens.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::text::source;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// Is the file this text, to the byte?
pub fn holds(path: &Path, text: &str) -> bool {
    fs::read(path).is_ok_and(|old| old == text.as_bytes())
}

pub fn make_parents(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.commit()
}

/// New contents that lie beside their file. They are deleted unless they are committed.
pub struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        self.temporary.persist(&self.target).map_err(|error| error.error)
    }
}

pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    let target = follow_links(path)?;
    // A rename would replace even a read-only file, so ask for the right to write to it.
    let permissions = match File::options().write(true).open(&target) {
        Ok(old) => Some(old.metadata()?.permissions()),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // The name is hidden, so one that a kill leaves behind is never read as input. Opening it
    // ourselves gives a new file the usual mode.
    let directory = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let mut temporary =
        tempfile::Builder::new().prefix(".kops-priority-").make_in(directory, |path| File::create_new(path))?;
    permissions.map_or(Ok(()), |permissions| temporary.as_file().set_permissions(permissions))?;
    temporary.as_file_mut().write_all(bytes)?;
    temporary.as_file().sync_all()?;
    Ok(Staged { temporary: temporary.into_temp_path(), target })
}

/// Equal for two paths that lead to one file, even to one that is yet to be made.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity {
    /// The device and the inode of the file, or of the last directory on the way that exists.
    existing: (u64, u64),
    rest: PathBuf,
}

pub fn identity(path: &Path) -> io::Result<Identity> {
    let mut way = PathBuf::from(".");
    let mut parts = path.components();
    while let Some(part) = parts.next() {
        let next = follow_links(&way.join(part))?;
        if !next.exists() {
            let rest = next.join(parts.as_path());
            // A link may point into a directory that is yet to be made too.
            let existing = rest.ancestors().find(|ancestor| ancestor.exists()).unwrap_or(Path::new(""));
            let rest = source::normalised(rest.strip_prefix(existing).unwrap_or(&rest));
            return fs::metadata(existing).map(|found| Identity { existing: (found.dev(), found.ino()), rest });
        }
        way = next;
    }
    fs::metadata(way).map(|found| Identity { existing: (found.dev(), found.ino()), rest: PathBuf::new() })
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(target) => path = path.parent().unwrap_or(Path::new("")).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
