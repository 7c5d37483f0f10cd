//! Writes YAML that Kubernetes and the autoscaler read back unchanged.
//!
//! `serde_yaml` provides the structure and the usual quoting, but some strings need another
//! *spelling*, which is the text that represents a string in the file. The library follows YAML
//! 1.2, so it would not quote `yes` or `1_000`, and it writes some multiline strings in quotes
//! instead of as block scalars.
//!
//! The library offers no way to choose a style. Each such string is therefore replaced by a
//! numbered *stand-in* before serializing, and the stand-ins in the output are replaced by our
//! spellings.

use std::mem;

use serde::Serialize;
use serde_yaml::{Error, Value};

use super::cursor::is_printable;
use super::dialect::Dialect;
use super::parser::Documents;
use super::tree::Scalar;
use crate::text::go::scalar::{self, Resolved};

const STAND_IN_PREFIX: &str = "kops-priority-stand-in-";

/// `serde_yaml` would write a longer key in the unusual form `? key`.
const MAX_SIMPLE_KEY_BYTES: usize = 128;

/// Serializes an object that consists of maps and scalars as one document.
///
/// The string at the JSON pointer `block_pointer`, such as `/data/priorities`, is written as a
/// block scalar. That string must not start with a space or a tab, or end with a line break.
pub fn document(object: &impl Serialize, block_pointer: Option<&str>) -> Result<String, Error> {
    let mut value = serde_yaml::to_value(object)?;
    let mut spellings = Vec::new();
    insert_stand_ins(&mut value, "", block_pointer, &mut spellings)?;
    let yaml = serde_yaml::to_string(&value)?;
    Ok(replace_stand_ins(&yaml, &spellings))
}

/// Replaces the strings in `value` that need our own spelling, and appends those spellings to
/// `spellings` in the order of the document. `pointer` is the JSON pointer of `value`.
fn insert_stand_ins(
    value: &mut Value,
    pointer: &str,
    block_pointer: Option<&str>,
    spellings: &mut Vec<String>,
) -> Result<(), Error> {
    let spelling = match value {
        Value::Mapping(map) => {
            // Keys cannot be changed in place, so the map is rebuilt.
            for (mut key, mut child) in mem::take(map) {
                let child_pointer = format!("{pointer}/{}", key.as_str().unwrap_or_default());
                insert_stand_ins(&mut key, "", None, spellings)?;
                insert_stand_ins(&mut child, &child_pointer, block_pointer, spellings)?;
                map.insert(key, child);
            }
            return Ok(());
        }
        Value::String(text) if block_pointer == Some(pointer) => {
            let depth = pointer.matches('/').count();
            Some(block_scalar(text, depth))
        }
        Value::String(text) => custom_spelling(text)?,
        _ => None,
    };
    if let Some(spelling) = spelling {
        // The number keeps the keys of a map distinct.
        *value = format!("{STAND_IN_PREFIX}{}", spellings.len()).into();
        spellings.push(spelling);
    }
    Ok(())
}

/// Replaces each stand-in with its spelling. Both are in the order of the document, so the numbers
/// of the stand-ins are not needed.
fn replace_stand_ins(yaml: &str, spellings: &[String]) -> String {
    let mut pieces = yaml.split(STAND_IN_PREFIX);
    let mut result = pieces.next().unwrap_or_default().to_owned();
    for (piece, spelling) in pieces.zip(spellings) {
        let after_number = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        result.push_str(spelling);
        result.push_str(after_number);
    }
    result
}

/// Spells `text` as a block scalar that is nested in `depth` maps.
fn block_scalar(text: &str, depth: usize) -> String {
    let new_line = format!("\n{}", "  ".repeat(depth));
    format!("|-{new_line}{}", text.replace('\n', &new_line))
}

