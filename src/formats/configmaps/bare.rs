//! A file that is the payload and nothing else.

use std::sync::Arc;

use crate::model::configmap::{ConfigMap, Content, Form};
use crate::text::diagnostic::Result;
use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;
use crate::text::source::{Source, Span};
use crate::text::words;
use crate::text::yaml::{Documents, Excerpt, Field};

/// `None` unless some top-level key reads as a number.
pub fn read(source: &Arc<Source>) -> Option<ConfigMap> {
    is_payload(source).then(|| {
        ConfigMap::with_payload(
            Form::Bare,
            source.place(Span::at(0)),
            Content::Text(Excerpt::whole(source)),
        )
    })
}

pub fn is_number(key: &str) -> bool {
    matches!(
        scalar::resolve(key.trim()),
        Resolved::Int(_) | Resolved::Float(_)
    )
}

pub fn has_number_key(root: Field) -> bool {
    root.entries().any(|field| is_number(field.name))
}

fn is_payload(source: &Arc<Source>) -> bool {
    let mut documents = Documents::of_file(&source.text);
    let is_object = |root: Field| root.get("kind").has_key() || root.get("apiVersion").has_key();
    match documents.next() {
        Some(Ok(first)) => {
            let mut later = documents.map_while(Result::ok);
            let root = Field::root(source, &first.root);
            has_number_key(root)
                && !is_object(root)
                && !later.any(|other| is_object(Field::root(source, &other.root)))
        }
        // A payload is often broken YAML, and then its keys are all that we have to go by.
        Some(Err(_)) => {
            let mut keys = words::content_lines(&source.text)
                .filter_map(words::key_and_value)
                .map(|(key, _)| key);
            keys.next().is_some_and(is_number) && !keys.any(|key| key == "kind")
        }
        None => false,
    }
}
