//! Reads and parses the files that may hold workloads, each of them once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::formats::installs::overlay;
use crate::formats::workloads::pod::{self, Contents};
use crate::io::read::InputFile;
use crate::io::walk::{FileSystem, FileTree};
use crate::text::diagnostic::{DiagnosticKind, Result, Severity};
use crate::text::source::Source;

/// The files under one path of `--pod`, and those that they refer to.
pub(super) struct Files<'a> {
    file_system: &'a dyn FileSystem,
    /// Knows which paths the user has excluded.
    work_tree: &'a FileTree,
    files: HashMap<PathBuf, Option<InputFile>>,
    contents: HashMap<PathBuf, Rc<Contents>>,
}

impl<'a> Files<'a> {
    pub(super) fn new(
        given: &[InputFile],
        file_system: &'a dyn FileSystem,
        work_tree: &'a FileTree,
    ) -> Self {
        let files = given
            .iter()
            .map(|file| (path_of(&file.source).to_owned(), Some(file.clone())))
            .collect();
        Self {
            file_system,
            work_tree,
            files,
            contents: HashMap::new(),
        }
    }

    pub(super) fn read(&mut self, path: &Path) -> Option<InputFile> {
        self.files
            .entry(path.to_owned())
            .or_insert_with(|| self.file_system.read(path))
            .clone()
    }

    pub(super) fn is_excluded(&self, path: &Path) -> bool {
        self.work_tree.is_excluded(path)
    }

    pub(super) fn kustomization_in(&mut self, directory: &Path) -> Option<InputFile> {
        overlay::FILE_NAMES
            .iter()
            .find_map(|name| self.read(&directory.join(name)))
    }

    pub(super) fn parse(&mut self, file: &InputFile) -> Result<Rc<Contents>> {
        let path = path_of(&file.source);
        if let Some(known) = self.contents.get(path) {
            return Ok(Rc::clone(known));
        }
        let contents = Rc::new(parse(file)?);
        self.contents.insert(path.to_owned(), Rc::clone(&contents));
        Ok(contents)
    }
}

pub(super) fn path_of(source: &Arc<Source>) -> &Path {
    source.path().expect("workloads are read from files")
}

pub(super) fn directory_of(source: &Arc<Source>) -> &Path {
    path_of(source).parent().unwrap_or(Path::new("/"))
}

fn parse(file: &InputFile) -> Result<Contents> {
    let source = &file.source;
    let result = match &file.read_error {
        Some(error) => Err(error.clone()),
        None => pod::read(source),
    };
    let error = match result {
        Err(error) if source.is_discovered() => error,
        result => return result,
    };

    // A broken file in a directory matters only if it is a kustomization, or has `containers` or
    // `initContainers`. Leaving out the first letter matches both.
    if !pod::is_kustomization(path_of(source)) && !source.text.contains("ontainers") {
        return Ok(Contents::default());
    }
    if error.kind == DiagnosticKind::Template {
        return Ok(Contents::unread(error.cap_severity(Severity::Warning)));
    }
    Err(error)
}
