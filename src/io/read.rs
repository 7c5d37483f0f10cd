//! One file's bytes to text.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, fs, iter};

use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Provenance, Source, Span};
use crate::text::{limits, source};

/// The path that means standard input.
pub const STDIN: &str = "-";

/// Enough of a file to see that it is of no interest at all.
const HEAD_BYTES: usize = 64 << 10;

/// What could be read of a file.
#[derive(Clone)]
pub struct File {
    pub source: Arc<Source>,
    /// Why the text is not the whole file. It then only serves to tell whose the file is.
    pub damage: Option<Diagnostic>,
}

/// What a part of a file says about the whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Wanted,
    NotSoFar,
    Never,
}

/// The text of a file, before it is known by a name.
pub(super) struct Text {
    text: String,
    is_undecodable: bool,
    is_too_large: bool,
}

/// The whole text of a file that the user has named, or of standard input.
pub fn read(path: &Path) -> Result<Arc<Source>> {
    let provenance = Provenance::Named {
        path: absolute(path),
        position: 0,
    };
    let File { source, damage } = whole(path, path, provenance)?;
    damage.map_or(Ok(source), Err)
}

/// The file that is known as `path`, from where it really lies.
pub(super) fn whole(path: &Path, location: &Path, provenance: Provenance) -> Result<File> {
    let text =
        open(path, location).and_then(|reader| text(reader, &mut Vec::new(), |_| Interest::Wanted));
    let text = text.map_err(|error| unreadable(path, &error))?;
    Ok(text
        .expect("a wanted file has a text")
        .into_file(path, provenance))
}

pub fn open(path: &Path, location: &Path) -> io::Result<Box<dyn Read>> {
    Ok(if path == Path::new(STDIN) {
        Box::new(io::stdin())
    } else {
        Box::new(fs::File::open(location)?)
    })
}

pub fn unreadable(path: &Path, error: &impl fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display()))
        .help("check the path and its permissions")
}

pub fn name_of(path: &Path) -> String {
    if path == Path::new(STDIN) {
        "<stdin>".to_owned()
    } else {
        path.strip_prefix(".").unwrap_or(path).display().to_string()
    }
}

pub fn absolute(path: &Path) -> PathBuf {
    source::normalized(&std::path::absolute(path).unwrap_or_default())
}

/// The way from the working directory to a path.
pub fn relative(path: &Path) -> PathBuf {
    let (path, here) = (absolute(path), absolute(Path::new(".")));
    let ways = here
        .ancestors()
        .enumerate()
        .find_map(|(up, ancestor)| Some((up, path.strip_prefix(ancestor).ok()?)));
    ways.map_or_else(
        || path.clone(),
        |(up, down)| iter::repeat_n("..", up).collect::<PathBuf>().join(down),
    )
}

/// `None` for a file that is not wanted. One past the limit is looked through part by part, so that
/// it is never dropped for the size of what comes first.
pub(super) fn text(
    mut reader: impl Read,
    bytes: &mut Vec<u8>,
    interest: impl Fn(&str) -> Interest,
) -> io::Result<Option<Text>> {
    let (mut length, mut is_too_large) = (HEAD_BYTES, false);
    bytes.clear();
    loop {
        reader
            .by_ref()
            .take((length + 1 - bytes.len()) as u64)
            .read_to_end(bytes)?;
        let has_more = bytes.len() > length;
        is_too_large |= bytes.len() > limits::FILE_BYTES;
        let (text, _, is_undecodable) = encoding_rs::UTF_8.decode(bytes);
        match (interest(&text), has_more) {
            (Interest::Never, _) | (Interest::NotSoFar, false) => return Ok(None),
            (_, true) if length == HEAD_BYTES => length = limits::FILE_BYTES,
            (Interest::NotSoFar, true) => drop(bytes.drain(..length - HEAD_BYTES)),
            (Interest::Wanted, _) => {
                return Ok(Some(Text {
                    text: text.into_owned(),
                    is_undecodable,
                    is_too_large,
                }));
            }
        }
    }
}

impl Text {
    pub(super) fn len(&self) -> usize {
        self.text.len()
    }

    pub(super) fn into_file(self, path: &Path, provenance: Provenance) -> File {
        // YAML takes a lone carriage return for a line break, and so must our line numbers.
        let text = if self.text.contains('\n') {
            self.text
        } else {
            self.text.replace('\r', "\n")
        };
        let source = Source::new(name_of(path), text, provenance);
        let damage = if self.is_too_large {
            let message = format!(
                "{} is larger than the limit of {} MiB",
                source.name,
                limits::FILE_BYTES / limits::MIB
            );
            Some(Diagnostic::error(message).help("split it into several files"))
        } else if self.is_undecodable {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let error = Diagnostic::error("this character is neither UTF-8 nor UTF-16");
            Some(
                error
                    .at(source.place(Span::at(at)))
                    .help("save the file as UTF-8"),
            )
        } else {
            None
        };
        File { source, damage }
    }
}
