//! Finds the lines that may contain the values of environment variables. Those values are often
//! secrets, so no output shows them.
//!
//! An *environment block* starts at a line that names a container's `env` or a chart's `extraEnv`,
//! and lasts until a line that clearly starts something else. The text is not parsed, so one rule
//! covers YAML, JSON, Terraform, text embedded in a string, and files with syntax errors. When in
//! doubt, a line counts as part of the block.

/// The keys of one entry in a container's `env`.
const VARIABLE_KEYS: [&str; 3] = ["name", "value", "valueFrom"];

/// Returns, for each line of `text`, whether it is in an environment block.
pub(super) fn mark_secret_lines(text: &str) -> Vec<bool> {
    let mut is_secret = Vec::new();
    let mut open_block: Option<Block> = None;
    for line in text.split('\n') {
        match &mut open_block {
            Some(block) if !block.ends_before(line) => block.count_brackets(line),
            _ => open_block = Block::start(line),
        }
        is_secret.push(open_block.is_some());
    }
    is_secret
}

/// An environment block whose end has not been reached yet.
struct Block {
    /// The column at which the content of the block's first line starts.
    column: usize,
    open_brackets: usize,
}

impl Block {
    /// Returns the block that starts on `line`, if there is one.
    fn start(line: &str) -> Option<Self> {
        let key_offset = find_environment_key(line)?;
        let mut block = Self {
            column: content_column(line),
            open_brackets: 0,
        };
        block.count_brackets(&line[key_offset..]);
        Some(block)
    }

    fn count_brackets(&mut self, text: &str) {
        for byte in text.bytes() {
            match byte {
                b'[' | b'{' => self.open_brackets += 1,
                b']' | b'}' => self.open_brackets = self.open_brackets.saturating_sub(1),
                _ => {}
            }
        }
    }

    fn ends_before(&self, line: &str) -> bool {
        if starts_document(line) {
            return true;
        }
        let column = content_column(line);
        self.open_brackets == 0 && column <= self.column && starts_other_field(&line[column..])
    }
}

fn starts_document(line: &str) -> bool {
    line.starts_with('-') && line.split_whitespace().next() == Some("---")
}

/// Returns the column after the indentation and the dashes of list items. A tab is not skipped,
/// because its width is unknown.
fn content_column(line: &str) -> usize {
    let mut content = line.trim_start_matches(' ');
    while let Some(item) = content.strip_prefix("- ") {
        content = item.trim_start_matches(' ');
    }
    line.len() - content.len()
}

/// Returns whether `content` starts with a key that cannot be a badly indented part of a variable.
fn starts_other_field(content: &str) -> bool {
    let content = content.trim_start_matches(['"', '\'']);
    let after_key = content.trim_start_matches(is_key_character);
    let key = &content[..content.len() - after_key.len()];

    // A key in upper case may be the name of a variable under `extraEnv`.
    let is_field_name =
        key.starts_with(|first: char| first.is_ascii_lowercase()) && !VARIABLE_KEYS.contains(&key);
    let has_separator = after_key
        .trim_start_matches(['"', '\'', ' '])
        .starts_with([':', '=', '{']);
    is_field_name && has_separator
}

fn is_key_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || "-./".contains(character)
}

/// Returns the offset of the first word in `line` that starts an environment block.
fn find_environment_key(line: &str) -> Option<usize> {
    let offsets = [
        line.find("extraEnv"),
        find_as_key(line, "env"),
        // This is the heading that `kubectl describe` prints.
        find_as_key(line, "Environment"),
    ];
    offsets.into_iter().flatten().min()
}

fn find_as_key(line: &str, word: &str) -> Option<usize> {
    line.match_indices(word)
        .map(|(offset, _)| offset)
        .find(|&offset| is_environment_key(&line[..offset], &line[offset + word.len()..]))
}

/// Decides from the text around the word `env` whether it introduces variables, unlike the label
/// `env: prod` or the name `test-env`.
fn is_environment_key(before: &str, after: &str) -> bool {
    if before.ends_with(|last: char| last.is_ascii_alphanumeric()) {
        return false;
    }
    let after = after.trim_start_matches(['"', '\'', '\\', ' ', '\t', '\r']);
    if let Some(value) = after.strip_prefix([':', '=']) {
        return !starts_string(value.trim_start());
    }
    let is_key_without_colon = after.is_empty() && before.trim().is_empty();
    let opens_bracket = after.starts_with(['{', '[']);
    ends_with_list_index(before) || is_key_without_colon || opens_bracket
}

fn starts_string(value: &str) -> bool {
    value.starts_with(|first: char| first.is_alphanumeric() || matches!(first, '"' | '\''))
}

/// Returns whether `text` ends like `/spec/containers/0/`, which precedes `env` in a JSON patch.
fn ends_with_list_index(text: &str) -> bool {
    let trimmed = text.trim_end_matches('/');
    text.ends_with('/') && trimmed.ends_with(|last: char| last.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line starts with `!` if it must be hidden, and with a space if it must not.
    #[track_caller]
    fn check(marked: &[&str]) {
        let lines: Vec<&str> = marked.iter().map(|line| &line[1..]).collect();
        let expected: Vec<bool> = marked.iter().map(|line| line.starts_with('!')).collect();
        let text = lines.join("\n");
        assert_eq!(mark_secret_lines(&text), expected, "{text}");
    }

    #[test]
    fn a_block_ends_at_the_next_field() {
        check(&[
            "!- env:",
            "!  - name: A",
            "!    value: |",
            "!      key: x",
            "!",
            "!  # x",
            "   args:",
            "   - --v=4",
        ]);
        check(&[
            "!extraEnv:",
            "!  token: x",
            " extraArgs:",
            "   expander: random",
        ]);
        check(&["!extraEnvSecrets:", "!  A: {name: b}", " ---", " A: b"]);
        check(&[
            r#"!  "env": ["#,
            r#"!    {"name": "A", "value": "x"}"#,
            "!  ],",
            r#"   "image": "a""#,
        ]);
    }

    #[test]
    fn open_brackets_continue_a_block() {
        check(&["!{extraEnv: {a: x,", "!token: x},", " extraArgs: {}}"]);
        check(&[
            r#"!a: "{\"env\":[{\"name\":\"A\","#,
            r#"!  \"value\":\"x\"}]}""#,
            " b: c",
        ]);
    }

    #[test]
    fn a_syntax_error_does_not_end_a_block() {
        check(&[
            "!  env:",
            "!  - name: A",
            "! value: x",
            "!\tkey: x",
            "! TOKEN: x",
            "!x",
            "   image: a",
        ]);
        check(&["!  env", "!  - {name: A, value: x}", "   image: a"]);
    }

    #[test]
    fn patches_and_terraform_have_blocks() {
        check(&[
            " - op: add",
            "!  path: /spec/containers/0/env/-",
            "!  value:",
            "!    value: x",
            " - op: remove",
        ]);
        check(&["!env {", r#"!  value = "x""#, "!}", " args = []"]);
        check(&[
            " set {",
            r#"!  name = "extraEnv.A""#,
            r#"!  value = "x""#,
            "!}",
            " set {",
        ]);
    }

    #[test]
    fn labels_and_names_start_no_block() {
        check(&[
            " env: prod",
            " labels: {env: 'prod'}",
            " name: test-env",
            " - .*env.*",
            " Environment: prod",
        ]);
        check(&[" - envs/env/a.yaml", " - env", " dotenv:", " environment:"]);
    }
}
