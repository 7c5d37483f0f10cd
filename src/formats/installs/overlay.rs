//! What takes in other files and edits their objects: a kustomization, Flux's Kustomization, and an Argo CD
//! Application of a directory. Only the edits that are one plain field are followed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::patch::Patch;
use super::{helm, mentions, patch};
use crate::formats::contents::{Contents, Format};
use crate::formats::object::Object;
use crate::model::configmap::{ConfigMap, Content, DataEntry, Form, KEY, Metadata, NAME_PART};
use crate::model::unchecked::Scope;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

pub const FORMAT: Format = Format {
    marks: &["toolkit.fluxcd.io", "argoproj.io"],
    topic: Scope::Configuration,
    read,
};

pub const FILE_NAMES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub struct Overlay {
    pub place: Place,
    /// For Flux and Argo CD: a directory, by its path from the top of the repository.
    pub directory: Option<Directory>,
    /// Files and directories, as they are written.
    pub resources: Vec<Located<String>>,
    pub components: Vec<Located<String>>,
    pub generators: Vec<Generator>,
    pub patches: Vec<Patch>,
    /// The autoscaler's chart under `helmCharts`.
    pub chart: Option<Place>,
    /// Plugins and transformers, which may change anything.
    pub transformers: Vec<Located<String>>,
    pub prefix: Option<Located<String>>,
    pub suffix: Option<Located<String>>,
    pub namespace: Option<Located<String>>,
    /// For the objects that have none.
    pub default_namespace: Option<Located<String>>,
    /// New tags, by the name of the image. A digest is a tag that tells no version.
    pub tags: BTreeMap<String, Located<String>>,
    /// By the name of the Deployment.
    pub replicas: BTreeMap<String, Located<String>>,
}

pub struct Directory {
    pub path: String,
    pub is_recursive: bool,
}

/// A `configMapGenerator` of ours.
pub struct Generator {
    /// With its literals, and as yet without its files.
    pub configmap: ConfigMap,
    /// Each key, and the file that holds its value.
    pub files: Vec<(Located<String>, PathBuf)>,
    pub behavior: String,
}

pub fn is_named_like_one(path: &Path) -> bool {
    FILE_NAMES.iter().any(|name| path.ends_with(name))
}

fn read(object: Object, file: &mut Contents) -> Result<bool> {
    let (root, spec) = (object.root, object.root.get("spec"));
    let directory = |path: Field, is_recursive| {
        Some(Directory {
            path: path.text().unwrap_or_default().to_owned(),
            is_recursive,
        })
    };
    let is_kustomization = object.api_group() == "kustomize.config.k8s.io"
        || (object.kind.is_empty()
            && (root.get("configMapGenerator").has_key()
                || root.source.path().is_some_and(is_named_like_one)));
    if object.api_group() == "kustomize.toolkit.fluxcd.io" {
        let overlay = edits(spec, file);
        file.overlays.push(Overlay {
            directory: directory(spec.get("path"), true),
            namespace: set(spec.get("targetNamespace")),
            ..overlay
        });
        return Ok(true);
    }
    if is_kustomization || (object.kind == "Kustomization" && !spec.has_key()) {
        let overlay = edits(root, file);
        file.overlays.push(overlay);
        return Ok(true);
    }
    // The same Application may be a release too, so it goes on to the next format.
    for (source, namespace) in
        helm::argo_sources(object).filter(|(source, _)| source.get("path").has_key())
    {
        let is_recursive = source.get("directory").get("recurse").text() == Some("true");
        let mut overlay = edits(source.get("kustomize"), file);
        let unfollowed = [
            source.get("plugin"),
            source.get("directory").get("include"),
            source.get("directory").get("exclude"),
        ];
        for field in unfollowed.into_iter().filter(|field| field.has_key()) {
            overlay.transformers.push(Located {
                value: String::new(),
                place: field.key_place(),
            });
        }
        file.overlays.push(Overlay {
            directory: directory(source.get("path"), is_recursive),
            default_namespace: set(namespace),
            ..overlay
        });
    }
    Ok(false)
}

fn set(field: Field) -> Option<Located<String>> {
    field.located().filter(|located| !located.value.is_empty())
}

