//! What a patch may touch. It is never applied.

use std::path::PathBuf;

use super::{flags, helm};
use crate::formats::contents::Item;
use crate::formats::guess;
use crate::model::unchecked;
use crate::model::unchecked::{Scope, UncheckedCause, UncheckedFile};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Place;
use crate::text::yaml::{Excerpt, Field};

const CONTAINER: &str = "spec/template/spec/containers/";

#[derive(Clone)]
pub struct Patch {
    pub place: Place,
    kind: Option<String>,
    /// A regexp.
    name: Option<String>,
    pub body: Body,
}

#[derive(Clone)]
pub enum Body {
    Text(Excerpt),
    File(PathBuf),
    /// The fields that a replacement writes to.
    Fields(Vec<String>),
}

/// One field that a patch writes to or removes.
pub struct Touch {
    kind: Option<String>,
    name: Option<String>,
    /// Keys, each followed by a slash, without the positions in lists. Empty for the whole object.
    path: String,
    value: Option<String>,
}

impl Patch {
    pub fn read(entry: Field) -> Self {
        let path = entry
            .get("path")
            .text()
            .or(entry.text().filter(|text| !text.contains('\n')));
        let text = || {
            Body::Text(
                entry
                    .get("patch")
                    .excerpt()
                    .or(entry.excerpt())
                    .unwrap_or_default(),
            )
        };
        Self::aimed(
            entry.place(),
            entry.get("target"),
            path.map_or_else(text, |path| Body::File(entry.source.resolve(path))),
        )
    }

    pub fn of_replacement(entry: Field) -> Vec<Self> {
        if let Some(path) = entry.get("path").text() {
            return vec![Self::aimed(
                entry.place(),
                entry.get("select"),
                Body::File(entry.source.resolve(path)),
            )];
        }
        let of_target = |target: Field| {
            let fields = target
                .get("fieldPaths")
                .items()
                .filter_map(Field::text)
                .map(str::to_owned)
                .collect();
            Self::aimed(target.place(), target.get("select"), Body::Fields(fields))
        };
        entry.get("targets").items().map(of_target).collect()
    }

    fn aimed(place: Place, target: Field, body: Body) -> Self {
        let text = |key: &'static str| target.get(key).text().map(str::to_owned);
        Self {
            place,
            kind: text("kind"),
            name: text("name").or(target.has_key().then(|| ".*".to_owned())),
            body,
        }
    }

    /// `file` is the text of a `Body::File`. What cannot be read may touch anything.
    pub fn touches(&self, file: Option<&Excerpt>) -> Vec<Touch> {
        let touch = |path: String, value: Option<String>| Touch {
            kind: self.kind.clone(),
            name: self.name.clone(),
            path,
            value,
        };
        let text = match &self.body {
            Body::Fields(fields) => {
                return fields
                    .iter()
                    .map(|field| touch(keys(field.split('.')), None))
                    .collect();
            }
            Body::Text(text) => Some(text),
            Body::File(_) => file,
        };
        let Some(Ok(documents)) = text.map(Excerpt::parse) else {
            return vec![touch(String::new(), None)];
        };
        let mut all = Vec::new();
        for root in documents
            .iter()
            .map(|root| Field::root(&self.place.source, root))
        {
            for entry in root
                .items()
                .chain([root])
                .filter(|entry| entry.get("targets").has_key())
            {
                all.extend(
                    Self::of_replacement(entry)
                        .iter()
                        .flat_map(|patch| patch.touches(None)),
                );
            }
            let mut fields = Vec::new();
            for operation in root
                .items()
                .filter(|operation| operation.get("op").text().is_some_and(|op| op != "test"))
            {
                let (pointer, value) = (
                    operation.get("path").text().unwrap_or_default(),
                    operation.get("value"),
                );
                // One more item of a list leaves the others as they are.
                let adds_item = operation.get("op").text() == Some("add")
                    && pointer.rsplit('/').next().is_some_and(is_position);
                if adds_item && value.text().is_some_and(is_harmless_flag) {
                    continue;
                }
                let path = keys(pointer.split('/'));
                if adds_item {
                    leaves(value, path, &mut fields)
                } else {
                    fields.push((path, value.text().map(str::to_owned)))
                }
                fields.extend(
                    operation
                        .get("from")
                        .text()
                        .map(|from| (keys(from.split('/')), None)),
                );
            }
            // In a merge patch, these say which object is meant.
            for field in root
                .entries()
                .filter(|field| !["apiVersion", "kind", "metadata"].contains(&field.name))
            {
                leaves(
                    field,
                    if field.name == "$patch" {
                        String::new()
                    } else {
                        keys([field.name])
                    },
                    &mut fields,
                );
            }
            let kind = self.kind.clone().or(root
                .get("kind")
                .text()
                .filter(|_| self.name.is_none())
                .map(str::to_owned));
            let name =
                self.name
                    .clone()
                    .or(root.get("metadata").get("name").text().map(str::to_owned));
            all.extend(fields.into_iter().map(|(path, value)| Touch {
                kind: kind.clone(),
                name: name.clone(),
                path,
                value,
            }));
        }
        all
    }
}

