//! Replacing a file, so that it is either the old one or the new one, whatever happens.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::text::source;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

const SET_USER_ID: u32 = 0o4000;
const SET_GROUP_ID: u32 = 0o2000;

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
        self.temporary
            .persist(&self.target)
            .map_err(|error| error.error)
    }
}

pub fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    let target = follow_links(path)?;
    // A rename would replace even a read-only file, so ask for the right to write to it.
    let old = match File::options().write(true).open(&target) {
        Ok(old) => Some(old.metadata()?),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    // A replacement stays private until it has the old file's owner and mode. A new file gets the usual mode.
    let mode = if old.is_some() { 0o600 } else { 0o666 };
    let directory = target
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    // The name is hidden, so one that a kill leaves behind is never read as input.
    let mut temporary =
        tempfile::Builder::new()
            .prefix(".kops-priority-")
            .make_in(directory, |path| {
                File::options()
                    .write(true)
                    .create_new(true)
                    .mode(mode)
                    .open(path)
            })?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(old) = old {
        copy_owner_and_mode(&old, temporary.as_file())?;
    }
    temporary.as_file().sync_all()?;
    Ok(Staged {
        temporary: temporary.into_temp_path(),
        target,
    })
}

/// Like `sed -i`, this keeps as much of the ownership as the user is allowed to set, and does not fail over the rest.
fn copy_owner_and_mode(old: &Metadata, file: &File) -> io::Result<()> {
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
        let _ = fchown(file, None, Some(old.gid()));
    }
    // The mode comes last, because it depends on who owns the file, and `fchown` clears the set-ID bits.
    let new = file.metadata()?;
    let mut mode = old.mode();
    if new.uid() != old.uid() {
        mode &= !SET_USER_ID;
    }
    if new.gid() != old.gid() {
        mode = mode_for_another_group(mode);
    }
    file.set_permissions(Permissions::from_mode(mode))
}

/// A change of group moves users between "group" and "others", so both get only the access that both had.
fn mode_for_another_group(mode: u32) -> u32 {
    let shared = (mode >> 3) & mode & 0o7;
    (mode & !(SET_GROUP_ID | 0o77)) | (shared << 3) | shared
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
            let existing = rest
                .ancestors()
                .find(|ancestor| ancestor.exists())
                .unwrap_or(Path::new(""));
            let rest = source::normalized(rest.strip_prefix(existing).unwrap_or(&rest));
            return fs::metadata(existing).map(|found| Identity {
                existing: (found.dev(), found.ino()),
                rest,
            });
        }
        way = next;
    }
    fs::metadata(way).map(|found| Identity {
        existing: (found.dev(), found.ino()),
        rest: PathBuf::new(),
    })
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_group_gains_no_access() {
        for (old, new) in [
            (0o644, 0o644),
            (0o664, 0o644),
            (0o660, 0o600),
            (0o606, 0o600),
            (0o2775, 0o755),
        ] {
            assert_eq!(mode_for_another_group(old), new, "{old:o}");
        }
    }
}
