//! Typed reading of a tree, as Kubernetes tools do it, with errors that point at the value.

use std::sync::Arc;

use serde::de::DeserializeOwned;

use super::{Entry, Excerpt, Node, Value};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::scalar::Resolved;
use crate::text::source::{Located, Place, Source, Span};
use crate::text::{limits, prose, words};

/// A named value that may be absent. Null counts as absent.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub source: &'a Arc<Source>,
    pub name: &'a str,
    node: Option<&'a Node<'a>>,
    /// Its key or, if it is absent, the nearest key above it.
    key: Span,
}

impl<'a> Field<'a> {
    pub fn root(source: &'a Arc<Source>, node: &'a Node<'a>) -> Self {
        Self {
            source,
            name: "the document",
            node: Some(node),
            key: node.span,
        }
    }

    pub fn node(self) -> Option<&'a Node<'a>> {
        self.node.filter(|node| !node.is_null())
    }

    /// True for a key with a null value too.
    pub fn has_key(self) -> bool {
        self.node.is_some()
    }

    pub fn is_collection(self) -> bool {
        self.node.is_some_and(|node| node.scalar().is_none())
    }

    /// The same value, under another name in messages.
    #[must_use]
    pub fn named(self, name: &'a str) -> Self {
        Self { name, ..self }
    }

    pub fn key_place(self) -> Place {
        self.source.place(self.key)
    }

    pub fn place(self) -> Place {
        self.source
            .place(self.node.map_or(self.key, |node| node.span))
    }

    pub fn get(self, name: &'a str) -> Self {
        match self
            .raw_entries()
            .iter()
            .rfind(|entry| entry.key.text() == Some(name))
        {
            Some(entry) => self.child(entry),
            None => Self {
                name,
                node: None,
                ..self
            },
        }
    }

    /// Like `get`, where anything but a map is an error.
    pub fn section(self, name: &'a str) -> Result<Self> {
        let section = self.get(name);
        match section.node() {
            Some(node) if !matches!(node.value, Value::Map(_)) => Err(section.mismatch("a map")),
            _ => Ok(section),
        }
    }

