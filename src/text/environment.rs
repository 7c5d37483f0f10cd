//! Finds the lines that may hold the values of environment variables. These are often secrets, so no output shows them.
//!
//! An *environment block* starts at a line that names a container's `env` or a chart's `extraEnv`, and lasts until a
//! line that clearly starts something else. The text is not parsed, so one rule covers YAML, JSON, Terraform, text
//! embedded in a string and files with syntax errors. In doubt, a line counts as part of the block.

/// For each line of `text`, whether it is in an environment block.
pub fn lines_in_blocks(text: &str) -> Vec<bool> {
    let mut lines = Vec::new();
    let mut current: Option<Block> = None;
    for line in text.split('\n') {
        current.take_if(|block| block.ends_before(line));
        if let Some(block) = &mut current {
            block.count_brackets(line);
        } else if let Some(start) = block_start(line) {
            let block = current.insert(Block {
                column: content_column(line),
                open_brackets: 0,
            });
            block.count_brackets(&line[start..]);
        }
        lines.push(current.is_some());
    }
    lines
}

struct Block {
    /// Where the content of its first line starts.
    column: usize,
    open_brackets: usize,
}

impl Block {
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
        if line.split_whitespace().next() == Some("---") && line.starts_with('-') {
            return true;
        }
        let column = content_column(line);
        self.open_brackets == 0 && column <= self.column && starts_other_field(&line[column..])
    }
}

/// Skips the indentation and the dashes of list items. A tab is not skipped, since its width is unknown.
fn content_column(line: &str) -> usize {
    let mut content = line.trim_start_matches(' ');
    while let Some(item) = content.strip_prefix("- ") {
        content = item.trim_start_matches(' ');
    }
    line.len() - content.len()
}

/// Does this start with a key that cannot be a badly indented part of a variable?
fn starts_other_field(content: &str) -> bool {
    let content = content.trim_start_matches(['"', '\'']);
    let rest = content.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-./".contains(c));
    let key = &content[..content.len() - rest.len()];
    key.starts_with(|c: char| c.is_ascii_lowercase())
        && !["name", "value", "valueFrom"].contains(&key)
        && rest
            .trim_start_matches(['"', '\'', ' '])
            .starts_with([':', '=', '{'])
}

/// The offset of the word in `line` that starts an environment block.
fn block_start(line: &str) -> Option<usize> {
    // `kubectl describe` prints `Environment:`.
    let words = line
        .match_indices("env")
        .chain(line.match_indices("Environment"));
    let keys =
        words.filter(|(at, word)| is_environment_key(&line[..*at], &line[at + word.len()..]));
    keys.chain(line.match_indices("extraEnv"))
        .map(|(at, _)| at)
        .min()
}

/// Tells the key from a label such as `env: prod` or a name such as `test-env`, by the text around the word.
fn is_environment_key(before: &str, after: &str) -> bool {
    if before.ends_with(|c: char| c.is_ascii_alphanumeric()) {
        return false;
    }
    let rest = after.trim_start_matches(['"', '\'', '\\', ' ', '\t', '\r']);
    if let Some(value) = rest.strip_prefix([':', '=']) {
        return !value
            .trim_start()
            .starts_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\'');
    }
    let is_patch_path = before.ends_with('/')
        && before
            .trim_end_matches('/')
            .ends_with(|c: char| c.is_ascii_digit());
    let lacks_colon = rest.is_empty() && before.trim().is_empty();
    is_patch_path || lacks_colon || rest.starts_with(['{', '['])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line starts with `!` if it must be hidden, and with a space if it must not.
    #[track_caller]
    fn check(marked: &[&str]) {
        let text = Vec::from_iter(marked.iter().map(|line| &line[1..])).join("\n");
        let expected = Vec::from_iter(marked.iter().map(|line| line.starts_with('!')));
        assert_eq!(lines_in_blocks(&text), expected, "{text}");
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
