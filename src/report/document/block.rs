//! Documents, and the blocks that they are made of.

use super::diff::Diff;
use super::inline::Inline;
use super::timeline::Timeline;
use crate::analysis::lint::Finding;
use crate::text::diagnostic::Diagnostic;

/// A report for people. Its blocks are printed with blank lines between them.
///
/// A container, list or diff with nothing in it is left out, so a report need not check for that.
pub struct Document {
    pub(super) blocks: Vec<Block>,
}

impl From<Vec<Block>> for Document {
    fn from(blocks: Vec<Block>) -> Self {
        Self { blocks }
    }
}

/// A part of a document that takes up whole lines.
pub enum Block {
    Heading(Inline),
    /// Prose, which the text renderer wraps at the width of the page.
    Paragraph(Inline),
    /// A paragraph that wraps only on a terminal, so that `grep` finds it in a log.
    LogLine(Inline),
    /// A paragraph that never wraps.
    Line(Inline),
    List(Vec<Inline>),
    /// A list of lesser importance, which Markdown shows collapsed.
    Details(Vec<Inline>),
    Table(Table),
    Diagnostic {
        diagnostic: Box<Diagnostic>,
        /// The name of the lint rule that reported it.
        rule: Option<&'static str>,
    },
    Diff(Diff),
    Timeline(Timeline),
    /// Blocks that keep their text layout in Markdown, where they become a code block.
    Code(Vec<Block>),
    /// Blocks that belong together. The text renderer puts no blank lines between them.
    Section(Vec<Block>),
    /// A section that the text renderer indents.
    Indented(Vec<Block>),
    /// Another document that has already been rendered in the same format.
    Rendered(String),
}

impl From<&Finding> for Block {
    fn from(finding: &Finding) -> Self {
        Self::Diagnostic {
            diagnostic: Box::new(finding.diagnostic.clone()),
            rule: Some(finding.rule.name),
        }
    }
}

pub struct Table {
    /// The titles of the columns. They never contain users' text.
    pub(super) header: Vec<String>,
    pub(super) header_style: HeaderStyle,
    pub(super) rows: Vec<Vec<Inline>>,
}

/// How the text renderer shows the header of a table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HeaderStyle {
    Uppercase,
    BoldUppercase,
    AsWritten,
}

impl Table {
    /// Creates a table that has no rows yet.
    pub fn new(header: &[impl AsRef<str>], header_style: HeaderStyle) -> Self {
        Self {
            header: header.iter().map(|title| title.as_ref().into()).collect(),
            header_style,
            rows: Vec::new(),
        }
    }

    pub fn push_row(&mut self, cells: Vec<Inline>) {
        self.rows.push(cells);
    }

    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }
}
