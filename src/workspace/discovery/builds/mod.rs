//! The objects of each overlay that no other takes in.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::files::Files;
use super::parts::Resource;
use crate::formats::contents::{ConfigItem, Contents};
use crate::formats::installs::helm::{self, Values};
use crate::formats::installs::mentions;
use crate::formats::installs::overlay::{self, Directory, Generator, GeneratorFile, Overlay};
use crate::formats::installs::patch::{Patch, PatchBody, PatchedField};
use crate::io::read;
use crate::model::autoscaler::{Autoscaler, Layer};
use crate::model::configmap::{Content, DataEntry, Form};
use crate::model::namespace::Namespace;
use crate::model::unchecked::{self, Scope, UncheckedFile};
use crate::model::version::Version;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Located, Place, Source, Span};
use crate::text::yaml::Excerpt;
use crate::text::{limits, prose};

/// An object, and the first thing that may have changed it unseen.
type Built = (ConfigItem, Option<UncheckedFile>);

struct Build<'a> {
    files: &'a Files<'a>,
    /// The files that it has read, the outermost first.
    sources: Vec<Arc<Source>>,
    /// What stands for an autoscaler that we do not see, or for a file that we cannot read.
    others: Vec<Resource>,
    /// The kustomizations that are being built, so that a loop ends.
    open: Vec<PathBuf>,
}

pub(super) fn parts(files: &Files) -> Vec<Resource> {
    let overlays = || {
        files
            .given
            .iter()
            .flat_map(|(path, file)| file.overlays.iter().map(move |overlay| (path, overlay)))
    };
    let mut parts = Vec::new();
    for (overlay, Directory { path, is_recursive }) in
        overlays().filter_map(|(_, overlay)| Some((overlay, overlay.directory.as_ref()?)))
    {
        // A path that is all placeholder, or the top itself, could be any directory.
        let is_telling = path
            .trim_start_matches(['.', '/'])
            .starts_with(char::is_alphanumeric);
        let found = if is_telling {
            files.locate(&overlay.place.source, path)
        } else {
            None
        };
        let environments = found
            .as_ref()
            .map(|path| files.environments(path))
            .unwrap_or_default();
        if environments.is_empty() {
            parts.extend(build(
                overlay,
                found.map(|path| (path, *is_recursive)),
                files,
            ));
        }
        parts.extend(
            environments
                .into_values()
                .flat_map(|path| build(overlay, Some((path, *is_recursive)), files)),
        );
    }
    let listed =
        overlays().flat_map(|(_, overlay)| overlay.resources.iter().chain(&overlay.components));
    let listed: HashSet<PathBuf> = listed
        .map(|entry| entry.place.source.resolve_path(&entry.value))
        .collect();
    let is_root = |(path, overlay): &(&PathBuf, &Overlay)| {
        overlay.directory.is_none()
            && files.is_loose(path)
            && !listed.contains(&overlay.place.source.resolve_path(""))
    };
    let roots: Vec<(&PathBuf, &Overlay)> = overlays().filter(is_root).collect();
    parts.extend(
        roots
            .into_iter()
            .flat_map(|(_, overlay)| build(overlay, None, files)),
    );
    parts
}

/// For a ConfigMap beside a kustomization that does not take it in.
pub(super) fn unlisted(item: &ConfigItem, files: &Files) -> Option<UncheckedFile> {
    let ConfigItem::ConfigMap(configmap) = item else {
        return None;
    };
    let source = &configmap.place.source;
    let is_beside = source.is_discovered()
        && overlay::FILE_NAMES
            .iter()
            .any(|name| files.given.contains_key(&source.resolve_path(name)));
    let reason = "the kustomization beside this file does not list it, so it may never be applied";
    is_beside.then(|| {
        UncheckedFile::unsupported(
            &configmap.place,
            reason,
            "add it to `resources`, or move it",
        )
    })
}

