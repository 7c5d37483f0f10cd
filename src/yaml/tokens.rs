//! Text to tokens, with indentation turned into opening and closing tokens.
//!
//! A scalar turns out to be a key only when its `:` arrives, so tokens wait in a queue until no
//! `Key` can be put in front of them any more.

use std::borrow::Cow;
use std::collections::VecDeque;

use super::cursor::{BOM, Cursor};
use super::{Cause, Dialect, Parsed, Style, scalars, tag};
use crate::source::Span;

/// YAML looks this far ahead for a key's `:`.
const LONGEST_KEY: usize = 1024;

#[derive(Debug, PartialEq)]
pub(super) enum Kind<'t> {
    End,
    Directive,
    DocumentStart,
    DocumentEnd,
    BlockList,
    BlockMap,
    BlockEnd,
    FlowList,
    FlowListEnd,
    FlowMap,
    FlowMapEnd,
    Comma,
    Dash,
    Key,
    Colon,
    Alias,
    Anchor,
    Tag,
    Scalar(Cow<'t, str>, Style),
}

pub(super) struct Token<'t> {
    pub kind: Kind<'t>,
    pub span: Span,
}

/// The start of a node that a `:` would make a key.
#[derive(Clone, Copy)]
struct MaybeKey {
    token: usize,
    offset: usize,
    line_start: usize,
    /// It stands where only a key can.
    required: bool,
    /// Go does not wait for a `:` after `{}` or `[]`, so a payload may start with one and go on anyhow.
    awaited: bool,
}