impl Touch {
    /// May it change something that we judge?
    pub fn changes(&self, item: &Item) -> bool {
        let overlaps = |watched: &str| self.overlaps(watched);
        match item {
            Item::ConfigMap(configmap) => self.changes_configmap(
                configmap
                    .metadata()
                    .map_or("", |metadata| &metadata.name.value),
            ),
            Item::Deployment(deployment) => {
                let runs = deployment
                    .autoscaler
                    .runs
                    .as_ref()
                    .is_some_and(|runs| runs.value);
                let keeps_running = runs && self.value.as_ref().is_some_and(|count| count != "0");
                let variables = if deployment.uses_variables {
                    &["env/", "envFrom/"][..]
                } else {
                    &[]
                };
                let mut fields = ["command/", "args/", "image/"].iter().chain(variables);
                self.aims_at("Deployment", &deployment.name)
                    && (fields.any(|field| overlaps(&[CONTAINER, field].concat()))
                        || (overlaps("spec/replicas/") && !keeps_running))
            }
            Item::Release(release) if release.kind == "HelmRelease" => {
                let in_values = |value: &str| {
                    ["spec/values/", "spec/values/cluster-autoscaler/"]
                        .iter()
                        .any(|top| overlaps(&[top, value].concat()))
                };
                let fields = [
                    "spec/valuesFrom/",
                    "spec/targetNamespace/",
                    "spec/postRenderers/",
                    "metadata/namespace/",
                ];
                self.aims_at(&release.kind, &release.name)
                    && (fields.into_iter().any(overlaps)
                        || helm::followed_values().any(|value| in_values(&value)))
            }
            Item::Release(release) => {
                let fields = [
                    "spec/source/",
                    "spec/sources/",
                    "spec/destination/namespace/",
                    "spec/template/",
                ];
                self.aims_at(&release.kind, &release.name) && fields.into_iter().any(overlaps)
            }
        }
    }

    /// The same for the objects that the chart makes.
    pub fn changes_chart_output(&self) -> bool {
        let of_deployment = ["command/", "args/", "image/"]
            .iter()
            .any(|field| self.overlaps(&[CONTAINER, field].concat()));
        (self.aims_at("Deployment", "") && (of_deployment || self.overlaps("spec/replicas/")))
            || self.changes_configmap("")
    }

    fn changes_configmap(&self, name: &str) -> bool {
        self.aims_at("ConfigMap", name)
            && ["data/", "metadata/name/", "metadata/namespace/"]
                .iter()
                .any(|field| self.overlaps(field))
    }

    /// For an object that we do not see.
    pub fn may_set_priorities(&self) -> bool {
        self.path.contains("expander")
            || self.path.ends_with("patches/")
            || self.path.contains("/helm/")
            || self.changes_chart_output()
    }

    /// Does it tell a release which groups to scale?
    pub fn names_groups(&self) -> bool {
        self.path.contains("autoDiscovery/") || self.path.contains("autoscalingGroups/")
    }

    fn overlaps(&self, watched: &str) -> bool {
        self.path.starts_with(watched) || watched.starts_with(&self.path)
    }

    /// An overlay may have put an affix on the name, and a regexp may match any.
    fn aims_at(&self, kind: &str, name: &str) -> bool {
        let is_regexp = |text: &str| text.contains(['*', '+', '|', '[', '?', '^', '$']);
        self.kind
            .as_deref()
            .is_none_or(|target| target == kind || is_regexp(target))
            && self.name.as_deref().is_none_or(|target| {
                target.contains(name) || name.contains(target) || is_regexp(target)
            })
    }
}

fn is_position(key: &str) -> bool {
    key.starts_with(['[', '*'])
        || key
            .bytes()
            .all(|byte| byte.is_ascii_digit() || byte == b'-')
}

fn keys<'a>(steps: impl IntoIterator<Item = &'a str>) -> String {
    steps
        .into_iter()
        .filter(|step| !is_position(step))
        .flat_map(|step| [step, "/"])
        .collect()
}

/// The fields that a merge of `field` at `path` sets. A list is replaced whole, unless its items have names.
fn leaves(field: Field, path: String, found: &mut Vec<(String, Option<String>)>) {
    if field.items().any(|item| item.get("name").has_key()) {
        field
            .items()
            .for_each(|item| leaves(item, path.clone(), found));
    } else if field.entries().next().is_none() || field.get("$patch").has_key() {
        found.push((path, field.text().map(str::to_owned)));
    } else {
        field
            .entries()
            .for_each(|entry| leaves(entry, path.clone() + entry.name + "/", found));
    }
}

fn is_harmless_flag(word: &str) -> bool {
    word.starts_with("--")
        && !flags::name_matters(
            word.trim_start_matches('-')
                .split('=')
                .next()
                .unwrap_or_default(),
        )
}

/// For a patch of a kops manifest that is spelled out in its kustomization.
pub fn gap_in_manifests(patch: &Patch) -> Option<UncheckedFile> {
    let text = if let Body::Text(excerpt) = &patch.body {
        excerpt.text.as_str()
    } else {
        ""
    };
    let is_one = patch.kind.as_deref() == Some("InstanceGroup")
        || guess::mentions_manifest(text)
        || text.contains("clusterAutoscaler");
    is_one.then(|| gap_of_manifest(&patch.place))
}

pub fn gap_of_manifest(place: &Place) -> UncheckedFile {
    let error = Diagnostic::error("this is a kustomize patch, which cannot be judged by itself")
        .at(place.clone());
    UncheckedFile::new(
        &place.source,
        error.help(unchecked::pipe_in("kustomize build")),
        UncheckedCause::Unfinished,
        Scope::Manifests,
    )
}
