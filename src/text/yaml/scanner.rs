//! Text to tokens, with indentation turned into opening and closing tokens.
//!
//! This follows the algorithm of libyaml's scanner, as Go's does, so that both accept the same texts.
//! A scalar turns out to be a key only when its `:` arrives, so tokens wait in a queue until no
//! `Key` can be put in front of them any more.

use std::collections::VecDeque;

use super::cursor::{BOM, Cursor};
use super::{Cause, Dialect, Parsed, Quoting, Scalar, scalars, tag};
use crate::text::source::Span;

/// YAML looks this far ahead for a key's `:`.
const LONGEST_KEY: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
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
    Scalar,
}

#[derive(Clone, Copy)]
pub(super) struct Token {
    pub kind: Kind,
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
    queue: VecDeque<Token>,
    /// The values of the `Scalar` tokens in the queue.
    scalars: VecDeque<Scalar<'t>>,
    taken: usize,
    /// How many tokens at the head of the queue are final.
    settled: usize,
    /// The column of each open block.
    indents: Vec<isize>,
    maybe_key: Option<MaybeKey>,
    /// `maybe_key` as it was outside each open bracket.
    brackets: Vec<Option<MaybeKey>>,
    key_allowed: bool,
}

impl<'t> Tokens<'t> {
    pub fn new(cursor: Cursor<'t>, dialect: Dialect) -> Self {
        Self {
            cursor,
            dialect,
            queue: VecDeque::new(),
            scalars: VecDeque::new(),
            taken: 0,
            settled: 0,
            indents: Vec::new(),
            maybe_key: None,
            brackets: Vec::new(),
            key_allowed: true,
        }
    }

    #[inline]
    pub fn peek(&mut self) -> Parsed<Token> {
        if self.settled == 0 {
            self.settle()?;
        }
        Ok(self.queue[0])
    }

    /// Passes the token that `peek` gave.
    #[inline]
    pub fn advance(&mut self) {
        self.queue.pop_front();
        self.taken += 1;
        self.settled -= 1;
    }

