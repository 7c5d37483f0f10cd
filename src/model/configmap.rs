//! The priority expander's ConfigMap, in each of the forms in which users keep it.
//!
//! The autoscaler reads one key of one ConfigMap, and the text under that key is the *payload*. The
//! types here can also hold a ConfigMap with the wrong name, namespace or key, so that those
//! mistakes can be reported.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::namespace::Namespace;
use super::priorities::{Flaw, FlawKind, Payload};
use super::version::Version;
use crate::text::diagnostic::Result;
use crate::text::source::{Located, Place};
use crate::text::yaml::Excerpt;

/// The only name under which the autoscaler finds the ConfigMap.
pub(crate) const NAME: &str = "cluster-autoscaler-priority-expander";
/// The data key that holds the payload.
pub(crate) const KEY: &str = "priorities";
/// The part of [`NAME`] by which a misnamed copy is still recognized.
pub(crate) const NAME_PART: &str = "priority-expander";

/// A ConfigMap, or something that a tool turns into one.
#[derive(Clone)]
pub struct ConfigMap {
    pub form: Form,
    pub place: Place,
    /// The entries of `data`, in order and including repeated keys.
    pub data: Vec<DataEntry>,
}

/// The form in which a ConfigMap is written.
#[derive(Clone)]
pub enum Form {
    /// A Kubernetes object.
    Object(Metadata),
    /// A payload by itself, with no object around it.
    Bare,
    /// The `expanderPriorities` in the values of the cluster-autoscaler Helm chart.
    HelmValues(Chart),
}

/// The `metadata` of a ConfigMap object.
#[derive(Clone)]
pub struct Metadata {
    pub name: Located<String>,
    /// The place of the generator, if kustomize will append a hash to the name.
    pub hash_suffix: Option<Place>,
    pub namespace: Option<Located<Namespace>>,
    pub labels: BTreeMap<String, String>,
    pub annotations: BTreeMap<String, String>,
}

/// What the Helm chart does with the priorities in its values.
#[derive(Clone)]
pub struct Chart {
    /// Whether the chart writes the ConfigMap, which it does only if the expander in the values
    /// includes `priority`. This is `None` if that depends on values that are not known.
    pub writes_configmap: Option<Located<bool>>,
    /// The namespace of the release, which is where the ConfigMap goes.
    pub namespace: Option<Located<Namespace>>,
    /// The place of the release, if it names no groups to scale. The chart then creates no
    /// Deployment.
    pub release_without_groups: Option<Place>,
    /// The place of the value by which an umbrella chart turns the chart off by default.
    pub disabled_at: Option<Place>,
}

/// One key and value of a ConfigMap's `data`.
#[derive(Clone)]
pub struct DataEntry {
    pub key: Located<String>,
    pub content: Content,
}

/// The value of a [`DataEntry`].
#[derive(Clone)]
pub enum Content {
    Text(Excerpt),
    /// The payload that a tool such as Helm makes from a YAML map.
    Loaded(Payload),
    /// A value that should have been text. This holds what it is instead, such as "a list".
    NotText(&'static str),
}

impl Content {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text(excerpt) => Some(&excerpt.text),
            Self::Loaded(payload) => Some(&payload.text),
            Self::NotText(_) => None,
        }
    }
}

impl ConfigMap {
    /// Creates a ConfigMap whose only entry is this payload, under the right key.
    pub fn with_payload(form: Form, place: Place, content: Content) -> Self {
        let key = Located {
            value: KEY.to_owned(),
            place: place.clone(),
        };
        Self {
            form,
            place,
            data: vec![DataEntry { key, content }],
        }
    }

    pub fn metadata(&self) -> Option<&Metadata> {
        match &self.form {
            Form::Object(metadata) => Some(metadata),
            Form::Bare | Form::HelmValues(_) => None,
        }
    }

    pub fn namespace(&self) -> Option<&Located<Namespace>> {
        match &self.form {
            Form::Object(metadata) => metadata.namespace.as_ref(),
            Form::HelmValues(chart) => chart.namespace.as_ref(),
            Form::Bare => None,
        }
    }

    /// Sets the namespace. A bare payload has none, and is left as it is.
    pub fn set_namespace(&mut self, namespace: Option<Located<Namespace>>) {
        match &mut self.form {
            Form::Object(metadata) => metadata.namespace = namespace,
            Form::HelmValues(chart) => chart.namespace = namespace,
            Form::Bare => {}
        }
    }

    /// Returns the entry for a key. If the key is repeated, the last entry wins.
    pub fn get(&self, key: &str) -> Option<&DataEntry> {
        self.data.iter().rfind(|entry| entry.key.value == key)
    }

    /// Returns the text of the payload, without parsing it.
    pub fn payload_text(&self) -> Option<&str> {
        self.get(KEY)?.content.text()
    }

    /// Returns whether this is meant as the priority ConfigMap, even if its name or key is wrong.
    pub fn is_priority_configmap(&self) -> bool {
        if self.get(KEY).is_some() {
            return true;
        }
        self.metadata()
            .is_some_and(|metadata| metadata.name.value.contains(NAME_PART))
    }

    /// Returns whether an autoscaler that looks in `namespace` would find this ConfigMap. A name or
    /// a namespace that the input does not give is assumed to be right.
    pub fn is_found_in(&self, namespace: &str) -> bool {
        let has_right_name = self
            .metadata()
            .is_none_or(|metadata| metadata.name.value == NAME && metadata.hash_suffix.is_none());
        let has_right_namespace = self
            .namespace()
            .is_none_or(|actual| actual.value == namespace);
        has_right_name && has_right_namespace
    }

    /// Loads the payload as this version of the autoscaler would.
    ///
    /// A payload under the wrong key is loaded too, so that one run reports all of its flaws.
    pub fn load(&self, version: Version) -> Result<Payload> {
        let Some(entry) = self.get(KEY).or_else(|| self.likely_payload_entry()) else {
            let kind = FlawKind::NoKey { found: None };
            return Ok(Payload::from_flaw(kind, Some(self.place.clone())));
        };
        let key = &entry.key;
        let mut payload = match &entry.content {
            Content::Text(excerpt) => Payload::load(excerpt, version)?,
            Content::Loaded(payload) => payload.clone(),
            Content::NotText(found) => {
                Payload::from_flaw(FlawKind::NotText { found }, Some(key.place.clone()))
            }
        };
        if key.value != KEY {
            let found = Some(key.value.clone());
            payload.flaws.push(Flaw {
                kind: FlawKind::NoKey { found },
                place: Some(key.place.clone()),
            });
        }
        Ok(payload)
    }

    /// Guesses which entry is meant as the payload when none has the right key.
    fn likely_payload_entry(&self) -> Option<&DataEntry> {
        if let [only] = self.data.as_slice() {
            return Some(only);
        }
        self.data
            .iter()
            .find(|entry| entry.key.value.to_lowercase().contains("prior"))
    }
}

/// The labels and annotations that the user wants on a rendered ConfigMap.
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

    /// Adds the labels and annotations of `other`. A key that is already present takes the new
    /// value and keeps its position.
    pub fn extend(&mut self, other: &Self) {
        self.labels.extend(other.labels.clone());
        self.annotations.extend(other.annotations.clone());
    }
}