fn build(root: &Overlay, directory: Option<(PathBuf, bool)>, files: &Files) -> Vec<Resource> {
    let mut build = Build {
        files,
        sources: vec![Arc::clone(&root.place.source)],
        others: Vec::new(),
        open: Vec::new(),
    };
    let is_plain = directory
        .as_ref()
        .is_some_and(|(path, _)| build.kustomization_in(path).is_none());
    let objects = directory
        .map(|(path, is_recursive)| build.directory(&path, is_recursive))
        .unwrap_or_default();
    let objects = build.apply(root, objects);
    let Build {
        sources,
        mut others,
        ..
    } = build;
    if sources.len() >= limits::FILES_PER_OVERLAY {
        let reason = format!(
            "this build passes the limit of {} files",
            limits::FILES_PER_OVERLAY
        );
        others.push(Resource::of_gap(unjudged(&root.place, &reason)));
    }
    let of_object = |(item, gap): Built| {
        super::releases::resources_of(&item, files)
            .into_iter()
            .map(move |part| (part, gap.clone()))
    };
    let mut parts: Vec<Resource> = objects
        .into_iter()
        .flat_map(of_object)
        .map(|(part, gap)| part.beneath(gap, &sources))
        .collect();
    // A file that a release in doubt may take values from needs no warning of its own.
    let is_in_doubt = parts.iter().any(|part| part.gap.is_some());
    parts.extend(
        others
            .into_iter()
            .filter(|part| !is_in_doubt || part.gap.as_ref().is_some_and(UncheckedFile::is_broken))
            .map(|part| part.beneath(None, &sources)),
    );
    let names: HashSet<String> = parts
        .iter()
        .filter_map(|part| part.cluster_name.clone())
        .collect();
    for part in &mut parts {
        part.cluster_name =
            part.cluster_name
                .take()
                .or(names.iter().next().filter(|_| names.len() == 1).cloned());
        part.anchors.splice(..0, sources.iter().take(2).cloned());
        // A kustomization leads to its files. The plain files of a directory must be given too.
        let led_to = if is_plain { 0 } else { part.paths.len().min(1) };
        part.paths
            .splice(..led_to, [Arc::clone(&root.place.source)]);
    }
    parts
}

fn unjudged(place: &Place, reason: &str) -> UncheckedFile {
    UncheckedFile::unsupported(place, reason, &help(&place.source))
}

/// With the command that builds the overlay in this file.
fn help(source: &Source) -> String {
    let directory = Path::new(".").join(read::relative(&source.resolve_path("")));
    unchecked::suggest_pipe(&if source.text.contains("toolkit.fluxcd.io/v") {
        "flux build kustomization NAME".to_owned()
    } else if source.text.contains("argoproj.io/v") {
        "argocd app manifests APP".to_owned()
    } else {
        format!(
            "kustomize build {}",
            prose::shell_quote(&directory.components().as_path().display().to_string())
        )
    })
}

