//! The things that can be wrong with a payload.
//!
//! A flaw only records the facts. The lint rules turn flaws into messages. A flaw is *fatal* if it
//! makes the autoscaler ignore the whole payload.

use crate::text::go::regexp;
use crate::text::source::Place;
use crate::text::yaml::Cause;

/// One thing that is wrong with a payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    pub place: Option<Place>,
}

/// What is wrong. In the `Not...` variants, `found` says what is there instead, such as "a list".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlawKind {
    /// The ConfigMap does not exist.
    NoConfigMap,
    /// The ConfigMap has no `priorities` key. `found` is the key that was probably meant.
    NoKey { found: Option<String> },
    /// The value under that key is not a string.
    NotText { found: &'static str },
    /// The payload is the empty string.
    Empty,
    /// The payload is larger than the API server allows a ConfigMap to be.
    TooBig { bytes: usize },
    /// The payload is not valid YAML. `line` is the text of the line with the error.
    Syntax { cause: Cause, line: String },
    /// The payload is not a map.
    NotMap { found: &'static str },
    /// A tier is not a list.
    NotList { found: &'static str },
    /// An entry is not a string.
    NotPattern { found: &'static str },
    /// A key is not an integer.
    BadKey { text: String },
    /// A key is an integer in quotes, which only versions from 1.35 accept. `rejected` says whether
    /// a version that may be running rejects it.
    QuotedKey { priority: i64, rejected: bool },
    /// An entry is not a valid Go regular expression.
    BadPattern { text: String, error: regexp::Error },
    /// This tier is dropped, because the one at `winner` has the same priority.
    Duplicate {
        priority: i64,
        winner: Option<Place>,
    },
    /// A key is not a plain decimal number. For example, `010` is read as priority 8.
    SurprisingKey { text: String, priority: i64 },
    /// The two parsers read an entry differently. For example, the text `yes` has the reading
    /// `true` from 1.35.
    SurprisingEntry { text: String, reading: String },
    /// An entry is empty or null, so it matches every group.
    EmptyEntry,
    /// An entry is indented under the previous one, so YAML joins the two into one pattern.
    FoldedEntry { text: String },
    /// An entry contains a control character, such as a line break.
    ControlCharacter { text: String },
    /// The payload has a second YAML document, which the autoscaler does not read.
    SecondDocument,
    /// The payload is a template, so what will stand here is not known.
    Placeholder { text: String },
}

impl FlawKind {
    /// Returns the key, pattern or line that the flaw is about. This identifies a finding even
    /// when its place changes.
    pub fn subject(&self) -> String {
        match self {
            Self::QuotedKey { priority, .. }
            | Self::Duplicate { priority, .. }
            | Self::SurprisingKey { priority, .. } => priority.to_string(),
            Self::Syntax { line: text, .. }
            | Self::BadKey { text }
            | Self::BadPattern { text, .. }
            | Self::SurprisingEntry { text, .. }
            | Self::FoldedEntry { text }
            | Self::ControlCharacter { text }
            | Self::Placeholder { text } => text.trim().to_owned(),
            _ => "the payload".to_owned(),
        }
    }

    /// Returns whether the flaw makes the autoscaler ignore the whole payload.
    pub fn is_fatal(&self) -> bool {
        match self {
            Self::QuotedKey { rejected, .. } => *rejected,
            Self::NoConfigMap
            | Self::NoKey { .. }
            | Self::NotText { .. }
            | Self::Empty
            | Self::TooBig { .. }
            | Self::Syntax { .. }
            | Self::NotMap { .. }
            | Self::NotList { .. }
            | Self::NotPattern { .. }
            | Self::BadKey { .. }
            | Self::BadPattern { .. } => true,
            Self::Duplicate { .. }
            | Self::SurprisingKey { .. }
            | Self::SurprisingEntry { .. }
            | Self::EmptyEntry
            | Self::FoldedEntry { .. }
            | Self::ControlCharacter { .. }
            | Self::SecondDocument
            | Self::Placeholder { .. } => false,
        }
    }

    /// Returns whether the flaw leaves some of the intended patterns unknown.
    pub(super) fn hides_patterns(&self) -> bool {
        match self {
            Self::Placeholder { .. } => true,
            // These can be fatal, but every pattern can still be read.
            Self::QuotedKey { .. } | Self::NoKey { found: Some(_) } => false,
            _ => self.is_fatal(),
        }
    }
}
