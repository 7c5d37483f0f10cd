//! Parses overlays. An *overlay* includes other files and edits the objects in them.
//!
//! There are three kinds: a kustomization file, Flux's Kustomization object, and an Argo CD
//! Application that deploys a directory. All three spell their edits as kustomize does.
//!
//! Edits that set one plain field, such as `namespace`, are recorded so that they can be applied.
//! Patches and transformers are recorded only to tell what they might change.

use std::collections::BTreeMap;

use super::argo::{self, ApplicationSource};
pub(crate) use super::generator::{Generator, GeneratorFile};
use super::patch::Patch;
use super::{chart, mentions};
use crate::formats::file_names;
pub(crate) use crate::formats::file_names::KUSTOMIZATION_FILES as FILE_NAMES;
use crate::formats::object::Object;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

pub(crate) struct Overlay {
    pub place: Place,
    /// The directory that Flux or Argo CD deploys. A kustomization file has none.
    pub directory: Option<Directory>,
    /// The files and directories under `resources` and `bases`, as they are written.
    pub resources: Vec<Located<String>>,
    pub components: Vec<Located<String>>,
    pub generators: Vec<Generator>,
    pub patches: Vec<Patch>,
    /// Where `helmCharts` lists the autoscaler's chart, if it does.
    pub chart: Option<Place>,
    /// Transformers and plugins, which may change anything.
    pub transformers: Vec<Located<String>>,
    /// The `namePrefix` for every object.
    pub prefix: Option<Located<String>>,
    /// The `nameSuffix` for every object.
    pub suffix: Option<Located<String>>,
    /// The namespace that replaces that of every object.
    pub namespace: Option<Located<String>>,
    /// The namespace for objects that have none.
    pub default_namespace: Option<Located<String>>,
    /// New tags, by the name of the image. A digest counts as a tag that reveals no version.
    pub tags: BTreeMap<String, Located<String>>,
    /// New replica counts, by the name of the Deployment.
    pub replicas: BTreeMap<String, Located<String>>,
}

pub(crate) struct Directory {
    /// The path from the root of the repository.
    pub path: String,
    pub is_recursive: bool,
}

/// Parses a kustomization file or a Flux Kustomization, or returns `None` for any other object.
pub(in crate::formats) fn parse_kustomization(object: Object) -> Option<Overlay> {
    if object.api_group() == "kustomize.toolkit.fluxcd.io" {
        Some(parse_flux_spec(object.root.get("spec")))
    } else if is_kustomization_file(object) {
        Some(parse_kustomize_fields(object.root))
    } else {
        None
    }
}

fn is_kustomization_file(object: Object) -> bool {
    let root = object.root;
    if object.api_group() == "kustomize.config.k8s.io" {
        return true;
    }
    // kustomize requires neither `apiVersion` nor `kind`.
    match object.kind {
        "Kustomization" => !root.get("spec").has_key(),
        "" => {
            root.get("configMapGenerator").has_key()
                || root.source.path().is_some_and(file_names::is_kustomization)
        }
        _ => false,
    }
}

fn parse_flux_spec(spec: Field) -> Overlay {
    Overlay {
        directory: Some(Directory {
            path: spec.get("path").text().unwrap_or_default().to_owned(),
            is_recursive: true,
        }),
        namespace: non_empty(spec.get("targetNamespace")),
        ..parse_kustomize_fields(spec)
    }
}

/// Returns an overlay for each directory that an Argo CD Application deploys.
pub(in crate::formats) fn parse_argo_directories(object: Object) -> Vec<Overlay> {
    argo::sources(object)
        .iter()
        .filter(|source| source.spec.get("path").has_key())
        .map(parse_argo_source)
        .collect()
}

fn parse_argo_source(source: &ApplicationSource) -> Overlay {
    let spec = source.spec;
    let options = spec.get("directory");
    let mut overlay = parse_kustomize_fields(spec.get("kustomize"));
    overlay.default_namespace = non_empty(source.namespace);
    overlay.directory = Some(Directory {
        path: spec.get("path").text().unwrap_or_default().to_owned(),
        is_recursive: options.get("recurse").text() == Some("true"),
    });

    // Plugins and file filters are not evaluated, so each counts as an unknown transformer.
    let unsupported = [
        spec.get("plugin"),
        options.get("include"),
        options.get("exclude"),
    ];
    for field in unsupported {
        if field.has_key() {
            overlay.transformers.push(Located {
                value: String::new(),
                place: field.key_place(),
            });
        }
    }
    overlay
}

/// Parses the fields that the three kinds of overlay have in common.
fn parse_kustomize_fields(root: Field) -> Overlay {
    let mut resources = strings(root.get("resources"));
    resources.extend(strings(root.get("bases")));
    let generators = root.get("configMapGenerator").items();
    let mut charts = root.get("helmCharts").items();
    Overlay {
        place: root.key_place(),
        directory: None,
        resources,
        components: strings(root.get("components")),
        generators: generators
            .filter_map(|entry| Generator::parse(entry, root))
            .collect(),
        patches: parse_patches(root),
        chart: charts.find(is_autoscaler_entry).map(Field::place),
        transformers: strings(root.get("transformers")),
        prefix: non_empty(root.get("namePrefix")),
        suffix: non_empty(root.get("nameSuffix")),
        namespace: non_empty(root.get("namespace")),
        default_namespace: None,
        tags: root.get("images").items().filter_map(image_tag).collect(),
        replicas: replica_counts(root.get("replicas")),
    }
}

fn parse_patches(root: Field) -> Vec<Patch> {
    let mut patches = Vec::new();
    for key in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
        patches.extend(root.get(key).items().map(Patch::parse));
    }
    for replacement in root.get("replacements").items() {
        patches.extend(Patch::from_replacement(replacement));
    }
    patches
}

/// Returns whether an entry of `helmCharts` is the autoscaler's, by its name or by its values.
fn is_autoscaler_entry(entry: &Field) -> bool {
    entry
        .get("name")
        .text()
        .is_some_and(chart::is_autoscaler_chart)
        || mentions::find_in_field(*entry).is_some()
}

/// Returns the name of the image and its new tag, for an entry of `images`.
fn image_tag(entry: Field) -> Option<(String, Located<String>)> {
    // Argo CD writes an entry as `name:tag` or `name=newName:tag`.
    if let Some(text) = entry.text() {
        let (names, tag) = text.rsplit_once(':')?;
        let name = names.split('=').next()?;
        let tag = Located {
            value: tag.to_owned(),
            place: entry.place(),
        };
        return Some((name.to_owned(), tag));
    }
    let name = entry.get("name").text()?;
    let tag = non_empty(entry.get("newTag")).or_else(|| non_empty(entry.get("digest")))?;
    Some((name.to_owned(), tag))
}

fn replica_counts(list: Field) -> BTreeMap<String, Located<String>> {
    let mut counts = BTreeMap::new();
    for entry in list.items() {
        if let Some(name) = entry.get("name").text()
            && let Some(count) = non_empty(entry.get("count"))
        {
            counts.insert(name.to_owned(), count);
        }
    }
    counts
}

fn strings(list: Field) -> Vec<Located<String>> {
    list.items().filter_map(Field::located_text).collect()
}

fn non_empty(field: Field) -> Option<Located<String>> {
    field.located_text().filter(|text| !text.value.is_empty())
}
