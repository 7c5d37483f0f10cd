//! Syntax errors in YAML, and the messages that explain them.

use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, DiagnosticKind};
use crate::text::source::{Source, Span};

const NO_BREAK_SPACE: char = '\u{A0}';

pub(super) type SyntaxResult<T> = Result<T, SyntaxError>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The byte offset of the error in the text that was parsed.
    pub offset: usize,
    pub cause: Cause,
}

/// Why a text was rejected. Causes that need the same help share a variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// A tab is used for indentation.
    Tab,
    /// The text contains a character that YAML does not allow.
    ControlCharacter,
    /// A double-quoted scalar contains an unknown escape sequence.
    InvalidEscape,
    /// A `*` is not followed by the name of an earlier anchor.
    UnknownAlias,
    /// This opening quote or bracket is never closed.
    Unclosed(char),
    /// A token is not allowed where it stands, often because of indentation. The text is the
    /// message.
    Misplaced(&'static str),
    /// A token is malformed, often because it was meant as a string. The text is the message.
    Invalid(&'static str),
    /// The YAML may be valid, but exceeds one of our limits. The fields are what is counted and the
    /// limit.
    Limit(&'static str, usize),
}

impl Cause {
    pub(super) fn at(self, offset: usize) -> SyntaxError {
        SyntaxError {
            offset,
            cause: self,
        }
    }

    pub fn message(self) -> String {
        match self {
            Self::Tab => "a tab where YAML needs spaces".into(),
            Self::ControlCharacter => "a control character".into(),
            Self::InvalidEscape => "an escape that double quotes do not allow".into(),
            Self::UnknownAlias => "`*` starts an alias here, and no such anchor is defined".into(),
            Self::Unclosed(opener) => format!("this `{opener}` is not closed"),
            Self::Misplaced(message) | Self::Invalid(message) => message.into(),
            Self::Limit(unit, limit) => format!("it passes the limit of {limit} {unit}"),
        }
    }

    pub fn help(self) -> &'static str {
        match self {
            Self::Tab => "use spaces",
            Self::ControlCharacter => "remove it",
            Self::InvalidEscape => {
                "use single quotes, where a backslash is itself, or double the backslash"
            }
            Self::UnknownAlias | Self::Invalid(_) => {
                "if this is meant as text, put it in single quotes"
            }
            Self::Unclosed(_) => "close it, or put the whole value in single quotes",
            Self::Misplaced(_) => {
                "check the indentation here, and quote a value that holds `: ` or starts with punctuation"
            }
            Self::Limit(..) => "split or simplify the file",
        }
    }
}

impl SyntaxError {
    /// Describes the error for users. `source` must hold the text that was parsed.
    pub fn to_diagnostic(&self, source: &Arc<Source>) -> Diagnostic {
        let place = source.place(Span::at(self.offset));
        if source.text[self.offset..].starts_with('\0') {
            return Diagnostic::error(format!("{} is not a text file", source.name))
                .at(place)
                .help("give YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark");
        }
        // Text that is pasted from a web page often contains no-break spaces. They look like
        // indentation, so the usual message would be baffling.
        if matches!(self.cause, Cause::Misplaced(_))
            && let Some(space) = self.find_no_break_space(source)
        {
            return unreadable("this is a no-break space")
                .with_kind(DiagnosticKind::Syntax)
                .at(source.place_of(space))
                .help("type a plain space");
        }
        let kind = match self.cause {
            Cause::Limit(..) => DiagnosticKind::Other,
            _ => DiagnosticKind::Syntax,
        };
        unreadable(&self.cause.message())
            .with_kind(kind)
            .at(place)
            .help(self.cause.help())
    }

    /// Returns the line of the error and then the line before it, where the mistake often is.
    pub fn nearby_lines<'a>(&self, source: &'a Arc<Source>) -> [&'a str; 2] {
        let line = line_at(source, self.offset);
        let previous = line_at(source, line.start().saturating_sub(1));
        [&source.text[line.range()], &source.text[previous.range()]]
    }

    fn find_no_break_space<'a>(&self, source: &'a Arc<Source>) -> Option<&'a str> {
        self.nearby_lines(source)
            .into_iter()
            .find_map(|line| line.matches(NO_BREAK_SPACE).next())
    }
}

fn unreadable(reason: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot read this as YAML or JSON: {reason}"))
}

fn line_at(source: &Arc<Source>, offset: usize) -> Span {
    let offset = source.text.floor_char_boundary(offset);
    source.place(Span::at(offset)).whole_line().span
}
