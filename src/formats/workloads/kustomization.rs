//! Reads what a kustomization means for workloads: which files it includes, and which of its
//! entries may add pods or change where they fit.

use super::patch::Patch;
use crate::formats::installs::overlay;
use crate::formats::object::Object;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

const PATCH_KEYS: [&str; 4] = [
    "patches",
    "patchesStrategicMerge",
    "patchesJson6902",
    "replacements",
];

pub(crate) struct Kustomization {
    /// The resources and components, as they are written.
    pub includes: Vec<Located<String>>,
    pub patches: Vec<Patch>,
    /// The entries of `helmCharts`.
    pub charts: Vec<Place>,
    /// The plugins under `generators` and `transformers`.
    pub plugins: Vec<Place>,
    /// Whether objects get a prefix or a suffix, so that a patch may know them by another name.
    pub renames_objects: bool,
}

/// Parses a kustomization file, or returns `None` for any other object.
pub(super) fn parse(object: Object) -> Option<Kustomization> {
    // Flux's Kustomization names a directory in a repository that may not be this one.
    let overlay = overlay::parse_kustomization(object).filter(|it| it.directory.is_none())?;
    let root = object.root;

    let mut includes = overlay.resources;
    includes.extend(overlay.components);

    let mut patches = Vec::new();
    for key in PATCH_KEYS {
        patches.extend(root.get(key).items().map(Patch::parse));
    }
    let mut plugins = Vec::new();
    for key in ["generators", "transformers"] {
        plugins.extend(root.get(key).items().map(Field::place));
    }
    Some(Kustomization {
        includes,
        patches,
        charts: root.get("helmCharts").items().map(Field::place).collect(),
        plugins,
        renames_objects: root.get("namePrefix").has_key() || root.get("nameSuffix").has_key(),
    })
}
