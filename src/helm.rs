//! Values for the cluster-autoscaler Helm chart.

use serde_json::json;

use crate::configmap::{ConfigMap, Content, Form};
use crate::diagnostic::Result;
use crate::fleet::{Expander, Located};
use crate::priorities::{MapReader, Payload};
use crate::yaml::{self, Field};

pub const KEY: &str = "expanderPriorities";

pub fn write(payload: &str) -> String {
    yaml::write::document(&json!({KEY: payload}), Some(KEY))
}

/// The chart's values in a document: the whole of it, or an umbrella chart's section for it.
pub fn values(root: Field<'_>) -> Option<Field<'_>> {
    [root, root.get("cluster-autoscaler")].into_iter().find(|values| values.get(KEY).has_key())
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
    let setting = values.get("extraArgs").get("expander");
    let expander = match setting.text() {
        Some(names) if names.split(',').any(|name| name == "priority") => Expander::Priority,
        Some(names) => Expander::Other(Located { value: names.to_owned(), place: setting.place() }),
        // A file with nothing else in it is one of several, as our own is.
        None if values.entries().count() == 1 => Expander::Unknown,
        None => Expander::Other(Located { value: String::new(), place: field.key_place() }),
    };
    Ok(Some(ConfigMap::with_payload(Form::HelmValues(expander), field.key_place(), content)))
}
