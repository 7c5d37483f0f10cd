//! What all output for a terminal shares: colour, escaping, diagnostics, diffs and tables.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};
use similar::{Algorithm, TextDiff};

use crate::analysis::lint::Finding;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::source::Place;

/// Tables and pictures do not depend on the terminal, so they are made for a narrow one.
pub const WIDTH: usize = 80;
/// A longer line, such as minified JSON, is not shown.
pub const LONGEST_SNIPPET: usize = 500;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Terminal {
    pub is_colored: bool,
    /// The width of the terminal, at which messages wrap. In a log or a pipe they stay on one line, for grep.
    pub columns: Option<usize>,
}

/// Users' text on one line, with nothing in it that a terminal or a CI runner would act on.
pub fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(is_active) && !text.contains("::") && !text.contains("##") {
        return text.into();
    }
    let escaped: String = text
        .chars()
        .map(|c| {
            if is_active(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect();
    // CI runners take `::` at the start of a line for a command, and wrapping can put any word there.
    let word = |word: &str| {
        word.strip_prefix("::")
            .map_or_else(|| word.to_owned(), |rest| format!("\\u{{3a}}:{rest}"))
    };
    let escaped: String = escaped
        .split_inclusive(char::is_whitespace)
        .map(word)
        .collect();
    escaped
        .replace("##[", "#\\u{23}[")
        .replace("##vso[", "#\\u{23}vso[")
        .into()
}

/// Control characters, and those that reorder the text around them.
pub fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61C}' | '\u{200E}' | '\u{200F}' | '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

impl Terminal {
    pub const PLAIN: Self = Self {
        is_colored: false,
        columns: None,
    };
    pub fn with(self, style: Style, text: impl Display) -> String {
        if self.is_colored {
            format!("{style}{text}{style:#}")
        } else {
            text.to_string()
        }
    }

    pub fn finding(self, finding: &Finding) -> String {
        self.diagnostic(&finding.diagnostic, Some(finding.rule.name))
    }

    pub fn diagnostic(self, diagnostic: &Diagnostic, rule: Option<&str>) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let lead =
            diagnostic.severity.name().len() + rule.map_or(0, |rule| rule.len() + 2) + ": ".len();
        // Only a secondary title may have several lines.
        let title = level.secondary_title(self.with(BOLD, self.wrapped(&diagnostic.message, lead)));
        let mut group = Group::with_title(if let Some(rule) = rule {
            title.id(rule)
        } else {
            title
        });
        if let Some(place) = &diagnostic.place {
            group = with_excerpt(group, place);
        }
        let group = group.elements(
            diagnostic
                .help
                .iter()
                .map(|help| Level::HELP.message(self.wrapped(help, "      = help: ".len()))),
        );
        let renderer = if self.is_colored {
            Renderer::styled()
        } else {
            Renderer::plain()
        };
        renderer
            .term_width(
                self.columns
                    .unwrap_or(annotate_snippets::renderer::DEFAULT_TERM_WIDTH),
            )
            .render(&[group])
            + "\n"
    }

    /// Printable, in lines that fit the terminal after `lead` other characters.
    pub fn wrapped(self, text: &str, lead: usize) -> String {
        const NARROWEST: usize = 30;
        let text = escape(text);
        self.columns.map_or_else(
            || text.to_string(),
            |columns| fill(&text, columns.saturating_sub(lead).max(NARROWEST), ""),
        )
    }

    /// A unified diff; empty if the lines are the same.
    pub fn unified(self, (old_name, old): (&str, &str), (new_name, new): (&str, &str)) -> String {
        fn lines(text: &str) -> Vec<&str> {
            if text.is_empty() {
                Vec::new()
            } else {
                text.split('\n').collect()
            }
        }
        let (old, new) = (lines(old), lines(new));
        // Nearly every line is unique, which keeps this algorithm quick however many of them move.
        let diff = TextDiff::configure()
            .algorithm(Algorithm::Hunt)
            .diff_slices(&old, &new);
        let mut out = String::new();
        for hunk in diff.unified_diff().iter_hunks() {
            if out.is_empty() {
                let _ = writeln!(out, "--- {}\n+++ {}", escape(old_name), escape(new_name));
            }
            let _ = writeln!(out, "{}", self.with(DIM, hunk.header()));
            for change in hunk.iter_changes() {
                let style = match change.tag() {
                    similar::ChangeTag::Equal => Style::new(),
                    similar::ChangeTag::Delete => RED,
                    similar::ChangeTag::Insert => GREEN,
                };
                let _ = writeln!(
                    out,
                    "{}",
                    self.with(
                        style,
                        format_args!("{}{}", change.tag(), escape(change.value()))
                    )
                );
            }
        }
        out
    }
}

/// Adds the file, line and column of a place and, if it can be shown, its line with the place underlined.
fn with_excerpt<'a>(group: Group<'a>, place: &'a Place) -> Group<'a> {
    let name = escape(&place.source.name);
    let position = place.position();
    let line = place.line();
    let text = line.text();
    let is_hidden = text.is_empty() && place.is_on_secret_line();
    let is_too_long = place.whole_line().text().len() > LONGEST_SNIPPET;
    if is_hidden || is_too_long || text.split('\t').any(|part| escape(part) != part) {
        return group.element(
            Origin::path(name)
                .line(position.line)
                .char_column(position.column),
        );
    }
    // Spaces replace a hidden start of the line, because the renderer counts the column itself.
    let padding = line.position().column - 1;
    let start = (place.span.start() - line.span.start()).min(text.len());
    let end = (place.span.end() - line.span.start()).min(text.len());
    let mark = AnnotationKind::Primary.span(padding + start..padding + end);
    group.element(
        Snippet::source(" ".repeat(padding) + text)
            .path(name)
            .line_start(position.line)
            .annotation(mark),
    )
}

/// Rows as lines, with their cells in columns.
pub fn columns(rows: &[Vec<String>]) -> Vec<String> {
    let count = rows.iter().map(Vec::len).max().unwrap_or(0);
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> = (0..count).map(width).collect();
    let line = |row: &Vec<String>| {
        let mut line = String::new();
        for (cell, width) in row.iter().zip(&widths) {
            line.push_str(cell);
            line.extend(std::iter::repeat_n(' ', width - cell.chars().count() + 2));
        }
        line.truncate(line.trim_end().len());
        line
    };
    rows.iter().map(line).collect()
}

/// Our own prose, wrapped at spaces.
pub fn paragraph(text: &str, indent: &str) -> String {
    fill(text, WIDTH, indent) + "\n"
}

fn fill(text: &str, width: usize, indent: &str) -> String {
    let options = textwrap::Options::new(width)
        .initial_indent(indent)
        .subsequent_indent(indent)
        .break_words(false);
    textwrap::fill(
        text,
        options.word_splitter(textwrap::WordSplitter::NoHyphenation),
    )
}
