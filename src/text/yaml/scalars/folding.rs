//! Line folding, which is how YAML joins the lines of a plain or quoted scalar.
//!
//! A single newline between two lines becomes a space. Of several newlines in a row, the first is
//! dropped and the others are kept.

use crate::text::yaml::cursor::Cursor;

/// Consumes blanks and line breaks, and returns only the line breaks.
pub(super) fn take_line_breaks(cursor: &mut Cursor) -> String {
    let mut line_breaks = String::new();
    loop {
        cursor.skip_blanks();
        match cursor.take_line_break() {
            Some(line_break) => line_breaks.push(line_break),
            None => return line_breaks,
        }
    }
}

/// Returns the text that a run of line breaks stands for.
pub(super) fn fold(line_breaks: &str) -> &str {
    match line_breaks.strip_prefix('\n') {
        Some("") => " ",
        Some(others) => others,
        // A Unicode line or paragraph separator is never folded.
        None => line_breaks,
    }
}
