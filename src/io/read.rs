//! One file's bytes to text.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::{Source, Span};

/// The path that means standard input.
pub const STDIN: &str = "-";

pub struct File {
    pub path: PathBuf,
    /// Named by the user, as opposed to found in a directory, where unrelated files are expected.
    pub named: bool,
}

/// What could be read of a file.
pub struct Contents {
    pub source: Arc<Source>,
    /// Why the text is not the whole file. It then only serves to tell whether the file matters.
    pub damage: Option<Diagnostic>,
}

/// The whole text of a file or of standard input.
pub fn read(path: &Path) -> Result<Arc<Source>> {
    let Contents { source, damage } = contents(path, |_| true)?;
    damage.map_or(Ok(source), Err)
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display())).help("check the path and its permissions")
}

/// Of a file past the limit, the text is the first part that `matters`, or else the last.
pub fn contents(path: &Path, matters: impl Fn(&str) -> bool) -> Result<Contents> {
    let contents = if path == Path::new(STDIN) {
        of_reader("<stdin>", io::stdin().lock(), matters)
    } else {
        let name = path.strip_prefix(".").unwrap_or(path).display().to_string();
        fs::File::open(path).and_then(|file| of_reader(&name, file, matters))
    };
    contents.map_err(|error| unreadable(path, &error))
}

fn of_reader(name: &str, mut reader: impl Read, matters: impl Fn(&str) -> bool) -> io::Result<Contents> {
    let (mut bytes, mut is_too_large) = (Vec::new(), false);
    loop {
        bytes.clear();
        let is_full = reader.by_ref().take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)? > limits::FILE_BYTES;
        is_too_large |= is_full;
        let (text, _, is_undecodable) = encoding_rs::UTF_8.decode(&bytes);
        if is_full && !matters(&text) {
            continue;
        }
        // YAML takes a lone carriage return for a line break, and so must our line numbers.
        let source = Source::file(name, if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") });
        let damage = if is_too_large {
            let message = format!("{name} is larger than the limit of {} MiB", limits::FILE_BYTES / limits::MIB);
            Some(Diagnostic::error(message).help("split it into several files"))
        } else {
            source.text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_undecodable).map(|at| {
                Diagnostic::error("this character is neither UTF-8 nor UTF-16")
                    .at(source.place(Span::at(at)))
                    .help("save the file as UTF-8")
            })
        };
        return Ok(Contents { source, damage });
    }
}
