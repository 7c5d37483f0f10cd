//! The namespace of a ConfigMap or of an autoscaler, which the input may leave to another tool.

use std::fmt;

use crate::text::heuristics;
use crate::text::source::Located;
use crate::text::yaml::ScalarText;

/// How a Helm template and Terraform refer to the namespace of a release.
const RELEASE_REFERENCES: [&str; 2] = [".Release.Namespace", "helm_release."];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Namespace {
    Literal(String),
    /// The namespace of a Helm release.
    OfRelease,
    /// The namespace that the object itself is applied to, which its manifest does not give.
    OfObject,
    /// An expression that is not evaluated. Two equal expressions are the same namespace.
    Unresolved(String),
}

impl Namespace {
    /// Classifies a namespace that is written in a file.
    pub(crate) fn parse(text: Located<ScalarText>) -> Located<Self> {
        let value = match text.value {
            ScalarText::Known(name) => Self::Literal(name),
            ScalarText::Unresolved(_) if refers_to_release(text.place.text()) => Self::OfRelease,
            ScalarText::Unresolved(expression) => Self::Unresolved(expression),
        };
        Located {
            value,
            place: text.place,
        }
    }

    pub fn is_literal(&self) -> bool {
        matches!(self, Self::Literal(_))
    }

    /// Returns the name, or else a description that no namespace can have as its name.
    pub fn as_str(&self) -> &str {
        match self {
            Self::Literal(text) | Self::Unresolved(text) => text,
            Self::OfRelease => "the release's namespace",
            Self::OfObject => "the object's own namespace",
        }
    }
}

/// Returns whether the text in the file is one expression, which refers to a release's namespace.
/// Anything beside the expression, as in `{{ .Release.Namespace }}-system`, makes it another name.
fn refers_to_release(written: &str) -> bool {
    let written = written.trim().trim_matches(['"', '\'']);
    let expression = match heuristics::split_at_placeholder(written) {
        Some(("", placeholder, "")) => placeholder,
        Some(_) => return false,
        // Terraform needs no delimiters around an expression.
        None => written,
    };
    RELEASE_REFERENCES
        .iter()
        .any(|reference| expression.contains(reference))
}

impl PartialEq<&str> for Namespace {
    fn eq(&self, name: &&str) -> bool {
        matches!(self, Self::Literal(literal) if literal == name)
    }
}

impl fmt::Display for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}
