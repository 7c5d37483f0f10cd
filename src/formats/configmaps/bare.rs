//! Reads a *bare payload*: a file that has the priorities and their patterns at its top level,
//! without a ConfigMap around them.

use std::sync::Arc;

use crate::model::configmap::{ConfigMap, Content, Form};
use crate::text::go::scalar::{self, Resolved};
use crate::text::heuristics;
use crate::text::source::{Source, Span};
use crate::text::yaml::{Documents, Excerpt, Field};

/// Returns the file as a ConfigMap, or `None` if it does not look like a bare payload.
///
/// The payload is not validated here. The lint rules do that later, as they do for any ConfigMap.
pub(crate) fn read(source: &Arc<Source>) -> Option<ConfigMap> {
    if !is_payload(source) {
        return None;
    }
    let start = source.place(Span::at(0));
    let content = Content::Text(Excerpt::from_source(source));
    Some(ConfigMap::with_payload(Form::Bare, start, content))
}

/// Returns whether the autoscaler's YAML parser would read `key` as a number if it were unquoted.
pub(super) fn is_number(key: &str) -> bool {
    matches!(
        scalar::resolve(key.trim()),
        Resolved::Int(_) | Resolved::Float(_)
    )
}

pub(in crate::formats) fn has_number_key(map: Field) -> bool {
    map.entries().any(|field| is_number(field.name))
}

/// A file is a payload if its first document has a number for a key, and none is an object.
fn is_payload(source: &Arc<Source>) -> bool {
    let mut documents = Documents::from_file_text(&source.text);
    let first = match documents.next() {
        Some(Ok(document)) => document,
        // Invalid YAML is a common mistake in a payload, and has to be reported as such.
        Some(Err(_)) => return has_keys_of_payload(&source.text),
        None => return false,
    };
    let root = Field::root(source, &first.root);
    if !has_number_key(root) || is_kubernetes_object(root) {
        return false;
    }
    !documents
        .map_while(Result::ok)
        .any(|document| is_kubernetes_object(Field::root(source, &document.root)))
}

fn is_kubernetes_object(root: Field) -> bool {
    root.get("kind").has_key() || root.get("apiVersion").has_key()
}

/// Recognizes a payload that does not parse: its first key is a number, and no key is `kind`.
fn has_keys_of_payload(text: &str) -> bool {
    let mut keys = heuristics::content_lines(text)
        .filter_map(heuristics::split_key_value)
        .map(|(key, _value)| key);
    keys.next().is_some_and(is_number) && !keys.any(|key| key == "kind")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_payload_has_numbers_for_keys_even_if_it_does_not_parse() {
        for (text, expected) in [
            ("10:\n- spot.*\n", true),
            ("10:\n- *spot\n", true),
            ("10:\n- spot.*\n---\nkind: Pod\n", false),
            ("high:\n- spot.*\n", false),
            ("", false),
        ] {
            let source = Source::remote("test", text);
            assert_eq!(is_payload(&source), expected, "{text}");
        }
    }
}
