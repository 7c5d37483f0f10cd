//! The text of an input, and locations in it.
//!
//! A *source* is the whole text of one input, such as a file or a response from the API server. A
//! *span* is a range of bytes, and a *place* is a span together with its source. Parsed values keep
//! their places, so that a message can point at them and a fix can edit them.

use std::cmp::Ordering;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::environment;
use super::line_index::LineIndex;
pub(crate) use super::line_index::Position;
pub(crate) use super::path::normalize_path;
pub use super::span::Span;

/// The whole text of one input.
pub struct Source {
    /// The name that messages use for this input.
    pub name: String,
    pub text: String,
    pub provenance: Provenance,
    // These tables are built on first use, because most sources never appear in a message.
    line_index: OnceLock<LineIndex>,
    secret_lines: OnceLock<Vec<bool>>,
}

/// Where a source came from.
///
/// Each path is absolute and names the file in the work tree, even if the text was read from a git
/// revision.
#[derive(Clone)]
pub enum Provenance {
    /// The user named this file or standard input, at index `position` among the arguments.
    Argument { path: PathBuf, position: usize },
    /// The file was found in a directory, where unrelated files are expected. `exclude` is the glob
    /// that would exclude it.
    Discovered { path: PathBuf, exclude: String },
    /// The text came from a cluster, so there is no file to point at.
    Remote,
}

impl Source {
    pub fn new(
        name: impl Into<String>,
        text: impl Into<String>,
        provenance: Provenance,
    ) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            provenance,
            line_index: OnceLock::new(),
            secret_lines: OnceLock::new(),
        })
    }

    /// Creates a source that has no file.
    pub fn remote(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::new(name, text, Provenance::Remote)
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.provenance {
            Provenance::Argument { path, .. } | Provenance::Discovered { path, .. } => Some(path),
            Provenance::Remote => None,
        }
    }

    /// Resolves a path that is written in this file against the file's directory.
    pub fn resolve_path(&self, relative: &str) -> PathBuf {
        let directory = self.path().and_then(Path::parent).unwrap_or(Path::new(""));
        normalize_path(&directory.join(relative))
    }

    /// Returns whether this file was found in a directory, rather than named by the user.
    pub fn is_discovered(&self) -> bool {
        matches!(self.provenance, Provenance::Discovered { .. })
    }

    pub fn place(self: &Arc<Self>, span: Span) -> Place {
        Place {
            source: Arc::clone(self),
            span,
        }
    }

    /// Returns the place of `slice`, which must be borrowed from this source's text.
    pub fn place_of(self: &Arc<Self>, slice: &str) -> Place {
        self.place(Span::from_slice(slice, &self.text))
    }

    /// Returns whether the line at this zero-based index may contain the value of an environment
    /// variable. No output may show such a line.
    pub fn is_secret_line(&self, index: usize) -> bool {
        let secret_lines = self
            .secret_lines
            .get_or_init(|| environment::mark_secret_lines(&self.text));
        secret_lines[index]
    }

    fn line_index(&self) -> &LineIndex {
        self.line_index.get_or_init(|| LineIndex::new(&self.text))
    }

    fn position_at(&self, offset: usize) -> Position {
        self.line_index().position(&self.text, offset)
    }
}

/// A range of bytes in a particular source. It is displayed as `name:line:column`.
#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// A value together with the place where it is written.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.source.text[self.span.range()]
    }

    /// Returns the line and column where this place starts.
    pub fn position(&self) -> Position {
        self.source.position_at(self.span.start())
    }

    /// Returns the line and column just after this place.
    pub fn end_position(&self) -> Position {
        self.source.position_at(self.span.end())
    }

    /// Returns as much of this place's line as output may show.
    ///
    /// If the line may contain a secret, the result is this place alone when it is a command-line
    /// flag, and an empty place otherwise.
    pub fn displayable_line(&self) -> Place {
        if !self.is_on_secret_line() {
            self.whole_line()
        } else if is_single_flag(self.text()) {
            self.clone()
        } else {
            self.source.place(Span::at(self.span.start()))
        }
    }

    pub fn is_on_secret_line(&self) -> bool {
        let line = self.source.line_index().line_at(self.span.start());
        self.source.is_secret_line(line)
    }

    /// Returns the line on which this place starts, without its line break.
    ///
    /// The line may contain a secret, so use [`Self::displayable_line`] for output.
    pub fn whole_line(&self) -> Place {
        let text = &self.source.text;
        let range = self.source.line_index().line_range(text, self.span.start());
        let line = text[range].trim_end_matches(['\r', '\n']);
        self.source.place_of(line)
    }

    /// Returns what places are compared by: the name of the source, and then the span.
    pub fn sort_key(&self) -> (&str, Span) {
        (&self.source.name, self.span)
    }
}

/// Returns whether `text` is one flag such as `--expander=priority`, with or without quotes.
fn is_single_flag(text: &str) -> bool {
    text.trim_start_matches(['"', '\'']).starts_with("--") && !text.contains(char::is_whitespace)
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.sort_key() == other.sort_key()
    }
}

impl Eq for Place {}

impl PartialOrd for Place {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Place {
    fn cmp(&self, other: &Self) -> Ordering {
        self.sort_key().cmp(&other.sort_key())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Position { line, column } = self.position();
        write!(f, "{}:{line}:{column}", self.source.name)
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
