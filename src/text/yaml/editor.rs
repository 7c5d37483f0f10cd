//! Setting and removing one entry of a map, in the style of the text around it: block, flow or JSON.

use std::collections::{BTreeSet, HashSet};

use super::{Entry, Field, Node, Value};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::edit::Edit;
use crate::text::source::Span;

/// For one document.
pub struct Editor {
    /// The nodes that an alias or a merge key brings to a second place. They have their anchor's span there too.
    shared: BTreeSet<Span>,
}

impl Editor {
    pub fn new(root: Field) -> Self {
        let (mut seen, mut shared) = (HashSet::new(), BTreeSet::new());
        for node in root.descendants().filter_map(Field::node) {
            let keys = node.entries().iter().map(|entry| entry.key.span);
            shared.extend(
                keys.chain(node.scalar().map(|_| node.span))
                    .filter(|span| !seen.insert(*span)),
            );
        }
        Self { shared }
    }

    /// Would an edit here change another place too?
    pub fn is_shared(&self, span: Span) -> bool {
        let last = self.shared.range(..Span::at(span.start() + 1)).next_back();
        last.is_some_and(|shared| shared.end() > span.start())
    }

    /// Gives keys of a map their values, which are written as both YAML and JSON take them.
    pub fn set(&self, map: Field, pairs: &[(&str, String)]) -> Result<Vec<Edit>> {
        let by_hand = || {
            by_hand(
                map,
                &format!(
                    "set {}",
                    Vec::from_iter(pairs.iter().map(|(key, value)| format!("`{key}: {value}`")))
                        .join(" and ")
                ),
            )
        };
        let (old, new): (Vec<_>, Vec<_>) =
            pairs.iter().partition(|(key, _)| map.get(key).has_key());
        let mut edits = Vec::new();
        for (key, value) in old {
            let (key, place) = (map.get(key).key_place(), map.get(key).place());
            if self.is_shared(key.span) || self.is_shared(place.span) {
                return Err(by_hand());
            }
            // A value that is left out has no bytes, and follows its colon.
            let colon = key.source.text[key.span.end()..]
                .find(':')
                .map_or(0, |at| at + 1)
                + key.span.end();
            edits.push(if place.text().is_empty() || place == key {
                Edit::new(key.source.place(Span::at(colon)), &format!(" {value}"))
            } else {
                Edit::new(place, value)
            });
        }
        if !new.is_empty() {
            let first = entries(map)
                .iter()
                .find(|entry| !entry.merged)
                .filter(|entry| !self.is_shared(entry.key.span));
            edits.push(insertion(map, first.ok_or_else(by_hand)?.key.span, &new));
        }
        Ok(edits)
    }

    pub fn remove(&self, map: Field, key: &str) -> Result<Edit> {
        let (text, all) = (&map.source.text, entries(map));
        let at = all.iter().rposition(|entry| entry.key.text() == Some(key));
        let is_own = |_: &usize| {
            map.get(key).descendants().all(|field| {
                !self.is_shared(field.key_place().span) && !self.is_shared(field.place().span)
            })
        };
        let at = at
            .filter(is_own)
            .ok_or_else(|| by_hand(map, &format!("remove `{key}`")))?;
        let (start, end) = (all[at].key.span.start(), end_of(&all[at].value, text));
        let span = match (all.get(at + 1), at.checked_sub(1)) {
            _ if !is_flow(map) => Span::new(
                line_end(text, text[..start].rfind('\n').unwrap_or(0)),
                line_end(text, end),
            ),
            (Some(next), _) => Span::new(start, next.key.span.start()),
            (None, Some(before)) => Span::new(end_of(&all[before].value, text), end),
            (None, None) => Span::new(start, end),
        };
        Ok(Edit::new(map.source.place(span), ""))
    }
}

fn by_hand(map: Field, what: &str) -> Diagnostic {
    Diagnostic::error(format!(
        "cannot edit `{}`: an alias or a merge key shares it with others",
        map.name
    ))
    .at(map.key_place())
    .help(format!("{what} by hand"))
}

fn entries<'a>(map: Field<'a>) -> &'a [Entry<'a>] {
    map.node().map_or(&[], Node::entries)
}

fn is_flow(map: Field) -> bool {
    map.source.text[map.place().span.start()..].starts_with('{')
}

/// In a block, on lines after that of the map's own key, so that no comment is parted from its entry. Else before
/// `first`.
fn insertion(map: Field, first: Span, pairs: &[&(&str, String)]) -> Edit {
    let text = &map.source.text;
    let indent = &text[text[..first.start()].trim_end_matches([' ', '\t']).len()..first.start()];
    let starts_line = text[..first.start() - indent.len()].ends_with('\n');
    let quote = &text[first.range()][..usize::from(text[first.range()].starts_with('"'))];
    let entry = |(key, value): &&(&str, String)| match (is_flow(map), starts_line) {
        (false, _) => format!("\n{indent}{key}: {value}"),
        (true, true) => format!("{quote}{key}{quote}: {value},\n{indent}"),
        (true, false) => format!("{quote}{key}{quote}: {value}, "),
    };
    let at = if is_flow(map) {
        first.start()
    } else {
        line_end(text, map.key_place().span.end())
    };
    Edit::new(
        map.source.place(Span::at(at)),
        &pairs.iter().map(entry).collect::<String>(),
    )
}

/// Where the line that holds `offset` ends, before its line break.
fn line_end(text: &str, offset: usize) -> usize {
    let end = text[offset..]
        .find('\n')
        .map_or(text.len(), |at| offset + at);
    text[..end].strip_suffix('\r').map_or(end, str::len)
}

/// Past the last byte of a node that holds no alias.
fn end_of(node: &Node, text: &str) -> usize {
    let last = match &node.value {
        Value::Scalar(_) => return node.span.start() + text[node.span.range()].trim_end().len(),
        Value::List(items) => items.last(),
        Value::Map(entries) => entries.last().map(|entry| &entry.value),
    };
    let mut end = last.map_or(node.span.end(), |last| end_of(last, text));
    if text[node.span.start()..].starts_with(['[', '{']) {
        // Only blanks, commas and comments stand before its closing bracket.
        while let Some(at) = text[end..].find([']', '}', '#']) {
            if !text[end + at..].starts_with('#') {
                return end + at + 1;
            }
            end = line_end(text, end + at);
        }
    }
    end
}
