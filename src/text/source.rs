//! Named text, and places in it.

use std::cmp::Ordering;
use std::fmt;
use std::ops::Range;
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// A range of bytes. Input is limited to far less than 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end.max(start) as u32 }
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
    /// False for what came from a cluster, where there is no file to point at.
    pub is_file: bool,
    lines: OnceLock<Lines>,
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
    pub fn file(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::new(name.into(), text.into(), true)
    }

    pub fn remote(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Self::new(name.into(), text.into(), false)
    }

    fn new(name: String, text: String, is_file: bool) -> Arc<Self> {
        Arc::new(Self { name, text, is_file, lines: OnceLock::new() })
    }

    pub fn absolute_path(&self) -> PathBuf {
        path::absolute(&self.name).unwrap_or_default()
    }

    pub fn place(self: &Arc<Self>, span: Span) -> Place {
        Place { source: Arc::clone(self), span }
    }

    /// The place of `part`, a slice of this text.
    pub fn place_of(self: &Arc<Self>, part: &str) -> Place {
        self.place(Span::of(part, &self.text))
    }

    fn lines(&self) -> &Lines {
        self.lines.get_or_init(|| {
            let later = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            let mut characters = vec![0];
            for block in self.text.as_bytes().chunks(BLOCK) {
                characters.push(characters[characters.len() - 1] + count_characters(block));
            }
            Lines { starts: [0].into_iter().chain(later).collect(), characters }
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
        let column = self.source.characters_before(self.span.start()) - self.source.characters_before(start);
        Position { line: line + 1, column: column + 1 }
    }

    /// The whole line on which this place starts, without its line break.
    pub fn line(&self) -> Place {
        let (index, starts, text) = (self.line_index(), &self.source.lines().starts, &self.source.text);
        let end = starts.get(index + 1).map_or(text.len(), |&next| next as usize);
        self.source.place_of(text[starts[index] as usize..end].trim_end_matches(['\r', '\n']))
    }

    fn line_index(&self) -> usize {
        self.source.lines().starts.partition_point(|&start| start <= self.span.start) - 1
    }

    fn key(&self) -> (&str, Span) {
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
pub fn normalised(path: &Path) -> PathBuf {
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
