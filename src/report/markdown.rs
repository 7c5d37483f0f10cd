//! GitHub-flavoured Markdown, in which users' text stays text.

use super::terminal::escape;

/// A run of backticks that does not occur in `text`.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let text = escape(text);
    let (fence, pad) = (
        fence(&text, 1),
        if text.is_empty() || text.contains('`') {
            " "
        } else {
            ""
        },
    );
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `text` must be printable already, and end with a line break.
pub fn block(language: &str, text: &str) -> String {
    format!("{0}{language}\n{text}{0}\n", fence(text, 3))
}

pub fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut out = format!(
        "| {} |\n|{}\n",
        head.join(" | "),
        " --- |".repeat(head.len())
    );
    for row in rows {
        row.iter()
            .for_each(|cell| out.extend(["| ", &cell.replace('|', "\\|"), " "]));
        out.push_str("|\n");
    }
    out
}

/// A message of ours on one line. What it quotes is code, and so is each other word that could be markup or a link.
pub fn inline(text: &str) -> String {
    // Backticks in users' text would pair up otherwise than we mean.
    if !text.matches('`').count().is_multiple_of(2)
        || text.contains("``")
        || !text.starts_with(|first: char| first == '`' || first.is_alphanumeric())
    {
        return code(text);
    }
    let word = |word: &str| {
        let is_plain = word
            .chars()
            .all(|character| character.is_alphanumeric() || ".,:;-/()[]'=→".contains(character));
        if is_plain && !word.contains("://") && !word.contains("www.") {
            escape(word).replace('[', "\\[")
        } else {
            code(word)
        }
    };
    let mut out = String::new();
    for (index, part) in text.split('`').enumerate() {
        let part = if index % 2 == 1 {
            code(part)
        } else {
            part.split(' ').map(word).collect::<Vec<_>>().join(" ")
        };
        if out.ends_with('`') && part.starts_with('`') {
            out.push(' ');
        }
        out += &part;
    }
    out
}
