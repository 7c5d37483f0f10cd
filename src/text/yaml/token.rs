//! The tokens that the scanner produces and the parser consumes.

use crate::text::source::Span;

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: TokenKind,
    /// The span is empty for a token that is only implied, for example by indentation.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    /// The end of the text.
    End,
    /// A line that starts with `%`.
    Directive,
    /// `---`
    DocumentStart,
    /// `...`
    DocumentEnd,
    /// Implied before a dash that is indented further than the enclosing collection.
    BlockListStart,
    /// Implied before a key that is indented further than the enclosing collection.
    BlockMapStart,
    /// Implied where the indentation of a block list or map ends.
    BlockEnd,
    /// `[`
    FlowListStart,
    /// `]`
    FlowListEnd,
    /// `{`
    FlowMapStart,
    /// `}`
    FlowMapEnd,
    /// `,`
    Comma,
    /// The `-` before an item of a block list.
    Dash,
    /// Precedes the key of a map entry. It is usually implied, but can be written as `?`.
    Key,
    /// The `:` before the value of a map entry.
    Colon,
    /// `*name`
    Alias,
    /// `&name`
    Anchor,
    /// `!name`
    Tag,
    /// A scalar in any style.
    Scalar,
}
