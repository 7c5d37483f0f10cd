//! A parsed document. Aliases and merge keys are already expanded.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::rc::Rc;

use fnv::FnvHasher;

use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;
use crate::text::source::Span;

#[derive(Clone, Debug)]
pub struct Node<'t> {
    /// A scalar's whole text, or the first token of a collection.
    pub span: Span,
    pub value: Value<'t>,
}

#[derive(Clone, Debug)]
pub enum Value<'t> {
    Scalar(Scalar<'t>),
    List(Rc<[Node<'t>]>),
    /// In order, repeats included. As in Go, the last entry for a key counts.
    Map(Rc<[Entry<'t>]>),
}

#[derive(Clone, Debug)]
pub struct Entry<'t> {
    pub key: Node<'t>,
    pub value: Node<'t>,
    /// It came in through `<<`, so overriding it is no mistake.
    pub merged: bool,
}

#[derive(Clone, Debug)]
pub struct Scalar<'t> {
    pub text: Cow<'t, str>,
    pub quoting: Quoting,
    pub(super) typing: Typing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quoting {
    Plain,
    Single,
    Double,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Typing {
    /// The text decides.
    Implicit,
    Text,
    /// A string under `!!binary` that is not UTF-8. The text has replacement characters.
    Bytes,
    /// An integer under `!!float`.
    Float,
}

impl<'t> Scalar<'t> {
    pub fn new(text: Cow<'t, str>, quoting: Quoting) -> Self {
        Self {
            text,
            quoting,
            typing: if quoting == Quoting::Plain {
                Typing::Implicit
            } else {
                Typing::Text
            },
        }
    }

    pub fn resolve(&self) -> Resolved {
        if matches!(self.typing, Typing::Text | Typing::Bytes) {
            return Resolved::Text;
        }
        match scalar::resolve(&self.text) {
            Resolved::Int(number) if self.typing == Typing::Float => Resolved::Float(number as f64),
            resolved => resolved,
        }
    }

    pub fn is_utf8(&self) -> bool {
        self.typing != Typing::Bytes
    }

    /// The string that Kubernetes' YAML-to-JSON step makes of it, where a string is wanted.
    pub fn json_text(&self) -> Cow<'_, str> {
        self.resolve()
            .printed()
            .map_or(Cow::Borrowed(&self.text), Cow::Owned)
    }
}

impl<'t> Node<'t> {
    pub fn scalar(&self) -> Option<&Scalar<'t>> {
        match &self.value {
            Value::Scalar(scalar) => Some(scalar),
            _ => None,
        }
    }

    /// A scalar's text, whatever its type.
    pub fn text(&self) -> Option<&str> {
        self.scalar().map(|scalar| &*scalar.text)
    }

    pub fn items(&self) -> &[Node<'t>] {
        match &self.value {
            Value::List(items) => items,
            _ => &[],
        }
    }

    pub fn entries(&self) -> &[Entry<'t>] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub fn is_null(&self) -> bool {
        self.scalar().is_some_and(|scalar| {
            scalar.typing == Typing::Implicit && scalar::is_null(&scalar.text)
        })
    }

    pub(super) fn is_merge_key(&self) -> bool {
        self.scalar()
            .is_some_and(|scalar| scalar.typing == Typing::Implicit && scalar.text == "<<")
    }

    /// What kind of value this is, for a message.
    pub fn kind(&self) -> &'static str {
        match &self.value {
            Value::List(_) => "a list",
            Value::Map(_) => "a map",
            Value::Scalar(scalar) => match scalar.resolve() {
                Resolved::Null => "empty",
                Resolved::Bool(_) => "a boolean",
                Resolved::Int(_) | Resolved::Float(_) => "a number",
                Resolved::Text => "a string",
            },
        }
    }

    /// A copy that owns its text, with each span replaced.
    pub fn moved(&self, to: &impl Fn(Span) -> Span) -> Node<'static> {
        let entry = |Entry { key, value, merged }: &Entry| Entry {
            key: key.moved(to),
            value: value.moved(to),
            merged: *merged,
        };
        let value = match &self.value {
            Value::Scalar(Scalar {
                text,
                quoting,
                typing,
            }) => Value::Scalar(Scalar {
                text: text.to_string().into(),
                quoting: *quoting,
                typing: *typing,
            }),
            Value::List(items) => Value::List(items.iter().map(|item| item.moved(to)).collect()),
            Value::Map(entries) => Value::Map(entries.iter().map(entry).collect()),
        };
        Node {
            span: to(self.span),
            value,
        }
    }

    /// As Go's types take it, to which a null and an empty string are the same as no field at all.
    pub(super) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Scalar(scalar) => match scalar.resolve() {
                Resolved::Null => serde_json::Value::Null,
                Resolved::Bool(value) => value.into(),
                Resolved::Int(number) => {
                    i64::try_from(number).map_or((number as f64).into(), Into::into)
                }
                Resolved::Float(number) => number.into(),
                Resolved::Text => scalar.text.as_ref().into(),
            },
            Value::List(items) => items.iter().map(Self::to_json).collect(),
            Value::Map(entries) => {
                let is_set =
                    |entry: &&Entry| !entry.value.is_null() && entry.value.text() != Some("");
                entries
                    .iter()
                    .filter(is_set)
                    .map(|entry| (entry.key.text().unwrap_or_default(), entry.value.to_json()))
                    .collect()
            }
        }
    }

    /// Equal for equal data, whatever its layout, quoting and order of keys.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = FnvHasher::default();
        self.hash_into(&mut hasher);
        hasher.finish()
    }

    fn hash_into(&self, hasher: &mut FnvHasher) {
        match &self.value {
            Value::Scalar(scalar) => (self.kind(), scalar.json_text()).hash(hasher),
            Value::List(items) => {
                (self.kind(), items.len()).hash(hasher);
                items.iter().for_each(|item| item.hash_into(hasher));
            }
            Value::Map(entries) => {
                // Of two entries with one key, only the later one is data.
                let effective: BTreeMap<_, _> = entries
                    .iter()
                    .map(|entry| (entry.key.text(), &entry.value))
                    .collect();
                (self.kind(), effective.len()).hash(hasher);
                for (key, value) in effective {
                    key.hash(hasher);
                    value.hash_into(hasher);
                }
            }
        }
    }
}
