//! Parses one input file into everything that it says about node groups and the autoscaler.
//!
//! [`Contents::read`] splits a file into objects and tries each [`Format`] on every object. The
//! parsers return values and know nothing of this module; `Contents::add_as` collects them.
//!
//! Reading never fails. An object or a file that cannot be parsed is recorded as *unchecked*, so
//! that it is not mistaken for one that is absent. A problem that does not prevent parsing is
//! recorded as a *notice*.

use std::path::Path;
use std::sync::Arc;

use super::configmaps::{bare, configmap};
use super::format::Format;
use super::installs::helm::{self, Values};
pub(crate) use super::installs::item::ConfigItem;
use super::installs::overlay::{self, Overlay};
use super::installs::terraform::{self, BlockContent};
use super::installs::{deployment, mentions};
use super::manifests::{hypershift, kops};
use super::object::Object;
use super::state::describe;
use super::{
    cluster_names, document, duplicate_keys, file_names, locked_file, notices, parse_error,
    template, unreadable,
};
use crate::io::read::InputFile;
use crate::model::autoscaler::Layer;
use crate::model::configmap::ConfigMap;
use crate::model::unchecked::{Scope, UncheckedFile};
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::text::diagnostic_limit::BoundedDiagnostics;
use crate::text::heuristics;
use crate::text::source::Source;
use crate::text::yaml::Field;

/// Everything relevant in one file.
pub(crate) struct Contents {
    pub source: Arc<Source>,
    /// Whether `source` has the file's real and complete text. It does not if the file is locked,
    /// too large or not decodable.
    pub has_complete_text: bool,
    pub kops: kops::Manifests,
    pub hypershift: hypershift::Manifests,
    pub items: Vec<ConfigItem>,
    pub overlays: Vec<Overlay>,
    /// The documents that are Helm values. Values written inside a release are in `items`.
    pub values: Vec<Values>,
    pub unchecked: Vec<UncheckedPart>,
    /// Reports of things that kops, kubectl or this program does not read as the author meant.
    pub notices: Vec<Diagnostic>,
}

/// An object, a block or a whole file that could not be checked.
pub(crate) struct UncheckedPart {
    pub file: UncheckedFile,
    /// The clusters that it names. The list is empty if its cluster is unknown.
    pub cluster_names: Vec<String>,
}

impl Contents {
    pub(crate) fn empty(source: &Arc<Source>) -> Self {
        Self {
            source: Arc::clone(source),
            has_complete_text: true,
            kops: kops::Manifests::default(),
            hypershift: hypershift::Manifests::default(),
            items: Vec::new(),
            overlays: Vec::new(),
            values: Vec::new(),
            unchecked: Vec::new(),
            notices: Vec::new(),
        }
    }

    /// Parses a file in any supported format.
    pub(crate) fn read(file: InputFile) -> Self {
        let source = &file.source;
        if let Some(error) = locked_file::error_if_locked(source) {
            return Self::locked(source, error);
        }
        if let Some(error) = file.read_error {
            return Self {
                has_complete_text: false,
                ..Self::unreadable(source, error)
            };
        }
        Self::parse(source).unwrap_or_else(|error| Self::unreadable(source, error))
    }

    /// Returns what the file is about, or `None` if nothing in it is known to be relevant.
    ///
    /// Manifests take precedence in a file that also has configuration.
    pub(crate) fn scope(&self) -> Option<Scope> {
        if self.manifest_count() > 0 || self.has_unchecked_manifest() {
            return Some(Scope::Manifests);
        }
        let has_configuration = self.items.iter().any(ConfigItem::is_known_to_be_relevant)
            || !self.values.is_empty()
            || !self.unchecked.is_empty();
        has_configuration.then_some(Scope::Configuration)
    }

    /// Returns how many manifests, items, overlays and sets of values were parsed.
    pub(crate) fn resource_count(&self) -> usize {
        self.manifest_count() + self.items.len() + self.overlays.len() + self.values.len()
    }

    /// Returns whether the user named this file although nothing in it was recognized.
    pub(crate) fn is_named_but_unrecognized(&self) -> bool {
        self.notices
            .iter()
            .any(|notice| notice.kind == DiagnosticKind::NothingRead)
    }

    fn manifest_count(&self) -> usize {
        let kops = self.kops.clusters.len() + self.kops.groups.len();
        let hypershift = self.hypershift.clusters.len() + self.hypershift.pools.len();
        kops + hypershift
    }

    fn has_unchecked_manifest(&self) -> bool {
        self.unchecked
            .iter()
            .any(|part| part.file.scope == Scope::Manifests)
    }