impl Build<'_> {
    fn take(&mut self, path: &Path) -> Option<Rc<Contents>> {
        let file = self.files.take(path)?;
        if self.sources.len() >= limits::FILES_PER_OVERLAY {
            return None;
        }
        self.sources.push(Arc::clone(&file.source));
        Some(file)
    }

    /// As Flux and Argo CD take it: by its kustomization, or else file by file.
    fn directory(&mut self, directory: &Path, is_recursive: bool) -> Vec<Built> {
        if let Some(path) = self.kustomization_in(directory) {
            return self.kustomization(&path, Vec::new());
        }
        let files = self.files;
        let is_plain = |path: &Path| {
            let mut above = path
                .ancestors()
                .skip(1)
                .take_while(|above| above.starts_with(directory));
            let has_tool = |above: &Path| {
                overlay::FILE_NAMES
                    .iter()
                    .chain(&["Chart.yaml"])
                    .any(|name| files.file_system.has(&above.join(name)))
            };
            (is_recursive || path.parent() == Some(directory)) && !above.any(has_tool)
        };
        let under = files
            .given
            .range(directory.to_owned()..)
            .take_while(|(path, _)| path.starts_with(directory));
        let plain: Vec<&PathBuf> = under
            .filter(|(path, file)| !file.items.is_empty() && is_plain(path))
            .map(|(path, _)| path)
            .collect();
        plain
            .into_iter()
            .flat_map(|path| self.objects(path))
            .collect()
    }

    fn kustomization_in(&self, directory: &Path) -> Option<PathBuf> {
        let mut paths = overlay::FILE_NAMES.iter().map(|name| directory.join(name));
        paths.find(|path| self.files.may_be_ours(path) && self.files.get(path).is_some())
    }

    fn kustomization(&mut self, path: &Path, objects: Vec<Built>) -> Vec<Built> {
        let is_open =
            self.open.iter().any(|open| open == path) || self.open.len() >= limits::DIRECTORY_DEPTH;
        let Some(file) = (!is_open).then(|| self.take(path)).flatten() else {
            return objects;
        };
        self.others.extend(
            file.unchecked
                .iter()
                .map(|part| Resource::of_gap(part.file.clone())),
        );
        self.open.push(path.to_owned());
        let objects = file
            .overlays
            .iter()
            .fold(objects, |objects, overlay| self.apply(overlay, objects));
        self.open.pop();
        objects
    }

    fn objects(&mut self, path: &Path) -> Vec<Built> {
        let Some(file) = self
            .files
            .may_be_ours(path)
            .then(|| self.take(path))
            .flatten()
        else {
            return Vec::new();
        };
        self.others.extend(
            file.unchecked
                .iter()
                .map(|part| Resource::of_gap(part.file.clone())),
        );
        file.items.iter().map(|item| (item.clone(), None)).collect()
    }

    /// In kustomize's order. A component gets the `objects` that there are so far.
    fn apply(&mut self, overlay: &Overlay, mut objects: Vec<Built>) -> Vec<Built> {
        for Located { value, place } in &overlay.resources {
            let path = place.source.resolve_path(value);
            let is_remote = value.contains("://") || value.contains(".com/");
            match self.kustomization_in(&path) {
                Some(kustomization) => {
                    objects.extend(self.kustomization(&kustomization, Vec::new()))
                }
                None if is_remote && helm::is_autoscaler_chart(value) => {
                    self.unseen(place, "this autoscaler comes from elsewhere")
                }
                None => objects.extend(self.objects(&path)),
            }
        }
        overlay
            .generators
            .iter()
            .for_each(|generator| self.generate(generator, &mut objects));
        overlay
            .chart
            .iter()
            .for_each(|place| self.unseen(place, "we do not follow `helmCharts`"));
        for component in &overlay.components {
            if let Some(path) =
                self.kustomization_in(&component.place.source.resolve_path(&component.value))
            {
                objects = self.kustomization(&path, objects);
            }
        }
        overlay
            .patches
            .iter()
            .for_each(|patch| self.patch(patch, &mut objects));
        for Located { value, place } in &overlay.transformers {
            let file = self.take(&place.source.resolve_path(value));
            let text = file.as_ref().map_or(value, |file| &file.source.text);
            let mut kinds = text
                .lines()
                .filter_map(|line| line.strip_prefix("kind:"))
                .peekable();
            if kinds.peek().is_none()
                || kinds.any(|kind| {
                    !["LabelTransformer", "AnnotationsTransformer"].contains(&kind.trim())
                })
            {
                let gap = unjudged(
                    place,
                    "this may change the ConfigMap or the autoscaler's flags",
                );
                objects
                    .iter_mut()
                    .for_each(|(_, doubt)| *doubt = doubt.take().or(Some(gap.clone())));
            }
        }
        objects.iter_mut().for_each(|(item, _)| edit(item, overlay));
        objects
    }

    fn unseen(&mut self, place: &Place, reason: &str) {
        let autoscaler = Some(Located {
            value: Autoscaler::default(),
            place: place.clone(),
        });
        self.others.push(Resource {
            autoscaler,
            ..Resource::of_gap(unjudged(place, reason))
        });
    }

    fn generate(
        &mut self,
        Generator {
            configmap,
            files,
            behavior,
        }: &Generator,
        objects: &mut Vec<Built>,
    ) {
        let mut configmap = configmap.clone();
        for GeneratorFile { key, path } in files {
            let Some(file) = self.take(path).filter(|file| file.has_complete_text) else {
                let error = Diagnostic::error("a file of this generator cannot be read")
                    .at(key.place.clone());
                let gap = UncheckedFile::from_error(
                    &key.place.source,
                    error.help("check its path"),
                    Scope::Configuration,
                );
                return self.others.push(Resource::of_gap(gap));
            };
            configmap.data.push(DataEntry {
                key: key.clone(),
                content: Content::Text(Excerpt::from_source(&file.source)),
            });
        }
        let Form::Object(new) = &mut configmap.form else {
            return;
        };
        if behavior != "create" {
            for (item, _) in objects.iter_mut() {
                if let ConfigItem::ConfigMap(old) = item
                    && let Form::Object(metadata) = &mut old.form
                    && metadata.name.value.contains(&new.name.value)
                {
                    metadata.hash_suffix = new.hash_suffix.clone().and(metadata.hash_suffix.take());
                    old.data.retain(|_| behavior == "merge");
                    return old.data.extend(configmap.data);
                }
            }
        }
        new.hash_suffix.take_if(|_| behavior != "create");
        objects.push((ConfigItem::ConfigMap(configmap), None));
    }

    fn patch(&mut self, patch: &Patch, objects: &mut [Built]) {
        let text = match &patch.body {
            PatchBody::File(path) if self.files.is_excluded(path) => return,
            PatchBody::File(path) if objects.is_empty() && !self.files.given.contains_key(path) => {
                return;
            }
            PatchBody::File(path) => self
                .take(path)
                .map(|file| Excerpt::from_source(&file.source)),
            PatchBody::Text(text) => Some(text.clone()),
            PatchBody::Fields(_) => None,
        };
        // A patch in a file of its own is the file to leave out, or to allow the finding in.
        let start = text
            .as_ref()
            .filter(|_| matches!(patch.body, PatchBody::File(_)))
            .and_then(|text| text.place(Span::at(0)));
        let reason = "this kustomize patch may change the ConfigMap or the autoscaler's flags";
        let gap = || {
            UncheckedFile::unsupported(
                start.as_ref().unwrap_or(&patch.place),
                reason,
                &help(&patch.place.source),
            )
        };
        let (touches, mut has_target) = (patch.patched_fields(text.as_ref()), false);
        for (item, doubt) in objects {
            if touches.iter().any(|touch| touch.may_change(item)) {
                (*doubt, has_target) = (doubt.take().or(Some(gap())), true);
            } else if let ConfigItem::Release(release) = item
                && touches.iter().any(PatchedField::selects_groups)
            {
                let mut values = Values::empty(release.place.clone());
                values.selects_groups = true;
                release.values_sources.push(values.into());
            }
        }
        // It is for an object that we do not see.
        if !has_target
            && text
                .as_ref()
                .is_some_and(|text| mentions::text_has_mention(&text.text))
            && touches.iter().any(PatchedField::may_set_priorities)
        {
            self.others.push(Resource::of_gap(gap()));
        }
    }
}

