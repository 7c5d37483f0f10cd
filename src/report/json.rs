//! Writes JSON that is safe to print.
//!
//! JSON ends up in terminals and CI logs too. Whatever those would act on is written as a `\u`
//! escape, which a JSON parser reads back as the original text.

use serde_json::Value;

use super::terminal::is_active;
use crate::model::node_group::NodeGroup;

/// Returns `value` as indented JSON that ends with a line break.
pub(crate) fn render(value: &Value) -> String {
    let json = serde_json::to_string_pretty(value).expect("a JSON value can always be serialized");
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        // Line breaks inside strings are escaped already, so those that remain are layout.
        if character != '\n' && is_active(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    let escaped = escaped
        .replace("##[", "#\\u0023[")
        .replace("##vso[", "#\\u0023vso[");
    escaped + "\n"
}

/// Returns an array of the groups' ids.
pub(crate) fn group_ids(groups: &[&NodeGroup]) -> Value {
    groups.iter().map(|group| group.id).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn escaped_text_reads_back_unchanged() {
        let value = json!("##[error]\u{202E}\n");
        let rendered = render(&value);
        assert_eq!(rendered, "\"#\\u0023[error]\\u202e\\n\"\n");
        assert_eq!(serde_json::from_str::<Value>(&rendered).unwrap(), value);
    }
}
