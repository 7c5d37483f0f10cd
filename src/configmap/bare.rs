//! A file that is the payload and nothing else.

use std::sync::Arc;

use super::{ConfigMap, Content, Form};
use crate::go::scalar::{self, Resolved};
use crate::source::{Source, Span};
use crate::yaml::{Dialect, Documents, Excerpt};

/// `None` unless some top-level key reads as a number.
pub fn read(source: &Arc<Source>) -> Option<ConfigMap> {
    is_payload(&source.text)
        .then(|| ConfigMap::with_payload(Form::Bare, source.place(Span::at(0)), Content::Text(Excerpt::whole(source))))
}

fn is_number(key: &str) -> bool {
    matches!(scalar::resolve(key.trim()), Resolved::Int(_) | Resolved::Float(_))
}

fn is_payload(text: &str) -> bool {
    // Such a file is spared a second parse, however large its first document is.
    if text.contains("apiVersion:") || text.contains("\"apiVersion\"") {
        return starts_with_number_key(text) && !text.contains("kind");
    }
    match Documents::new(text, Dialect::File).next() {
        Some(Ok(first)) => first.root.entries().iter().any(|entry| entry.key.text().is_some_and(is_number)),
        // A payload is often broken YAML, and then its first key is all that we have to go by.
        Some(Err(_)) => starts_with_number_key(text),
        None => false,
    }
}

fn starts_with_number_key(text: &str) -> bool {
    let is_content = |line: &&str| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("---");
    let first = text.lines().map(str::trim).find(is_content).and_then(|line| line.split_once(':'));
    first.is_some_and(|(key, _)| is_number(key.trim_matches(['{', '"', '\'', ' '])))
}
