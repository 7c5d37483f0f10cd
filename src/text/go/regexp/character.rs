//! Parses one character of a pattern, which is either literal or an escape such as `\n` or `\x41`.
//!
//! The results are code points rather than `char`s, because Go accepts a surrogate such as
//! `\x{D800}`.

use super::error::{Error, ErrorKind};
use super::input::{consumed, eat, next_char, take_until};

const MAX_OCTAL_DIGITS: usize = 3;

pub(super) fn parse_code_point(rest: &mut &str) -> Result<u32, Error> {
    let start = *rest;
    match next_char(rest) {
        Some('\\') => parse_escape(rest).ok_or_else(|| escape_error(consumed(start, rest))),
        Some(character) => Ok(character.into()),
        // Only inside a class is a character requested at the end of the pattern.
        None => Err(Error::new(ErrorKind::UnclosedClass, start)),
    }
}

fn escape_error(escape: &str) -> Error {
    let kind = match escape.as_bytes() {
        [b'\\', b'1'..=b'9'] => ErrorKind::Backreference,
        _ => ErrorKind::InvalidEscape,
    };
    Error::new(kind, escape)
}

/// Parses what follows a backslash.
fn parse_escape(rest: &mut &str) -> Option<u32> {
    if rest.starts_with(is_octal_digit) {
        return parse_octal_escape(rest);
    }
    let character = match next_char(rest)? {
        'x' => return parse_hex_escape(rest),
        'a' => '\x07',
        't' => '\t',
        'n' => '\n',
        'v' => '\x0B',
        'f' => '\x0C',
        'r' => '\r',
        symbol if symbol.is_ascii() && !symbol.is_ascii_alphanumeric() => symbol,
        _ => return None,
    };
    Some(character.into())
}

fn is_octal_digit(character: char) -> bool {
    character.is_digit(8)
}

fn parse_octal_escape(rest: &mut &str) -> Option<u32> {
    let length = rest
        .chars()
        .take(MAX_OCTAL_DIGITS)
        .take_while(|&character| is_octal_digit(character))
        .count();
    let (digits, after) = rest.split_at(length);
    *rest = after;
    // A single digit other than 0 is a backreference.
    if length == 1 && digits != "0" {
        return None;
    }
    u32::from_str_radix(digits, 8).ok()
}

/// Parses what follows `\x`, which is either two digits or any number of digits in braces.
fn parse_hex_escape(rest: &mut &str) -> Option<u32> {
    let digits = if eat(rest, "{") {
        take_until(rest, '}')?
    } else {
        let (digits, after) = rest.split_at_checked(2)?;
        *rest = after;
        digits
    };
    // `from_str_radix` would accept a sign, but Go does not.
    if digits.starts_with('+') {
        return None;
    }
    let code_point = u32::from_str_radix(digits, 16).ok()?;
    if code_point > u32::from(char::MAX) {
        return None;
    }
    Some(code_point)
}
