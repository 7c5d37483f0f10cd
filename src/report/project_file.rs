//! The project file that `init` prints. It is built line by line, because a serializer cannot write
//! comments.

use super::terminal::escape;
use crate::text::yaml::write::payload_pattern as scalar;
use crate::workspace::init::{Draft, DraftEntry};

pub(crate) fn print(draft: &Draft) -> String {
    let mut lines = Vec::new();
    if !draft.exclude.is_empty() {
        lines.push("exclude:".to_owned());
        lines.extend(
            draft
                .exclude
                .iter()
                .map(|glob| format!("  - {}", scalar(glob))),
        );
    }
    lines.push("clusters:".to_owned());
    for entry in &draft.entries {
        add_entry(entry, &mut lines);
    }
    lines.join("\n") + "\n"
}

fn add_entry(entry: &DraftEntry, lines: &mut Vec<String>) {
    // A comment quotes file names, and a line break in one must not end it.
    lines.extend(
        entry
            .comments
            .iter()
            .map(|comment| format!("  # {}", escape(comment))),
    );
    lines.push(format!("  {}:", scalar(&entry.key)));
    lines.push("    files:".to_owned());
    lines.extend(
        entry
            .files
            .iter()
            .map(|path| format!("      - {}", scalar(&path.to_string_lossy()))),
    );
    if let Some(output) = &entry.output {
        lines.push(format!(
            "    output: {}",
            scalar(&output.path.to_string_lossy())
        ));
        if output.is_json {
            lines.push("    format: json".to_owned());
        }
    }
}