    /// Passes the scalar that `peek` gave.
    pub fn take_scalar(&mut self) -> Scalar<'t> {
        self.advance();
        self.scalars
            .pop_front()
            .expect("each scalar token has a value")
    }

    /// Scans until the head of the queue is final, and no further: Go never sees a fault past that.
    fn settle(&mut self) -> Parsed<()> {
        loop {
            let is_pending = |key: &&MaybeKey| key.token >= self.taken && key.awaited;
            let outer = self
                .brackets
                .iter()
                .filter_map(Option::as_ref)
                .find(is_pending);
            self.settled = match outer.or(self.maybe_key.as_ref().filter(is_pending)) {
                None => self.queue.len(),
                Some(key) if key.token > self.taken => key.token - self.taken,
                Some(key) => usize::from(!self.is_within_reach(key)?),
            };
            if self.settled > 0 {
                return Ok(());
            }
            self.scan()?;
        }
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
                self.brackets
                    .iter_mut()
                    .try_for_each(|key| give_up(key.take()))?;
                self.leave_document(Kind::End, 0)?
            }
            b'%' if self.cursor.column() == 0 => {
                let kind = self.leave_document(Kind::Directive, 0)?;
                tag::Directive::parse(self.cursor.rest_of_line())
                    .map_err(|cause| cause.at(start))?;
                self.cursor.take_break();
                kind
            }
            b'-' if self.cursor.at_document_marker() => {
                self.leave_document(Kind::DocumentStart, 3)?
            }
            b'.' if self.cursor.at_document_marker() => {
                self.leave_document(Kind::DocumentEnd, 3)?
            }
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
                self.scalars.push_back(Scalar::new(
                    scalars::block(&mut self.cursor, indent)?.into(),
                    Quoting::Block,
                ));
                Kind::Scalar
            }
            b'\t' => return Err(Cause::Tab.at(start)),
            b'|' | b'>' | b'%' | b'@' | b'`' => {
                return Err(Cause::Invalid("a value cannot start with this character").at(start));
            }
            _ => return self.node_start(),
        };
        self.push(kind, start, self.cursor.offset);
        Ok(())
    }

    /// Queues an alias, an anchor, a tag or a scalar: the things that may start a key.
    fn node_start(&mut self) -> Parsed<()> {
        self.note_maybe_key()?;
        self.key_allowed = false;
        let start = self.cursor.offset;
        let kind = match self.cursor.byte(0) {
            b'*' => self.name(Kind::Alias, Cause::Alias)?,
            b'&' => self.name(
                Kind::Anchor,
                Cause::Invalid("`&` starts an anchor here, and this is no name for one"),
            )?,
            b'!' => tag::skip(&mut self.cursor).map(|()| Kind::Tag)?,
            quote @ (b'\'' | b'"') => {
                let quoting = if quote == b'"' {
                    Quoting::Double
                } else {
                    Quoting::Single
                };
                self.scalars.push_back(Scalar::new(
                    scalars::quoted(&mut self.cursor, self.dialect)?,
                    quoting,
                ));
                Kind::Scalar
            }
            _ => return self.plain(),
        };
        self.push(kind, start, self.cursor.offset);
        Ok(())
    }

    fn plain(&mut self) -> Parsed<()> {
        let (start, indent, in_flow) = (self.cursor.offset, self.indent(), self.in_flow());
        let (text, end) = scalars::plain(&mut self.cursor, indent, in_flow)?;
        self.scalars.push_back(Scalar::new(text, Quoting::Plain));
        self.push(Kind::Scalar, start, end);
        // The scalar has looked ahead, perhaps into the next line.
        self.key_allowed = self.cursor.line_start > end;
        Ok(())
    }

    fn push(&mut self, kind: Kind, start: usize, end: usize) {
        self.queue.push_back(Token {
            kind,
            span: Span::new(start, end),
        });
    }

    fn skip_to_token(&mut self) {
        loop {
            let cursor = &mut self.cursor;
            if cursor.byte(0) == BOM.as_bytes()[0] && cursor.rest().starts_with(BOM) {
                // Files joined with `cat` keep a mark each.
                if cursor.offset == 0 || (self.dialect != Dialect::Payload && cursor.column() == 0)
                {
                    cursor.offset += BOM.len();
                    cursor.line_start = cursor.offset;
                }
            }
            let tabs_allowed = !self.brackets.is_empty() || !self.key_allowed;
            cursor.skip(|byte| byte == b' ' || (byte == b'\t' && tabs_allowed));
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

    fn indicator(&mut self, kind: Kind, key_may_follow: bool) -> Parsed<Kind> {
        give_up(self.maybe_key.take())?;
        self.key_allowed = key_may_follow;
        self.cursor.offset += 1;
        Ok(kind)
    }

    fn colon(&mut self) -> Parsed<Kind> {
        match self.maybe_key.take() {
            Some(key) if self.is_within_reach(&key)? => {
                let index = key
                    .token
                    .checked_sub(self.taken)
                    .unwrap_or(self.queue.len());
                self.queue.insert(
                    index,
                    Token {
                        kind: Kind::Key,
                        span: Span::at(key.offset),
                    },
                );
                self.open_block(Kind::BlockMap, key.offset, index);
                self.indicator(Kind::Colon, false)
            }
            _ => {
                self.open_block_here(Kind::BlockMap, "this `:` has no key of its own")?;
                self.indicator(Kind::Colon, !self.in_flow())
            }
        }
    }

    fn name(&mut self, kind: Kind, otherwise: Cause) -> Parsed<Kind> {
        let start = self.cursor.offset;
        self.cursor.offset += 1;
        let name = self.cursor.take_while(tag::is_name_byte);
        let ends = self.cursor.ends_word(0) || b"?:,]}%@`".contains(&self.cursor.byte(0));
        if ends && !name.is_empty() {
            Ok(kind)
        } else {
            Err(otherwise.at(start))
        }
    }

    fn open_bracket(&mut self, kind: Kind) -> Parsed<Kind> {
        self.note_maybe_key()?;
        self.brackets.push(self.maybe_key.take());
        self.indicator(kind, true)
    }

    fn close_bracket(&mut self, kind: Kind) -> Parsed<Kind> {
        let kind = self.indicator(kind, false)?;
        let is_empty = matches!(
            self.queue.back(),
            Some(Token {
                kind: Kind::FlowList | Kind::FlowMap,
                ..
            })
        );
        self.maybe_key = self.brackets.pop().flatten().map(|key| MaybeKey {
            awaited: !is_empty,
            ..key
        });
        Ok(kind)
    }

    fn leave_document(&mut self, kind: Kind, length: usize) -> Parsed<Kind> {
        self.close_blocks(-1);
        give_up(self.maybe_key.take())?;
        self.key_allowed = false;
        self.cursor.offset += length;
        Ok(kind)
    }

    fn open_block_here(&mut self, kind: Kind, otherwise: &'static str) -> Parsed<()> {
        if !self.in_flow() && !self.key_allowed {
            return Err(Cause::Misplaced(otherwise).at(self.cursor.offset));
        }
        self.open_block(kind, self.cursor.offset, self.queue.len());
        Ok(())
    }

    /// Opens a block at `offset`, on the current line, if that is deeper than the innermost one.
    fn open_block(&mut self, kind: Kind, offset: usize, index: usize) {
        let column = (offset - self.cursor.line_start) as isize;
        if !self.in_flow() && column > self.indent() {
            self.indents.push(column);
            self.queue.insert(
                index,
                Token {
                    kind,
                    span: Span::at(offset),
                },
            );
        }
    }

    fn close_blocks(&mut self, column: isize) {
        while !self.in_flow() && self.indent() > column {
            self.indents.pop();
            self.push(Kind::BlockEnd, self.cursor.offset, self.cursor.offset);
        }
    }
}

fn give_up(key: Option<MaybeKey>) -> Parsed<()> {
    match key {
        Some(key) if key.required => Err(Cause::Misplaced(
            "this stands where a key belongs, but no `: ` follows it",
        )
        .at(key.offset)),
        _ => Ok(()),
    }
}
