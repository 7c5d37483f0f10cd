//! The ConfigMap as a Kubernetes object: in a file, from the API server, and as `render` writes it.

use indexmap::IndexMap;
use k8s_openapi::api::core::v1 as core;
use serde::Serialize;

use crate::formats::contents::{Format, Item};
use crate::formats::installs::terraform;
use crate::formats::object::Object;
use crate::model::configmap::{
    ConfigMap, Content, DataEntry, ExtraMetadata, Form, KEY, Metadata, NAME, NAME_PART,
};
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Located, Source, Span};
use crate::text::yaml;
use crate::text::yaml::{Excerpt, Field};

pub const FORMAT: Format = Format {
    marks: &["riorit"],
    topic: Scope::Configuration,
    read: |object, file| {
        Ok(is_ours(object)?
            .then(|| file.items.push(Item::ConfigMap(of_object(object))))
            .is_some())
    },
};

/// Is this a priority ConfigMap, or an attempt at one?
pub fn is_ours(object: Object) -> Result<bool> {
    let is_named = object
        .name()
        .text()
        .is_some_and(|name| name.contains(NAME_PART));
    let has_payload = object.root.get("data").get(KEY).has_key();
    // kubectl prints the data first, so a copy that was cut off has neither a kind nor a name.
    if has_payload && object.api_version == "v1" && !object.name().has_key() {
        let error = Diagnostic::error("this ConfigMap has no name, as if it were cut off")
            .at(object.root.place());
        return Err(
            error.help("check that the command that wrote it worked, or add `metadata.name`")
        );
    }
    // With both, only its kind can be wrong, and it must not pass for some other object.
    if is_named && has_payload && !["ConfigMap", "Secret"].contains(&object.kind) {
        object.root.get("kind").required()?;
        object.root.get("kind").one_of(&["ConfigMap"])?;
    }
    if is_named && object.kind != "ConfigMap" && object.api_version == "v1" {
        object.checked_kind(&["ConfigMap"])?;
    }
    if (is_named || has_payload) && object.kind == "ConfigMap" {
        object.name().object_name()?;
    }
    Ok(object.kind == "ConfigMap" && (is_named || has_payload))
}

pub fn of_object(object: Object) -> ConfigMap {
    let located = |field: Field| Located {
        value: field.text().unwrap_or_default().to_owned(),
        place: field.place(),
    };
    let pairs = |map: Field| {
        map.entries()
            .map(|field| (field.name.to_owned(), located(field).value))
            .collect()
    };
    let datum = |field: Field| DataEntry {
        key: Located {
            value: field.name.to_owned(),
            place: field.key_place(),
        },
        content: field
            .excerpt()
            .or_else(|| terraform::encoded(field))
            .map_or_else(
                || Content::Other(field.node().map_or("empty", |node| node.kind())),
                Content::Text,
            ),
    };
    let fields = object.root.get("metadata");
    let metadata = Metadata {
        name: located(object.name()),
        hashed: None,
        namespace: fields
            .get("namespace")
            .located()
            .filter(|namespace| !namespace.value.is_empty()),
        labels: pairs(fields.get("labels")),
        annotations: pairs(fields.get("annotations")),
    };
    ConfigMap {
        place: object.name().place(),
        form: Form::Object(metadata),
        data: object.root.get("data").entries().map(datum).collect(),
    }
}

/// The API server's answer; `None` if it is not the ConfigMap `name`. Places count from the start of each value.
pub fn of_answer(answer: &Source, name: &str) -> Option<ConfigMap> {
    let object: core::ConfigMap = serde_json::from_str(&answer.text).ok()?;
    let own_name = object.metadata.name.filter(|actual| actual == name)?;
    let place = Source::remote(&answer.name, name).place(Span::new(0, name.len()));
    let datum = |(key, text): (String, String)| {
        let source = Source::remote(&answer.name, text);
        DataEntry {
            key: Located {
                value: key,
                place: source.place(Span::at(0)),
            },
            content: Content::Text(Excerpt::whole(&source)),
        }
    };
    let metadata = Metadata {
        name: Located {
            value: own_name,
            place: place.clone(),
        },
        hashed: None,
        namespace: None,
        labels: object.metadata.labels.unwrap_or_default(),
        annotations: object.metadata.annotations.unwrap_or_default(),
    };
    Some(ConfigMap {
        form: Form::Object(metadata),
        place,
        data: object.data.into_iter().flatten().map(datum).collect(),
    })
}

/// The object that `render` writes.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rendered<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: RenderedMetadata<'a>,
    data: IndexMap<&'static str, &'a str>,
}

#[derive(Serialize)]
struct RenderedMetadata<'a> {
    name: &'static str,
    namespace: &'a str,
    #[serde(flatten)]
    extras: &'a ExtraMetadata,
}

impl<'a> Rendered<'a> {
    pub fn new(payload: &'a str, namespace: &'a str, extras: &'a ExtraMetadata) -> Self {
        let metadata = RenderedMetadata {
            name: NAME,
            namespace,
            extras,
        };
        Self {
            api_version: "v1",
            kind: "ConfigMap",
            metadata,
            data: [(KEY, payload)].into(),
        }
    }

    pub fn to_yaml(&self) -> serde_yaml::Result<String> {
        yaml::write::document(self, Some(&format!("/data/{KEY}")))
    }

    /// The room that client-side `kubectl apply` needs among the annotations, where it keeps a copy.
    pub fn annotation_bytes(&self) -> usize {
        const OVERHEAD: usize =
            "kubectl.kubernetes.io/last-applied-configuration\"annotations\":{},\n".len();
        let annotations: usize = self
            .metadata
            .extras
            .annotations
            .iter()
            .map(|(key, value)| key.len() + value.len())
            .sum();
        OVERHEAD + annotations + serde_json::to_vec(self).map_or(0, |copy| copy.len())
    }
}
