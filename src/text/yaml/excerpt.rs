//! Text inside other text, such as a payload in its ConfigMap, with the way back to the file.

use std::sync::Arc;

use super::cursor::Cursor;
use super::{Dialect, Documents, Node, Quoting, SyntaxError, scalars};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Place, Source, Span};
use crate::text::words;

#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub text: String,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    /// Copied from `place`. Each pair is an offset in the text and its offset in the file; between
    /// two pairs, both advance together.
    Copied {
        place: Place,
        marks: Vec<(usize, usize)>,
    },
    /// Put together by us. Each pair is an offset in the text and what the text from there stands for.
    Assembled(Vec<(usize, Place)>),
}

impl Default for Origin {
    fn default() -> Self {
        Self::Assembled(Vec::new())
    }
}

impl Excerpt {
    pub fn verbatim(place: Place) -> Self {
        let marks = vec![(0, place.span.start())];
        Self {
            text: place.text().to_owned(),
            origin: Origin::Copied { place, marks },
        }
    }

    pub fn whole(source: &Arc<Source>) -> Self {
        Self::verbatim(source.place_of(&source.text))
    }

    /// The value `text` of the scalar that is written at `place`.
    pub(super) fn of_scalar(text: &str, quoting: Quoting, place: Place) -> Self {
        Self {
            text: text.to_owned(),
            origin: Origin::Copied {
                marks: align(text, quoting, &place),
                place,
            },
        }
    }

    /// Lines of our own making, each standing for a place in a file.
    pub fn of_lines(lines: impl IntoIterator<Item = (String, Place)>) -> Self {
        let (mut text, mut pieces) = (String::new(), Vec::new());
        for (line, place) in lines {
            if !pieces.is_empty() {
                text.push('\n');
            }
            pieces.push((text.len(), place));
            text.push_str(&line);
        }
        Self {
            text,
            origin: Origin::Assembled(pieces),
        }
    }

    /// The same for `part`, a slice of this text.
    pub fn part(&self, part: &str) -> Self {
        let start = Span::of(part, &self.text).start();
        let lines = part.split('\n').filter_map(|line| {
            let span = Span::of(line, &self.text);
            Some((span.start() - start, self.place(span)?))
        });
        Self {
            text: part.to_owned(),
            origin: Origin::Assembled(lines.collect()),
        }
    }

    /// The documents in the text, with their spans in the user's file.
    pub fn parse(&self) -> Result<Vec<Node<'static>>> {
        let failure = |error: SyntaxError| {
            let line = self.text[..error.offset]
                .rfind('\n')
                .map_or(&*self.text, |at| &self.text[at + 1..]);
            match (
                self.place(Span::at(error.offset)),
                line.lines().next().and_then(words::placeholder),
            ) {
                (Some(place), Some(_)) => words::unrendered(place),
                (place, _) => Diagnostic::error(format!(
                    "cannot read this string as YAML: {}",
                    error.cause.message()
                ))
                .at(place)
                .help(error.cause.help()),
            }
        };
        let in_file = |span: Span| self.place(span).map_or(Span::default(), |place| place.span);
        Documents::of_file(&self.text)
            .map(|document| Ok(document.map_err(failure)?.root.moved(&in_file)))
            .collect()
    }

    /// Where a span of the text is in the user's file.
    pub fn place(&self, span: Span) -> Option<Place> {
        match &self.origin {
            Origin::Assembled(pieces) => {
                last_from(pieces, span.start()).map(|(_, place)| place.clone())
            }
            Origin::Copied { place, marks } => {
                let in_file = |offset: usize| {
                    let found = last_from(marks, offset)
                        .map_or(place.span.start(), |(from, to)| to + (offset - from));
                    found.min(place.span.end())
                };
                let start = in_file(span.start());
                let end = if span.range().is_empty() {
                    start
                } else {
                    in_file(span.end() - 1) + 1
                };
                let text = &place.source.text;
                Some(place.source.place(Span::new(
                    text.floor_char_boundary(start),
                    text.ceil_char_boundary(end),
                )))
            }
        }
    }
}

fn last_from<T>(marks: &[(usize, T)], offset: usize) -> Option<&(usize, T)> {
    marks[..marks.partition_point(|(from, _)| *from <= offset)].last()
}

/// Pairs the visible characters of a value with those of its spelling. YAML rearranges only white
/// space, so they come in the same order in both.
fn align(value: &str, quoting: Quoting, place: &Place) -> Vec<(usize, usize)> {
    let mut cursor = Cursor::new(place.text());
    match quoting {
        Quoting::Plain => {}
        Quoting::Single | Quoting::Double => cursor.offset = cursor.text.ceil_char_boundary(1),
        Quoting::Block => drop(cursor.rest_of_line()),
    }
    let mut marks: Vec<(usize, usize)> = Vec::new();
    for (from, _) in value
        .char_indices()
        .filter(|(_, character)| !character.is_whitespace())
    {
        let Some(to) = next_visible(&mut cursor, quoting) else {
            break;
        };
        let to = place.span.start() + to;
        if marks
            .last()
            .is_none_or(|(last_from, last_to)| to - last_to != from - last_from)
        {
            marks.push((from, to));
        }
    }
    marks
}

fn next_visible(cursor: &mut Cursor, quoting: Quoting) -> Option<usize> {
    loop {
        let start = cursor.offset;
        let character = match cursor.rest().chars().next()? {
            '\\' if quoting == Quoting::Double => scalars::escape(cursor, Dialect::File).ok()?,
            other => {
                let is_doubled =
                    other == '\'' && quoting == Quoting::Single && cursor.byte(1) == b'\'';
                cursor.offset += other.len_utf8() + usize::from(is_doubled);
                Some(other)
            }
        };
        if character.is_some_and(|character| !character.is_whitespace()) {
            return Some(start);
        }
    }
}
