//! What can be wrong with a payload. These are facts; `lint` has the words for them.

use crate::text::go::regexp;
use crate::text::source::Place;
use crate::text::yaml::Cause;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    pub place: Option<Place>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlawKind {
    NoConfigMap,
    /// The data key is not `priorities`; this is the nearest that there is.
    NoKey {
        found: Option<String>,
    },
    NotText {
        found: &'static str,
    },
    Empty,
    TooBig {
        bytes: usize,
    },
    /// `line` is the payload's line at fault.
    Syntax {
        cause: Cause,
        line: String,
    },
    NotMap {
        found: &'static str,
    },
    NotList {
        found: &'static str,
    },
    NotPattern {
        found: &'static str,
    },
    BadKey {
        text: String,
    },
    QuotedKey {
        priority: i64,
        rejected: bool,
    },
    BadPattern {
        text: String,
        error: regexp::Error,
    },
    /// This tier is replaced by the one at `winner`.
    Duplicate {
        priority: i64,
        winner: Option<Place>,
    },
    OddKey {
        text: String,
        priority: i64,
    },
    /// The two parsers read this entry differently.
    OddEntry {
        text: String,
        reading: String,
    },
    EmptyEntry,
    FoldedEntry {
        text: String,
    },
    ControlCharacter {
        text: String,
    },
    SecondDocument,
    /// The text is a template, so what stands here is not known.
    Placeholder {
        text: String,
    },
}

impl FlawKind {
    /// The key, the pattern or the line that it is about.
    pub fn subject(&self) -> String {
        match self {
            Self::QuotedKey { priority, .. }
            | Self::Duplicate { priority, .. }
            | Self::OddKey { priority, .. } => priority.to_string(),
            Self::Syntax { line: text, .. }
            | Self::BadKey { text }
            | Self::BadPattern { text, .. }
            | Self::OddEntry { text, .. }
            | Self::FoldedEntry { text }
            | Self::ControlCharacter { text }
            | Self::Placeholder { text } => text.trim().to_owned(),
            _ => "the payload".to_owned(),
        }
    }

    /// Does it make the autoscaler ignore the whole payload?
    pub fn is_fatal(&self) -> bool {
        match self {
            Self::QuotedKey { rejected, .. } => *rejected,
            Self::Duplicate { .. }
            | Self::OddKey { .. }
            | Self::OddEntry { .. }
            | Self::EmptyEntry
            | Self::FoldedEntry { .. }
            | Self::ControlCharacter { .. }
            | Self::SecondDocument
            | Self::Placeholder { .. } => false,
            _ => true,
        }
    }

    /// Does it keep us from knowing some of the patterns that were meant?
    pub fn hides_patterns(&self) -> bool {
        match self {
            Self::Placeholder { .. } => true,
            Self::QuotedKey { .. } | Self::NoKey { found: Some(_) } => false,
            other => other.is_fatal(),
        }
    }
}