/// Returns our own spelling of a string, or `None` if `serde_yaml` can write it.
fn custom_spelling(text: &str) -> Result<Option<String>, Error> {
    let serialized = serde_yaml::to_string(text)?;
    let default_spelling = serialized.trim_end_matches('\n');

    // Without quotes, YAML 1.1 reads these as a merge key and as a date.
    let is_special = text == "<<" || scalar::is_timestamp(text);
    if is_special || !reads_back(default_spelling, text, is_string) {
        return Ok(Some(quote(text)));
    }
    // These strings keep their default spelling but still need a stand-in. A long key would be
    // written as `? key`, and a string that contains the prefix would be mistaken for a stand-in.
    if text.len() > MAX_SIMPLE_KEY_BYTES || text.contains(STAND_IN_PREFIX) {
        return Ok(Some(default_spelling.to_owned()));
    }
    Ok(None)
}

/// Spells a pattern as a list item of a payload. The pattern is quoted unless the YAML libraries of
/// all autoscaler versions read it back unchanged without quotes.
pub(crate) fn payload_pattern(text: &str) -> String {
    if is_simple_pattern(text) || reads_back(text, text, survives_coercion) {
        text.to_owned()
    } else {
        quote(text)
    }
}

/// Recognizes the usual patterns that need no quotes, which saves running the parser on them.
fn is_simple_pattern(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '^')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._/^$\\".contains(&byte))
        && scalar::resolve(text) == Resolved::Text
}

fn is_string(scalar: &Scalar) -> bool {
    scalar.resolve() == Resolved::Text
}

/// Returns whether a scalar keeps its text when Go converts it to a string, as `10` does and `010`
/// does not.
fn survives_coercion(scalar: &Scalar) -> bool {
    scalar.resolve() != Resolved::Null && scalar.coerce_to_string() == scalar.text
}

/// Returns whether `spelling`, as a list item, parses to a scalar that has this `text` and
/// satisfies `has_right_type`.
fn reads_back(spelling: &str, text: &str, has_right_type: fn(&Scalar) -> bool) -> bool {
    if spelling.contains(needs_escape) {
        return false;
    }
    let list = format!("- {spelling}");
    let Some(Ok(document)) = Documents::new(&list, Dialect::Payload).next() else {
        return false;
    };
    let scalar = document.root.items().first().and_then(|item| item.scalar());
    scalar.is_some_and(|scalar| scalar.text == text && has_right_type(scalar))
}

/// Returns whether YAML forbids a character, or could take it for whitespace or a byte order mark.
fn needs_escape(character: char) -> bool {
    !is_printable(character)
        || character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}')
}

/// Quotes a string. Single quotes are preferred, because they keep the backslashes of a regular
/// expression readable, but only double quotes allow escapes.
fn quote(text: &str) -> String {
    if !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let mut quoted = String::from('"');
    for character in text.chars() {
        match character {
            '"' => quoted.push_str(r#"\""#),
            '\\' => quoted.push_str(r"\\"),
            '\n' => quoted.push_str(r"\n"),
            _ if needs_escape(character) => quoted += &format!("\\u{:04X}", u32::from(character)),
            _ => quoted.push(character),
        }
    }
    quoted.push('"');
    quoted
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_pattern_is_quoted_only_if_go_would_misread_it() {
        for (text, expected) in [
            (r"^nodes\.example$", r"^nodes\.example$"),
            (".*spot.*", ".*spot.*"),
            ("10", "10"),
            ("010", "'010'"),
            ("yes", "'yes'"),
            ("*it's", "'*it''s'"),
            ("a\tb", r#""a\u0009b""#),
        ] {
            assert_eq!(payload_pattern(text), expected);
        }
    }

    #[test]
    fn a_document_has_yaml_1_1_quoting_and_a_block_scalar() {
        let object = json!({
            "labels": {"on": "1_000", "date": "2024-01-31", "name": "nodes"},
            "data": {"priorities": "10:\n- a"},
        });
        let expected = "\
labels:
  'on': '1_000'
  date: '2024-01-31'
  name: nodes
data:
  priorities: |-
    10:
    - a
";
        let yaml = document(&object, Some("/data/priorities")).unwrap();
        assert_eq!(yaml, expected);
    }
}
