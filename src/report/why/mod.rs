//! What `why` prints: the causes that it found in the autoscaler's logs and events, and a chart of
//! the scale-up attempts.
//!
//! The *evidence* for a cause is the lines of input that show it. In Markdown, everything that may
//! quote a log is put in a code block.

mod advice;
mod attempts;
mod json;

use serde_json::Value;

use super::document::{Block, Document, Inline, code, message, plain};
use super::printed::{Format, Report, Summary};
use super::terminal::{BOLD, DIM};
use crate::analysis::why::{Cause, Diagnosis};
use crate::text::prose;

impl Report for Diagnosis<'_> {
    fn is_success(&self) -> bool {
        self.causes.is_empty() && self.doubts.is_empty()
    }

    fn summary(&self) -> Summary {
        Summary {
            label: count_causes(self),
            detail: None,
        }
    }

    fn document(&self, format: Format) -> Document {
        let mut blocks = vec![Block::Paragraph(plain(headline(self)).styled(BOLD))];
        for cause in &self.causes {
            blocks.push(cause_section(self, cause, format));
        }
        if let Some(timeline) = attempts::timeline(self) {
            if format == Format::Markdown {
                blocks.push(Block::Heading(plain("Attempts")));
            }
            blocks.push(Block::Timeline(timeline));
        }

        let mut notes = Vec::new();
        for note in advice::notes(self) {
            notes.push(Block::Paragraph(message(note)));
        }
        if format == Format::Markdown && !notes.is_empty() {
            blocks.push(Block::Heading(plain("Notes")));
        }
        blocks.push(Block::Code(vec![Block::Section(notes)]));
        blocks.into()
    }

    fn json(&self) -> Value {
        json::to_json(self)
    }
}

/// Counts the causes, the input that was read and the attempts.
fn headline(diagnosis: &Diagnosis) -> String {
    let mut headline = count_causes(diagnosis);
    if let Some(lines) = diagnosis.line_count {
        let lines = prose::count(lines as usize, "line");
        let scans = prose::count(diagnosis.scan_count as usize, "scan");
        headline += &format!(". Read {lines} and {scans}");
    }
    if let Some((first, last)) = diagnosis.time_range {
        headline += &format!(", {}", attempts::describe_period(first, last));
    }
    headline.push('.');
    if !diagnosis.attempts.is_empty() {
        let total = prose::count(diagnosis.attempts.len(), "attempt");
        headline += &format!(" Of {total}, {}.", attempts::count_outcomes(diagnosis));
    }
    headline
}

fn count_causes(diagnosis: &Diagnosis) -> String {
    match diagnosis.causes.len() {
        0 if diagnosis.doubts.is_empty() => "No cause found".to_owned(),
        0 => "Cannot tell".to_owned(),
        count => prose::count(count, "cause"),
    }
}

fn cause_section(diagnosis: &Diagnosis, cause: &Cause, format: Format) -> Block {
    let name = plain(cause.kind.name());
    let description = message(&cause.message);
    let evidence = evidence(cause);
    let advice = advice::section(diagnosis, cause);
    if format == Format::Markdown {
        Block::Section(vec![
            Block::Heading(name),
            Block::Code(vec![Block::Paragraph(description), evidence]),
            advice,
        ])
    } else {
        Block::Section(vec![
            Block::Paragraph(name.styled(BOLD) + ": " + description),
            Block::Indented(vec![evidence, advice]),
        ])
    }
}

/// Quotes the evidence with its line numbers, under the name of each file.
fn evidence(cause: &Cause) -> Block {
    let last_line = cause.evidence.iter().map(|evidence| evidence.line).max();
    let number_width = last_line.unwrap_or(0).to_string().len();
    let mut lines = Vec::new();
    for same_file in cause.evidence.chunk_by(|one, next| one.file == next.file) {
        lines.push(dimmed_line(plain("--> ") + code(&*same_file[0].file)));
        for evidence in same_file {
            let mut margin = format!("{:number_width$} | ", evidence.line);
            if let Some(time) = evidence.time {
                margin += &format!("{} ", attempts::time_of_day(time));
            }
            lines.push(dimmed_line(plain(margin) + code(&evidence.text)));
        }
    }
    Block::Section(lines)
}

fn dimmed_line(text: Inline) -> Block {
    Block::Line(text.styled(DIM))
}
