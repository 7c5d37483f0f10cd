//! Finds and masks the actions of a Go template. An *action* is anything between `{{` and `}}`.
//!
//! An action often stands for a value that this program never reads, yet it keeps the whole file
//! from parsing. *Masking* replaces each action with a placeholder that is valid YAML, so that the
//! rest of the file can still be checked.

use crate::formats::keywords;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::text::heuristics;
use crate::text::source::Span;

/// An action that starts with one of these words can add or remove whole lines.
const CONTROL_WORDS: [&str; 8] = [
    "if", "else", "end", "range", "with", "define", "block", "/*",
];

/// Calls `parse` on the text, and again on a masked copy if a template may be why that failed.
///
/// If both attempts fail, the error is that of the first.
pub(crate) fn parse_or_mask<T>(text: &str, parse: impl Fn(&str) -> Result<T>) -> Result<T> {
    let error = match parse(text) {
        Ok(parsed) => return Ok(parsed),
        Err(error) => error,
    };
    // Manifests need the stricter `mask_values`, because a template can make several clusters.
    if may_have_caused(&error)
        && text.contains("{{")
        && !keywords::mentions_manifest(text)
        && let Some(masked) = mask_actions(text)
        && let Ok(parsed) = parse(&masked)
    {
        return Ok(parsed);
    }
    Err(error)
}

/// Returns whether an error is of a kind that an unrendered template can cause.
pub(crate) fn may_have_caused(error: &Diagnostic) -> bool {
    matches!(
        error.kind,
        DiagnosticKind::Syntax | DiagnosticKind::Template
    )
}

/// Replaces each `{{...}}` with a `$(X...)` of the same length, so that all offsets stay valid.
///
/// Returns `None` if some action does more than stand for a value on one line.
fn mask_actions(text: &str) -> Option<String> {
    let mut masked = String::new();
    let mut rest = text;
    while let Some((before, after_opening)) = rest.split_once("{{") {
        let (action, after_closing) = after_opening.split_once("}}")?;
        if is_control_action(action) || action.contains('\n') {
            return None;
        }
        masked.push_str(before);
        masked.push_str("$(X");
        masked.extend(action.bytes().map(mask_byte));
        masked.push(')');
        rest = after_closing;
    }
    masked.push_str(rest);
    Some(masked)
}

/// Masks the actions, provided that each is the value of a key or an item of a list. An action at
/// the start of a line could add any field.
pub(crate) fn mask_values(text: &str) -> Option<String> {
    if heuristics::content_lines(text).any(|line| line.trim_start().starts_with("{{")) {
        return None;
    }
    mask_actions(text)
}

fn is_control_action(action: &str) -> bool {
    let first_word = action.trim_start_matches('-').split_whitespace().next();
    first_word.is_some_and(|word| CONTROL_WORDS.contains(&word))
}

/// Letters and digits are kept, so that different actions become different placeholders.
fn mask_byte(byte: u8) -> char {
    if byte.is_ascii_alphanumeric() {
        char::from(byte)
    } else {
        '_'
    }
}

/// Finds the first `{{` that can have kept a text from parsing, and returns its line from there on.
pub(crate) fn first_action(text: &str) -> Option<&str> {
    for line in lines_outside_block_scalars(text) {
        if let Some(start) = line.find("{{") {
            return Some(&line[start..]);
        }
    }
    None
}

/// Returns whether `part`, a slice of `text`, is inside a block scalar (`|` or `>`). A placeholder
/// there is ordinary text and cannot cause a syntax error.
pub(crate) fn is_in_block_scalar(text: &str, part: &str) -> bool {
    let offset = Span::from_slice(part, text).start();
    !lines_outside_block_scalars(text)
        .any(|line| Span::from_slice(line, text).range().contains(&offset))
}

fn lines_outside_block_scalars(text: &str) -> impl Iterator<Item = &str> {
    // A block scalar continues while the lines are indented more than the line that opened it.
    let mut opening_indent = None;
    heuristics::content_lines(text).filter(move |line| {
        let indent = line.len() - line.trim_start().len();
        if opening_indent.is_some_and(|opening| indent > opening) {
            return false;
        }
        opening_indent = block_scalar_indent(line);
        true
    })
}

/// If a line opens a block scalar, returns the indentation that the scalar's lines must exceed.
fn block_scalar_indent(line: &str) -> Option<usize> {
    let without_chomping = line.trim_end().trim_end_matches(['-', '+']);
    if !without_chomping.ends_with(['|', '>']) {
        return None;
    }
    // In `- key: |` the scalar belongs to the key, whereas in `- |` it belongs to the dash.
    let owner = if line.contains(':') {
        line.trim_start_matches([' ', '-'])
    } else {
        line.trim_start_matches(' ')
    };
    Some(line.len() - owner.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masking_keeps_the_length() {
        assert_eq!(
            mask_actions("tag: {{ .tag }}\n").as_deref(),
            Some("tag: $(X__tag_)\n")
        );
    }

    #[test]
    fn control_actions_and_unclosed_actions_cannot_be_masked() {
        assert_eq!(mask_actions("{{- if .a }}\nb: 1\n{{ end }}\n"), None);
        assert_eq!(mask_actions("a: {{ .a\n"), None);
    }

    #[test]
    fn an_action_in_a_block_scalar_is_skipped() {
        let text = "- script: |\n    echo {{ .a }}\n  name: {{ .b }}\n";
        assert_eq!(first_action(text), Some("{{ .b }}"));
    }
}
