//! Serializes the ConfigMap object that `render` writes.

use indexmap::IndexMap;
use serde::Serialize;

use crate::model::configmap::{ExtraMetadata, KEY, NAME};
use crate::text::yaml;

/// What `kubectl apply` stores besides the JSON of the object: the key of its annotation, an empty
/// map of annotations that it adds to the copy, and a line break.
const LAST_APPLIED_OVERHEAD: usize =
    "kubectl.kubernetes.io/last-applied-configuration\"annotations\":{},\n".len();

/// The ConfigMap object, with its fields in the order in which they are written.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct RenderedConfigMap<'a> {
    api_version: &'static str,
    kind: &'static str,
    metadata: Metadata<'a>,
    data: IndexMap<&'static str, &'a str>,
}

#[derive(Serialize)]
struct Metadata<'a> {
    name: &'static str,
    namespace: &'a str,
    #[serde(flatten)]
    extra: &'a ExtraMetadata,
}

impl<'a> RenderedConfigMap<'a> {
    pub(crate) fn new(payload: &'a str, namespace: &'a str, extra: &'a ExtraMetadata) -> Self {
        Self {
            api_version: "v1",
            kind: "ConfigMap",
            metadata: Metadata {
                name: NAME,
                namespace,
                extra,
            },
            data: IndexMap::from([(KEY, payload)]),
        }
    }

    /// Returns the object as YAML, with the payload as a block scalar.
    pub(crate) fn to_yaml(&self) -> serde_yaml::Result<String> {
        yaml::write::document(self, Some(&format!("/data/{KEY}")))
    }

    /// Returns the total size of the annotations after a client-side `kubectl apply`, which keeps a
    /// copy of the whole object in one of them. Kubernetes limits that size.
    pub(crate) fn annotation_bytes(&self) -> usize {
        let mut bytes = LAST_APPLIED_OVERHEAD;
        bytes += serde_json::to_vec(self).map_or(0, |copy| copy.len());
        for (key, value) in &self.metadata.extra.annotations {
            bytes += key.len() + value.len();
        }
        bytes
    }
}