pub(super) struct Tokens<'t> {
    cursor: Cursor<'t>,
    dialect: Dialect,
    queue: VecDeque<Token<'t>>,
    taken: usize,
    /// The column of each open block.
    indents: Vec<isize>,
    maybe_key: Option<MaybeKey>,
    /// `maybe_key` as it was outside each open bracket.
    brackets: Vec<Option<MaybeKey>>,
    key_allowed: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        Self {
            cursor: Cursor::new(text),
            dialect,
            queue: VecDeque::new(),
            taken: 0,
            indents: Vec::new(),
            maybe_key: None,
            brackets: Vec::new(),
            key_allowed: true,
        }
    }

    pub fn peek(&mut self) -> Parsed<&Token<'t>> {
        while self.queue.is_empty() || self.head_may_be_key()? {
            self.scan()?;
        }
        Ok(&self.queue[0])
    }

    pub fn take(&mut self) -> Parsed<Token<'t>> {
        self.peek()?;
        self.taken += 1;
        Ok(self.queue.pop_front().expect("peek fills the queue"))
    }

    fn head_may_be_key(&self) -> Parsed<bool> {
        let head =
            self.brackets.iter().chain([&self.maybe_key]).flatten().find(|key| key.token == self.taken && key.awaited);
        head.map_or(Ok(false), |key| self.is_within_reach(key))
    }

    fn is_within_reach(&self, key: &MaybeKey) -> Parsed<bool> {
        let is_near = || {
            let text = self.cursor.since(key.offset);
            text.len() <= LONGEST_KEY || text.chars().nth(LONGEST_KEY).is_none()
        };
        if key.line_start == self.cursor.line_start && is_near() {
            return Ok(true);
        }
        give_up(Some(*key)).map(|()| false)
    }

    fn in_flow(&self) -> bool {
        !self.brackets.is_empty()
    }

    fn indent(&self) -> isize {
        self.indents.last().copied().unwrap_or(-1)
    }

    /// Queues the next token, and any that indentation implies before it.
    fn scan(&mut self) -> Parsed<()> {
        self.skip_to_token();
        self.close_blocks(self.cursor.column());
        let start = self.cursor.offset;
        let is_indicator = self.in_flow() || self.cursor.ends_word(1);
        let kind = match self.cursor.byte(0) {
            0 => {
                self.brackets.iter_mut().try_for_each(|key| give_up(key.take()))?;
                self.leave_document(Kind::End, 0)?
            }
            b'%' if self.cursor.column() == 0 => {
                let kind = self.leave_document(Kind::Directive, 0)?;
                tag::Directive::parse(self.cursor.rest_of_line()).map_err(|cause| cause.at(start))?;
                self.cursor.take_break();
                kind
            }
            b'-' if self.cursor.at_document_marker() => self.leave_document(Kind::DocumentStart, 3)?,
            b'.' if self.cursor.at_document_marker() => self.leave_document(Kind::DocumentEnd, 3)?,
            b'[' => self.open_bracket(Kind::FlowList)?,
            b'{' => self.open_bracket(Kind::FlowMap)?,
            b']' => self.close_bracket(Kind::FlowListEnd)?,
            b'}' => self.close_bracket(Kind::FlowMapEnd)?,
            b',' => self.indicator(Kind::Comma, true)?,
            b'-' if self.cursor.ends_word(1) => {
                self.open_block_here(Kind::BlockList, "a list cannot start here")?;
                self.indicator(Kind::Dash, true)?
            }
            b'?' if is_indicator => {
                self.open_block_here(Kind::BlockMap, "a `?` cannot stand here")?;
                self.indicator(Kind::Key, !self.in_flow())?
            }
            b':' if is_indicator => self.colon()?,
            b'|' | b'>' if !self.in_flow() => {
                give_up(self.maybe_key.take())?;
                self.key_allowed = true;
                let indent = self.indent();
                Kind::Scalar(scalars::block(&mut self.cursor, indent)?.into(), Style::Block)
            }
            b'\t' => return Err(Cause::Tab.at(start)),
            b'|' | b'>' | b'%' | b'@' | b'`' => {
                return Err(Cause::Invalid("a value cannot start with this character").at(start));
            }
            _ => return self.node_start(),
        };
        self.queue.push_back(Token { kind, span: Span::new(start, self.cursor.offset) });
        Ok(())
    }

    /// Queues an alias, an anchor, a tag or a scalar: the things that may start a key.
    fn node_start(&mut self) -> Parsed<()> {
        self.note_maybe_key()?;
        self.key_allowed = false;
        let (start, indent, in_flow) = (self.cursor.offset, self.indent(), self.in_flow());
        let mut plain_end = None;
        let kind = match self.cursor.byte(0) {
            b'*' => self.name(Kind::Alias, Cause::Alias)?,
            b'&' => {
                self.name(Kind::Anchor, Cause::Invalid("`&` starts an anchor here, and this is no name for one"))?
            }
            b'!' => tag::skip(&mut self.cursor).map(|()| Kind::Tag)?,
            b'\'' => Kind::Scalar(scalars::quoted(&mut self.cursor, self.dialect)?, Style::Single),
            b'"' => Kind::Scalar(scalars::quoted(&mut self.cursor, self.dialect)?, Style::Double),
            _ => {
                let (text, end) = scalars::plain(&mut self.cursor, indent, in_flow)?;
                // The scalar has looked ahead, perhaps into the next line.
                self.key_allowed = self.cursor.line_start > end;
                plain_end = Some(end);
                Kind::Scalar(text, Style::Plain)
            }
        };
        self.queue.push_back(Token { kind, span: Span::new(start, plain_end.unwrap_or(self.cursor.offset)) });
        Ok(())
    }

    fn skip_to_token(&mut self) {
        loop {
            let cursor = &mut self.cursor;
            if cursor.byte(0) == BOM.as_bytes()[0] && cursor.rest().starts_with(BOM) {
                // Files joined with `cat` keep a mark each.
                if cursor.offset == 0 || (self.dialect == Dialect::File && cursor.column() == 0) {
                    cursor.offset += BOM.len();
                    cursor.line_start = cursor.offset;
                }
            }
            let tabs_allowed = !self.brackets.is_empty() || !self.key_allowed;
            cursor.skip_while(|byte| byte == b' ' || (byte == b'\t' && tabs_allowed));
            if cursor.byte(0) == b'#' {
                cursor.rest_of_line();
            }
            if cursor.take_break().is_none() {
                return;
            }
            self.key_allowed |= !self.in_flow();
        }
    }

    fn note_maybe_key(&mut self) -> Parsed<()> {
        if !self.key_allowed {
            return Ok(());
        }
        let key = MaybeKey {
            token: self.taken + self.queue.len(),
            offset: self.cursor.offset,
            line_start: self.cursor.line_start,
            required: !self.in_flow() && self.indent() == self.cursor.column(),
            awaited: true,
        };
        give_up(self.maybe_key.replace(key))
    }

    fn indicator(&mut self, kind: Kind<'t>, key_may_follow: bool) -> Parsed<Kind<'t>> {
        give_up(self.maybe_key.take())?;
        self.key_allowed = key_may_follow;
        self.cursor.offset += 1;
        Ok(kind)
    }

    fn colon(&mut self) -> Parsed<Kind<'t>> {
        match self.maybe_key.take() {
            Some(key) if self.is_within_reach(&key)? => {
                let index = key.token.checked_sub(self.taken).unwrap_or(self.queue.len());
                self.queue.insert(index, Token { kind: Kind::Key, span: Span::at(key.offset) });
                self.open_block(Kind::BlockMap, key.offset, index);
                self.indicator(Kind::Colon, false)
            }
            _ => {
                self.open_block_here(Kind::BlockMap, "this `:` has no key of its own")?;
                self.indicator(Kind::Colon, !self.in_flow())
            }
        }
    }

    fn name(&mut self, kind: Kind<'t>, otherwise: Cause) -> Parsed<Kind<'t>> {
        let start = self.cursor.offset;
        self.cursor.offset += 1;
        let name = self.cursor.skip_while(tag::is_name_byte);
        let ends = self.cursor.ends_word(0) || b"?:,]}%@`".contains(&self.cursor.byte(0));
        if ends && !name.is_empty() { Ok(kind) } else { Err(otherwise.at(start)) }
    }

    fn open_bracket(&mut self, kind: Kind<'t>) -> Parsed<Kind<'t>> {
        self.note_maybe_key()?;
        self.brackets.push(self.maybe_key.take());
        self.indicator(kind, true)
    }

    fn close_bracket(&mut self, kind: Kind<'t>) -> Parsed<Kind<'t>> {
        let kind = self.indicator(kind, false)?;
        let is_empty = matches!(self.queue.back(), Some(Token { kind: Kind::FlowList | Kind::FlowMap, .. }));
        self.maybe_key = self.brackets.pop().flatten().map(|key| MaybeKey { awaited: !is_empty, ..key });
        Ok(kind)
    }

    fn leave_document(&mut self, kind: Kind<'t>, length: usize) -> Parsed<Kind<'t>> {
        self.close_blocks(-1);
        give_up(self.maybe_key.take())?;
        self.key_allowed = false;
        self.cursor.offset += length;
        Ok(kind)
    }

    fn open_block_here(&mut self, kind: Kind<'t>, otherwise: &'static str) -> Parsed<()> {
        if !self.in_flow() && !self.key_allowed {
            return Err(Cause::Misplaced(otherwise).at(self.cursor.offset));
        }
        self.open_block(kind, self.cursor.offset, self.queue.len());
        Ok(())
    }

    /// Opens a block at `offset`, on the current line, if that is deeper than the innermost one.
    fn open_block(&mut self, kind: Kind<'t>, offset: usize, index: usize) {
        let column = (offset - self.cursor.line_start) as isize;
        if !self.in_flow() && column > self.indent() {
            self.indents.push(column);
            self.queue.insert(index, Token { kind, span: Span::at(offset) });
        }
    }

    fn close_blocks(&mut self, column: isize) {
        while !self.in_flow() && self.indent() > column {
            self.indents.pop();
            self.queue.push_back(Token { kind: Kind::BlockEnd, span: Span::at(self.cursor.offset) });
        }
    }
}

fn give_up(key: Option<MaybeKey>) -> Parsed<()> {
    match key {
        Some(key) if key.required => {
            Err(Cause::Misplaced("this stands where a key belongs, but no `: ` follows it").at(key.offset))
        }
        _ => Ok(()),
    }
}
