//! Renders a document as text for a terminal or a CI log.
//!
//! All text is escaped here, whether or not it is marked as coming from users.

mod timeline;

use anstyle::Style;

use super::block::{Block, Document, HeaderStyle, Table};
use super::diff::{Diff, DiffLine};
use super::inline::{Inline, Span};
use crate::report::terminal::{BOLD, DIM, GREEN, RED, Terminal, escape, fill};

/// Paragraphs, tables and charts look the same on every terminal, so they are made for a narrow
/// one.
pub(crate) const PAGE_WIDTH: usize = 80;
/// The number of spaces between the columns of a table.
pub(crate) const COLUMN_GAP: usize = 2;

const INDENT: &str = "  ";
/// The indentation of the lines that continue a list item.
const HANGING_INDENT: &str = "      ";
const ELLIPSIS: &str = "...";

pub(crate) fn render(document: &Document, terminal: Terminal) -> String {
    Renderer::new(terminal).separated(&document.blocks)
}

/// Renders blocks without colors, as the content of a Markdown code block.
pub(super) fn render_plain(blocks: &[Block]) -> String {
    Renderer::new(Terminal::PLAIN).separated(blocks)
}

/// Returns the number of characters that `inline` takes up when it is rendered.
pub(crate) fn width(inline: &Inline) -> usize {
    let rendered = Renderer::new(Terminal::PLAIN).inline(inline);
    rendered.chars().count()
}

/// Replaces the start of `text` with `...` if it would take up more than `max_width` characters.
pub(crate) fn shorten_start(text: &str, max_width: usize) -> String {
    let text = escape(text);
    let excess = text.chars().count().saturating_sub(max_width);
    if excess == 0 {
        return text.into_owned();
    }
    let end = text.chars().skip(excess + ELLIPSIS.len());
    ELLIPSIS.chars().chain(end).collect()
}

#[derive(Clone, Copy)]
struct Renderer {
    terminal: Terminal,
    /// What is left of the page after the current indentation.
    width: usize,
}

impl Renderer {
    fn new(terminal: Terminal) -> Self {
        Self {
            terminal,
            width: PAGE_WIDTH,
        }
    }

    /// Renders blocks with blank lines between them.
    fn separated(self, blocks: &[Block]) -> String {
        let mut output = String::new();
        for block in blocks {
            let text = self.block(block);
            if !output.is_empty() && !text.is_empty() {
                output.push('\n');
            }
            output += &text;
        }
        output
    }

    /// Renders a block as whole lines, each of which ends with a line break.
    fn block(self, block: &Block) -> String {
        match block {
            Block::Heading(title) => {
                let heading = format!("== {}", self.inline(title));
                self.terminal.paint(BOLD, heading) + "\n"
            }
            Block::Paragraph(text) => fill(&self.inline(text), self.width) + "\n",
            Block::LogLine(text) => self.terminal.wrap(&self.inline(text), 0) + "\n",
            Block::Line(text) => self.inline(text) + "\n",
            Block::List(items) | Block::Details(items) => self.list(items),
            Block::Table(table) => self.table(table),
            Block::Diagnostic { diagnostic, rule } => self.terminal.diagnostic(diagnostic, *rule),
            Block::Diff(diff) => self.diff(diff),
            Block::Timeline(chart) => timeline::draw(chart, self.width, self.terminal),
            Block::Code(blocks) => self.separated(blocks),
            Block::Section(blocks) => self.section(blocks),
            Block::Indented(blocks) => self.indented(blocks),
            Block::Rendered(text) => text.clone(),
        }
    }

    fn section(self, blocks: &[Block]) -> String {
        blocks.iter().map(|block| self.block(block)).collect()
    }

    fn indented(self, blocks: &[Block]) -> String {
        let narrower = Self {
            width: self.width - INDENT.len(),
            ..self
        };
        let mut output = String::new();
        for line in narrower.section(blocks).split_inclusive('\n') {
            output.extend([INDENT, line]);
        }
        output
    }

    fn list(self, items: &[Inline]) -> String {
        let mut output = String::new();
        for item in items {
            let wrapped = self.terminal.wrap(&self.inline(item), HANGING_INDENT.len());
            for (index, line) in wrapped.split('\n').enumerate() {
                let indent = if index == 0 { INDENT } else { HANGING_INDENT };
                output.extend([indent, line, "\n"]);
            }
        }
        output
    }

