//! Values to YAML that Kubernetes and the autoscaler read back unchanged.
//!
//! `serde_yaml` gives the structure and the usual quoting. It follows YAML 1.2, so it would leave
//! `yes` and `1_000` bare, and it gives up the block style too easily; those choices are made here.

use serde::Serialize;
use serde_yaml::{Error, Value};

use super::cursor::is_printable;
use super::{Dialect, Documents, Scalar};
use crate::text::diagnostic::Result;
use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;

/// serde_yaml has no way to ask for a style, so it writes this and a number for each string that we spell.
const STAND_IN: &str = "kops-priority-stand-in-";
/// serde_yaml would put a longer key after a `?`.
const LONGEST_KEY: usize = 128;

/// An object made of maps and scalars, as one document. The string at the JSON pointer `block` is
/// written as a block scalar; it must not start with a blank or end with a line break.
pub fn document(object: &impl Serialize, block: Option<&str>) -> Result<String, Error> {
    let (mut value, mut spellings) = (serde_yaml::to_value(object)?, Vec::new());
    stand_in(&mut value, "", block, &mut spellings)?;
    let text = serde_yaml::to_string(&value)?;
    let mut pieces = text.split(STAND_IN);
    let start = pieces.next().unwrap_or_default().to_owned();
    let rest =
        pieces.map(|piece| piece.trim_start_matches(|character: char| character.is_ascii_digit()));
    Ok(rest
        .zip(spellings)
        .fold(start, |text, (rest, spelling)| text + &spelling + rest))
}

/// Replaces the strings that need our spelling, and lists those spellings in the document's order.
fn stand_in(
    value: &mut Value,
    pointer: &str,
    block: Option<&str>,
    spellings: &mut Vec<String>,
) -> Result<(), Error> {
    let spelling = match value {
        Value::Mapping(map) => {
            for (mut key, mut value) in std::mem::take(map) {
                let inner = format!("{pointer}/{}", key.as_str().unwrap_or_default());
                stand_in(&mut key, "", None, spellings)?;
                stand_in(&mut value, &inner, block, spellings)?;
                map.insert(key, value);
            }
            None
        }
        Value::String(text) if block == Some(pointer) => {
            let new_line = format!("\n{}", "  ".repeat(pointer.matches('/').count()));
            Some(format!("|-{new_line}{}", text.replace('\n', &new_line)))
        }
        Value::String(text) => own_spelling(text)?,
        _ => None,
    };
    if let Some(spelling) = spelling {
        *value = format!("{STAND_IN}{}", spellings.len()).into();
        spellings.push(spelling);
    }
    Ok(())
}

/// `None` where serde_yaml can be left to it.
fn own_spelling(text: &str) -> Result<Option<String>, Error> {
    let written = serde_yaml::to_string(text)?;
    let written = written.trim_end_matches('\n');
    let is_string = |scalar: &Scalar| scalar.resolve() == Resolved::Text;
    if text == "<<" || scalar::is_timestamp(text) || !reads_back(written, text, is_string) {
        return Ok(Some(quoted(text)));
    }
    Ok((text.len() > LONGEST_KEY || text.contains(STAND_IN)).then(|| written.to_owned()))
}

/// An entry of a payload: plain if both of the autoscaler's parsers read that back unchanged.
pub fn pattern(text: &str) -> String {
    let is_name = text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '^')
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-._/^$\\".contains(&byte));
    let is_plain = (is_name && scalar::resolve(text) == Resolved::Text)
        || reads_back(text, text, |scalar| {
            scalar.resolve() != Resolved::Null && scalar.json_text() == text
        });
    if is_plain {
        text.to_owned()
    } else {
        quoted(text)
    }
}

/// Is `written`, as an entry of a list, a scalar with this `text` that passes `test`?
fn reads_back(written: &str, text: &str, test: impl Fn(&Scalar) -> bool) -> bool {
    let list = format!("- {written}");
    let Some(Ok(document)) = Documents::new(&list, Dialect::Payload).next() else {
        return false;
    };
    let scalar = document.root.items().first().and_then(|item| item.scalar());
    !written.contains(needs_escape)
        && scalar.is_some_and(|scalar| scalar.text == text && test(scalar))
}

fn needs_escape(character: char) -> bool {
    !is_printable(character)
        || character.is_control()
        || matches!(character, '\u{2028}' | '\u{2029}' | '\u{FEFF}')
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
