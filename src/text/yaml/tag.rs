//! Tags such as `!!int`, and the directives that define their handles.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::engine::general_purpose::PAD;
use percent_encoding::percent_decode_str;

use super::cursor::Cursor;
use super::tree::{Scalar, Typing};
use super::{Cause, Dialect, Parsed};
use crate::text::diagnostic::Result;
use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;

const STANDARD: &str = "tag:yaml.org,2002:";
const INVALID: Cause = Cause::Invalid("`!` starts a tag here, and this is no valid one");

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}

fn is_uri_byte(byte: u8) -> bool {
    is_name_byte(byte) || b";/?:@&=+$,.!~*'()[]%".contains(&byte)
}

/// Passes a tag, which is `!<uri>`, `!handle!suffix`, `!suffix` or `!`.
pub(super) fn skip(cursor: &mut Cursor) -> Parsed<()> {
    let start = cursor.offset;
    let is_verbatim = cursor.byte(1) == b'<';
    cursor.offset += 1 + usize::from(is_verbatim);
    let uri = cursor.take_while(is_uri_byte);
    let is_closed = is_verbatim && !uri.is_empty() && cursor.byte(0) == b'>';
    cursor.offset += usize::from(is_closed);
    if is_closed == is_verbatim && cursor.ends_word(0) && unescape(uri).is_some() {
        Ok(())
    } else {
        Err(INVALID.at(start))
    }
}

fn unescape(uri: &str) -> Option<String> {
    let is_hex_pair = |rest: &str| rest.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let text = percent_decode_str(uri).decode_utf8().ok()?;
    uri.split('%')
        .skip(1)
        .all(is_hex_pair)
        .then(|| text.into_owned())
}

/// Splits `!handle!suffix`; any other tag has the handle `!`.
fn split_handle(tag: &str) -> (&str, &str) {
    let name = tag
        .bytes()
        .skip(1)
        .take_while(|&byte| is_name_byte(byte))
        .count();
    tag.split_at(if tag[1 + name..].starts_with('!') {
        name + 2
    } else {
        1
    })
}

pub(super) enum Directive<'t> {
    Version(&'t str),
    Tag { handle: &'t str, prefix: &'t str },
}

impl<'t> Directive<'t> {
    pub fn parse(line: &'t str) -> Result<Self, Cause> {
        let words: Vec<&str> = line
            .split_ascii_whitespace()
            .take_while(|word| !word.starts_with('#'))
            .collect();
        let is_number =
            |text: &str| matches!(text.as_bytes(), [b'0'..=b'9'] | [b'0'..=b'9', b'0'..=b'9']);
        let is_handle = |text: &str| text.starts_with('!') && split_handle(text).1.is_empty();
        match words[..] {
            ["%YAML", version, ..] if version.contains('#') => {
                Self::parse(&line[..line.find('#').unwrap_or(0)])
            }
            ["%YAML", version]
                if version
                    .split_once('.')
                    .is_some_and(|(a, b)| is_number(a) && is_number(b)) =>
            {
                Ok(Self::Version(version))
            }
            ["%TAG", handle, prefix] if is_handle(handle) && prefix.bytes().all(is_uri_byte) => {
                Ok(Self::Tag { handle, prefix })
            }
            _ => Err(Cause::Invalid(
                "`%` starts a directive here, and this is no valid one",
            )),
        }
    }
}

/// The directives of one document.
#[derive(Default)]
pub(super) struct Directives<'t> {
    has_version: bool,
    handles: HashMap<&'t str, &'t str>,
}

impl<'t> Directives<'t> {
    pub fn add(&mut self, line: &'t str, dialect: Dialect) -> Result<(), Cause> {
        match Directive::parse(line)? {
            Directive::Version(version)
                if !self.has_version && (version == "1.1" || dialect != Dialect::Payload) =>
            {
                self.has_version = true
            }
            Directive::Tag { handle, prefix } if self.prefix(handle).is_none() => {
                self.handles.insert(handle, prefix);
            }
            _ => {
                return Err(Cause::Invalid(
                    "this directive is a repeat, or names a YAML other than 1.1",
                ));
            }
        }
        Ok(())
    }

    fn prefix(&self, handle: &str) -> Option<&'t str> {
        self.handles.get(handle).copied()
    }

    /// A tag's full name.
    pub fn expand(&self, tag: &str) -> Result<String, Cause> {
        if let Some(verbatim) = tag.strip_prefix("!<") {
            return unescape(verbatim.trim_end_matches('>')).ok_or(INVALID);
        }
        let (handle, suffix) = split_handle(tag);
        let prefix = match (self.prefix(handle), handle, suffix) {
            (_, "!", "") | (None, "!", _) => "!",
            (_, _, "") => return Err(INVALID),
            (Some(prefix), ..) => prefix,
            (None, "!!", _) => STANDARD,
            (None, ..) => return Err(INVALID),
        };
        unescape(&format!("{prefix}{suffix}")).ok_or(INVALID)
    }
}

/// Gives a scalar the type that its tag asks for. A tag that Go does not know makes it a string.
pub(super) fn apply(tag: &str, scalar: &mut Scalar) -> Result<(), Cause> {
    let mismatch = Cause::Invalid("this value is not of the type that its tag names");
    scalar.typing = match (tag.strip_prefix(STANDARD), scalar::resolve(&scalar.text)) {
        (Some("null"), Resolved::Null)
        | (Some("bool"), Resolved::Bool(_))
        | (Some("int"), Resolved::Int(_)) => Typing::Implicit,
        (Some("float"), Resolved::Float(_)) => Typing::Implicit,
        (Some("float"), Resolved::Int(number)) if i64::try_from(number).is_ok() => Typing::Float,
        (Some("timestamp"), _) if scalar::is_timestamp(&scalar.text) => Typing::Text,
        (Some("null" | "bool" | "int" | "float" | "timestamp"), _) => return Err(mismatch),
        (Some("binary"), _) => {
            let engine = GeneralPurpose::new(
                &base64::alphabet::STANDARD,
                PAD.with_decode_allow_trailing_bits(true),
            );
            let bytes = engine
                .decode(scalar.text.replace(['\r', '\n'], ""))
                .map_err(|_| mismatch)?;
            scalar.text = String::from_utf8_lossy(&bytes).into_owned().into();
            if str::from_utf8(&bytes).is_ok() {
                Typing::Text
            } else {
                Typing::Bytes
            }
        }
        (name, _) if scalar.text == "<<" && (name == Some("merge") || tag == "!") => {
            Typing::Implicit
        }
        _ => Typing::Text,
    };
    Ok(())
}
