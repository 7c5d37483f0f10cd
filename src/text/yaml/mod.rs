//! Text to a tree with spans, and values back to text.
//!
//! The reader is our own because it must accept exactly what Go's `yaml.v2` accepts, which is
//! neither YAML 1.2 nor today's libyaml; `docs/architecture.md` has the rest of the reasons.
//! It goes `cursor` → `scalars` → `scanner` → `parser` → `tree`, and `field` reads that tree.

mod cursor;
mod editor;
mod excerpt;
mod field;
mod parser;
mod scalars;
mod tag;
mod scanner;
mod tree;
pub mod write;

use std::sync::Arc;

pub use editor::Editor;
pub use excerpt::Excerpt;
pub use field::{Field, is_typo};
pub use parser::{Document, Documents};
pub use tree::{Entry, Node, Quoting, Scalar, Value};

use super::diagnostic::Result;
use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::{Source, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Exactly what the autoscaler accepts.
    Payload,
    /// Also what other tools put into files: JSON's escapes, objects in a row, a stray byte order mark.
    File,
    /// A file that starts like JSON, whose strings may hold any character from the space upwards.
    Json,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub offset: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Tab,
    Character,
    Escape,
    Alias,
    Unclosed(char),
    Misplaced(&'static str),
    Invalid(&'static str),
    /// One of our limits, not a fault in the YAML.
    Limit(&'static str, usize),
}

impl Cause {
    fn at(self, offset: usize) -> SyntaxError {
        SyntaxError {
            offset,
            cause: self,
        }
    }

    pub fn message(self) -> String {
        match self {
            Self::Tab => "a tab where YAML needs spaces".into(),
            Self::Character => "a control character".into(),
            Self::Escape => "an escape that double quotes do not allow".into(),
            Self::Alias => "`*` starts an alias here, and no such anchor is defined".into(),
            Self::Unclosed(opener) => format!("this `{opener}` is not closed"),
            Self::Misplaced(what) | Self::Invalid(what) => what.into(),
            Self::Limit(what, limit) => format!("it passes the limit of {limit} {what}"),
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Tab => "use spaces",
            Self::Character => "remove it",
            Self::Escape => {
                "use single quotes, where a backslash is itself, or double the backslash"
            }
            Self::Alias | Self::Invalid(_) => "if this is meant as text, put it in single quotes",
            Self::Unclosed(_) => "close it, or put the whole value in single quotes",
            Self::Misplaced(_) => {
                "check the indentation here, and quote a value that holds `: ` or starts with punctuation"
            }
            Self::Limit(..) => "split or simplify the file",
        }
    }
}

impl SyntaxError {
    pub fn diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        if source.text[self.offset..].starts_with('\0') {
            return Diagnostic::error(format!("{} is not a text file", source.name))
                .at(source.place(Span::at(self.offset)))
                .help("give YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark");
        }
        // Text that is pasted from a web page has these, and nobody can see them.
        let hidden = self
            .nearby_lines(source)
            .into_iter()
            .find_map(|line| line.matches('\u{A0}').next());
        let (cause, place, help) =
            match hidden.filter(|_| matches!(self.cause, Cause::Misplaced(_))) {
                Some(space) => (
                    "this is a no-break space".into(),
                    source.place_of(space),
                    "type a plain space",
                ),
                None => (
                    self.cause.message(),
                    source.place(Span::at(self.offset)),
                    self.cause.help(),
                ),
            };
        let kind = if matches!(self.cause, Cause::Limit(..)) {
            Kind::Other
        } else {
            Kind::Syntax
        };
        Diagnostic::error(format!("cannot read this as YAML or JSON: {cause}"))
            .of_kind(kind)
            .at(place)
            .help(help)
    }

    /// The line of the fault, and the one before, where its cause often is.
    pub fn nearby_lines<'a>(&self, source: &'a Arc<Source>) -> [&'a str; 2] {
        let line_at = |offset: usize| {
            source
                .place(Span::at(source.text.floor_char_boundary(offset)))
                .whole_line()
                .span
        };
        let line = line_at(self.offset);
        [line, line_at(line.start().saturating_sub(1))].map(|span| &source.text[span.range()])
    }
}

type Parsed<T> = Result<T, SyntaxError>;
