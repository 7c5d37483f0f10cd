//! The ConfigMap, in each form that users keep it in.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::priorities::{Flaw, FlawKind, Payload};
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::Excerpt;

pub const NAME: &str = "cluster-autoscaler-priority-expander";
pub const KEY: &str = "priorities";
/// What the names of misnamed copies still hold.
pub const NAME_PART: &str = "priority-expander";

#[derive(Clone)]
pub struct ConfigMap {
    pub form: Form,
    pub place: Place,
    pub data: Vec<DataEntry>,
}

#[derive(Clone)]
pub enum Form {
    Object(Metadata),
    /// The payload alone.
    Bare,
    HelmValues(Chart),
}

/// What the chart does with the priorities in its values.
#[derive(Clone)]
pub struct Chart {
    /// It writes the ConfigMap only if the values' expander includes `priority`. `None` if other values may tell.
    pub writes: Option<Located<bool>>,
    /// The release's, where the ConfigMap goes.
    pub namespace: Option<Located<String>>,
    /// Set for a release that names no groups to scale, of which the chart makes no Deployment.
    pub lacks_groups: Option<Place>,
}

#[derive(Clone)]
pub struct Metadata {
    pub name: Located<String>,
    /// Set where kustomize will add a hash to the name.
    pub hashed: Option<Place>,
    pub namespace: Option<Located<String>>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

#[derive(Clone)]
pub struct DataEntry {
    pub key: Located<String>,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Text(Excerpt),
    /// From a map that a tool turns into the payload.
    Loaded(Payload),
    /// The kind of value that stands where text belongs.
    Other(&'static str),
}

impl Content {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(excerpt) => Some(&excerpt.text),
            Self::Loaded(payload) => Some(&payload.text),
            Self::Other(_) => None,
        }
    }
}

impl ConfigMap {
    pub fn with_payload(form: Form, place: Place, content: Content) -> Self {
        Self {
            form,
            data: vec![DataEntry {
                key: Located {
                    value: KEY.to_owned(),
                    place: place.clone(),
                },
                content,
            }],
            place,
        }
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        if let Form::Object(metadata) = &self.form {
            Some(metadata)
        } else {
            None
        }
    }

    pub fn namespace(&self) -> Option<&Located<String>> {
        match &self.form {
            Form::Object(Metadata { namespace, .. })
            | Form::HelmValues(Chart { namespace, .. }) => namespace.as_ref(),
            Form::Bare => None,
        }
    }

    pub fn set_namespace(&mut self, value: Option<Located<String>>) {
        if let Form::Object(Metadata { namespace, .. })
        | Form::HelmValues(Chart { namespace, .. }) = &mut self.form
        {
            *namespace = value;
        }
    }

    pub fn get(&self, key: &str) -> Option<&DataEntry> {
        self.data.iter().rfind(|datum| datum.key.value == key)
    }

    /// The payload's text, as it stands.
    pub fn text(&self) -> Option<&str> {
        self.get(KEY)?.content.text()
    }

    /// Is this a priority ConfigMap, or an attempt at one?
    pub fn is_ours(&self) -> bool {
        self.get(KEY).is_some()
            || self
                .metadata()
                .is_some_and(|metadata| metadata.name.value.contains(NAME_PART))
    }

    /// Would the autoscaler find it? What the form does not tell is taken to be right.
    pub fn is_in_place(&self, namespace: &str) -> bool {
        self.metadata()
            .is_none_or(|metadata| metadata.name.value == NAME && metadata.hashed.is_none())
            && self
                .namespace()
                .is_none_or(|actual| actual.value == namespace)
    }

    /// Under a wrong data key the payload is loaded all the same, so that one run shows every flaw.
    pub fn load(&self, version: Version) -> Result<Payload> {
        let is_near = |datum: &&DataEntry| {
            self.data.len() == 1 || datum.key.value.to_lowercase().contains("prior")
        };
        let Some(DataEntry { key, content }) =
            self.get(KEY).or_else(|| self.data.iter().find(is_near))
        else {
            return Ok(Payload::absent(
                FlawKind::NoKey { found: None },
                Some(self.place.clone()),
            ));
        };
        let place = Some(key.place.clone());
        let mut payload = match content {
            Content::Text(excerpt) => Payload::load(excerpt, version)?,
            Content::Loaded(payload) => payload.clone(),
            Content::Other(found) => Payload::absent(FlawKind::NotText { found }, place.clone()),
        };
        if key.value != KEY {
            payload.flaws.push(Flaw {
                kind: FlawKind::NoKey {
                    found: Some(key.value.clone()),
                },
                place,
            });
        }
        Ok(payload)
    }
}

/// The labels and annotations that the user asks for.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
pub struct ExtraMetadata {
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub labels: IndexMap<String, String>,
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub annotations: IndexMap<String, String>,
}

impl ExtraMetadata {
    pub fn is_empty(&self) -> bool {
        self.labels.is_empty() && self.annotations.is_empty()
    }

    /// Adds `other`, whose values win. A key that is here already keeps its position.
    pub fn extend(&mut self, other: &Self) {
        self.labels.extend(other.labels.clone());
        self.annotations.extend(other.annotations.clone());
    }
}
