//! Is a file one that `render -o` may replace? Only if it holds nothing but what `render` writes.

use std::sync::Arc;

use super::bare;
use crate::formats::installs::helm;
use crate::formats::installs::helm::Values;
use crate::formats::manifests::{hypershift, kops};
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::configmap;
use crate::text::diagnostic::Result;
use crate::text::source::Source;
use crate::text::words;
use crate::text::yaml::Field;

/// The keys of every format that `render` writes, but for priorities, labels and annotations.
const KEYS: [&str; 12] = [
    "apiVersion",
    "kind",
    "metadata",
    "name",
    "namespace",
    "labels",
    "annotations",
    "data",
    configmap::KEY,
    helm::KEY,
    "spec",
    "weight",
];
const SOMETHING_ELSE: &str = "something that is not our output";

/// What replacing the file would destroy, in words; `None` if nothing.
pub fn other_work(source: &Arc<Source>) -> Option<&'static str> {
    if source.text.trim().is_empty() {
        return None;
    }
    let is_template =
        |line: &str| !line.contains("last-applied") && words::placeholder(line).is_some();
    if words::content_lines(&source.text).any(is_template) {
        return Some("a template");
    }
    let (mut is_empty, mut configmaps) = (true, 0);
    for document in object::documents(source) {
        let found: Result<Option<&str>> = document.and_then(|document| {
            let objects = Object::all_in(document.root())?;
            configmaps += objects
                .iter()
                .filter(|object| object.kind == "ConfigMap")
                .count();
            Ok(objects.into_iter().find_map(in_object))
        });
        match found {
            Ok(None) => is_empty = false,
            Ok(found) => return found,
            Err(_) => return (!is_damaged_output(&source.text)).then_some(SOMETHING_ELSE),
        }
    }
    (configmaps > 1)
        .then_some("several ConfigMaps")
        .or(is_empty.then_some(SOMETHING_ELSE))
}

fn in_object(object: Object) -> Option<&'static str> {
    let has_only =
        |map: Field, keys: &[&str]| map.entries().all(|field| keys.contains(&field.name));
    let root = object.root;
    let is_ours = match object.kind {
        _ if kops::is_ours(object) || hypershift::is_ours(object) => return Some("a manifest"),
        "" if Values::are_in(root) => {
            return (!has_only(root, &[helm::KEY])).then_some("other Helm values");
        }
        "" => {
            let is_tier = |field: Field| bare::is_number(field.name) && field.list().is_ok();
            return (!bare::has_number_key(root) || !root.entries().all(is_tier))
                .then_some(SOMETHING_ELSE);
        }
        "ConfigMap" => {
            object
                .name()
                .text()
                .is_some_and(|name| name.contains(configmap::NAME_PART))
                && has_only(root, &["apiVersion", "kind", "metadata", "data"])
                && has_only(root.get("data"), &[configmap::KEY])
        }
        "NodePool" => has_only(root.get("spec"), &["weight"]),
        _ => false,
    };
    (!is_ours).then_some("other Kubernetes objects or data")
}

pub fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", "|||||||", ">>>>>>>"]
        .iter()
        .any(|marker| line.starts_with(marker))
}

/// For text that does not parse, as after a merge conflict: is each line one that we could have written?
fn is_damaged_output(text: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let (mut is_identified, mut metadata_indent) = (false, None);
    let mut lines = words::content_lines(text)
        .filter(|line| !is_conflict_marker(line))
        .peekable();
    while let Some(line) = lines.next() {
        if metadata_indent.is_some_and(|outer| indent(line) > outer) {
            continue;
        }
        let (key, value) = words::key_and_value(line).unwrap_or_default();
        metadata_indent = matches!(key, "labels" | "annotations").then(|| indent(line));
        let is_pattern = line.trim_start().starts_with('-') && !line.contains(": ");
        let is_ours = match key {
            _ if is_pattern => true,
            "" => {
                !line.contains(char::is_alphanumeric) || (is_identified && lines.peek().is_none())
            }
            "kind" => matches!(value, "ConfigMap" | "NodePool"),
            _ => KEYS.contains(&key) || bare::is_number(key),
        };
        if !is_ours {
            return false;
        }
        is_identified |= value.contains(configmap::NAME_PART)
            || [helm::KEY, "weight"].contains(&key)
            || (bare::is_number(key) && value.is_empty());
    }
    is_identified
}

/// Does a file of our kind prefer any group to another? Any priority but 0, or weight but 1, does.
pub fn has_tiers(text: &str) -> bool {
    // In JSON, the payload's lines are inside one string.
    let text = text
        .replace("\\n", "\n")
        .replace("\\\"", "")
        .replace("priorities\":", "\n")
        .replace("priorities:", "\n")
        .replace(',', "\n");
    words::content_lines(&text)
        .filter_map(words::key_and_value)
        .any(|(key, value)| match key {
            "weight" => value != "1",
            _ => bare::is_number(key) && key != "0",
        })
}
