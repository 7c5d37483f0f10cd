//! Changes to a file that leave every other byte as it is, so that comments and layout survive.
//!
//! Collect the [`Edit`]s of one file, pass them through [`reconcile`], and then [`apply`] them.

use super::source::{Place, Span};

/// Replaces the bytes at `place` with `text`. An empty place inserts, and an empty text deletes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

/// The error for two different edits of the same bytes. `?` converts it to a diagnostic.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    /// The place of the later edit.
    pub(super) place: Place,
}

impl Edit {
    /// Creates an edit. Each `\n` in `text` becomes `\r\n` if the file uses that around `place`.
    pub fn new(place: Place, text: &str) -> Self {
        // The text is tested first because, in minified JSON, the search for a line break would
        // scan the whole file for each edit.
        let text = if text.contains('\n') && uses_crlf(&place) {
            text.replace('\n', "\r\n")
        } else {
            text.to_owned()
        };
        Self { place, text }
    }
}

/// Returns whether the next line break is `\r\n`. On the last line, the previous one decides.
fn uses_crlf(place: &Place) -> bool {
    let text = &place.source.text;
    let start = place.span.start();
    let newline = match text[start..].find('\n') {
        Some(distance) => Some(start + distance),
        None => text[..start].rfind('\n'),
    };
    newline.is_some_and(|newline| text[..newline].ends_with('\r'))
}

/// Sorts the edits of one file, removes duplicates, and checks that the rest do not overlap.
pub(crate) fn reconcile(edits: &mut Vec<Edit>) -> Result<(), Conflict> {
    edits.sort_by_key(|edit| edit.place.span);
    edits.dedup_by(|a, b| a.place.span == b.place.span && a.text == b.text);
    for [earlier, later] in edits.array_windows() {
        // Two insertions at one offset do not overlap, but their order would be arbitrary.
        let is_same_span = earlier.place.span == later.place.span;
        if is_same_span || earlier.place.span.end() > later.place.span.start() {
            return Err(Conflict {
                place: later.place.clone(),
            });
        }
    }
    Ok(())
}

/// Returns the part of `text` at `span`, with `edits` applied.
///
/// The edits must be reconciled, and must all lie within `span`.
pub(crate) fn apply(text: &str, span: Span, edits: &[Edit]) -> String {
    let mut result = String::with_capacity(span.range().len());
    let mut copied_until = span.start();
    for edit in edits {
        result.push_str(&text[copied_until..edit.place.span.start()]);
        result.push_str(&edit.text);
        copied_until = edit.place.span.end();
    }
    result.push_str(&text[copied_until..span.end()]);
    result
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::text::source::Source;

    /// Returns the edited text, or the span of the edit that conflicts with an earlier one.
    fn edited(text: &str, changes: &[(Range<usize>, &str)]) -> Result<String, Span> {
        let source = Source::remote("test", text);
        let mut edits = Vec::new();
        for (range, replacement) in changes {
            let place = source.place(Span::new(range.start, range.end));
            edits.push(Edit::new(place, replacement));
        }
        reconcile(&mut edits).map_err(|conflict| conflict.place.span)?;
        Ok(apply(text, Span::new(0, text.len()), &edits))
    }

    #[test]
    fn edits_apply_in_order_and_only_once() {
        let result = edited("a b c", &[(4..5, "z"), (0..0, "x"), (4..5, "z")]);
        assert_eq!(result.unwrap(), "xa b z");
    }

    #[test]
    fn different_edits_of_the_same_bytes_conflict() {
        let overlapping = edited("abc", &[(0..2, "x"), (1..3, "y")]);
        assert_eq!(overlapping, Err(Span::new(1, 3)));
        assert_eq!(edited("abc", &[(1..1, "x"), (1..1, "y")]), Err(Span::at(1)));
    }

    #[test]
    fn new_line_breaks_match_the_file() {
        assert_eq!(edited("a\r\n", &[(1..1, "\nb")]).unwrap(), "a\r\nb\r\n");
        assert_eq!(edited("a\r\nb", &[(4..4, "\nc")]).unwrap(), "a\r\nb\r\nc");
        assert_eq!(edited("a", &[(1..1, "\nb")]).unwrap(), "a\nb");
    }
}