    fn locked(source: &Arc<Source>, error: Diagnostic) -> Self {
        let mut contents = Self::empty(source);
        contents.has_complete_text = false;
        // Whether a locked file in a directory matters depends on its neighbors, so that decision
        // is left to discovery.
        if !source.is_discovered() {
            contents.add_unchecked(UncheckedFile::from_error(source, error, Scope::Manifests));
        }
        contents
    }

    fn unreadable(source: &Arc<Source>, error: Diagnostic) -> Self {
        let mut contents = Self::empty(source);
        if let Some(file) = unreadable::to_unchecked(source, error) {
            contents.unchecked.push(UncheckedPart {
                file,
                cluster_names: cluster_names::cluster_names_in_text(&source.text),
            });
        }
        contents
    }

    /// Fails only if the file as a whole cannot be parsed.
    fn parse(source: &Arc<Source>) -> Result<Self> {
        let path = source.path().unwrap_or(Path::new(""));
        if file_names::is_terraform(path) {
            return Self::from_terraform(source);
        }
        if let Some(mut described) = describe::read(source) {
            described.retain(ConfigMap::is_priority_configmap);
            return Ok(Self::from_configmaps(source, described));
        }
        let may_be_payload = !source.is_discovered() || file_names::is_named_like_payload(path);
        if may_be_payload && let Some(payload) = bare::read(source) {
            return Ok(Self::from_configmaps(source, vec![payload]));
        }
        template::parse_or_mask(&source.text, |text| Self::from_documents(source, text))
            .or_else(|error| Self::from_manifest_template(source).ok_or(error))
    }

    /// Parses a Go template of manifests, provided that no action can change the ConfigMap.
    fn from_manifest_template(source: &Arc<Source>) -> Option<Self> {
        let action = template::first_action(&source.text)?;
        let masked = template::mask_values(&source.text)?;
        let mut contents = Self::from_documents(source, &masked).ok()?;
        if contents.manifest_count() == 0 || !contents.unchecked.is_empty() {
            return None;
        }
        let error = heuristics::unrendered_template_error(source.place_of(action));
        for cluster in &mut contents.kops.clusters {
            cluster.mark_as_template(&error);
        }
        for group in &mut contents.kops.groups {
            group.mark_as_template(&error);
        }
        for cluster in &mut contents.hypershift.clusters {
            cluster.mark_as_template(&error);
        }
        for pool in &mut contents.hypershift.pools {
            pool.mark_as_template(&error);
        }
        Some(contents)
    }

    fn from_configmaps(source: &Arc<Source>, configmaps: Vec<ConfigMap>) -> Self {
        Self {
            items: configmaps.into_iter().map(ConfigItem::ConfigMap).collect(),
            ..Self::empty(source)
        }
    }

    /// Parses `text`, which is the text of `source` or a masked copy of it, as YAML or JSON.
    fn from_documents(source: &Arc<Source>, text: &str) -> Result<Self> {
        let mut contents = Self::empty(source);
        let mut kept_notices = Vec::new();
        let mut limit = BoundedDiagnostics::default();
        let mut has_objects = false;
        for (index, document) in document::documents_from_text(source, text).enumerate() {
            let document = document?;
            for object in Object::from_document(document.root())? {
                has_objects |= !object.kind.is_empty();
                if index > 0
                    && kops::is_manifest(object)
                    && let Some(marker) = document.marker()
                {
                    let warning = notices::separator_ignored_by_kops(source, marker);
                    contents.notices.extend(warning);
                }
                contents.add_object(object);
                // The limit is applied after each object, so that notices cannot pile up.
                for notice in contents.notices.drain(..) {
                    if is_exempt_from_limit(&notice) || limit.admit(&notice) {
                        kept_notices.push(notice);
                    }
                }
            }
        }
        kept_notices.extend(limit.into_summaries());
        contents.notices = kept_notices;

        if !source.is_discovered() && !has_objects && contents.is_empty() {
            contents.notices.push(notices::nothing_read(source));
        }
        Ok(contents)
    }

    fn is_empty(&self) -> bool {
        self.scope().is_none() && self.overlays.is_empty() && self.notices.is_empty()
    }

    fn from_terraform(source: &Arc<Source>) -> Result<Self> {
        let file = terraform::parse(source)?;
        let mut contents = Self::empty(source);
        let mut unrecognized = file.attributes;
        for block in file.blocks {
            match contents.add_terraform_block(block.content) {
                Ok(true) => {}
                Ok(false) => unrecognized.push(block.place),
                Err(error) => {
                    let unchecked = parse_error::to_unchecked(source, error, Scope::Configuration);
                    contents.add_unchecked(unchecked);
                }
            }
        }
        let mentions = unrecognized.iter().filter_map(terraform::find_mention);
        for unchecked in mentions.chain(file.kops_cluster) {
            contents.add_unchecked(unchecked);
        }
        Ok(contents)
    }

