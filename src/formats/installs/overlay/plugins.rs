//! Recognizes the plugins, under `transformers` or `generators`, that change nothing we check.

use crate::formats::installs::keys::AnyCase;
use crate::formats::installs::patch::LOCAL_CONFIG_ANNOTATION;
use crate::text::source::Place;
use crate::text::yaml::{Excerpt, Field};

const HARMLESS_KINDS: [&str; 3] = [
    "AnnotationsTransformer",
    "LabelTransformer",
    "SecretGenerator",
];

/// The last segments of the paths at which objects keep their labels and annotations.
const METADATA_KEYS: [&str; 4] = ["annotations", "labels", "matchLabels", "selector"];

/// Returns whether a plugin configuration only sets labels or annotations, or makes a Secret.
/// `place` is where the kustomization lists it.
pub(crate) fn is_harmless_plugin(configuration: &Excerpt, place: &Place) -> bool {
    let Ok(documents) = configuration.parse() else {
        return false;
    };
    !documents.is_empty()
        && !configuration.text.contains(LOCAL_CONFIG_ANNOTATION)
        && documents
            .iter()
            .all(|document| is_harmless_document(Field::root(&place.source, document)))
}

fn is_harmless_document(root: Field) -> bool {
    if root.node().is_none() {
        return true;
    }
    let kind = root.get("kind").text().unwrap_or_default();
    let mut field_specs = root.get_any_case("fieldSpecs").items();
    HARMLESS_KINDS.contains(&kind) && field_specs.all(selects_metadata)
}

fn selects_metadata(field_spec: Field) -> bool {
    let path = field_spec.get_any_case("path").text().unwrap_or_default();
    METADATA_KEYS.contains(&path.rsplit('/').next().unwrap_or(path))
}
