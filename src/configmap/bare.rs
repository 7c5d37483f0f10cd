//! A file that is the payload and nothing else.

use std::sync::Arc;

use super::{ConfigMap, Content, Form};
use crate::go::scalar::{self, Resolved};
use crate::source::{Source, Span};
use crate::yaml::{Dialect, Documents, Entry, Excerpt, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Some top-level key reads as a number. Enough for a file that was named as a payload.
    AnyNumberKey,
    /// Every key is a number, and holds a list of strings. Needed among unrelated files.
    WholeShape,
}

pub fn read(source: &Arc<Source>, evidence: Evidence) -> Option<ConfigMap> {
    is_payload(&source.text, evidence)
        .then(|| ConfigMap::with_payload(Form::Bare, source.place(Span::at(0)), Content::Text(Excerpt::whole(source))))
}

fn is_number(key: &str) -> bool {
    matches!(scalar::resolve(key.trim()), Resolved::Int(_) | Resolved::Float(_))
}

fn is_payload(text: &str, evidence: Evidence) -> bool {
    let has_number_key = |entry: &Entry| entry.key.text().is_some_and(is_number);
    let is_tier = |entry: &Entry| {
        matches!(&entry.value.value, Value::List(items) if items.iter().all(|item| item.kind() == "a string"))
            && has_number_key(entry)
    };
    match (Documents::new(text, Dialect::File).next(), evidence) {
        (Some(Ok(first)), Evidence::AnyNumberKey) => {
            first.root.entries().iter().any(has_number_key)
                && !first.root.entries().iter().any(|entry| entry.key.text() == Some("kind"))
        }
        (Some(Ok(first)), Evidence::WholeShape) => {
            !first.root.entries().is_empty() && first.root.entries().iter().all(is_tier)
        }
        // A payload is often broken YAML, and then its first key is all that we have to go by.
        (Some(Err(_)), Evidence::AnyNumberKey) => {
            let first = text
                .lines()
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with(['#', '%']) && !line.starts_with("---"));
            first
                .and_then(|line| line.split_once(':'))
                .is_some_and(|(key, _)| is_number(key.trim_matches(['{', '"', '\'', ' '])))
        }
        _ => false,
    }
}
