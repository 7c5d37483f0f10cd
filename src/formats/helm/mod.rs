//! Values for the cluster-autoscaler Helm chart.

use serde_json::json;

use crate::model::configmap::{ConfigMap, Content, Form};
use crate::model::fleet::Expander;
use crate::model::priorities::{MapReader, Payload};
use crate::text::diagnostic::Result;
use crate::text::source::Located;
use crate::text::yaml;
use crate::text::yaml::Field;

pub const KEY: &str = "expanderPriorities";

pub fn write(payload: &str) -> serde_yaml::Result<String> {
    yaml::write::document(&json!({KEY: payload}), Some(&format!("/{KEY}")))
}

/// The chart's values in a document: the whole of it, an umbrella chart's section for it, or those
/// of a Flux HelmRelease or an Argo CD Application.
pub fn values(root: Field<'_>) -> Option<Field<'_>> {
    let spec = root.get("spec");
    let in_argo = spec.get("source").get("helm").get("valuesObject");
    let places = [root, root.get("cluster-autoscaler"), spec.get("values"), in_argo];
    places.into_iter().find(|&values| values.get(KEY).has_key() || expander(values).is_some())
}

pub fn expander(values: Field) -> Option<Expander> {
    let setting = values.get("extraArgs").get("expander");
    let names = setting.text()?;
    let other = || Expander::Other(Located { value: names.to_owned(), place: setting.place() });
    Some(if names.split(',').any(|name| name == "priority") { Expander::Priority } else { other() })
}

/// Values that name no expander get that of another values file.
pub fn layer(configmap: &mut ConfigMap, expander: &Expander) {
    if let Form::HelmValues(own) = &mut configmap.form
        && (matches!(own, Expander::Unknown) || matches!(own, Expander::Other(other) if other.value.is_empty()))
    {
        own.clone_from(expander);
    }
}

/// The ConfigMap that the chart makes of its values; none if they hold no priorities.
pub fn read(values: Field) -> Result<Option<ConfigMap>> {
    let field = values.get(KEY);
    let content = match field.excerpt() {
        Some(excerpt) if excerpt.text.is_empty() => return Ok(None),
        Some(mut excerpt) => {
            // The chart puts the string under `|-`.
            excerpt.text.truncate(excerpt.text.trim_end_matches('\n').len());
            Content::Text(excerpt)
        }
        None if field.entries().chain(field.items()).next().is_none() => return Ok(None),
        None => Content::Loaded(Payload::from_map(field, MapReader::Helm)?),
    };
    let expander = match expander(values) {
        Some(expander) => expander,
        // A file with nothing else in it is one of several, as our own is.
        None if values.entries().count() == 1 => Expander::Unknown,
        None => Expander::Other(Located { value: String::new(), place: field.key_place() }),
    };
    Ok(Some(ConfigMap::with_payload(Form::HelmValues(expander), field.key_place(), content)))
}
