//! Templates that are not YAML until they are rendered. Nothing is evaluated.

use std::collections::HashSet;

use super::guess;
use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::Span;
use crate::text::words;

/// The words with which an action decides which lines there are.
const CONTROL: [&str; 8] = [
    "if", "else", "end", "range", "with", "define", "block", "/*",
];

/// The text with each `{{ value }}` as a placeholder of the same length that YAML takes for text, so that one in a
/// value that we do not read is no obstacle. `None` if that cannot help. A manifest is never read so: kops's
/// templates make several clusters of one file.
pub fn masked(text: &str, error: &Diagnostic) -> Option<String> {
    if !matches!(error.kind, Kind::Syntax | Kind::Template)
        || !text.contains("{{")
        || guess::mentions_manifest(text)
    {
        return None;
    }
    let (mut masked, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("{{") {
        let (action, after) = after.split_once("}}")?;
        masked += before;
        let is_control = action
            .trim_start_matches('-')
            .split_whitespace()
            .next()
            .is_some_and(|word| CONTROL.contains(&word));
        if is_control || action.contains('\n') {
            return None;
        }
        masked += "$(X";
        masked.extend(action.bytes().map(|byte| {
            if byte.is_ascii_alphanumeric() {
                char::from(byte)
            } else {
                '_'
            }
        }));
        masked.push(')');
        rest = after;
    }
    Some(masked + rest)
}

/// The first `{{` that can have kept a text from parsing.
pub fn first_action(text: &str) -> Option<&str> {
    outside_blocks(text).find_map(|line| line.find("{{").map(|at| &line[at..]))
}

/// Is `part` of `text` in a block scalar, where a placeholder is text like any other?
pub fn is_in_block(text: &str, part: &str) -> bool {
    let at = Span::of(part, text).start();
    !outside_blocks(text).any(|line| Span::of(line, text).range().contains(&at))
}

fn outside_blocks(text: &str) -> impl Iterator<Item = &str> {
    let mut block_key: Option<usize> = None;
    words::content_lines(text).filter(move |line| {
        if block_key.is_some_and(|key| line.len() - line.trim_start().len() > key) {
            return false;
        }
        let opens = line
            .trim_end()
            .trim_end_matches(['-', '+'])
            .ends_with(['|', '>']);
        let start = line.trim_start_matches(if line.contains(':') {
            &[' ', '-'][..]
        } else {
            &[' ']
        });
        block_key = opens.then_some(line.len() - start.len());
        true
    })
}

/// The names that a changed file of values may set otherwise: those at its top level, and those on its new lines.
pub fn variables_touched<'a>(old: &str, new: &'a str) -> HashSet<&'a str> {
    if old == new || new.lines().any(|line| line.starts_with("kind:")) {
        return HashSet::new();
    }
    let kept: HashSet<&str> = old.lines().collect();
    let lines = words::content_lines(new)
        .filter(|line| !line.starts_with([' ', '\t']) || !kept.contains(line));
    lines
        .filter_map(|line| line.split([':', '=']).next())
        .flat_map(names_in)
        .collect()
}

/// The names that a Go template or Terraform refers to.
pub fn variables_used(text: &str) -> HashSet<&str> {
    let references = ["{{", "var.", "local."]
        .into_iter()
        .flat_map(|start| text.split(start).skip(1));
    references
        .filter_map(|rest| rest.split(['}', '\n']).next())
        .flat_map(names_in)
        .collect()
}

fn names_in(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|name| !name.is_empty())
}
