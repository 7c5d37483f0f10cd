//! Changes to a text that leave every other byte as it is.

use super::diagnostic::{Diagnostic, Result};
use super::source::{Place, Span};

/// Puts `text` in place of what is at `place`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub place: Place,
    pub text: String,
}

impl Edit {
    /// Line breaks in `text` become like those around `place`.
    pub fn new(place: Place, text: &str) -> Self {
        // In minified JSON, the search for a line break would scan the whole file for each edit.
        if !text.contains('\n') {
            return Self {
                place,
                text: text.to_owned(),
            };
        }
        let (before, after) = place.source.text.split_at(place.span.start());
        let line = after
            .find('\n')
            .map(|end| &place.source.text[..before.len() + end])
            .or(before.rfind('\n').map(|end| &before[..end]));
        let text = if line.is_some_and(|line| line.ends_with('\r')) {
            text.replace('\n', "\r\n")
        } else {
            text.to_owned()
        };
        Self { place, text }
    }
}

/// Sorts the edits of one text and drops repeats. Two that touch the same bytes are an error.
pub fn reconcile(edits: &mut Vec<Edit>) -> Result<()> {
    edits.sort_by_key(|edit| edit.place.span);
    edits.dedup_by(|one, other| (one.place.span, &one.text) == (other.place.span, &other.text));
    let clash = edits.array_windows().find(|[one, next]| {
        one.place.span == next.place.span || one.place.span.end() > next.place.span.start()
    });
    clash.map_or(Ok(()), |[_, next]| {
        Err(
            Diagnostic::error("this would have to be edited in two ways")
                .at(next.place.clone())
                .help("if clusters share the file, give each its own"),
        )
    })
}

/// The part of `text` at `span`, with reconciled edits that all lie in it.
pub fn apply(text: &str, span: Span, edits: &[Edit]) -> String {
    let (mut out, mut done) = (String::with_capacity(span.range().len()), span.start());
    for Edit { place, text: new } in edits {
        out.extend([&text[done..place.span.start()], new]);
        done = place.span.end();
    }
    out + &text[done..span.end()]
}
