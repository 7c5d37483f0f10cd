//! Kubernetes objects in a document, however they are wrapped.

use std::sync::Arc;

use super::manifests::{hypershift, kops};
use super::template;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::{Source, Span};
use crate::text::yaml::{Documents, Field, SyntaxError, Value};
use crate::text::{prose, words, yaml};

/// One document of a file.
pub struct Document<'t> {
    source: &'t Arc<Source>,
    parsed: yaml::Document<'t>,
}

impl Document<'_> {
    pub fn root(&self) -> Field<'_> {
        Field::root(self.source, &self.parsed.root)
    }

    /// The `---` before it.
    pub fn marker(&self) -> Option<Span> {
        self.parsed.marker
    }
}

/// The documents of a file that hold something. Every reader of files starts here, so that none
/// takes two joined documents for one.
pub fn documents(source: &Arc<Source>) -> impl Iterator<Item = Result<Document<'_>>> {
    documents_in(source, &source.text)
}

/// The same for a `text` that stands for the file's, byte for byte.
pub fn documents_in<'t>(
    source: &'t Arc<Source>,
    text: &'t str,
) -> impl Iterator<Item = Result<Document<'t>>> {
    let filled = Documents::of_file(text)
        .filter(|parsed| !parsed.as_ref().is_ok_and(|parsed| parsed.root.is_null()));
    filled.map(move |parsed| {
        let document = Document {
            source,
            parsed: parsed.map_err(|error| syntax_error(source, &error))?,
        };
        let root = document.root();
        [root]
            .into_iter()
            .chain(root.get("items").items())
            .chain(root.items())
            .try_for_each(check_separated)?;
        Ok(document)
    })
}

/// What `read` makes of the objects in a file, where it makes anything.
pub fn read_all<T>(
    source: &Arc<Source>,
    read: impl Fn(Object) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut found = Vec::new();
    for document in documents(source) {
        for object in Object::all_in(document?.root())? {
            found.extend(read(object)?);
        }
    }
    Ok(found)
}

/// A placeholder near the fault is its likely cause.
fn syntax_error(source: &Arc<Source>, error: &SyntaxError) -> Diagnostic {
    match error
        .nearby_lines(source)
        .into_iter()
        .flat_map(words::content_lines)
        .find_map(words::placeholder)
    {
        Some(placeholder)
            if !matches!(error.cause, yaml::Cause::Limit(..))
                && !template::is_in_block(&source.text, placeholder) =>
        {
            words::unrendered(source.place_of(placeholder))
        }
        _ => error.diagnostic(source),
    }
}

/// Two documents with no `---` between them parse as one map, in which the second replaces the first.
fn check_separated(root: Field) -> Result<()> {
    const LISTS: [&str; 3] = ["items", "AutoScalingGroups", "nodeGroups"];
    const PARTS: [&str; 5] = ["apiVersion", "kind", "metadata", "spec", "data"];
    let mut repeats: Vec<&str> = root
        .overridden()
        .iter()
        .map(|(lost, _)| lost.name)
        .collect();
    repeats.retain(|name| LISTS.contains(name) || PARTS.contains(name));
    if repeats.len() < 2 && !repeats.iter().any(|name| LISTS.contains(name)) {
        return Ok(());
    }
    Err(joined(root, repeats[0]))
}

/// The error for a map that has `key` twice because it is two documents.
pub fn joined(root: Field, key: &str) -> Diagnostic {
    let again = root.entries().filter(|field| field.name == key).nth(1);
    Diagnostic::error(format!(
        "a `---` is missing: {} is given twice, so only the last document would count",
        prose::quote(key)
    ))
    .at(again.map(Field::key_place))
    .help("put a line with `---` between documents, and `- ` before each item of a list")
}

#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// Empty if it has none, as is `kind`.
    pub api_version: &'a str,
    pub kind: &'a str,
    pub root: Field<'a>,
}

