//! What a kustomization does to our files: the ConfigMap that it generates, and the edits and patches that it applies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::guess;
use super::object::Object;
use crate::model::configmap::{ConfigMap, Content, Datum, Form, KEY, Metadata, NAME_PART};
use crate::model::gap::{Gap, GapCause, Topic};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

pub const HELP: &str = "pipe `kustomize build` into `kops-priority check -`";

#[derive(Default)]
pub struct Kustomization {
    /// The files and directories that it takes in.
    pub resources: Vec<PathBuf>,
    pub edits: Edits,
    pub generators: Vec<Generator>,
    /// The files that it applies as patches.
    pub patch_files: Vec<PathBuf>,
    /// The patches of our objects that it spells out itself.
    pub inline_patches: Vec<Gap>,
}

/// What it changes in all its resources.
#[derive(Clone, Default)]
pub struct Edits {
    pub prefix: Option<Located<String>>,
    pub suffix: Option<Located<String>>,
    pub namespace: Option<Located<String>>,
    /// Of the autoscaler's image.
    pub tag: Option<Located<String>>,
    /// Of the autoscaler.
    pub replicas: Option<Located<String>>,
}

/// A `configMapGenerator` of ours.
pub struct Generator {
    /// With its literals, and as yet without its files.
    pub configmap: ConfigMap,
    /// Each key, and the file that holds its value.
    pub files: Vec<(Located<String>, PathBuf)>,
}

pub fn is_named_like_one(path: &Path) -> bool {
    ["kustomization.yaml", "kustomization.yml", "Kustomization"].iter().any(|name| path.ends_with(name))
}

/// `None` for any other object.
pub fn read(object: Object) -> Option<Kustomization> {
    let root = object.root;
    let is_one = object.api_group() == "kustomize.config.k8s.io"
        || (object.kind.is_empty() && root.get("configMapGenerator").has_key())
        || root.source.path().is_some_and(is_named_like_one);
    if !is_one {
        return None;
    }
    let set = |field: Field| field.located().filter(|own| !own.value.is_empty());
    let autoscaler_in = |list: &'static str| {
        root.get(list)
            .items()
            .find(|own| own.get("name").text().is_some_and(|name| name.ends_with("cluster-autoscaler")))
    };
    let edits = Edits {
        prefix: set(root.get("namePrefix")),
        suffix: set(root.get("nameSuffix")),
        namespace: set(root.get("namespace")),
        tag: autoscaler_in("images").and_then(|image| set(image.get("newTag"))),
        replicas: autoscaler_in("replicas").and_then(|own| set(own.get("count"))),
    };
    let resources =
        ["resources", "bases", "components"].iter().flat_map(|key| root.get(key).items()).filter_map(Field::text);
    let mut own = Kustomization {
        resources: resources.map(|path| root.source.resolve(path)).collect(),
        edits,
        ..Kustomization::default()
    };
    own.generators.extend(root.get("configMapGenerator").items().filter_map(|entry| generator(entry, root)));
    for patch in ["patches", "patchesStrategicMerge", "patchesJson6902"].iter().flat_map(|key| root.get(key).items()) {
        let text = patch.get("patch").text().or(patch.text()).unwrap_or_default();
        let path = patch.get("path").text().or(patch.text().filter(|text| !text.contains('\n')));
        own.patch_files.extend(path.map(|path| root.source.resolve(path)));

        let target = patch.get("target");
        let changes_manifest = target.get("kind").text() == Some("InstanceGroup")
            || guess::mentions_manifest(text)
            || text.contains("clusterAutoscaler");
        let changes_priorities =
            [text, target.get("name").text().unwrap_or_default()].iter().any(|text| text.contains("expander"));
        if changes_manifest || changes_priorities {
            own.inline_patches
                .push(patch_gap(patch.place(), if changes_manifest { Topic::Manifests } else { Topic::Configuration }));
        }
    }
    Some(own)
}

pub fn patch_gap(place: Place, topic: Topic) -> Gap {
    let error =
        Diagnostic::error("this is a kustomize patch, which cannot be judged by itself").at(place.clone()).help(HELP);
    Gap::new(&place.source, error, GapCause::Unfinished, topic)
}

fn generator(entry: Field, root: Field) -> Option<Generator> {
    let literal = |item: Field| {
        let excerpt = item.excerpt()?;
        let (key, _) = excerpt.text.split_once('=')?;
        let value = &excerpt.text[key.len() + 1..];
        // kustomize takes one pair of quotes off.
        let value =
            ['"', '\''].iter().find_map(|&quote| value.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(value);
        Some(Datum {
            key: Located { value: key.to_owned(), place: item.place() },
            content: Content::Text(excerpt.part(value)),
        })
    };
    let file = |item: Field| {
        let text = item.text()?;
        let (key, path) = text.split_once('=').unwrap_or((text.rsplit('/').next()?, text));
        Some((Located { value: key.to_owned(), place: item.place() }, item.source.resolve(path)))
    };
    let data: Vec<Datum> = entry.get("literals").items().filter_map(literal).collect();
    let files: Vec<(Located<String>, PathBuf)> = entry.get("files").items().filter_map(file).collect();
    let own_name = entry.get("name").text()?;
    let mut keys = data.iter().map(|datum| &datum.key).chain(files.iter().map(|(key, _)| key));
    if !own_name.contains(NAME_PART) && !keys.any(|key| key.value == KEY) {
        return None;
    }

    let is_on = |options: Field| options.get("disableNameSuffixHash").boolean() == Ok(Some(true));
    // One that merges into another keeps the name of that one.
    let is_new = matches!(entry.get("behavior").text(), None | Some("create"));
    let is_hashed = is_new && !is_on(entry.get("options")) && !is_on(root.get("generatorOptions"));
    let affix = |key: &'static str| root.get(key).text().unwrap_or_default().to_owned();
    let place = entry.get("name").place();
    let metadata = Metadata {
        name: Located { value: affix("namePrefix") + own_name + &affix("nameSuffix"), place: place.clone() },
        hashed: is_hashed.then(|| place.clone()),
        namespace: root.get("namespace").located().or(entry.get("namespace").located()),
        labels: BTreeMap::new(),
        annotations: BTreeMap::new(),
    };
    Some(Generator { configmap: ConfigMap { form: Form::Object(metadata), place, data }, files })
}
