//! Scans quoted scalars. Double quotes allow backslash escapes. In single quotes, the only escape
//! is `''` for a quote.

use std::borrow::Cow;

use super::folding::{fold, take_line_breaks};
use crate::text::yaml::cursor::{Cursor, END};
use crate::text::yaml::dialect::Dialect;
use crate::text::yaml::error::{Cause, SyntaxResult};

/// Scans a scalar from its opening quote through its closing quote.
pub(crate) fn scan<'t>(cursor: &mut Cursor<'t>, dialect: Dialect) -> SyntaxResult<Cow<'t, str>> {
    let quote = cursor.peek();
    let unclosed = Cause::Unclosed(quote.into()).at(cursor.offset);
    cursor.offset += 1;
    // Most scalars consist only of ordinary bytes, and are never copied.
    let mut text = Cow::Borrowed(cursor.take_while(|byte| is_ordinary(byte, quote)));
    loop {
        let start = cursor.offset;
        match cursor.peek() {
            b'\'' if quote == b'\'' && cursor.peek_at(1) == b'\'' => {
                text.to_mut().push('\'');
                cursor.offset += 2;
            }
            byte if byte == quote => {
                cursor.offset += 1;
                return Ok(text);
            }
            b'\\' if quote == b'"' => match scan_escape(cursor, dialect)? {
                Some(character) => text.to_mut().push(character),
                // Empty lines after an escaped line break are kept, and indentation is not.
                None => text.to_mut().push_str(&take_line_breaks(cursor)),
            },
            END => return Err(unclosed),
            _ if at_whitespace(cursor, dialect) => {
                let line_breaks = take_line_breaks(cursor);
                if line_breaks.is_empty() {
                    text.to_mut().push_str(cursor.since(start));
                } else {
                    text.to_mut().push_str(fold(&line_breaks));
                }
            }
            _ => {
                cursor.offset = cursor.text.ceil_char_boundary(start + 1);
                cursor.skip_while(|byte| is_ordinary(byte, quote));
                text.to_mut().push_str(cursor.since(start));
            }
        }
        if cursor.at_document_marker() {
            return Err(unclosed);
        }
    }
}

/// Returns whether a byte is visible ASCII that stands for itself.
fn is_ordinary(byte: u8, quote: u8) -> bool {
    byte.is_ascii_graphic() && byte != quote && byte != b'\\'
}

fn at_whitespace(cursor: &Cursor, dialect: Dialect) -> bool {
    // YAML's non-ASCII line breaks are ordinary characters in JSON.
    cursor.is_separator_at(0) && (cursor.peek().is_ascii() || dialect != Dialect::Json)
}

/// Scans an escape sequence from its backslash, and returns the character that it stands for. An
/// escaped line break stands for nothing.
pub(crate) fn scan_escape(cursor: &mut Cursor, dialect: Dialect) -> SyntaxResult<Option<char>> {
    let start = cursor.offset;
    cursor.offset += 1;
    if cursor.take_line_break().is_some() {
        return Ok(None);
    }
    match scan_escaped_character(cursor, dialect) {
        Some(character) => Ok(Some(character)),
        None => Err(Cause::InvalidEscape.at(start)),
    }
}

fn scan_escaped_character(cursor: &mut Cursor, dialect: Dialect) -> Option<char> {
    let letter = cursor.peek();
    cursor.offset += 1;
    let character = match letter {
        b' ' | b'\t' | b'"' | b'\'' | b'\\' => letter.into(),
        // JSON has this escape, but Go's YAML library does not.
        b'/' if dialect != Dialect::Payload => '/',
        b'0' => '\0',
        b'a' => '\x07',
        b'b' => '\x08',
        b't' => '\t',
        b'n' => '\n',
        b'v' => '\x0B',
        b'f' => '\x0C',
        b'r' => '\r',
        b'e' => '\x1B',
        b'N' => '\u{85}',
        b'_' => '\u{A0}',
        b'L' => '\u{2028}',
        b'P' => '\u{2029}',
        b'x' => char::from_u32(scan_hex(cursor, 2)?)?,
        b'u' => scan_utf16(cursor, dialect)?,
        b'U' => char::from_u32(scan_hex(cursor, 8)?)?,
        _ => return None,
    };
    Some(character)
}

/// Scans what follows `\u`. JSON writes a character such as an emoji as a surrogate pair of two
/// such escapes, which Go's YAML library rejects.
fn scan_utf16(cursor: &mut Cursor, dialect: Dialect) -> Option<char> {
    let first = scan_hex(cursor, 4)?;
    if let Some(character) = char::from_u32(first) {
        return Some(character);
    }
    if dialect == Dialect::Payload || !cursor.rest().starts_with(r"\u") {
        return None;
    }
    cursor.offset += 2;
    let second = scan_hex(cursor, 4)?;
    let mut decoded = char::decode_utf16([first as u16, second as u16]);
    decoded.next()?.ok()
}

fn scan_hex(cursor: &mut Cursor, digits: usize) -> Option<u32> {
    let mut value = 0;
    for ahead in 0..digits {
        value = value * 16 + char::from(cursor.peek_at(ahead)).to_digit(16)?;
    }
    cursor.offset += digits;
    Some(value)
}