    fn raw_entries(self) -> &'a [Entry<'a>] {
        self.node.map_or(&[], Node::entries)
    }

    fn child(self, entry: &'a Entry<'a>) -> Self {
        Self {
            name: entry.key.text().unwrap_or_default(),
            node: Some(&entry.value),
            key: entry.key.span,
            ..self
        }
    }

    pub fn entries(self) -> impl Iterator<Item = Self> {
        self.raw_entries()
            .iter()
            .map(move |entry| self.child(entry))
    }

    /// The items of a list; none for anything else.
    pub fn items(self) -> impl Iterator<Item = Self> {
        self.node
            .map_or(&[][..], Node::items)
            .iter()
            .map(move |node| Self {
                node: Some(node),
                key: node.span,
                ..self
            })
    }

    /// Itself, and every entry and item under it, in the order of the file.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        let mut open = vec![self];
        std::iter::from_fn(move || {
            let (next, start) = (open.pop()?, open.len());
            open.extend(next.entries().chain(next.items()));
            open[start..].reverse();
            Some(next)
        })
    }

    /// Like `items`, where anything but a list is an error.
    pub fn list(self) -> Result<impl Iterator<Item = Self>> {
        match self.node() {
            Some(node) if !matches!(node.value, Value::List(_)) => Err(self
                .mismatch("a list")
                .help("write each entry on a line of its own, after `- `")),
            _ => Ok(self.items()),
        }
    }

    /// A scalar's text, whatever its type.
    pub fn text(self) -> Option<&'a str> {
        self.node()?.text()
    }

    /// A scalar's text, whatever its type, and its place.
    pub fn located(self) -> Option<Located<String>> {
        self.text().map(|text| Located {
            value: text.to_owned(),
            place: self.place(),
        })
    }

    /// A string that holds other text.
    pub fn excerpt(self) -> Option<Excerpt> {
        let scalar = self.node?.scalar()?;
        Some(Excerpt::of_scalar(
            self.text().unwrap_or_default(),
            scalar.quoting,
            self.place(),
        ))
    }

    /// For serde, where positions are not needed. Fields that are null or empty are left out.
    pub fn to_json(self) -> serde_json::Value {
        self.node.map_or(serde_json::Value::Null, Node::to_json)
    }

    pub fn deserialize<T: DeserializeOwned>(self) -> Result<T> {
        serde_json::from_value(self.to_json()).map_err(|error| {
            Diagnostic::error(format!(
                "cannot read this entry of `{}`: {error}",
                self.name
            ))
            .at(self.place())
            .help("check its fields, and quote a value that is text")
        })
    }

    pub fn string(self) -> Result<Option<&'a str>> {
        self.typed("a string", |resolved, text| {
            (resolved == Resolved::Text && words::placeholder(text).is_none()).then_some(text)
        })
    }

    pub fn strings(self) -> Result<Vec<String>> {
        self.list()?
            .filter_map(|item| item.string().transpose())
            .map(|text| text.map(str::to_owned))
            .collect()
    }

    /// A string that must be there, and not empty.
    pub fn required(self) -> Result<&'a str> {
        self.string()?
            .filter(|text| !text.is_empty())
            .ok_or_else(|| {
                Diagnostic::error(format!("`{}` is missing", self.name))
                    .at(self.key_place())
                    .help(format!("add `{}`, and check its indentation", self.name))
            })
    }

    /// The name of an object. None can hold a `$`, so that is a placeholder, however it goes on.
    pub fn object_name(self) -> Result<Option<&'a str>> {
        match self.string()? {
            Some(name) if name.contains('$') => Err(words::unrendered(self.place())),
            Some(name) if name.len() > limits::ID_BYTES => {
                let message = format!(
                    "this name is longer than the limit of {} bytes",
                    limits::ID_BYTES
                );
                Err(Diagnostic::error(message)
                    .at(self.place())
                    .help("check that it is a name; no cloud allows one that long"))
            }
            name => Ok(name.filter(|name| !name.is_empty())),
        }
    }

    /// An object's name that must be there.
    pub fn required_name(self) -> Result<&'a str> {
        self.object_name()?.map_or_else(|| self.required(), Ok)
    }

    pub fn one_of(self, choices: &[&str]) -> Result<Option<&'a str>> {
        match self.string()? {
            None | Some("") => Ok(None),
            Some(text) if choices.contains(&text) => Ok(Some(text)),
            Some(text) => {
                let help = match choices
                    .iter()
                    .find(|choice| choice.eq_ignore_ascii_case(text))
                {
                    Some(choice) => format!("did you mean `{choice}`?"),
                    None => format!("write one of: {}", choices.join(", ")),
                };
                Err(
                    Diagnostic::error(format!("`{}` cannot be {}", self.name, prose::quote(text)))
                        .at(self.place())
                        .help(help),
                )
            }
        }
    }

    pub fn boolean(self) -> Result<Option<bool>> {
        self.typed("true or false", |resolved, _| {
            if let Resolved::Bool(value) = resolved {
                Some(value)
            } else {
                None
            }
        })
    }

    /// A whole number that fits `T`. `30.0` counts, since it reaches Go as JSON's `30`.
    pub fn integer<T: TryFrom<i128>>(self) -> Result<Option<T>> {
        let whole = self.typed("a whole number", |resolved, _| match resolved {
            Resolved::Int(number) => Some(number),
            Resolved::Float(number) if number.fract() == 0.0 => Some(number as i128),
            _ => None,
        })?;
        let out_of_range = |_| {
            let bound = 1_i128 << (size_of::<T>() * 8 - 1);
            let help = format!("use a number from {} to {}", -bound, bound - 1);
            Diagnostic::error(format!("`{}` is out of range", self.name))
                .at(self.place())
                .help(help)
        };
        whole.map(T::try_from).transpose().map_err(out_of_range)
    }

    fn typed<T>(
        self,
        wanted: &str,
        convert: impl Fn(Resolved, &'a str) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(node) = self.node() else {
            return Ok(None);
        };
        let value = node
            .scalar()
            .and_then(|scalar| convert(scalar.resolve(), &scalar.text));
        value.map(Some).ok_or_else(|| self.mismatch(wanted))
    }

    fn mismatch(self, wanted: &str) -> Diagnostic {
        let (name, place) = (self.name, self.place());
        if self.text().and_then(words::placeholder).is_some() {
            return words::unrendered(place);
        }
        let found = self.node.map_or("empty", Node::kind);
        let is_quoted = place.text().starts_with(['"', '\'']);
        let (found, help) = match self.text() {
            Some(text) if wanted == "a string" => (
                format!("{} is {found}", prose::quote(text)),
                "put it in quotes".to_owned(),
            ),
            Some(text) if is_quoted => (
                format!("{} in quotes is a string", prose::quote(text)),
                format!("write {wanted}, without quotes"),
            ),
            Some(text) => (
                format!("it is {}", prose::quote(text)),
                format!("write {wanted}"),
            ),
            None => (
                format!("it is {found}"),
                format!("write {wanted}, and check the indentation"),
            ),
        };
        Diagnostic::error(format!("`{name}` must be {wanted}, but {found}"))
            .at(place)
            .help(help)
    }

    /// Each entry here that a later one with the same key replaces, with that later one.
    pub fn overridden(self) -> Vec<(Self, Self)> {
        let mut entries: Vec<&Entry> = self.raw_entries().iter().collect();
        entries.sort_by_key(|entry| entry.key.text());
        let mut pairs = Vec::new();
        for namesakes in entries.chunk_by(|one, other| one.key.text() == other.key.text()) {
            let [lost @ .., winner] = namesakes else {
                continue;
            };
            pairs.extend(
                lost.iter()
                    .filter(|entry| !entry.merged)
                    .map(|entry| (self.child(entry), self.child(winner))),
            );
        }
        pairs.sort_by_key(|(lost, _)| lost.key.start());
        pairs
    }
}

pub fn is_typo(name: &str, written: &str) -> bool {
    // The shorter a name, the more real neighbours it has.
    let most = match name.len() {
        ..5 => 0,
        5..16 => 1,
        16..18 => 2,
        _ => 3,
    };
    name.len().abs_diff(written.len()) <= most
        && strsim::osa_distance(&name.to_ascii_lowercase(), &written.to_ascii_lowercase()) <= most
}
