//! What we tell users: what is wrong, where, and what to type.

use std::fmt;

use serde::Serialize;

use super::edit::Edit;
use crate::text::source::Place;

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// What a diagnostic is about, for the code that acts on it. No code goes by the words of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Other,
    /// A placeholder stands where a value is needed.
    Template,
    /// The text is not valid in its language, which a template need not be.
    Syntax,
    /// It counts others that are left out.
    Surplus,
    /// The API server has no such thing, or does not let us see it.
    Withheld,
    /// It tells what we had to assume.
    Assumed,
    /// The namespace that `render` would write rests on a guess.
    GuessedNamespace,
    /// A priority never arrives, as its key is misspelt or given again.
    LostPriority,
    /// A named file holds nothing that we read by itself.
    NothingRead,
}

/// An error, a warning or a note. Its text is raw: each report escapes it for its own format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub kind: Kind,
    pub message: String,
    pub help: Option<String>,
    pub place: Option<Place>,
    /// The groups, patterns or settings that it is about. They identify it when its place or its words change.
    pub subjects: Vec<String>,
    /// The edits of its one remedy, if it has exactly one.
    pub fix: Vec<Edit>,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            kind: Kind::Other,
            message: message.into(),
            help: None,
            place: None,
            subjects: Vec::new(),
            fix: Vec::new(),
        }
    }

    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }

    pub fn warning(message: impl Into<String>) -> Self {
        Self::new(Severity::Warning, message)
    }

    pub fn note(message: impl Into<String>) -> Self {
        Self::new(Severity::Note, message)
    }

    #[must_use]
    pub fn at(self, place: impl Into<Option<Place>>) -> Self {
        Self {
            place: place.into(),
            ..self
        }
    }

    #[must_use]
    pub fn help(self, help: impl Into<String>) -> Self {
        Self {
            help: Some(help.into()),
            ..self
        }
    }

    #[must_use]
    pub fn of_kind(self, kind: Kind) -> Self {
        Self { kind, ..self }
    }

    #[must_use]
    pub fn about(mut self, subject: impl ToString) -> Self {
        self.subjects.push(subject.to_string());
        self
    }

    #[must_use]
    pub fn fixed_by(self, edits: impl IntoIterator<Item = Edit>) -> Self {
        Self {
            fix: edits.into_iter().collect(),
            ..self
        }
    }

    /// The message after its place, for formats that have one field for both.
    pub fn located(&self) -> String {
        self.place.as_ref().map_or_else(
            || self.message.clone(),
            |place| format!("{place}: {}", self.message),
        )
    }

    #[must_use]
    pub fn at_most(self, severity: Severity) -> Self {
        Self {
            severity: self.severity.min(severity),
            ..self
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}
