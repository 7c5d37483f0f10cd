//! The text of plain, quoted and block scalars. Each function starts at the scalar's first byte.

use std::borrow::Cow;
use std::iter;

use super::cursor::Cursor;
use super::{Cause, Dialect, Parsed};

/// Gives the text and its end. `indent` is the column of the enclosing block.
pub(super) fn plain<'t>(
    cursor: &mut Cursor<'t>,
    indent: isize,
    in_flow: bool,
) -> Parsed<(Cow<'t, str>, usize)> {
    let start = cursor.offset;
    let mut end = start;
    let mut is_folded = false;
    let mut after_break = false;
    loop {
        if !skip_word(cursor, in_flow) {
            break;
        }
        end = cursor.offset;
        is_folded |= after_break;
        after_break = skip_gap(cursor, indent)?;
        if cursor.byte(0) == b'#'
            || cursor.at_document_marker()
            || (!in_flow && cursor.column() <= indent)
        {
            break;
        }
    }
    let raw = &cursor.text[start..end];
    Ok((
        if is_folded {
            fold(raw).into()
        } else {
            raw.into()
        },
        end,
    ))
}

/// Can this byte never end a plain scalar?
fn is_word_byte(byte: u8) -> bool {
    // A table, as this is the innermost loop of reading a manifest.
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], b'!');
        while byte <= b'~' {
            table[byte as usize] = !matches!(byte, b':' | b',' | b'?' | b'[' | b']' | b'{' | b'}');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}

/// Passes one word of a plain scalar, if there is one.
fn skip_word(cursor: &mut Cursor, in_flow: bool) -> bool {
    let start = cursor.offset;
    loop {
        cursor.skip(is_word_byte);
        let ends = match cursor.byte(0) {
            b':' => cursor.ends_word(1),
            b',' | b'?' | b'[' | b']' | b'{' | b'}' => in_flow,
            _ => cursor.ends_word(0),
        };
        if ends {
            return cursor.offset > start;
        }
        cursor.offset += 1;
    }
}

/// Passes blanks and line breaks, and tells whether there was a break.
fn skip_gap(cursor: &mut Cursor, indent: isize) -> Parsed<bool> {
    let mut has_break = false;
    loop {
        match cursor.byte(0) {
            b'\t' if has_break && cursor.column() <= indent => {
                return Err(Cause::Tab.at(cursor.offset));
            }
            b' ' | b'\t' => cursor.offset += 1,
            _ if cursor.take_break().is_some() => has_break = true,
            _ => return Ok(has_break),
        }
    }
}

/// Joins the lines of a plain scalar.
fn fold(raw: &str) -> String {
    let mut cursor = Cursor::new(raw);
    let mut text = String::new();
    while cursor.byte(0) != 0 {
        text.push_str(cursor.rest_of_line().trim_end_matches([' ', '\t']));
        push_folded(&breaks(&mut cursor), &mut text);
    }
    text
}

/// Passes blanks and line breaks, and gives the breaks.
fn breaks(cursor: &mut Cursor) -> String {
    iter::from_fn(|| {
        cursor.skip_blanks();
        cursor.take_break()
    })
    .collect()
}

/// One newline between two lines becomes a space; of several, the first is dropped.
fn push_folded(breaks: &str, text: &mut String) {
    text.push_str(match breaks.strip_prefix('\n') {
        Some("") => " ",
        Some(others) => others,
        None => breaks,
    });
}

pub(super) fn quoted<'t>(cursor: &mut Cursor<'t>, dialect: Dialect) -> Parsed<Cow<'t, str>> {
    let quote = cursor.byte(0);
    let unclosed = Cause::Unclosed(quote.into()).at(cursor.offset);
    let is_ordinary = |byte: u8| matches!(byte, b'!'..=b'~') && byte != quote && byte != b'\\';
    cursor.offset += 1;
    let mut text = Cow::Borrowed(cursor.take_while(is_ordinary));
    loop {
        let start = cursor.offset;
        match cursor.byte(0) {
            b'\'' if quote == b'\'' && cursor.byte(1) == b'\'' => {
                text.to_mut().push('\'');
                cursor.offset += 2;
            }
            byte if byte == quote => {
                cursor.offset += 1;
                return Ok(text);
            }
            b'\\' if quote == b'"' => match escape(cursor, dialect)? {
                Some(character) => text.to_mut().push(character),
                None => text.to_mut().push_str(&breaks(cursor)),
            },
            0 => return Err(unclosed),
            // JSON knows no line breaks past ASCII.
            byte if cursor.ends_word(0) && (byte.is_ascii() || dialect != Dialect::Json) => {
                match breaks(cursor).as_str() {
                    "" => text.to_mut().push_str(cursor.since(start)),
                    breaks => push_folded(breaks, text.to_mut()),
                }
            }
            _ => {
                cursor.offset = cursor.text.ceil_char_boundary(start + 1);
                cursor.skip(is_ordinary);
                text.to_mut().push_str(cursor.since(start));
            }
        }
        if cursor.at_document_marker() {
            return Err(unclosed);
        }
    }
}

