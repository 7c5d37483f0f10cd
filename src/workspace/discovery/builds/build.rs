//! The state of one build: the files that it has read, and what it has found in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::object::BuiltObject;
use crate::formats::contents::Contents;
use crate::formats::installs::overlay::Overlay;
use crate::model::unchecked::UncheckedFile;
use crate::text::limits;
use crate::text::source::Source;
use crate::workspace::discovery::files::Files;
use crate::workspace::discovery::resource::Resource;

/// What has been found by following an outermost overlay.
pub(super) struct Build<'a> {
    pub files: &'a Files<'a>,
    pub root: &'a Overlay,
    /// Whether the root deploys a directory that has no kustomization.
    pub is_plain_directory: bool,
    /// The finished objects. While the build runs, each overlay has a list of its own.
    pub objects: Vec<BuiltObject>,
    /// What could not be checked and is not tied to any of the objects.
    pub unchecked: Vec<Resource>,
    /// The files that have been read, starting with the root's.
    pub sources: Vec<Arc<Source>>,
    /// The paths of the files that the root includes.
    pub consumed: BTreeSet<PathBuf>,
    /// The kustomizations that are being followed, so that a cycle ends.
    pub in_progress: Vec<PathBuf>,
}

impl<'a> Build<'a> {
    pub(super) fn new(root: &'a Overlay, files: &'a Files<'a>) -> Self {
        Self {
            files,
            root,
            is_plain_directory: false,
            objects: Vec::new(),
            unchecked: Vec::new(),
            sources: vec![Arc::clone(&root.place.source)],
            consumed: BTreeSet::new(),
            in_progress: Vec::new(),
        }
    }

    /// Reads a file and records it as part of the build.
    pub(super) fn read(&mut self, path: &Path) -> Option<Rc<Contents>> {
        let file = self.files.get(path)?;
        self.consumed.insert(path.to_owned());
        if self.has_reached_file_limit() {
            return None;
        }
        self.sources.push(Arc::clone(&file.source));
        Some(file)
    }

    pub(super) fn has_reached_file_limit(&self) -> bool {
        self.sources.len() >= limits::FILES_PER_OVERLAY
    }

    pub(super) fn add_unchecked(&mut self, file: UncheckedFile) {
        self.unchecked.push(Resource::of_unchecked(file));
    }

    /// Marks every object as unchecked. If the cause `may_add_objects` that are relevant, it is
    /// reported even if none of these is.
    pub(super) fn mark_all_unchecked(
        &mut self,
        objects: &mut [BuiltObject],
        reason: UncheckedFile,
        may_add_objects: bool,
    ) {
        for object in objects {
            object.mark_unchecked(&reason);
        }
        if may_add_objects {
            self.add_unchecked(reason);
        }
    }
}
