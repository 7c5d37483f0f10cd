//! Simplifies paths without accessing the file system.

use std::path::{Component, Path, PathBuf};

/// Removes each `.` from a path, and each `..` together with the name before it.
///
/// Symbolic links are not followed, so the path does not have to exist.
pub(crate) fn normalize_path(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => {
                result.pop();
            }
            other => result.push(other),
        }
    }
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_parent_component_cancels_only_a_name() {
        assert_eq!(normalize_path(Path::new("/a/./b/../c")), Path::new("/a/c"));
        assert_eq!(normalize_path(Path::new("a/../../b")), Path::new("../b"));
    }
}