/// All three tools spell these fields as kustomize does.
fn edits(root: Field, file: &mut Contents) -> Overlay {
    let items =
        |keys: &'static [&'static str]| keys.iter().flat_map(move |key| root.get(key).items());
    let mut patches: Vec<Patch> = items(&["patches", "patchesStrategicMerge", "patchesJson6902"])
        .map(Patch::read)
        .collect();
    patches.extend(items(&["replacements"]).flat_map(Patch::of_replacement));
    patches
        .iter()
        .filter_map(patch::gap_in_manifests)
        .for_each(|gap| file.add_gap(gap));
    let tag = |image: Field| match image.located() {
        Some(Located { value, place }) => {
            let (name, tag) = value.rsplit_once(':')?;
            Some((
                name.split('=').next()?.to_owned(),
                Located {
                    value: tag.to_owned(),
                    place,
                },
            ))
        }
        None => Some((
            image.get("name").text()?.to_owned(),
            set(image.get("newTag")).or(set(image.get("digest")))?,
        )),
    };
    let is_autoscaler = |chart: &Field| {
        chart.get("name").text().is_some_and(helm::is_chart) || mentions::first_in(*chart).is_some()
    };
    Overlay {
        place: root.key_place(),
        directory: None,
        resources: items(&["resources", "bases"])
            .filter_map(Field::located)
            .collect(),
        components: items(&["components"]).filter_map(Field::located).collect(),
        generators: items(&["configMapGenerator"])
            .filter_map(|entry| generator(entry, root))
            .collect(),
        patches,
        chart: items(&["helmCharts"]).find(is_autoscaler).map(Field::place),
        transformers: items(&["transformers"])
            .filter_map(Field::located)
            .collect(),
        prefix: set(root.get("namePrefix")),
        suffix: set(root.get("nameSuffix")),
        namespace: set(root.get("namespace")),
        default_namespace: None,
        tags: items(&["images"]).filter_map(tag).collect(),
        replicas: items(&["replicas"])
            .filter_map(|entry| {
                Some((
                    entry.get("name").text()?.to_owned(),
                    set(entry.get("count"))?,
                ))
            })
            .collect(),
    }
}

fn generator(entry: Field, root: Field) -> Option<Generator> {
    let literal = |item: Field| {
        let excerpt = item.excerpt()?;
        let (key, value) = excerpt.text.split_once('=')?;
        // kustomize takes one pair of quotes off.
        let value = ['"', '\'']
            .iter()
            .find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote))
            .unwrap_or(value);
        Some(DataEntry {
            key: Located {
                value: key.to_owned(),
                place: item.place(),
            },
            content: Content::Text(excerpt.part(value)),
        })
    };
    let file = |item: Field| {
        let text = item.text()?;
        let (key, path) = text
            .split_once('=')
            .unwrap_or((text.rsplit('/').next()?, text));
        Some((
            Located {
                value: key.to_owned(),
                place: item.place(),
            },
            item.source.resolve(path),
        ))
    };
    let data: Vec<DataEntry> = entry.get("literals").items().filter_map(literal).collect();
    let files: Vec<(Located<String>, PathBuf)> =
        entry.get("files").items().filter_map(file).collect();
    let name = entry.get("name").located()?;
    let mut keys = data
        .iter()
        .map(|datum| &datum.key)
        .chain(files.iter().map(|(key, _)| key));
    if !name.value.contains(NAME_PART) && !keys.any(|key| key.value == KEY) {
        return None;
    }
    let is_on = |options: Field| options.get("disableNameSuffixHash").boolean() == Ok(Some(true));
    let is_hashed = !is_on(entry.get("options")) && !is_on(root.get("generatorOptions"));
    let place = name.place.clone();
    let metadata = Metadata {
        name,
        hashed: is_hashed.then(|| place.clone()),
        namespace: entry.get("namespace").located(),
        labels: BTreeMap::new(),
        annotations: BTreeMap::new(),
    };
    let behavior = entry.get("behavior").text().unwrap_or("create").to_owned();
    Some(Generator {
        configmap: ConfigMap {
            form: Form::Object(metadata),
            place,
            data,
        },
        files,
        behavior,
    })
}
