//! Parses overlays. An *overlay* includes other files and edits the objects in them.
//!
//! There are three kinds: a kustomization file, Flux's Kustomization object, and an Argo CD
//! Application that deploys a directory. All three spell their edits as kustomize does.
//!
//! Edits that set one plain field, such as `namespace`, are recorded so that they can be applied.
//! Patches and plugins are recorded only to tell what they might change. A field that is not listed
//! in `known_fields` is recorded as unknown.

pub(super) mod known_fields;
mod plugins;

use self::known_fields::{KnownFields, UnknownField};
pub(crate) use self::plugins::is_harmless_plugin;
use super::argo::{self, ApplicationSource};
pub(crate) use super::generator::{Behavior, Generator, GeneratorFile};
pub(crate) use super::image::ImageEdit;
use super::keys::AnyCase;
use super::patch::Patch;
use super::{chart, mentions};
use crate::formats::file_names;
pub(crate) use crate::formats::file_names::KUSTOMIZATION_FILES as FILE_NAMES;
use crate::formats::object::Object;
use crate::text::source::{Located, Place};
use crate::text::yaml::{Excerpt, Field, ScalarText};

pub(crate) struct Overlay {
    pub place: Place,
    pub tool: Tool,
    /// The directory that Flux or Argo CD deploys. A kustomization file has none.
    pub directory: Option<Directory>,
    /// The files and directories under `resources` and `bases`, as they are written.
    pub resources: Vec<Located<String>>,
    pub components: Vec<Located<String>>,
    pub generators: Vec<Generator>,
    pub patches: Vec<Patch>,
    /// Where `helmCharts` lists the autoscaler's chart, if it does.
    pub chart: Option<Place>,
    /// The entries of `transformers` and `generators`. Each is a path or an inline configuration.
    pub plugins: Vec<Located<Excerpt>>,
    pub unknown_fields: Vec<UnknownField>,
    /// The `namePrefix` for every object.
    pub prefix: Option<Located<String>>,
    /// The `nameSuffix` for every object.
    pub suffix: Option<Located<String>>,
    /// The namespace that replaces that of every object.
    pub namespace: Option<Located<ScalarText>>,
    /// The namespace for objects that have none.
    pub default_namespace: Option<Located<ScalarText>>,
    pub images: Vec<ImageEdit>,
    pub replicas: Vec<ReplicaEdit>,
}

/// The program that builds an overlay.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tool {
    Kustomize,
    Flux,
    ArgoCd,
}

impl Tool {
    fn known_fields(self) -> &'static KnownFields {
        match self {
            Self::Kustomize => &known_fields::KUSTOMIZATION,
            Self::Flux => &known_fields::FLUX,
            Self::ArgoCd => &known_fields::ARGO,
        }
    }
}

/// An entry of `replicas`.
pub(crate) struct ReplicaEdit {
    /// The name of the Deployment.
    pub name: String,
    /// Whether the new count is above zero.
    pub runs: Located<bool>,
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
        Some(parse_kustomize_fields(object.root, Tool::Kustomize))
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
        "Component" => root.source.path().is_some_and(file_names::is_kustomization),
        "" => {
            root.get_any_case("configMapGenerator").has_key()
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
        namespace: read_namespace(spec.get("targetNamespace")),
        ..parse_kustomize_fields(spec, Tool::Flux)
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
    let mut overlay = parse_kustomize_fields(spec.get("kustomize"), Tool::ArgoCd);
    overlay.default_namespace = read_namespace(source.namespace);
    overlay.directory = Some(Directory {
        path: spec.get("path").text().unwrap_or_default().to_owned(),
        is_recursive: options.get("recurse").text() == Some("true"),
    });

    // Plugins and file filters are not evaluated.
    let unsupported = [
        spec.get("plugin"),
        options.get("include"),
        options.get("exclude"),
    ];
    for field in unsupported {
        if field.has_key() {
            overlay.unknown_fields.push(UnknownField::new(field));
        }
    }
    overlay
}

/// Parses the fields that the three kinds of overlay have in common.
fn parse_kustomize_fields(root: Field, tool: Tool) -> Overlay {
    let mut resources = strings(root.get_any_case("resources"));
    resources.extend(strings(root.get_any_case("bases")));
    let images = root.get_any_case("images").items();
    let replicas = root.get_any_case("replicas").items();
    let generators = root.get_any_case("configMapGenerator").items();
    let mut charts = root.get_any_case("helmCharts").items();
    Overlay {
        place: root.key_place(),
        tool,
        directory: None,
        resources,
        components: strings(root.get_any_case("components")),
        generators: generators
            .filter_map(|entry| Generator::parse(entry, root))
            .collect(),
        patches: parse_patches(root),
        chart: charts.find(is_autoscaler_entry).map(Field::place),
        plugins: parse_plugins(root),
        unknown_fields: tool.known_fields().find_unknown(root),
        prefix: non_empty(root.get_any_case("namePrefix")),
        suffix: non_empty(root.get_any_case("nameSuffix")),
        namespace: read_namespace(root.get_any_case("namespace")),
        default_namespace: None,
        images: images.filter_map(ImageEdit::parse).collect(),
        replicas: replicas.filter_map(parse_replica_edit).collect(),
    }
}

fn parse_patches(root: Field) -> Vec<Patch> {
    let mut patches = Vec::new();
    for key in ["patches", "patchesStrategicMerge", "patchesJson6902"] {
        patches.extend(root.get_any_case(key).items().map(Patch::parse));
    }
    for replacement in root.get_any_case("replacements").items() {
        patches.extend(Patch::from_replacement(replacement));
    }
    patches
}

fn parse_plugins(root: Field) -> Vec<Located<Excerpt>> {
    let mut plugins = Vec::new();
    for key in ["generators", "transformers"] {
        plugins.extend(root.get_any_case(key).items().map(|entry| Located {
            value: entry.excerpt().unwrap_or_default(),
            place: entry.place(),
        }));
    }
    plugins
}

/// Returns whether an entry of `helmCharts` is the autoscaler's, by its name or by its values.
fn is_autoscaler_entry(entry: &Field) -> bool {
    entry
        .get_any_case("name")
        .text()
        .is_some_and(chart::is_autoscaler_chart)
        || mentions::find_in_field(*entry).is_some()
}

fn parse_replica_edit(entry: Field) -> Option<ReplicaEdit> {
    let count = entry.get_any_case("count");
    Some(ReplicaEdit {
        name: entry.get_any_case("name").text()?.to_owned(),
        runs: Located {
            // kustomize reads a missing count as zero.
            value: count.text().is_some_and(|count| count != "0"),
            place: count.place(),
        },
    })
}

fn strings(list: Field) -> Vec<Located<String>> {
    list.items().filter_map(Field::located_text).collect()
}

fn non_empty(field: Field) -> Option<Located<String>> {
    field.located_text().filter(|text| !text.value.is_empty())
}

fn read_namespace(field: Field) -> Option<Located<ScalarText>> {
    field.scalar_text().filter(|text| !text.value.is_empty())
}
