//! One file's bytes to text.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Source, Span};
use crate::diagnostic::{Diagnostic, Result};
use crate::limits;

/// The path that means standard input.
pub const STDIN: &str = "-";

/// Enough of a file to tell text from binary.
const HEAD_BYTES: u64 = 8 << 10;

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
    let Contents { source, damage } = contents(path)?;
    damage.map_or(Ok(source), Err)
}

pub(super) fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", path.display())).help("check the path and its permissions")
}

pub fn contents(path: &Path) -> Result<Contents> {
    let (name, bytes) = if path == Path::new(STDIN) {
        ("<stdin>".to_owned(), slurp(io::stdin().lock(), 0))
    } else {
        let bytes = fs::File::open(path).and_then(|file| slurp(&file, file.metadata()?.len()));
        (path.strip_prefix(".").unwrap_or(path).display().to_string(), bytes)
    };
    let mut bytes = bytes.map_err(|error| unreadable(path, &error))?;

    let refusal = if is_binary(&bytes) {
        // What is left shows whether it is a manifest in UTF-16 without a byte order mark.
        bytes.retain(|&byte| byte != 0);
        Some(
            Diagnostic::error(format!("{name} is not a text file"))
                .help("give YAML or JSON, in UTF-8 or in UTF-16 with a byte order mark"),
        )
    } else if bytes.len() > limits::FILE_BYTES {
        bytes.truncate(limits::MIB);
        let message = format!("{name} is larger than the limit of {} MiB", limits::FILE_BYTES / limits::MIB);
        Some(Diagnostic::error(message).help("split it into several files"))
    } else {
        None
    };
    let (text, undecodable) = decode(bytes);
    let source = Source::file(name, text);
    let undecodable = undecodable.map(|at| {
        Diagnostic::error("this character is neither UTF-8 nor UTF-16")
            .at(source.place(Span::at(at)))
            .help("save the file as UTF-8")
    });
    Ok(Contents { source, damage: refusal.or(undecodable) })
}

/// Reads up to one byte past the limit, and only the head of a binary file.
fn slurp(reader: impl Read, expected: u64) -> io::Result<Vec<u8>> {
    let most = limits::FILE_BYTES as u64 + 1;
    let mut reader = reader.take(most);
    let mut bytes = Vec::with_capacity(expected.min(most) as usize);
    let head = reader.by_ref().take(HEAD_BYTES).read_to_end(&mut bytes)?;
    if head as u64 == HEAD_BYTES && !is_binary(&bytes) {
        reader.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xFF, 0xFE, ..] => Some(u16::from_le_bytes),
        [0xFE, 0xFF, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    utf16_order(bytes).is_none() && bytes.iter().take(HEAD_BYTES as usize).any(|&byte| byte == 0)
}

/// The text, and where in it the first undecodable character is.
fn decode(bytes: Vec<u8>) -> (String, Option<usize>) {
    let decoded = match utf16_order(&bytes) {
        Some(unit) => {
            // A lone last byte becomes an unpaired surrogate, so that a cut-off file is noticed.
            let units: Vec<u16> = bytes.chunks(2).map(|pair| pair.try_into().map_or(0xD800, unit)).collect();
            String::from_utf16(&units).map_err(|_| String::from_utf16_lossy(&units))
        }
        None => String::from_utf8(bytes).map_err(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()),
    };
    let is_lossy = decoded.is_err();
    let (Ok(mut text) | Err(mut text)) = decoded;
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    let undecodable = is_lossy.then(|| text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0));
    (text, undecodable)
}
