//! Follows files that have been moved into the paths under review.
//!
//! Such a file would look new, because the revision has nothing at its path. Its old contents are
//! therefore listed under its new path too, so that the two versions are compared.

use std::path::{Path, PathBuf};

use super::listing::{Listing, Rename, is_under};

/// Adds an entry at the new path of each file that was moved into `paths` from elsewhere.
pub(super) fn follow(listing: &mut Listing, paths: &[PathBuf]) {
    for rename in moves_into(listing, paths) {
        if let Some(entry) = listing.entries.get(&rename.old).cloned() {
            listing.entries.insert(rename.new.clone(), entry);
        }
        listing.changed.insert(rename.new.clone());
        listing.renames.push(rename);
    }
}

fn moves_into(listing: &Listing, paths: &[PathBuf]) -> Vec<Rename> {
    let mut moves = Vec::new();
    for rename in &listing.renames {
        if is_under(&rename.new, paths) && !is_under(&rename.old, paths) {
            moves.push(rename.clone());
        }
    }

    // Git detects renames of files only. If a whole directory was moved and some of its files were
    // deleted on the way, those have to be followed as well, or their deletion would go unnoticed.
    for directory in paths.iter().filter(|path| path.is_dir()) {
        let Some(old_directory) = find_old_directory(directory, &moves) else {
            continue;
        };
        for old_path in listing.entries.keys() {
            if let Ok(relative_path) = old_path.strip_prefix(&old_directory) {
                moves.push(Rename {
                    old: old_path.clone(),
                    new: directory.join(relative_path),
                });
            }
        }
    }
    moves
}

/// Returns the path that `directory` had in the revision, if one of `moves` shows that it was moved
/// as a whole and nothing is left at the old path.
fn find_old_directory(directory: &Path, moves: &[Rename]) -> Option<PathBuf> {
    moves
        .iter()
        .filter_map(|rename| implied_old_directory(directory, rename))
        .find(|old_directory| !old_directory.exists())
        .map(Path::to_owned)
}

/// If moving some directory to `directory` would explain `rename`, returns that other directory.
fn implied_old_directory<'a>(directory: &Path, rename: &'a Rename) -> Option<&'a Path> {
    let relative_path = rename.new.strip_prefix(directory).ok()?;
    if !rename.old.ends_with(relative_path) {
        return None;
    }
    let depth = relative_path.iter().count();
    rename.old.ancestors().nth(depth)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_directory_has_moved_if_a_file_kept_its_relative_path() {
        let directory = Path::new("/repo/prod");
        let mut rename = Rename {
            old: "/repo/clusters/live/groups/spot.yaml".into(),
            new: "/repo/prod/groups/spot.yaml".into(),
        };
        assert_eq!(
            implied_old_directory(directory, &rename),
            Some(Path::new("/repo/clusters/live"))
        );

        rename.new = "/repo/prod/groups/renamed.yaml".into();
        assert_eq!(implied_old_directory(directory, &rename), None);
    }
}
