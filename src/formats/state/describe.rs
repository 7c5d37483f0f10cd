//! The text of `kubectl describe configmap`, for one ConfigMap or several.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::model::configmap::{ConfigMap, Content, DataEntry, Form, Metadata};
use crate::text::source::{Located, Source, Span};
use crate::text::words;
use crate::text::yaml::Excerpt;

/// `None` if this is other text.
pub fn read(source: &Arc<Source>) -> Option<Vec<ConfigMap>> {
    if !words::content_lines(&source.text)
        .next()?
        .starts_with("Name:")
    {
        return None;
    }
    let lines: Vec<&str> = source.text.lines().collect();
    let is_start = |at: usize| {
        lines[at].starts_with("Name:")
            && lines
                .get(at + 1)
                .is_some_and(|next| next.starts_with("Namespace:"))
    };
    let mut starts: Vec<usize> = (0..lines.len()).filter(|&at| is_start(at)).collect();
    starts.push(lines.len());
    let all: Vec<ConfigMap> = starts
        .array_windows()
        .filter_map(|&[start, end]| one(source, &lines[start..end]))
        .collect();
    (!all.is_empty()).then_some(all)
}

/// Is the line at `at` a heading, with `rule` under it?
fn is_underlined(lines: &[&str], at: usize, rule: &str) -> bool {
    lines
        .get(at + 1)
        .is_some_and(|next| next.trim_end() == rule)
}

fn one(source: &Arc<Source>, lines: &[&str]) -> Option<ConfigMap> {
    let heading = |name: &str| {
        (0..lines.len())
            .find(|&at| lines[at].trim_end() == name && is_underlined(lines, at, "===="))
    };
    let data = heading("Data")?;
    let events = || lines.iter().rposition(|line| line.starts_with("Events:"));
    let end = heading("BinaryData").or_else(events).unwrap_or(lines.len());
    let (head, body) = (&lines[..data], lines.get(data + 2..end)?);

    let located = |text: &str| Located {
        value: text.to_owned(),
        place: source.place_of(text),
    };
    let value_of = |line: &str| line.split_once(':').map(|(_, value)| located(value.trim()));
    let metadata = Metadata {
        name: value_of(head.first()?)?,
        hashed: None,
        namespace: value_of(head.get(1)?),
        labels: pairs(head, "Labels:", '='),
        annotations: pairs(head, "Annotations:", ':'),
    };

    let mut keys: Vec<usize> = (0..body.len())
        .filter(|&at| body[at].trim_end().ends_with(':') && is_underlined(body, at, "----"))
        .collect();
    keys.push(body.len());
    let datum = |&[key, next]: &[usize; 2]| {
        // kubectl adds blank lines after each value, so its own trailing ones cannot be told.
        let value = body.get(key + 2..next).unwrap_or_default();
        let span_of = |line: &str| Span::of(line, &source.text);
        let span = match (
            value.first(),
            value.iter().rfind(|line| !line.trim().is_empty()),
        ) {
            (Some(first), Some(last)) => Span::new(span_of(first).start(), span_of(last).end()),
            _ => Span::at(span_of(body[key]).start()),
        };
        DataEntry {
            key: located(body[key].trim_end().trim_end_matches(':')),
            content: Content::Text(Excerpt::verbatim(source.place(span))),
        }
    };
    Some(ConfigMap {
        place: metadata.name.place.clone(),
        form: Form::Object(metadata),
        data: keys.array_windows().map(datum).collect(),
    })
}

/// The pairs after `title` and on the indented lines below it. A long value has lines of its own,
/// indented further.
fn pairs(head: &[&str], title: &str, separator: char) -> BTreeMap<String, String> {
    let mut lines = head.iter().skip_while(|line| !line.starts_with(title));
    let Some(first) = lines.next() else {
        return BTreeMap::new();
    };
    let column = first.len() - first[title.len()..].trim_start().len();
    let mut pairs: Vec<(String, String)> = Vec::new();
    for line in [first]
        .into_iter()
        .chain(lines.take_while(|line| line.starts_with(' ')))
    {
        let line = line.get(column..).unwrap_or_default();
        match (line.strip_prefix("  "), pairs.last_mut()) {
            (Some(more), Some((_, value))) => {
                value.extend([if value.is_empty() { "" } else { "\n" }, more])
            }
            _ => pairs.extend(
                line.split_once(separator)
                    .map(|(key, value)| (key.to_owned(), value.trim().to_owned())),
            ),
        }
    }
    pairs.into_iter().collect()
}
