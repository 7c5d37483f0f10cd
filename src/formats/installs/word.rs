//! A word of a command line, and how much of it the input determines.

use crate::text::heuristics;

/// An argument, or the value of an environment variable.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Word {
    /// The text, in which whatever is not known stays as the user wrote it.
    pub(super) text: String,
    /// The offset at which the first part that is not known starts.
    unresolved_from: Option<usize>,
    /// Whether the text from that offset on is exactly the namespace of the pod.
    ends_with_pod_namespace: bool,
}

/// How much is known about a part of a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resolution {
    Known,
    /// It is the namespace of the pod, which the downward API supplies.
    PodNamespace,
    Unresolved,
}

impl Word {
    /// Classifies text from a file, which may have a template's placeholder.
    pub(super) fn parse(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            unresolved_from: heuristics::find_placeholder(text).map(|rest| text.len() - rest.len()),
            ends_with_pod_namespace: false,
        }
    }

    /// Creates the word for a reference to a variable whose value is not in the input.
    pub(super) fn unresolved(reference: String) -> Self {
        Self {
            text: reference,
            unresolved_from: Some(0),
            ends_with_pod_namespace: false,
        }
    }

    /// Creates the word for a reference to a variable that holds the namespace of the pod.
    pub(super) fn pod_namespace(reference: String) -> Self {
        Self {
            ends_with_pod_namespace: true,
            ..Self::unresolved(reference)
        }
    }

    pub(super) fn push(&mut self, next: &Self) {
        if next.text.is_empty() {
            return;
        }
        self.ends_with_pod_namespace =
            self.unresolved_from.is_none() && next.ends_with_pod_namespace;
        if self.unresolved_from.is_none() {
            self.unresolved_from = next.unresolved_from.map(|offset| self.text.len() + offset);
        }
        self.text.push_str(&next.text);
    }

    /// Returns whether the first `length` bytes are known.
    pub(super) fn is_known_up_to(&self, length: usize) -> bool {
        self.unresolved_from.is_none_or(|offset| offset >= length)
    }

    /// Returns how much is known about the text from `start` on.
    pub(super) fn resolution_from(&self, start: usize) -> Resolution {
        match self.unresolved_from {
            None => Resolution::Known,
            Some(offset) if offset == start && self.ends_with_pod_namespace => {
                Resolution::PodNamespace
            }
            Some(_) => Resolution::Unresolved,
        }
    }
}
