//! Replaces a file atomically, so that it has either its old or its new contents whatever happens.
//!
//! The new contents are first *staged* in a temporary file beside the target, and then *committed*
//! by renaming that file. A caller can stage several files before it commits any of them.

use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempPath};

pub(crate) use super::identity::{FileIdentity, identity};
use super::paths::follow_links;

/// The leading dot hides a temporary file, so one that a crash leaves behind is not read as input.
const TEMPORARY_PREFIX: &str = ".kops-priority-";

const OWNER_ONLY_MODE: u32 = 0o600;
/// The usual mode of a new file, before the umask is applied.
const NEW_FILE_MODE: u32 = 0o666;
const SET_USER_ID: u32 = 0o4000;
const SET_GROUP_ID: u32 = 0o2000;

/// Creates the directories that lead to a file.
pub(crate) fn create_parent_directories(path: &Path) -> io::Result<()> {
    match path.parent() {
        Some(parent) => fs::create_dir_all(parent),
        None => Ok(()),
    }
}

/// Creates or replaces a file atomically.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.commit()
}

/// New contents in a temporary file, which is deleted if this is dropped without being committed.
pub(crate) struct Staged {
    temporary: TempPath,
    target: PathBuf,
}

impl Staged {
    /// Moves the new contents into place.
    pub(crate) fn commit(self) -> io::Result<()> {
        self.temporary
            .persist(&self.target)
            .map_err(|failure| failure.error)
    }
}

/// Writes the new contents for `path` to disk, without changing that file yet. If `path` is a
/// symbolic link, the link is kept and its target is what gets replaced.
pub(crate) fn stage(path: &Path, bytes: &[u8]) -> io::Result<Staged> {
    let target = follow_links(path)?;
    let old = metadata_if_writable(&target)?;

    // A replacement stays private until it has the owner and the mode of the old file.
    let mode = match old {
        Some(_) => OWNER_ONLY_MODE,
        None => NEW_FILE_MODE,
    };
    let mut temporary = create_temporary_beside(&target, mode)?;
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

/// Returns a file's metadata, or `None` if it does not exist. A file that the user may not write
/// to is an error, because a rename would replace it regardless.
fn metadata_if_writable(path: &Path) -> io::Result<Option<Metadata>> {
    match File::options().write(true).open(path) {
        Ok(file) => Ok(Some(file.metadata()?)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// A rename is atomic only within one file system, so the file is created in the same directory.
fn create_temporary_beside(target: &Path, mode: u32) -> io::Result<NamedTempFile> {
    let directory = match target.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    };
    let mut options = File::options();
    options.write(true).create_new(true).mode(mode);
    tempfile::Builder::new()
        .prefix(TEMPORARY_PREFIX)
        .make_in(directory, |path| options.open(path))
}

/// Like `sed -i`, this keeps as much of the ownership as the user is allowed to set, and does not
/// fail over the rest.
fn copy_owner_and_mode(old: &Metadata, file: &File) -> io::Result<()> {
    if fchown(file, Some(old.uid()), Some(old.gid())).is_err() {
        let _ = fchown(file, None, Some(old.gid()));
    }

    // The mode comes last, because it depends on who owns the file, and because `fchown` clears
    // the set-ID bits.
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

/// A change of group moves users between "group" and "others", so both classes get only the access
/// that both had.
fn mode_for_another_group(mode: u32) -> u32 {
    let group_access = (mode >> 3) & 0o7;
    let others_access = mode & 0o7;
    let shared_access = group_access & others_access;
    let unaffected_bits = mode & !(SET_GROUP_ID | 0o77);
    unaffected_bits | (shared_access << 3) | shared_access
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