impl<'a> Object<'a> {
    /// The document itself, or the items of an array or of a `List`.
    pub fn all_in(root: Field<'a>) -> Result<Vec<Self>> {
        let mut objects = Vec::new();
        Self {
            api_version: "",
            kind: "",
            root,
        }
        .unwrap_into(&mut objects)?;
        Ok(objects)
    }

    /// `self` carries the type that the list around it implies, as a raw `ConfigMapList` does.
    fn unwrap_into(self, objects: &mut Vec<Self>) -> Result<()> {
        let Self { root, .. } = self;
        let api_version = root.get("apiVersion").text().unwrap_or(self.api_version);
        let kind = root.get("kind").text().unwrap_or(self.kind);
        let items = root.get("items");
        let (items, api_version, kind) = match (
            root.node().map(|node| &node.value),
            kind.strip_suffix("List"),
        ) {
            (None, _) => return Ok(()),
            (Some(Value::List(_)), _) => (root, "", ""),
            (_, Some("")) if !items.has_key() => return items.required().map(drop),
            (_, Some("")) => (items, "", ""),
            (_, None) if kind.is_empty() && items.is_collection() => (items, "", ""),
            (_, Some(item_kind)) if items.has_key() => (items, api_version, item_kind),
            // Objects under any other kind would be lost.
            _ if items.items().any(|item| item.get("metadata").has_key()) => {
                return root.get("kind").one_of(&["List"]).map(drop);
            }
            _ => {
                objects.push(Self {
                    api_version,
                    kind,
                    root,
                });
                return Ok(());
            }
        };
        items.list()?.try_for_each(|root| {
            Self {
                api_version,
                kind,
                root,
            }
            .unwrap_into(objects)
        })
    }

    /// The part of `apiVersion` before the slash.
    pub fn api_group(self) -> &'a str {
        self.api_version
            .split_once('/')
            .map_or("", |(group, _)| group)
    }

    pub fn name(self) -> Field<'a> {
        self.root.get("metadata").get("name")
    }

    /// The `kind` of an object whose `apiVersion` shows it to be ours. Other kinds are for the
    /// caller to skip, but a slip for one of `known` must not be.
    pub fn checked_kind(self, known: &[&str]) -> Result<&'a str> {
        let field = self.root.get("kind");
        if self.kind.is_empty() || field.has_key() {
            field.required()?;
        }
        let is_near = |name: &&str| {
            strsim::osa_distance(&name.to_lowercase(), &self.kind.to_lowercase()) <= 2
        };
        if !known.contains(&self.kind) && (known.iter().any(is_near) || !self.kind.is_ascii()) {
            field.one_of(known)?;
        }
        Ok(self.kind)
    }
}

/// The keys of manifests that hold priorities.
const PRIORITY_KEYS: [&str; 3] = [kops::PRIORITY, kops::CUSTOM, hypershift::ANNOTATION];

/// Warnings for the keys that are given twice anywhere in `field`, but for those that `is_covered`.
pub fn repeated_keys(
    field: Field,
    is_covered: &impl Fn(Field, &str) -> bool,
    warnings: &mut Vec<Diagnostic>,
) {
    for (lost, winner) in field
        .overridden()
        .into_iter()
        .filter(|(lost, _)| !is_covered(field, lost.name))
    {
        let loses_priority = lost
            .descendants()
            .any(|inner| PRIORITY_KEYS.contains(&inner.name));
        let kind = if loses_priority {
            Kind::LostPriority
        } else {
            Kind::Other
        };
        warnings.push(repeated_key(lost, winner).of_kind(kind));
    }
    let children = field.entries().chain(field.items());
    children
        .filter(|child| child.is_collection())
        .for_each(|child| repeated_keys(child, is_covered, warnings));
}

pub fn repeated_key(lost: Field, winner: Field) -> Diagnostic {
    let line = winner.key_place().position().line;
    Diagnostic::warning(format!(
        "{} is given twice, and only the one on line {line} counts",
        prose::quote(lost.name)
    ))
    .at(lost.key_place())
    .about(lost.name)
    .help("remove one of them")
}