/// Passes a backslash and what it escapes. An escaped line break stands for nothing.
pub(super) fn escape(cursor: &mut Cursor, dialect: Dialect) -> Parsed<Option<char>> {
    let invalid = Cause::Escape.at(cursor.offset);
    cursor.offset += 1;
    if cursor.take_break().is_some() {
        return Ok(None);
    }
    let letter = cursor.byte(0);
    cursor.offset += 1;
    let character = match letter {
        b' ' | b'\t' | b'"' | b'\'' | b'\\' => Some(letter.into()),
        b'/' if dialect != Dialect::Payload => Some('/'),
        b'0' => Some('\0'),
        b'a' => Some('\x07'),
        b'b' => Some('\x08'),
        b't' => Some('\t'),
        b'n' => Some('\n'),
        b'v' => Some('\x0B'),
        b'f' => Some('\x0C'),
        b'r' => Some('\r'),
        b'e' => Some('\x1B'),
        b'N' => Some('\u{85}'),
        b'_' => Some('\u{A0}'),
        b'L' => Some('\u{2028}'),
        b'P' => Some('\u{2029}'),
        b'x' => hex(cursor, 2).and_then(char::from_u32),
        b'U' => hex(cursor, 8).and_then(char::from_u32),
        b'u' => hex(cursor, 4).and_then(|unit| {
            char::from_u32(unit).or_else(|| surrogate_pair(cursor, unit, dialect))
        }),
        _ => None,
    };
    character.map(Some).ok_or(invalid)
}

fn hex(cursor: &mut Cursor, digits: usize) -> Option<u32> {
    let value = (0..digits).try_fold(0, |value, ahead| {
        Some(value << 4 | char::from(cursor.byte(ahead)).to_digit(16)?)
    })?;
    cursor.offset += digits;
    Some(value)
}

/// JSON's way to write an emoji.
fn surrogate_pair(cursor: &mut Cursor, high: u32, dialect: Dialect) -> Option<char> {
    if dialect == Dialect::Payload || !cursor.rest().starts_with("\\u") {
        return None;
    }
    cursor.offset += 2;
    char::decode_utf16([high as u16, hex(cursor, 4)? as u16])
        .next()?
        .ok()
}

/// A scalar under `|` or `>`. `outer` is the column of the enclosing block.
pub(super) fn block(cursor: &mut Cursor, outer: isize) -> Parsed<String> {
    let folds = cursor.byte(0) == b'>';
    let (chomping, explicit) = block_header(cursor)?;
    let explicit = explicit.map(|extra| outer.max(0) + extra);
    let (mut blank_lines, deepest) = skip_blank_lines(cursor, explicit.unwrap_or(isize::MAX))?;
    let indent = explicit.unwrap_or(deepest.max(outer + 1).max(1));

    let mut text = String::new();
    let mut last_break = None;
    let mut last_was_indented = false;
    while cursor.column() == indent && cursor.byte(0) != 0 {
        if !folds || last_break != Some('\n') || last_was_indented || cursor.at_blank() {
            text.extend(last_break);
        } else if blank_lines.is_empty() {
            text.push(' ');
        }
        text.push_str(&blank_lines);
        last_was_indented = cursor.at_blank();
        text.push_str(cursor.rest_of_line());
        last_break = cursor.take_break();
        (blank_lines, _) = skip_blank_lines(cursor, indent)?;
    }
    if chomping != Some(b'-') {
        text.extend(last_break);
    }
    if chomping == Some(b'+') {
        text.push_str(&blank_lines);
    }
    Ok(text)
}

/// The chomping sign and the indentation digit, in either order.
fn block_header(cursor: &mut Cursor) -> Parsed<(Option<u8>, Option<isize>)> {
    let start = cursor.offset;
    let (mut chomping, mut indent) = (None, None);
    loop {
        cursor.offset += 1;
        match cursor.byte(0) {
            sign @ (b'+' | b'-') if chomping.is_none() => chomping = Some(sign),
            digit @ b'1'..=b'9' if indent.is_none() => indent = Some(isize::from(digit - b'0')),
            _ => break,
        }
    }
    cursor.skip_blanks();
    if cursor.byte(0) != b'#' && !cursor.at_line_end() {
        return Err(Cause::Invalid(
            "`|` and `>` start a block, whose text begins on the next line",
        )
        .at(start));
    }
    cursor.rest_of_line();
    cursor.take_break();
    Ok((chomping, indent))
}

/// Passes empty lines and the next line's indentation; gives their breaks and the deepest column.
fn skip_blank_lines(cursor: &mut Cursor, indent: isize) -> Parsed<(String, isize)> {
    let (mut breaks, mut deepest) = (String::new(), 0);
    loop {
        while cursor.column() < indent && cursor.at_blank() {
            if cursor.byte(0) == b'\t' {
                return Err(Cause::Tab.at(cursor.offset));
            }
            cursor.offset += 1;
        }
        deepest = deepest.max(cursor.column());
        match cursor.take_break() {
            Some(character) => breaks.push(character),
            None => return Ok((breaks, deepest)),
        }
    }
}
