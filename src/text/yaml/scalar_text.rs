//! The text of a scalar in a form that outlives its tree, and still tells whether it is known.

use crate::text::heuristics;

/// The text of a scalar. It is *unresolved* if another tool has yet to fill in some of it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ScalarText {
    Known(String),
    /// The text only identifies the expression: two equal texts stand for the same value.
    Unresolved(String),
}

impl ScalarText {
    /// Classifies text whose scalar is not at hand. Prefer to ask the scalar.
    pub(crate) fn classify(text: &str) -> Self {
        match heuristics::find_placeholder(text) {
            None => Self::Known(text.to_owned()),
            Some(_) => Self::Unresolved(text.to_owned()),
        }
    }

    pub(crate) fn known(&self) -> Option<&str> {
        match self {
            Self::Known(text) => Some(text),
            Self::Unresolved(_) => None,
        }
    }

    /// Returns the text, whether or not it is known.
    pub(crate) fn as_str(&self) -> &str {
        match self {
            Self::Known(text) | Self::Unresolved(text) => text,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }

    /// Replaces each `from` with `to`, which leaves the text as known as it was.
    #[must_use]
    pub(crate) fn replace(&self, from: &str, to: &str) -> Self {
        match self {
            Self::Known(text) => Self::Known(text.replace(from, to)),
            Self::Unresolved(text) => Self::Unresolved(text.replace(from, to)),
        }
    }
}
