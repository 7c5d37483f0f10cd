//! Follows one overlay through the files that it includes, in the same order as kustomize.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::object::BuiltObject;
use super::{directories, edits, generators, patches, unchecked};
use crate::formats::contents::Contents;
use crate::formats::installs::helm;
use crate::formats::installs::overlay::Overlay;
use crate::model::autoscaler::Autoscaler;
use crate::model::unchecked::UncheckedFile;
use crate::text::limits;
use crate::text::source::{self, Located, Place, Source};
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
    in_progress: Vec<PathBuf>,
}

impl<'a> Build<'a> {
    /// Builds `root`. For Flux or Argo CD, `directory` is the one to deploy, if it was found.
    pub(super) fn run(root: &'a Overlay, directory: Option<&Path>, files: &'a Files<'a>) -> Self {
        let mut build = Self {
            files,
            root,
            is_plain_directory: false,
            objects: Vec::new(),
            unchecked: Vec::new(),
            sources: vec![Arc::clone(&root.place.source)],
            consumed: BTreeSet::new(),
            in_progress: Vec::new(),
        };
        let mut objects = Vec::new();
        if let Some(directory) = directory {
            build.add_deployed_directory(directory, &mut objects);
        }
        let own_directory = root.place.source.resolve_path("");
        build.apply(root, directory.unwrap_or(&own_directory), &mut objects);
        build.objects = objects;
        build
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

    /// Applies an overlay whose paths are relative to `directory`. A component receives the
    /// `objects` of the overlay that lists it, and any other kustomization starts with none.
    fn apply(&mut self, overlay: &Overlay, directory: &Path, objects: &mut Vec<BuiltObject>) {
        for entry in &overlay.resources {
            self.add_resource(overlay, entry, objects);
        }
        for generator in &overlay.generators {
            generators::apply(self, overlay, generator, objects);
        }
        if let Some(place) = &overlay.chart {
            self.add_unseen_autoscaler(overlay, place, "we do not follow `helmCharts`");
        }
        for entry in &overlay.components {
            self.apply_component(overlay, directory, entry, objects);
        }
        for patch in &overlay.patches {
            patches::examine_patch(self, overlay, patch, objects);
        }
        for plugin in &overlay.plugins {
            patches::examine_plugin(self, overlay, plugin, objects);
        }
        for field in &overlay.unknown_fields {
            let reason = unchecked::unknown_field(overlay, &field.place);
            self.mark_all_unchecked(objects, reason, field.names_autoscaler);
        }
        for object in objects {
            edits::apply(overlay, object);
        }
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

    /// Flux and Argo CD build a directory's kustomization, or else deploy each of its files.
    fn add_deployed_directory(&mut self, directory: &Path, objects: &mut Vec<BuiltObject>) {
        if let Some(path) = directories::kustomization_in(directory, self.files) {
            self.apply_kustomization(&path, objects);
            return;
        }
        self.is_plain_directory = true;
        let options = self.root.directory.as_ref();
        let is_recursive = options.is_some_and(|options| options.is_recursive);
        for path in directories::plain_files(directory, is_recursive, self.files) {
            self.add_file(&path, objects);
        }
    }

    fn add_resource(
        &mut self,
        overlay: &Overlay,
        entry: &Located<String>,
        objects: &mut Vec<BuiltObject>,
    ) {
        let path = entry.place.source.resolve_path(&entry.value);
        if let Some(kustomization) = directories::kustomization_in(&path, self.files) {
            let mut included = Vec::new();
            self.apply_kustomization(&kustomization, &mut included);
            objects.append(&mut included);
        } else if helm::is_autoscaler_chart(&entry.value) && !self.files.file_system.has(&path) {
            let reason = "this resource may hold the autoscaler, but it is not a local file";
            self.add_unseen_autoscaler(overlay, &entry.place, reason);
        } else {
            self.add_file(&path, objects);
        }
    }

    fn apply_component(
        &mut self,
        overlay: &Overlay,
        directory: &Path,
        entry: &Located<String>,
        objects: &mut Vec<BuiltObject>,
    ) {
        let path = source::normalize_path(&directory.join(&entry.value));
        if let Some(kustomization) = directories::kustomization_in(&path, self.files) {
            self.apply_kustomization(&kustomization, objects);
        } else if !directories::is_excluded(&path, self.files) {
            let reason = "this component is not a local directory with a kustomization, and it \
                          may change the ConfigMap or the autoscaler's flags";
            let reason = unchecked::report(overlay, &entry.place, reason);
            self.mark_all_unchecked(objects, reason, false);
        }
    }

    fn apply_kustomization(&mut self, path: &Path, objects: &mut Vec<BuiltObject>) {
        let is_cycle = self.in_progress.iter().any(|other| other == path);
        if is_cycle || self.in_progress.len() >= limits::DIRECTORY_DEPTH {
            return;
        }
        let Some(file) = self.read_objects(path) else {
            return;
        };
        self.in_progress.push(path.to_owned());
        for overlay in &file.overlays {
            self.apply(overlay, &file.source.resolve_path(""), objects);
        }
        self.in_progress.pop();
    }

    fn add_file(&mut self, path: &Path, objects: &mut Vec<BuiltObject>) {
        if self.files.may_be_ours(path)
            && let Some(file) = self.read_objects(path)
        {
            objects.extend(file.items.iter().cloned().map(BuiltObject::new));
        }
    }

    /// Reads a file of objects, and reports those that could not be parsed.
    fn read_objects(&mut self, path: &Path) -> Option<Rc<Contents>> {
        let file = self.read(path)?;
        for part in &file.unchecked {
            self.add_unchecked(part.file.clone());
        }
        Some(file)
    }

    /// Records that the build has an autoscaler whose settings are not known.
    fn add_unseen_autoscaler(&mut self, overlay: &Overlay, place: &Place, reason: &str) {
        let mut resource = Resource::of_unchecked(unchecked::report(overlay, place, reason));
        resource.autoscaler = Some(Located {
            value: Autoscaler::default(),
            place: place.clone(),
        });
        self.unchecked.push(resource);
    }
}
