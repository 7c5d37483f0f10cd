//! Escapes that stand for one character.

use super::{Error, ErrorKind, consumed, eat, next};
use crate::text::diagnostic::Result;

/// Reads one character, escaped or not. The result is a code point, which may be a surrogate.
pub(super) fn code_point(rest: &mut &str) -> Result<u32, Error> {
    let start = *rest;
    match next(rest) {
        Some('\\') => escaped(rest).ok_or_else(|| {
            let fragment = consumed(start, rest);
            let is_reference = matches!(fragment.as_bytes(), [_, b'1'..=b'9']);
            if is_reference {
                ErrorKind::Backreference
            } else {
                ErrorKind::Escape
            }
            .of(fragment)
        }),
        Some(character) => Ok(character.into()),
        None => Err(ErrorKind::UnclosedClass.of(start)),
    }
}

fn escaped(rest: &mut &str) -> Option<u32> {
    let start = *rest;
    match next(rest)? {
        first @ '0'..='7' => {
            let digits = start
                .bytes()
                .take(3)
                .take_while(|byte| matches!(byte, b'0'..=b'7'))
                .count();
            *rest = &start[digits..];
            // A lone digit would be a backreference.
            if first == '0' || digits > 1 {
                u32::from_str_radix(&start[..digits], 8).ok()
            } else {
                None
            }
        }
        'x' if eat(rest, "{") => {
            let (digits, tail) = rest.split_once('}')?;
            *rest = tail;
            hex(digits).filter(|&point| point <= char::MAX.into())
        }
        'x' => {
            let (digits, tail) = rest.split_at_checked(2)?;
            *rest = tail;
            hex(digits)
        }
        'a' => Some(0x07),
        't' => Some(0x09),
        'n' => Some(0x0A),
        'v' => Some(0x0B),
        'f' => Some(0x0C),
        'r' => Some(0x0D),
        other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other.into()),
    }
}

fn hex(digits: &str) -> Option<u32> {
    if digits.starts_with('+') {
        None
    } else {
        u32::from_str_radix(digits, 16).ok()
    }
}
