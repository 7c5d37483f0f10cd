//! Matches the simplest patterns without a regex engine.
//!
//! Most patterns are a group's name, perhaps with `^`, `$` or `.*` at the ends. Comparing bytes is
//! much cheaper for these than compiling a regex.

use crate::text::go::regexp;
use crate::text::limits;

/// Stands for `.` in the body of a [`Literal`]. It cannot be confused with the rest of the body,
/// which is printable ASCII.
pub(super) const WILDCARD: char = '\x7F';

/// A pattern of plain characters and `.`, which may start with `^` or `.*` and end with `$` or
/// `.*`. Everything that it matches has the length of its body.
#[derive(Clone, Debug)]
pub(super) struct Literal {
    /// The characters to match, without escapes and with [`WILDCARD`] for each `.`.
    body: String,
    is_anchored_at_start: bool,
    is_anchored_at_end: bool,
}

impl Literal {
    /// Parses a pattern, or returns `None` if it needs the full regex parser.
    pub(super) fn parse(pattern: &str) -> Option<Self> {
        // The full parser reports the error for a pattern that is too long.
        if pattern.len() > limits::PATTERN_BYTES {
            return None;
        }

        // A pattern is searched for anywhere in an id, so `.*` at an end only cancels the anchor.
        let after_anchor = pattern.strip_prefix('^').unwrap_or(pattern);
        let is_anchored_at_start = pattern.starts_with('^') && !after_anchor.starts_with(".*");
        let after_prefix = after_anchor.strip_prefix(".*").unwrap_or(after_anchor);

        let mut rest = after_prefix.as_bytes();
        let mut body = String::with_capacity(rest.len());
        while !matches!(rest, b"" | b"$" | b".*" | b".*$") {
            let (character, tail) = split_first_character(rest)?;
            body.push(character);
            rest = tail;
        }
        Some(Self {
            body,
            is_anchored_at_start,
            is_anchored_at_end: rest == b"$",
        })
    }

    pub(super) fn body(&self) -> &str {
        &self.body
    }

    /// Returns whether the pattern matches an id. The id must be ASCII without a line break, so
    /// that `.` matches any one byte of it.
    pub(super) fn matches(&self, id: &str) -> bool {
        let Some(spare_bytes) = id.len().checked_sub(self.body.len()) else {
            return false;
        };
        let first_offset = if self.is_anchored_at_end {
            spare_bytes
        } else {
            0
        };
        let last_offset = if self.is_anchored_at_start {
            0
        } else {
            spare_bytes
        };
        (first_offset..=last_offset).any(|offset| self.matches_start_of(&id.as_bytes()[offset..]))
    }

    fn matches_start_of(&self, bytes: &[u8]) -> bool {
        let mut pairs = self.body.bytes().zip(bytes);
        pairs.all(|(expected, &actual)| expected == actual || expected == WILDCARD as u8)
    }

    /// Returns whether the pattern matches every id, given that no id is empty.
    pub(super) fn is_catch_all(&self) -> bool {
        let accepts_any_text = self.body.len() <= 1 && self.body.chars().all(|c| c == WILDCARD);
        let fixes_the_length = self.is_anchored_at_start && self.is_anchored_at_end;
        accepts_any_text && !fixes_the_length
    }

    /// Returns whether this pattern surely matches everything that `other` matches.
    pub(super) fn covers(&self, other: &Self) -> bool {
        self.matches(&other.body)
            && (other.is_anchored_at_start || !self.is_anchored_at_start)
            && (other.is_anchored_at_end || !self.is_anchored_at_end)
    }
}

/// Splits off the start of a pattern if it stands for one character of a literal's body.
fn split_first_character(pattern: &[u8]) -> Option<(char, &[u8])> {
    match pattern {
        [b'.', tail @ ..] => Some((WILDCARD, tail)),
        [b'\\', escaped, tail @ ..] if escaped.is_ascii_punctuation() => {
            Some((char::from(*escaped), tail))
        }
        [printable @ b' '..=b'~', tail @ ..] if !regexp::is_special(char::from(*printable)) => {
            Some((char::from(*printable), tail))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_literal_matches_like_a_regex() {
        let ids = ["spot", "spot-a", "gpu-spot", "spot.a"];
        let cases: [(&str, &[&str]); 7] = [
            ("spot", &ids),
            ("^.*spot.*$", &ids),
            ("^spot", &["spot", "spot-a", "spot.a"]),
            ("spot$", &["spot", "gpu-spot"]),
            ("^spot$", &["spot"]),
            ("spot.a", &["spot-a", "spot.a"]),
            (r"spot\.a", &["spot.a"]),
        ];
        for (pattern, expected) in cases {
            let literal = Literal::parse(pattern).unwrap();
            let matched: Vec<&str> = ids.into_iter().filter(|id| literal.matches(id)).collect();
            assert_eq!(matched, expected, "{pattern}");
        }
    }

    #[test]
    fn other_syntax_is_left_to_the_regex_parser() {
        for pattern in ["a|b", "a.*b", "a+", r"\d", "[ab]", "é"] {
            assert!(Literal::parse(pattern).is_none(), "{pattern}");
        }
    }
}