    /// Adds what a block defines, and returns whether any of it was recognized.
    fn add_terraform_block(&mut self, content: BlockContent) -> Result<bool> {
        match content {
            BlockContent::Release(release) => {
                let is_recognized = release.is_known_autoscaler;
                self.items.push(ConfigItem::Release(*release));
                Ok(is_recognized)
            }
            BlockContent::Documents(documents) => {
                let source = Arc::clone(&self.source);
                let count_before = self.items.len() + self.unchecked.len();
                for document in &documents {
                    for object in Object::from_document(Field::root(&source, document))? {
                        self.add_object(object);
                    }
                }
                Ok(self.items.len() + self.unchecked.len() > count_before)
            }
            BlockContent::Unrelated => Ok(false),
            BlockContent::Invalid(error) => Err(error),
        }
    }

    /// Tries each format on an object until one claims it. An error affects only this object.
    fn add_object(&mut self, object: Object) {
        for format in Format::ALL {
            match self.add_as(format, object) {
                Ok(false) => continue,
                Ok(true) => self.check_duplicate_keys(object, format.scope()),
                Err(error) => self.unchecked.push(UncheckedPart {
                    file: parse_error::to_unchecked(&self.source, error, format.scope()),
                    cluster_names: cluster_names::from_object(object).into_iter().collect(),
                }),
            }
            return;
        }
        if object.kind.is_empty() && bare::has_number_key(object.root) && self.scope().is_some() {
            let warning = notices::skipped_payload(object.root.place());
            self.notices.push(warning);
        }
    }

    /// Runs the parser for `format` and stores its result. Returns whether the format claims the
    /// object, in which case no other format is tried.
    fn add_as(&mut self, format: Format, object: Object) -> Result<bool> {
        match format {
            Format::Kops if kops::is_manifest(object) => {
                self.kops.add(object, &mut self.notices)?
            }
            Format::HyperShift if hypershift::is_manifest(object) => {
                self.hypershift.add(object, &mut self.notices)?;
            }
            Format::ConfigMap if configmap::is_priority_configmap(object)? => {
                let configmap = configmap::from_object(object);
                self.items.push(ConfigItem::ConfigMap(configmap));
            }
            Format::HelmValues
                if object.kind.is_empty() && Values::are_recognized_in(object.root) =>
            {
                self.values.push(Values::read(object.root)?);
                self.notices.extend(helm::spelling_warnings(object.root));
            }
            Format::Kops | Format::HyperShift | Format::ConfigMap | Format::HelmValues => {
                return Ok(false);
            }
            Format::Deployment => match deployment::parse(object, Layer::Deployment)? {
                Some(deployment) => self
                    .items
                    .push(ConfigItem::Deployment(Box::new(deployment))),
                None => return Ok(false),
            },
            Format::Kustomization => match overlay::parse_kustomization(object) {
                Some(overlay) => self.add_overlay(overlay),
                None => return Ok(false),
            },
            Format::ArgoDirectory => {
                for overlay in overlay::parse_argo_directories(object) {
                    self.add_overlay(overlay);
                }
                // The same Application may also be a Helm release.
                return Ok(false);
            }
            Format::HelmRelease => {
                // Releases of any chart are kept, since a values file may yet show one to be the
                // autoscaler's.
                let releases = helm::parse_releases(object)?;
                let is_claimed = releases.iter().any(|release| release.is_known_autoscaler);
                self.items
                    .extend(releases.into_iter().map(ConfigItem::Release));
                return Ok(is_claimed);
            }
            Format::Mention => match mentions::find_in_object(object) {
                Some(unchecked) => self.add_unchecked(unchecked),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    fn add_overlay(&mut self, overlay: Overlay) {
        for patch in &overlay.patches {
            if let Some(unchecked) = patch.unchecked_manifest() {
                self.add_unchecked(unchecked);
            }
        }
        self.overlays.push(overlay);
    }

    fn add_unchecked(&mut self, file: UncheckedFile) {
        self.unchecked.push(UncheckedPart {
            file,
            cluster_names: Vec::new(),
        });
    }

    fn check_duplicate_keys(&mut self, object: Object, scope: Scope) {
        // Every kustomization is parsed, and warnings about unrelated ones would be noise.
        if self.scope().is_some() {
            let warnings = duplicate_keys::find(object.root, scope);
            self.notices.extend(warnings);
        }
    }
}

/// Returns whether a notice is kept however many others there are. `--fix` needs every fix, and a
/// lost priority must not be hidden in a count of omitted notices. The reports limit both kinds
/// later.
fn is_exempt_from_limit(notice: &Diagnostic) -> bool {
    !notice.fix.is_empty() || notice.kind == DiagnosticKind::LostPriority
}
