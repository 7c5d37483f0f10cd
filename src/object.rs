//! Kubernetes objects in a document, however they are wrapped.

use crate::diagnostic::{Diagnostic, Result};
use crate::prose;
use crate::yaml::{Field, Value};

#[derive(Clone, Copy)]
pub struct Object<'a> {
    /// Empty if it has none, as is `kind`.
    pub api_version: &'a str,
    pub kind: &'a str,
    pub root: Field<'a>,
}

impl<'a> Object<'a> {
    /// The document itself, or the items of an array or of a `List`.
    pub fn all_in(root: Field<'a>) -> Vec<Self> {
        let mut objects = Vec::new();
        Self { api_version: "", kind: "", root }.unwrap_into(&mut objects);
        objects
    }

    /// `self` carries the type that the list around it implies, as a raw `ConfigMapList` does.
    fn unwrap_into(self, objects: &mut Vec<Self>) {
        let Self { root, .. } = self;
        let api_version = root.get("apiVersion").text().unwrap_or(self.api_version);
        let kind = root.get("kind").text().unwrap_or(self.kind);
        let (items, api_version, kind) = match (root.node().map(|node| &node.value), kind.strip_suffix("List")) {
            (None, _) => return,
            (Some(Value::List(_)), _) => (root, "", ""),
            (_, Some("")) => (root.get("items"), "", ""),
            (_, None) if kind.is_empty() && root.get("items").is_collection() => (root.get("items"), "", ""),
            (_, Some(item_kind)) if root.get("items").has_key() => (root.get("items"), api_version, item_kind),
            _ => return objects.push(Self { api_version, kind, root }),
        };
        items.items().for_each(|root| Self { api_version, kind, root }.unwrap_into(objects));
    }

    /// The part of `apiVersion` before the slash.
    pub fn api_group(self) -> &'a str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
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
        let is_near = |name: &&str| strsim::osa_distance(&name.to_lowercase(), &self.kind.to_lowercase()) <= 2;
        if !known.contains(&self.kind) && (known.iter().any(is_near) || !self.kind.is_ascii()) {
            field.one_of(known)?;
        }
        Ok(self.kind)
    }
}

/// Warnings for the keys that are given twice anywhere in `field`, but for those that `is_covered`.
pub fn repeated_keys(field: Field, is_covered: &impl Fn(Field, &str) -> bool, warnings: &mut Vec<Diagnostic>) {
    for (lost, winner) in field.overridden().into_iter().filter(|(lost, _)| !is_covered(field, lost.name)) {
        warnings.push(repeated_key(lost, winner));
    }
    let children = field.entries().chain(field.items());
    children.filter(|child| child.is_collection()).for_each(|child| repeated_keys(child, is_covered, warnings));
}

pub fn repeated_key(lost: Field, winner: Field) -> Diagnostic {
    let line = winner.key_place().position().line;
    Diagnostic::warning(format!("{} is given twice, and only the one on line {line} counts", prose::quote(lost.name)))
        .at(lost.key_place())
        .help("remove one of them")
}

pub fn misspelt_key(field: Field, meant: &str) -> Diagnostic {
    Diagnostic::warning(format!("{} is not a field, and is ignored in silence", prose::quote(field.name)))
        .at(field.key_place())
        .help(format!("did you mean `{meant}`?"))
}
