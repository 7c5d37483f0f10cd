//! A unified diff as a block of a document.

use similar::{Algorithm, ChangeTag, TextDiff};

pub struct Diff {
    pub lines: Vec<DiffLine>,
    /// Whether tabs in the compared text are printed as they are, instead of as `\t`.
    pub keeps_tabs: bool,
}

/// A line of a diff, without its leading marker.
pub enum DiffLine {
    OldFile(String),
    NewFile(String),
    /// The whole `@@ -1,2 +1,3 @@` line.
    HunkHeader(String),
    Context(String),
    Removed(String),
    Added(String),
}

impl Diff {
    /// Compares two texts line by line. The diff has no lines if they are equal.
    pub fn between(old_name: &str, old: &str, new_name: &str, new: &str) -> Self {
        let old = split_lines(old);
        let new = split_lines(new);
        // Nearly every line is unique, which keeps this algorithm fast however many of them move.
        let diff = TextDiff::configure()
            .algorithm(Algorithm::Hunt)
            .diff_slices(&old, &new);

        let mut lines = Vec::new();
        for hunk in diff.unified_diff().iter_hunks() {
            if lines.is_empty() {
                lines.push(DiffLine::OldFile(old_name.to_owned()));
                lines.push(DiffLine::NewFile(new_name.to_owned()));
            }
            lines.push(DiffLine::HunkHeader(hunk.header().to_string()));
            for change in hunk.iter_changes() {
                let text = change.value().to_owned();
                lines.push(match change.tag() {
                    ChangeTag::Equal => DiffLine::Context(text),
                    ChangeTag::Delete => DiffLine::Removed(text),
                    ChangeTag::Insert => DiffLine::Added(text),
                });
            }
        }
        Self {
            lines,
            keeps_tabs: false,
        }
    }
}

/// Unlike `str::lines`, this keeps a carriage return and an empty last line, so that a difference
/// in either of them shows.
fn split_lines(text: &str) -> Vec<&str> {
    if text.is_empty() {
        return Vec::new();
    }
    text.split('\n').collect()
}
