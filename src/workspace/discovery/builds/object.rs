//! An object on its way through a build.

use crate::formats::contents::ConfigItem;
use crate::model::unchecked::UncheckedFile;

/// A ConfigMap, a Deployment or a release, with the edits that have been applied so far.
pub(super) struct BuiltObject {
    pub item: ConfigItem,
    /// The first thing that may have changed the object in a way that is not followed.
    pub unchecked: Option<UncheckedFile>,
    /// The names that it had before a prefix or a suffix was added. kustomize still accepts them.
    pub former_names: Vec<String>,
    /// The image references that a Deployment had before an entry of `images` changed them.
    pub former_images: Vec<String>,
}

impl BuiltObject {
    pub(super) fn new(item: ConfigItem) -> Self {
        Self {
            item,
            unchecked: None,
            former_names: Vec::new(),
            former_images: Vec::new(),
        }
    }

    /// Returns whether this is a ConfigMap or a Deployment that has this name or has had it.
    pub(super) fn has_name(&self, name: &str) -> bool {
        let current = match &self.item {
            ConfigItem::ConfigMap(configmap) => configmap.metadata().map(|data| &data.name.value),
            ConfigItem::Deployment(deployment) => Some(&deployment.name),
            ConfigItem::Release(_) => None,
        };
        self.former_names
            .iter()
            .chain(current)
            .any(|own| own == name)
    }

    /// Marks the object as unchecked, unless it already is for another reason.
    pub(super) fn mark_unchecked(&mut self, reason: &UncheckedFile) {
        self.unchecked.get_or_insert_with(|| reason.clone());
    }
}