    fn table(self, table: &Table) -> String {
        let header = match table.header_style {
            HeaderStyle::AsWritten => table.header.clone(),
            HeaderStyle::Uppercase | HeaderStyle::BoldUppercase => table
                .header
                .iter()
                .map(|title| title.to_uppercase())
                .collect(),
        };
        let mut rows: Vec<Vec<String>> = Vec::with_capacity(table.rows.len());
        for row in &table.rows {
            rows.push(row.iter().map(|cell| self.inline(cell)).collect());
        }

        // Color codes count toward a width, so only the cells of the last column may have styles.
        let mut widths: Vec<usize> = header.iter().map(|title| title.chars().count()).collect();
        for row in &rows {
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.chars().count().max(*width);
            }
        }

        let mut output = align(&header, &widths);
        if table.header_style == HeaderStyle::BoldUppercase {
            output = self.terminal.paint(BOLD, output);
        }
        output.push('\n');
        for row in &rows {
            output += &align(row, &widths);
            output.push('\n');
        }
        output
    }

    fn diff(self, diff: &Diff) -> String {
        let escape_line = if diff.keeps_tabs {
            escape_except_tabs
        } else {
            escape_to_string
        };
        let unstyled = Style::new();
        let mut output = String::new();
        for line in &diff.lines {
            let (style, text) = match line {
                DiffLine::OldFile(name) => (unstyled, format!("--- {}", escape(name))),
                DiffLine::NewFile(name) => (unstyled, format!("+++ {}", escape(name))),
                DiffLine::HunkHeader(header) => (DIM, header.clone()),
                DiffLine::Context(text) => (unstyled, format!(" {}", escape_line(text))),
                DiffLine::Removed(text) => (RED, format!("-{}", escape_line(text))),
                DiffLine::Added(text) => (GREEN, format!("+{}", escape_line(text))),
            };
            output += &self.terminal.paint(style, text);
            output.push('\n');
        }
        output
    }

    fn inline(self, inline: &Inline) -> String {
        let mut output = String::new();
        // Neighboring spans are escaped together, since two harmless ones can combine into a
        // command for a CI runner.
        let mut unescaped = String::new();
        for span in &inline.spans {
            match span {
                Span::Plain(text) | Span::Code(text) | Span::Message(text) => unescaped += text,
                Span::Styled(style, inner) => {
                    output += &escape(&unescaped);
                    unescaped.clear();
                    output += &self.terminal.paint(*style, self.inline(inner));
                }
            }
        }
        output + &escape(&unescaped)
    }
}

/// Pads the cells of a row to the widths of their columns.
fn align(cells: &[String], widths: &[usize]) -> String {
    let mut line = String::new();
    for (cell, width) in cells.iter().zip(widths) {
        let padding = width - cell.chars().count() + COLUMN_GAP;
        line.push_str(cell);
        line.extend(std::iter::repeat_n(' ', padding));
    }
    line.truncate(line.trim_end().len());
    line
}

fn escape_to_string(line: &str) -> String {
    escape(line).into_owned()
}

fn escape_except_tabs(line: &str) -> String {
    let parts: Vec<_> = line.split('\t').map(escape).collect();
    parts.join("\t")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::document::inline::{code, plain};

    #[test]
    fn only_blocks_outside_a_section_are_separated() {
        let mut table = Table::new(&["group", "priority"], HeaderStyle::Uppercase);
        table.push_row(vec![code("spot\tarm"), plain("50")]);
        let blocks = [
            Block::Section(vec![
                Block::Line(plain("Groups:")),
                Block::Indented(vec![Block::Table(table)]),
            ]),
            Block::List(Vec::new()),
            Block::Paragraph(plain("Done.")),
        ];
        let expected = concat!(
            "Groups:\n",
            "  GROUP      PRIORITY\n",
            "  spot\\tarm  50\n",
            "\n",
            "Done.\n",
        );
        assert_eq!(render_plain(&blocks), expected);
    }

    #[test]
    fn neighboring_spans_cannot_form_a_runner_command() {
        let line = Block::Line(code(":") + ": changed");
        assert_eq!(render_plain(&[line]), "\\u{3a}: changed\n");
    }

    #[test]
    fn a_long_path_loses_its_start() {
        assert_eq!(shorten_start("prod/a.yaml:7", 13), "prod/a.yaml:7");
        assert_eq!(shorten_start("prod/a.yaml:7", 12), ".../a.yaml:7");
    }
}
