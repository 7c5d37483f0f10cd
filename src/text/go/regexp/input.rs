//! Helpers for reading a pattern from left to right.
//!
//! Throughout the parser, `rest` is the part of the pattern that has not been read yet. A function
//! consumes input by shortening it.

/// Consumes and returns the next character.
pub(super) fn next_char(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

/// Consumes `prefix` if it comes next, and returns whether it did.
pub(super) fn eat(rest: &mut &str, prefix: &str) -> bool {
    let Some(after) = rest.strip_prefix(prefix) else {
        return false;
    };
    *rest = after;
    true
}

/// Consumes everything through the next `delimiter`, and returns the text before it. If there is no
/// such delimiter, nothing is consumed.
pub(super) fn take_until<'p>(rest: &mut &'p str, delimiter: char) -> Option<&'p str> {
    let (before, after) = rest.split_once(delimiter)?;
    *rest = after;
    Some(before)
}

/// Returns the text that was consumed since `rest` had the value `start`.
pub(super) fn consumed<'p>(start: &'p str, rest: &str) -> &'p str {
    &start[..start.len() - rest.len()]
}
