//! A tree of Helm values that owns its data, and Helm's rule for merging two of them.
//!
//! Unlike a parsed document, a tree can combine several files, so each node has its own place.

use std::collections::BTreeMap;

use crate::formats::installs::word::Resolution;
use crate::model::configmap::Content;
use crate::text::source::{Located, Place};
use crate::text::yaml::{Field, ScalarText, Value};

#[derive(Clone)]
pub(super) struct Tree {
    pub place: Place,
    pub node: Node,
}

#[derive(Clone)]
pub(super) enum Node {
    Null,
    Scalar {
        /// The text as it is written.
        text: ScalarText,
        /// The text that a template prints. For example, an unquoted `yes` becomes `true`.
        printed: String,
    },
    List(Vec<Tree>),
    /// The keys are sorted, which is also the order in which a template visits them.
    Map(BTreeMap<String, Tree>),
    /// The value of `expanderPriorities`. It is parsed along with its file, because findings point
    /// at positions inside it.
    Priorities(Content),
}

impl Tree {
    pub(super) fn from_field(field: Field) -> Self {
        let node = match field.node() {
            None => Node::Null,
            Some(node) => match node.scalar() {
                Some(scalar) => Node::Scalar {
                    text: scalar.to_scalar_text(),
                    printed: scalar.coerce_to_string().into_owned(),
                },
                None => collection(field),
            },
        };
        Self {
            place: field.place(),
            node,
        }
    }

    pub(super) fn scalar(text: ScalarText, place: Place) -> Self {
        let node = Node::Scalar {
            printed: text.as_str().to_owned(),
            text,
        };
        Self { place, node }
    }

    pub(super) fn map(entries: BTreeMap<String, Self>, place: Place) -> Self {
        let node = Node::Map(entries);
        Self { place, node }
    }

    /// Returns nested maps that hold this tree at `path`, and nothing else.
    pub(super) fn nested_at(mut self, path: &[&str]) -> Self {
        for &key in path.iter().rev() {
            let place = self.place.clone();
            self = Self::map(BTreeMap::from([(key.to_owned(), self)]), place);
        }
        self
    }

    /// Merges `later` on top as Helm does: maps are merged by key, and anything else is replaced.
    pub(super) fn merge(&mut self, later: &Self) {
        self.place = later.place.clone();
        let earlier = std::mem::replace(&mut self.node, Node::Null);
        self.node = match (earlier, &later.node) {
            (Node::Map(mut entries), Node::Map(later_entries)) => {
                for (key, value) in later_entries {
                    entries
                        .entry(key.clone())
                        .and_modify(|entry| entry.merge(value))
                        .or_insert_with(|| value.clone());
                }
                Node::Map(entries)
            }
            (Node::Priorities(Content::Loaded(base)), Node::Priorities(Content::Loaded(top))) => {
                Node::Priorities(Content::Loaded(base.overlaid_with(top.clone())))
            }
            (_, replacement) => replacement.clone(),
        };
    }

    /// Looks up a path of keys that are separated by dots, such as `image.tag`.
    pub(super) fn get(&self, path: &str) -> Option<&Self> {
        let mut tree = self;
        for key in path.split('.') {
            let Node::Map(entries) = &tree.node else {
                return None;
            };
            tree = entries.get(key)?;
        }
        Some(tree)
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = (&String, &Self)> {
        let entries = match &self.node {
            Node::Map(entries) => Some(entries),
            _ => None,
        };
        entries.into_iter().flatten()
    }

    pub(super) fn items(&self) -> &[Self] {
        match &self.node {
            Node::List(items) => items,
            _ => &[],
        }
    }

    pub(super) fn text(&self) -> Option<&str> {
        match &self.node {
            Node::Scalar { text, .. } => Some(text.as_str()),
            _ => None,
        }
    }

    pub(super) fn printed(&self) -> Option<&str> {
        match &self.node {
            Node::Scalar { printed, .. } => Some(printed),
            _ => None,
        }
    }

    pub(super) fn resolution(&self) -> Resolution {
        match &self.node {
            Node::Scalar { text, .. } if text.known().is_none() => Resolution::Unresolved,
            _ => Resolution::Known,
        }
    }

    pub(super) fn scalar_text(&self) -> Option<Located<ScalarText>> {
        let Node::Scalar { text, .. } = &self.node else {
            return None;
        };
        Some(Located {
            value: text.clone(),
            place: self.place.clone(),
        })
    }

    pub(super) fn located_text(&self) -> Option<Located<String>> {
        Some(Located {
            value: self.text()?.to_owned(),
            place: self.place.clone(),
        })
    }
}

fn collection(field: Field) -> Node {
    if matches!(field.node().map(|node| &node.value), Some(Value::List(_))) {
        return Node::List(field.items().map(Tree::from_field).collect());
    }
    let mut entries = BTreeMap::new();
    for entry in field.entries() {
        entries.insert(entry.name.to_owned(), Tree::from_field(entry));
    }
    Node::Map(entries)
}