/// The edits that are one plain field each.
fn edit(item: &mut ConfigItem, overlay: &Overlay) {
    let namespace = |written: Option<Located<String>>| {
        overlay
            .namespace
            .clone()
            .or(written)
            .or(overlay.default_namespace.clone())
    };
    match item {
        ConfigItem::ConfigMap(configmap) => {
            let Form::Object(metadata) = &mut configmap.form else {
                return;
            };
            if overlay.namespace.is_some() || metadata.namespace.is_none() {
                metadata.namespace = namespace(None).map(Namespace::parse);
            }
            if let Some(affix) = overlay.prefix.as_ref().or(overlay.suffix.as_ref()) {
                let [prefix, suffix] = [&overlay.prefix, &overlay.suffix]
                    .map(|part| part.as_ref().map_or("", |part| &part.value));
                metadata.name = Located {
                    value: [prefix, &metadata.name.value, suffix].concat(),
                    place: affix.place.clone(),
                };
            }
        }
        ConfigItem::Deployment(deployment) => {
            let setting = |given: &Located<String>| {
                let given = Namespace::parse(given.clone());
                Layer::Deployment.setting_at(given.place, given.value)
            };
            if let Some(count) = overlay.replicas.get(&deployment.name) {
                deployment.autoscaler.enabled =
                    Some(Layer::Deployment.setting_at(count.place.clone(), count.value != "0"));
            }
            if let Some(tag) = overlay.tags.get(&deployment.image) {
                deployment.autoscaler.version = Some(
                    Layer::Deployment.setting_at(tag.place.clone(), Version::from_tag(&tag.value)),
                );
            }
            if deployment.watches_own_namespace
                && let Some(new) = overlay.namespace.as_ref().or(overlay
                    .default_namespace
                    .as_ref()
                    .filter(|_| deployment.lacks_namespace()))
            {
                deployment.autoscaler.namespace = Some(setting(new));
            }
        }
        ConfigItem::Release(release) if release.inherits_namespace => {
            release.namespace = namespace(release.namespace.take())
        }
        ConfigItem::Release(_) => {}
    }
}
