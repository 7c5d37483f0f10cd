//! Reads the output of `kubectl describe configmap`, which has this form for each ConfigMap:
//!
//! ```text
//! Name:         cluster-autoscaler-priority-expander
//! Namespace:    kube-system
//! Labels:       team=platform
//! Annotations:  <none>
//!
//! Data
//! ====
//! priorities:
//! ----
//! 10:
//!   - .*
//!
//! BinaryData
//! ====
//!
//! Events:  <none>
//! ```
//!
//! The *header* is the part above `Data`.

use std::collections::BTreeMap;
use std::iter;
use std::sync::Arc;

use crate::model::configmap::{ConfigMap, Content, DataEntry, Form, Metadata};
use crate::model::namespace::Namespace;
use crate::text::heuristics;
use crate::text::source::{Located, Source, Span};
use crate::text::yaml::Excerpt;

const SECTION_UNDERLINE: &str = "====";
const KEY_UNDERLINE: &str = "----";
/// The number of lines that a section's title or a key takes up, including its underline.
const HEADING_LINES: usize = 2;

/// Returns the ConfigMaps that a file describes, or `None` if the file is in another format.
pub(crate) fn read(source: &Arc<Source>) -> Option<Vec<ConfigMap>> {
    let first_line = heuristics::content_lines(&source.text).next()?;
    if !first_line.starts_with("Name:") {
        return None;
    }
    let lines: Vec<&str> = source.text.lines().collect();
    let mut configmaps = Vec::new();
    for description in split_before(&lines, starts_description) {
        configmaps.extend(read_configmap(source, description));
    }
    if configmaps.is_empty() {
        return None;
    }
    Some(configmaps)
}

/// Splits `lines` into blocks. A block starts wherever `is_start` accepts a line and the one after
/// it. Lines before the first block are dropped.
fn split_before<'a>(lines: &'a [&'a str], is_start: fn(&str, &str) -> bool) -> Vec<&'a [&'a str]> {
    let mut boundaries = Vec::new();
    for (index, [line, next_line]) in lines.array_windows().enumerate() {
        if is_start(line, next_line) {
            boundaries.push(index);
        }
    }
    boundaries.push(lines.len());
    boundaries
        .array_windows()
        .map(|&[start, end]| &lines[start..end])
        .collect()
}

fn starts_description(line: &str, next_line: &str) -> bool {
    line.starts_with("Name:") && next_line.starts_with("Namespace:")
}

fn starts_data_entry(line: &str, next_line: &str) -> bool {
    line.trim_end().ends_with(':') && next_line.trim_end() == KEY_UNDERLINE
}

/// Returns the index of the line that holds a section's `title`.
fn find_section(lines: &[&str], title: &str) -> Option<usize> {
    lines.array_windows().position(|[line, next_line]| {
        line.trim_end() == title && next_line.trim_end() == SECTION_UNDERLINE
    })
}

/// Returns `None` if the lines describe another kind of object, which has no `Data` section.
fn read_configmap(source: &Arc<Source>, lines: &[&str]) -> Option<ConfigMap> {
    let data_start = find_section(lines, "Data")?;
    let data_end = find_section(lines, "BinaryData")
        .or_else(|| lines.iter().rposition(|line| line.starts_with("Events:")))
        .unwrap_or(lines.len());
    let header = &lines[..data_start];
    let data_lines = lines.get(data_start + HEADING_LINES..data_end)?;

    let metadata = Metadata {
        name: header_value(source, header.first()?)?,
        hash_suffix: None,
        namespace: header_value(source, header.get(1)?).map(|Located { value, place }| Located {
            value: Namespace::Literal(value),
            place,
        }),
        labels: read_header_map(header, "Labels:", '='),
        annotations: read_header_map(header, "Annotations:", ':'),
    };
    let data = split_before(data_lines, starts_data_entry)
        .into_iter()
        .map(|entry_lines| read_data_entry(source, entry_lines))
        .collect();
    Some(ConfigMap {
        place: metadata.name.place.clone(),
        form: Form::Object(metadata),
        data,
    })
}

fn header_value(source: &Arc<Source>, line: &str) -> Option<Located<String>> {
    let (_, value) = line.split_once(':')?;
    Some(locate(source, value.trim()))
}

/// Pairs `text` with its place in the file. `text` must be a slice of the source's text.
fn locate(source: &Arc<Source>, text: &str) -> Located<String> {
    Located {
        value: text.to_owned(),
        place: source.place_of(text),
    }
}

/// Reads a key, its underline and the lines of its value.
fn read_data_entry(source: &Arc<Source>, lines: &[&str]) -> DataEntry {
    let key_line = lines[0];
    let value_lines = lines.get(HEADING_LINES..).unwrap_or_default();
    // kubectl adds blank lines after each value, and the value's own cannot be told from those.
    let value_span = match value_lines.iter().rfind(|line| !line.trim().is_empty()) {
        Some(last_line) => Span::new(
            Span::from_slice(value_lines[0], &source.text).start(),
            Span::from_slice(last_line, &source.text).end(),
        ),
        None => Span::at(Span::from_slice(key_line, &source.text).start()),
    };
    DataEntry {
        key: locate(source, key_line.trim_end().trim_end_matches(':')),
        content: Content::Text(Excerpt::from_place(source.place(value_span))),
    }
}

/// Reads the labels or the annotations. The first entry follows `title` on the same line, and the
/// others are aligned below it. A long value continues on lines that are indented further.
fn read_header_map(header: &[&str], title: &str, separator: char) -> BTreeMap<String, String> {
    let mut lines = header.iter().skip_while(|line| !line.starts_with(title));
    let Some(first_line) = lines.next() else {
        return BTreeMap::new();
    };
    let column = first_line.len() - first_line[title.len()..].trim_start().len();
    let indented_lines = lines.take_while(|line| line.starts_with(' '));

    let mut entries: Vec<(String, String)> = Vec::new();
    for line in iter::once(first_line).chain(indented_lines) {
        let text = line.get(column..).unwrap_or_default();
        if let Some(continuation) = text.strip_prefix("  ")
            && let Some((_, value)) = entries.last_mut()
        {
            if !value.is_empty() {
                value.push('\n');
            }
            value.push_str(continuation);
        } else if let Some((key, value)) = text.split_once(separator) {
            entries.push((key.to_owned(), value.trim().to_owned()));
        }
    }
    entries.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: [&str; 6] = [
        "Labels:       <none>",
        "Annotations:  owner: platform",
        "              note:",
        "                first line",
        "                second: line",
        "Other:        a: b",
    ];

    #[test]
    fn a_long_value_continues_on_indented_lines() {
        let expected = BTreeMap::from([
            ("owner".to_owned(), "platform".to_owned()),
            ("note".to_owned(), "first line\nsecond: line".to_owned()),
        ]);
        assert_eq!(read_header_map(&HEADER, "Annotations:", ':'), expected);
    }

    #[test]
    fn none_is_an_empty_map() {
        assert_eq!(read_header_map(&HEADER, "Labels:", '='), BTreeMap::new());
    }
}
