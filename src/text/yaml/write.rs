//! Values to YAML that Kubernetes and the autoscaler read back unchanged.
//!
//! `serde_yaml` gives the structure and the usual quoting. It follows YAML 1.2, so it would leave
//! `yes` and `1_000` bare, and it gives up the block style too easily; those choices are made here.

use serde::Serialize;
use serde_yaml::{Mapping, Value};

use super::cursor::is_printable;
use super::{Dialect, Documents, Scalar};
use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;

/// An object made of maps and scalars, as one document. The string under `block_key` is written as
/// a block scalar; it must not start with a blank or end with a line break.
pub fn document(object: &impl Serialize, block_key: Option<&str>) -> String {
    let mut out = String::new();
    if let Ok(Value::Mapping(map)) = serde_yaml::to_value(object) {
        write_map(&map, "", block_key, &mut out);
    }
    out
}

fn write_map(map: &Mapping, indent: &str, block_key: Option<&str>, out: &mut String) {
    for (index, (key, value)) in map.iter().enumerate() {
        out.extend([indent, &inline(key), ":"]);
        match value {
            Value::Mapping(inner) => {
                out.push('\n');
                // Only the document's last value is the block, so a label of that name stays inline.
                write_map(inner, &format!("{indent}  "), block_key.filter(|_| index + 1 == map.len()), out);
            }
            Value::String(text) if key.as_str() == block_key => {
                out.push_str(" |-\n");
                text.split('\n').for_each(|line| out.extend([indent, "  ", line, "\n"]));
            }
            _ => out.extend([" ", &inline(value), "\n"]),
        }
    }
}

fn inline(value: &Value) -> String {
    let written = serde_yaml::to_string(value).unwrap_or_default();
    let written = written.trim_end_matches('\n');
    let is_string = |scalar: &Scalar| scalar.resolve() == Resolved::Text;
    match value.as_str() {
        Some(text) if text == "<<" || scalar::is_timestamp(text) || !reads_back(written, text, is_string) => {
            quoted(text)
        }
        _ => written.to_owned(),
    }
}

/// An entry of a payload: plain if both of the autoscaler's parsers read that back unchanged.
pub fn pattern(text: &str) -> String {
    let is_name = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '^')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-._/^$\\".contains(&byte));
    let is_plain = (is_name && scalar::resolve(text) == Resolved::Text)
        || reads_back(text, text, |scalar| scalar.resolve() != Resolved::Null && scalar.json_text() == text);
    if is_plain { text.to_owned() } else { quoted(text) }
}

/// Is `written`, as an entry of a list, a scalar with this `text` that passes `test`?
fn reads_back(written: &str, text: &str, test: impl Fn(&Scalar) -> bool) -> bool {
    let list = format!("- {written}");
    let Some(Ok(document)) = Documents::new(&list, Dialect::Payload).next() else { return false };
    let scalar = document.root.items().first().and_then(|item| item.scalar());
    !written.contains(needs_escape) && scalar.is_some_and(|scalar| scalar.text == text && test(scalar))
}

fn needs_escape(character: char) -> bool {
    !is_printable(character) || character.is_control() || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}')
}

/// In single quotes, which keep a regexp's backslashes readable, unless it needs escapes.
fn quoted(text: &str) -> String {
    if !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\n' => "\\n".to_owned(),
        _ if needs_escape(character) => format!("\\u{:04X}", u32::from(character)),
        _ => character.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
