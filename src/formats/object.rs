//! Finds the Kubernetes objects in a document.
//!
//! A document may be a single object, an array of objects, a `List` as kubectl prints it, or a
//! typed list such as the API server's `ConfigMapList`. Callers get the same [`Object`]s from each.

use std::sync::Arc;

pub(crate) use super::document::{
    Document, documents, duplicate_key_warning, missing_separator_error,
};
use crate::text::diagnostic::Result;
use crate::text::source::Source;
use crate::text::yaml::{Field, Value};

/// A kind that is within this many edits of a known kind is treated as a misspelling of it.
const MAX_TYPO_DISTANCE: usize = 2;

/// A Kubernetes object, or any other value that stands where one could, such as Helm values.
#[derive(Clone, Copy)]
pub(crate) struct Object<'a> {
    /// The `apiVersion`, or an empty string if there is none.
    pub api_version: &'a str,
    /// The `kind`, or an empty string if there is none.
    pub kind: &'a str,
    pub root: Field<'a>,
}

impl<'a> Object<'a> {
    /// Returns the objects in a document, with any lists flattened.
    pub(crate) fn from_document(root: Field<'a>) -> Result<Vec<Self>> {
        let mut objects = Vec::new();
        collect_objects(root, ImpliedType::NONE, &mut objects)?;
        Ok(objects)
    }

    /// Returns the part of `apiVersion` before the slash, which is empty for the core group.
    pub(crate) fn api_group(self) -> &'a str {
        match self.api_version.split_once('/') {
            Some((group, _version)) => group,
            None => "",
        }
    }

    /// Returns the field `metadata.name`.
    pub(crate) fn name(self) -> Field<'a> {
        self.root.get("metadata").get("name")
    }

    /// Returns the kind, or an error if it is missing or looks like a misspelling of a known kind.
    ///
    /// This is for objects whose `apiVersion` shows that they are relevant. The caller skips kinds
    /// that it does not know, so a misspelled kind would otherwise make an object disappear.
    pub(crate) fn checked_kind(self, known_kinds: &[&str]) -> Result<&'a str> {
        let field = self.root.get("kind");
        let is_implied_by_list = !self.kind.is_empty() && !field.has_key();
        if !is_implied_by_list {
            field.required_string()?;
        }
        if !known_kinds.contains(&self.kind) && looks_misspelled(self.kind, known_kinds) {
            field.one_of(known_kinds)?;
        }
        Ok(self.kind)
    }
}

/// Calls `parse` on every object in a file, and returns the results that are not `None`.
pub(crate) fn parse_each<T>(
    source: &Arc<Source>,
    parse: impl Fn(Object) -> Result<Option<T>>,
) -> Result<Vec<T>> {
    let mut results = Vec::new();
    for document in documents(source) {
        for object in Object::from_document(document?.root())? {
            results.extend(parse(object)?);
        }
    }
    Ok(results)
}

/// The type that a list implies for its items. The items of a `ConfigMapList` do not state theirs.
#[derive(Clone, Copy)]
struct ImpliedType<'a> {
    api_version: &'a str,
    kind: &'a str,
}

impl ImpliedType<'_> {
    const NONE: Self = Self {
        api_version: "",
        kind: "",
    };
}

fn collect_objects<'a>(
    root: Field<'a>,
    implied: ImpliedType<'a>,
    objects: &mut Vec<Object<'a>>,
) -> Result<()> {
    let Some(node) = root.node() else {
        return Ok(());
    };
    if matches!(node.value, Value::List(_)) {
        return collect_items(root, ImpliedType::NONE, objects);
    }

    let api_version = root.get("apiVersion").text().unwrap_or(implied.api_version);
    let kind = root.get("kind").text().unwrap_or(implied.kind);
    let items = root.get("items");
    if kind == "List" && !items.has_key() {
        items.required_string()?;
    } else if kind == "List" || (kind.is_empty() && items.is_collection()) {
        collect_items(items, ImpliedType::NONE, objects)?;
    } else if let Some(kind) = kind.strip_suffix("List")
        && items.has_key()
    {
        collect_items(items, ImpliedType { api_version, kind }, objects)?;
    } else if items.items().any(|item| item.get("metadata").has_key()) {
        // This is a list with the wrong kind. Treating it as one object would lose its items.
        root.get("kind").one_of(&["List"])?;
    } else {
        objects.push(Object {
            api_version,
            kind,
            root,
        });
    }
    Ok(())
}

fn collect_items<'a>(
    list: Field<'a>,
    implied: ImpliedType<'a>,
    objects: &mut Vec<Object<'a>>,
) -> Result<()> {
    for item in list.list()? {
        collect_objects(item, implied, objects)?;
    }
    Ok(())
}

fn looks_misspelled(kind: &str, known_kinds: &[&str]) -> bool {
    if !kind.is_ascii() {
        return true;
    }
    let kind = kind.to_lowercase();
    known_kinds
        .iter()
        .any(|known| strsim::osa_distance(&known.to_lowercase(), &kind) <= MAX_TYPO_DISTANCE)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn types(text: &str) -> Vec<String> {
        parse_each(&Source::remote("test", text), |object| {
            Ok(Some(format!("{} {}", object.api_version, object.kind)))
        })
        .unwrap()
    }

    #[test]
    fn nested_lists_are_flattened() {
        let text = "
- {apiVersion: v1, kind: Pod}
- kind: List
  items: [{apiVersion: apps/v1, kind: Deployment}]
";
        assert_eq!(types(text), ["v1 Pod", "apps/v1 Deployment"]);
    }

    #[test]
    fn a_typed_list_implies_the_type_of_its_items() {
        let text = "{apiVersion: v1, kind: ConfigMapList, items: [{data: {}}]}";
        assert_eq!(types(text), ["v1 ConfigMap"]);
    }
}
