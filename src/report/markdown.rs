//! GitHub-flavoured Markdown, in which users' text stays text.

use super::terminal::printable;

/// A run of backticks that does not occur in `text`.
fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(shortest.max(longest + 1))
}

pub fn code(text: &str) -> String {
    let text = printable(text);
    let (fence, pad) = (fence(&text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{fence}{pad}{text}{pad}{fence}")
}

/// `text` must be printable already, and end with a line break.
pub fn block(language: &str, text: &str) -> String {
    format!("{0}{language}\n{text}{0}\n", fence(text, 3))
}

pub fn table(head: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let mut out = format!("| {} |\n|{}\n", head.join(" | "), " --- |".repeat(head.len()));
    for row in rows {
        row.iter().for_each(|cell| out.extend(["| ", &cell.replace('|', "\\|"), " "]));
        out.push_str("|\n");
    }
    out
}
