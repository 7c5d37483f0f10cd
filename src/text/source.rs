//! Named text, and places in it.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::environment;

/// A range of bytes. Input is limited to far less than 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end.max(start) as u32,
        }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// Where `part`, a slice of `whole`, lies in it.
    pub fn of(part: &str, whole: &str) -> Self {
        let start = part.as_ptr().addr() - whole.as_ptr().addr();
        Self::new(start, start + part.len())
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}

pub struct Source {
    pub name: String,
    pub text: String,
    pub provenance: Provenance,
    lines: OnceLock<Lines>,
    secret_lines: OnceLock<Vec<bool>>,
}

/// How a text came to be read. Each path is absolute, and is where the file lies in the work tree,
/// even if the text is from a git revision.
#[derive(Clone)]
pub enum Provenance {
    /// By the user, as a file or standard input, at this position among the arguments.
    Named { path: PathBuf, position: usize },
    /// In a directory, where unrelated files are expected. `exclude` is the glob that would leave it out.
    Found { path: PathBuf, exclude: String },
    /// From a cluster, where there is no file to point at.
    Remote,
}

struct Lines {
    starts: Vec<u32>,
    /// How many characters come before each block, so that a column far down a long line is quick to find.
    characters: Vec<usize>,
}

const BLOCK: usize = 1024;

fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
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
            lines: OnceLock::new(),
            secret_lines: OnceLock::new(),
        })
    }

    pub fn remote(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::new(name, text, Provenance::Remote)
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.provenance {
            Provenance::Named { path, .. } | Provenance::Found { path, .. } => Some(path),
            Provenance::Remote => None,
        }
    }

    /// Where a path that this file gives leads.
    pub fn resolve(&self, relative: &str) -> PathBuf {
        normalized(
            &self
                .path()
                .and_then(Path::parent)
                .unwrap_or(Path::new(""))
                .join(relative),
        )
    }

    pub fn is_found(&self) -> bool {
        matches!(self.provenance, Provenance::Found { .. })
    }

    pub fn place(self: &Arc<Self>, span: Span) -> Place {
        Place {
            source: Arc::clone(self),
            span,
        }
    }

    /// The place of `part`, a slice of this text.
    pub fn place_of(self: &Arc<Self>, part: &str) -> Place {
        self.place(Span::of(part, &self.text))
    }

    /// May the line at this index hold the value of an environment variable? If so, no output may show it.
    pub fn is_secret_line(&self, index: usize) -> bool {
        self.secret_lines
            .get_or_init(|| environment::lines_in_blocks(&self.text))[index]
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            let mut characters = vec![0];
            for block in self.text.as_bytes().chunks(BLOCK) {
                characters.push(characters[characters.len() - 1] + count_characters(block));
            }
            Lines {
                starts: [0].into_iter().chain(later).collect(),
                characters,
            }
        })
    }

    fn characters_before(&self, offset: usize) -> usize {
        self.lines().characters[offset / BLOCK]
            + count_characters(&self.text.as_bytes()[offset / BLOCK * BLOCK..offset])
    }
}

/// Both count from 1; the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone)]
pub struct Place {
    pub source: Arc<Source>,
    pub span: Span,
}

/// A value, and where it is written.
#[derive(Clone, Debug)]
pub struct Located<T> {
    pub value: T,
    pub place: Place,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.source.text[self.span.range()]
    }

    pub fn position(&self) -> Position {
        let line = self.line_index();
        let start = self.source.lines().starts[line] as usize;
        let column =
            self.source.characters_before(self.span.start()) - self.source.characters_before(start);
        Position {
            line: line + 1,
            column: column + 1,
        }
    }

    pub fn end(&self) -> Position {
        self.source.place(Span::at(self.span.end())).position()
    }

    /// As much of this place's line as may be shown. Of a line that may hold a secret, that is the command-line flag
    /// at this place, or else nothing.
    pub fn line(&self) -> Place {
        if !self.is_on_secret_line() {
            return self.whole_line();
        }
        let text = self.text();
        let is_flag = text.trim_start_matches(['"', '\'']).starts_with("--")
            && !text.contains(char::is_whitespace);
        if is_flag {
            self.clone()
        } else {
            self.source.place(Span::at(self.span.start()))
        }
    }

    pub fn is_on_secret_line(&self) -> bool {
        self.source.is_secret_line(self.line_index())
    }

    /// The whole line on which this place starts, without its line break. Use `line` for output.
    pub fn whole_line(&self) -> Place {
        let (index, starts, text) = (
            self.line_index(),
            &self.source.lines().starts,
            &self.source.text,
        );
        let end = starts
            .get(index + 1)
            .map_or(text.len(), |&next| next as usize);
        self.source
            .place_of(text[starts[index] as usize..end].trim_end_matches(['\r', '\n']))
    }

    fn line_index(&self) -> usize {
        self.source
            .lines()
            .starts
            .partition_point(|&start| start <= self.span.start)
            - 1
    }

    pub fn key(&self) -> (&str, Span) {
        (&self.source.name, self.span)
    }
}

impl PartialEq for Place {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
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
        self.key().cmp(&other.key())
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

/// A path without `.` and `..`, worked out from its text alone.
pub fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => drop(result.pop()),
            other => result.push(other),
        }
    }
    result
}
