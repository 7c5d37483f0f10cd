//! Reads `testdata/`, including the files that are not stored but listed in `testdata/copies.txt`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::project;

/// Maps the path of each file, as the tests see it, to the path at which its content is stored. Both are absolute.
type Index = BTreeMap<PathBuf, PathBuf>;

static INDEX: LazyLock<Index> = LazyLock::new(build_index);

/// Returns the content of a file. The path is relative to `testdata/`.
pub fn read(path: &str) -> String {
    match INDEX.get(&project("testdata").join(path)) {
        Some(stored) => super::read(stored),
        None => panic!("testdata/{path} does not exist"),
    }
}

/// Copies a file or directory of `testdata/`, given by its absolute path. Returns whether it exists.
pub fn copy(source: &Path, destination: &Path) -> bool {
    let files = relocate(&INDEX, source, destination);
    for (path, stored) in &files {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::copy(stored, path).unwrap();
    }
    !files.is_empty()
}

fn build_index() -> Index {
    let root = project("testdata");
    let mut index = Index::new();
    for path in snapbox::dir::Walk::new(&root) {
        let path = path.unwrap();
        if path.is_file() {
            index.insert(path.clone(), path);
        }
    }

    for line in super::read(root.join("copies.txt")).lines() {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let Some((copy, original)) = line.split_once(" = ") else {
            panic!("testdata/copies.txt: expected `COPY = ORIGINAL`, found `{line}`");
        };
        let files = relocate(&index, &root.join(original), &root.join(copy));
        assert!(
            !files.is_empty(),
            "testdata/copies.txt: {original} does not exist"
        );
        for (path, stored) in files {
            index.entry(path).or_insert(stored);
        }
    }
    index
}

/// Returns the entries at or below `source`, with the paths that they would have if it were moved to `destination`.
fn relocate(index: &Index, source: &Path, destination: &Path) -> Index {
    let mut relocated = Index::new();
    // Paths are sorted by component, so the files of a directory directly follow its own path.
    for (path, stored) in index.range(source.to_owned()..) {
        let Ok(relative) = path.strip_prefix(source) else {
            break;
        };
        // Unlike `join`, this adds no trailing slash when `source` is a file and `relative` is empty.
        let mut new_path = destination.to_owned();
        new_path.extend(relative);
        relocated.insert(new_path, stored.clone());
    }
    relocated
}
