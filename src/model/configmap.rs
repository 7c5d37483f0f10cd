//! The ConfigMap, in each form that users keep it in.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::formats::object::Object;
use crate::model::fleet::{Expander, Located};
use crate::model::priorities::{Flaw, FlawKind, Payload};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::Place;
use crate::text::yaml;
use crate::text::yaml::{Excerpt, Field};

pub const NAME: &str = "cluster-autoscaler-priority-expander";
pub const KEY: &str = "priorities";
/// What the names of misnamed copies still hold.
pub const NAME_PART: &str = "priority-expander";

pub struct ConfigMap {
    pub form: Form,
    pub place: Place,
    pub data: Vec<Datum>,
}

pub enum Form {
    Object(Metadata),
    /// The payload alone.
    Bare,
    HelmValues(Expander),
}

pub struct Metadata {
    pub name: Located<String>,
    pub namespace: Option<Located<String>>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

pub struct Datum {
    pub key: Located<String>,
    pub content: Content,
}

pub enum Content {
    Text(Excerpt),
    /// From a map that a tool turns into the payload.
    Loaded(Payload),
    /// The kind of value that stands where text belongs.
    Other(&'static str),
}

/// Is this a priority ConfigMap, or an attempt at one?
pub fn is_ours(object: Object) -> Result<bool> {
    let is_named = object.name().text().is_some_and(|name| name.contains(NAME_PART));
    let has_payload = object.root.get("data").get(KEY).has_key();
    // kubectl prints the data first, so a copy that was cut off has neither a kind nor a name.
    if has_payload && object.api_version == "v1" && !object.name().has_key() {
        let error = Diagnostic::error("this ConfigMap has no name, as if it were cut off").at(object.root.place());
        return Err(error.help("check that the command that wrote it worked, or add `metadata.name`"));
    }
    // With both, only its kind can be wrong, and it must not pass for some other object.
    if is_named && has_payload && !["ConfigMap", "Secret"].contains(&object.kind) {
        object.root.get("kind").required()?;
        object.root.get("kind").one_of(&["ConfigMap"])?;
    }
    if is_named && object.kind != "ConfigMap" && object.api_version == "v1" {
        object.checked_kind(&["ConfigMap"])?;
    }
    if is_named && object.kind == "ConfigMap" {
        object.name().object_name()?;
    }
    Ok(object.kind == "ConfigMap" && (is_named || has_payload))
}

impl ConfigMap {
    pub fn of_object(object: Object) -> Self {
        let located =
            |field: Field| Located { value: field.text().unwrap_or_default().to_owned(), place: field.place() };
        let pairs = |map: Field| map.entries().map(|field| (field.name.to_owned(), located(field).value)).collect();
        let datum = |field: Field| Datum {
            key: Located { value: field.name.to_owned(), place: field.key_place() },
            content: field
                .excerpt()
                .map_or_else(|| Content::Other(field.node().map_or("empty", |node| node.kind())), Content::Text),
        };
        let fields = object.root.get("metadata");
        let metadata = Metadata {
            name: located(object.name()),
            namespace: Some(located(fields.get("namespace"))).filter(|namespace| !namespace.value.is_empty()),
            labels: pairs(fields.get("labels")),
            annotations: pairs(fields.get("annotations")),
        };
        Self {
            place: object.name().place(),
            form: Form::Object(metadata),
            data: object.root.get("data").entries().map(datum).collect(),
        }
    }

    pub fn with_payload(form: Form, place: Place, content: Content) -> Self {
        Self {
            form,
            data: vec![Datum { key: Located { value: KEY.to_owned(), place: place.clone() }, content }],
            place,
        }
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        if let Form::Object(metadata) = &self.form { Some(metadata) } else { None }
    }

    pub fn get(&self, key: &str) -> Option<&Datum> {
        self.data.iter().rfind(|datum| datum.key.value == key)
    }

    /// The payload's text, as it stands.
    pub fn text(&self) -> Option<&str> {
        match &self.get(KEY)?.content {
            Content::Text(excerpt) => Some(&excerpt.text),
            Content::Loaded(payload) => Some(&payload.text),
            Content::Other(_) => None,
        }
    }

    /// As the function of this name, for one that has been read.
    pub fn is_ours(&self) -> bool {
        self.get(KEY).is_some() || self.metadata().is_some_and(|own| own.name.value.contains(NAME_PART))
    }

    /// Would the autoscaler find it? What the form does not tell is taken to be right.
    pub fn is_in_place(&self, namespace: &str) -> bool {
        self.metadata()
            .is_none_or(|own| own.name.value == NAME && own.namespace.as_ref().is_none_or(|own| own.value == namespace))
    }

    /// Under a wrong data key the payload is loaded all the same, so that one run shows every flaw.
    pub fn load(&self, version: Version) -> Result<Payload> {
        let is_near = |datum: &&Datum| self.data.len() == 1 || datum.key.value.to_lowercase().contains("prior");
        let Some(Datum { key, content }) = self.get(KEY).or_else(|| self.data.iter().find(is_near)) else {
            return Ok(Payload::absent(FlawKind::NoKey { found: None }, Some(self.place.clone())));
        };
        let place = Some(key.place.clone());
        let mut payload = match content {
            Content::Text(excerpt) => Payload::load(excerpt, version)?,
            Content::Loaded(payload) => payload.clone(),
            Content::Other(found) => Payload::absent(FlawKind::NotText { found }, place.clone()),
        };
        if key.value != KEY {
            payload.flaws.push(Flaw { kind: FlawKind::NoKey { found: Some(key.value.clone()) }, place });
        }
        Ok(payload)
    }
}

/// The labels and annotations that the user asks for.
#[derive(Default, Serialize)]
pub struct Extras {
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub annotations: IndexMap<String, String>,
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
    extras: &'a Extras,
}

impl<'a> Rendered<'a> {
    pub fn new(payload: &'a str, namespace: &'a str, extras: &'a Extras) -> Self {
        let metadata = RenderedMetadata { name: NAME, namespace, extras };
        Self { api_version: "v1", kind: "ConfigMap", metadata, data: [(KEY, payload)].into() }
    }

    pub fn to_yaml(&self) -> String {
        yaml::write::document(self, Some(KEY))
    }

    /// The room that client-side `kubectl apply` needs among the annotations, where it keeps a copy.
    pub fn annotation_bytes(&self) -> usize {
        const OVERHEAD: usize = "kubectl.kubernetes.io/last-applied-configuration\"annotations\":{},\n".len();
        let own: usize = self.metadata.extras.annotations.iter().map(|(key, value)| key.len() + value.len()).sum();
        OVERHEAD + own + serde_json::to_vec(self).map_or(0, |copy| copy.len())
    }
}
