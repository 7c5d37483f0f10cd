//! Tokens to one tree per document.

use std::collections::HashMap;

use super::cursor::{Cursor, is_printable};
use super::tag::{self, Directives};
use super::scanner::{Kind, Token, Tokens};
use super::{Cause, Dialect, Entry, Node, Parsed, Quoting, Scalar, SyntaxError, Value};
use crate::text::limits;
use crate::text::source::Span;

/// Aliased text counts as one more value for each this many bytes.
const BYTES_PER_VALUE: usize = 32;

pub struct Document<'t> {
    pub root: Node<'t>,
    /// Its `---`.
    pub marker: Option<Span>,
}

/// The documents of a text, parsed one at a time. It ends after the first error.
pub struct Documents<'t> {
    text: &'t str,
    dialect: Dialect,
    tokens: Tokens<'t>,
    state: State,
    directives: Directives<'t>,
    anchors: HashMap<&'t str, Anchored<'t>>,
    /// The children of the open collections, so that each collection is allocated once.
    items: Vec<Node<'t>>,
    entries: Vec<Entry<'t>>,
    depth: usize,
    /// The greatest depth within the node that is being read, aliases expanded.
    deepest: usize,
    /// The weight of the document so far, aliases expanded.
    weight: usize,
    /// The weight that aliases have added to the whole text.
    aliased: usize,
}

/// What an alias stands for, and what it adds towards the limits.
#[derive(Clone)]
struct Anchored<'t> {
    node: Node<'t>,
    weight: usize,
    levels: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    First,
    MarkerOptional,
    MarkerNeeded,
    Done,
}

/// What the next node may be.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    Flow,
    Block,
    /// Under a key, a list's dashes may stand in that key's own column.
    BlockMap,
}

impl<'t> Iterator for Documents<'t> {
    type Item = Parsed<Document<'t>>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.state == State::Done {
            return None;
        }
        let document = self.document().transpose();
        if !matches!(document, Some(Ok(_))) {
            self.state = State::Done;
        }
        document
    }
}

impl<'t> Documents<'t> {
    /// The documents of a file.
    pub fn of_file(text: &'t str) -> Self {
        Self::new(
            text,
            if text.trim_start().starts_with(['{', '[']) {
                Dialect::Json
            } else {
                Dialect::File
            },
        )
    }

    pub fn new(text: &'t str, dialect: Dialect) -> Self {
        Self {
            text,
            dialect,
            tokens: Tokens::new(Cursor::new(text), dialect),
            state: State::First,
            directives: Directives::default(),
            anchors: HashMap::new(),
            items: Vec::new(),
            entries: Vec::new(),
            depth: 0,
            deepest: 0,
            weight: 0,
            aliased: 0,
        }
    }

    fn document(&mut self) -> Parsed<Option<Document<'t>>> {
        if self.state == State::First {
            self.check_characters()?;
        } else {
            while self.eat(Kind::DocumentEnd)?.is_some() {
                self.state = State::MarkerOptional;
            }
        }
        if self.tokens.peek()?.kind == Kind::End {
            return Ok(None);
        }
        self.directives = Directives::default();
        self.anchors.clear();
        self.weight = 0;
        while let Some(line) = self.eat(Kind::Directive)? {
            self.directives
                .add(&self.text[line.range()], self.dialect)
                .map_err(|cause| cause.at(line.start()))?;
            self.state = State::MarkerNeeded;
        }

        let marker = self.eat(Kind::DocumentStart)?;
        let is_json = matches!(self.tokens.peek()?.kind, Kind::FlowMap | Kind::FlowList);
        let root = match marker {
            Some(marker) => self.node_unless(
                &[
                    Kind::Directive,
                    Kind::DocumentStart,
                    Kind::DocumentEnd,
                    Kind::End,
                ],
                marker,
                Context::Block,
            )?,
            None if self.state == State::MarkerNeeded => {
                return Err(self.misplaced("the document has ended before this")?);
            }
            None => self.node(Context::Block)?,
        };
        // Go reads one token past a document, and fails if that is broken.
        let json_follows = matches!(self.tokens.peek()?.kind, Kind::FlowMap | Kind::FlowList);
        self.state = if is_json && json_follows {
            State::MarkerOptional
        } else {
            State::MarkerNeeded
        };
        Ok(Some(Document { root, marker }))
    }

    fn check_characters(&self) -> Parsed<()> {
        let is_allowed = |character| {
            is_printable(character) || (self.dialect == Dialect::Json && character >= ' ')
        };
        let mut unusual = self
            .text
            .bytes()
            .enumerate()
            .filter(|(_, byte)| !matches!(byte, b' '..=b'~'));
        let refused = unusual.find(|&(at, _)| {
            self.text
                .get(at..)
                .is_some_and(|rest| !rest.starts_with(is_allowed))
        });
        refused.map_or(Ok(()), |(offset, _)| Err(Cause::Character.at(offset)))
    }

    fn take(&mut self) -> Parsed<Span> {
        let span = self.tokens.peek()?.span;
        self.tokens.advance();
        Ok(span)
    }

    #[inline]
    fn eat(&mut self, kind: Kind) -> Parsed<Option<Span>> {
        Ok(if self.tokens.peek()?.kind == kind {
            Some(self.take()?)
        } else {
            None
        })
    }

    fn misplaced(&mut self, what: &'static str) -> Parsed<SyntaxError> {
        Ok(Cause::Misplaced(what).at(self.tokens.peek()?.span.start()))
    }

    /// The next node, or a null placed at `lead` if one of `enders` comes first.
    #[inline]
    fn node_unless(&mut self, enders: &[Kind], lead: Span, context: Context) -> Parsed<Node<'t>> {
        let Token { kind, span } = self.tokens.peek()?;
        if kind == Kind::Scalar {
            let node = Node {
                span,
                value: Value::Scalar(self.tokens.take_scalar()),
            };
            self.count(&node).map(|()| node)
        } else if enders.contains(&kind) {
            self.add_weight(1, lead).map(|()| empty(lead))
        } else {
            self.node(context)
        }
    }

    fn node(&mut self, context: Context) -> Parsed<Node<'t>> {
        let start = self.tokens.peek()?.span;
        let (mut anchor, mut tag) = (None, None);
        loop {
            match self.tokens.peek()?.kind {
                Kind::Alias if anchor.is_none() && tag.is_none() => return self.alias(),
                Kind::Anchor if anchor.is_none() => anchor = Some(self.take_name()?),
                Kind::Tag if tag.is_none() => tag = Some(self.take()?),
                _ => break,
            }
        }
        // An alias inside its own anchor would be endless; this makes it unknown.
        anchor.map(|name| self.anchors.remove(name));

        let weight_before = self.weight;
        let deepest_before = std::mem::replace(&mut self.deepest, self.depth);
        let mut node = match self.content(context)? {
            Some(node) => node,
            None if anchor.is_some() || tag.is_some() => empty(start),
            None => return Err(self.misplaced("a value is missing here")?),
        };
        self.count(&node)?;
        if let Some(tag) = tag {
            let fail = |cause: Cause| cause.at(tag.start());
            let name = self
                .directives
                .expand(&self.text[tag.range()])
                .map_err(fail)?;
            if let Value::Scalar(scalar) = &mut node.value {
                tag::apply(&name, scalar).map_err(fail)?;
            }
        }
        if let Some(name) = anchor {
            let (weight, levels) = (self.weight - weight_before, self.deepest - self.depth);
            self.anchors.entry(name).or_insert_with(|| Anchored {
                node: node.clone(),
                weight,
                levels,
            });
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(node)
    }

    fn content(&mut self, context: Context) -> Parsed<Option<Node<'t>>> {
        let Token { kind, span } = self.tokens.peek()?;
        let collection = match kind {
            Kind::Scalar => {
                return Ok(Some(Node {
                    span,
                    value: Value::Scalar(self.tokens.take_scalar()),
                }));
            }
            Kind::FlowList => Self::flow_list,
            Kind::FlowMap => Self::flow_map,
            Kind::BlockList if context != Context::Flow => Self::block_list,
            Kind::BlockMap if context != Context::Flow => Self::block_map,
            Kind::Dash if context == Context::BlockMap => Self::dashes,
            _ => return Ok(None),
        };
        self.depth += 1;
        self.reach(self.depth, span)?;
        let value = collection(self)?;
        self.depth -= 1;
        Ok(Some(Node { span, value }))
    }

    fn reach(&mut self, depth: usize, span: Span) -> Parsed<()> {
        self.deepest = self.deepest.max(depth);
        if depth > limits::YAML_DEPTH {
            return Err(Cause::Limit("levels of nesting", limits::YAML_DEPTH).at(span.start()));
        }
        Ok(())
    }

    fn take_name(&mut self) -> Parsed<&'t str> {
        let span = self.take()?;
        Ok(&self.text[span.start() + 1..span.end()])
    }

    fn alias(&mut self) -> Parsed<Node<'t>> {
        let span = self.tokens.peek()?.span;
        let name = self.take_name()?;
        let Anchored {
            node,
            weight,
            levels,
        } = self
            .anchors
            .get(name)
            .cloned()
            .ok_or(Cause::Alias.at(span.start()))?;
        self.reach(self.depth + levels, span)?;
        self.aliased += weight;
        if self.aliased > limits::YAML_ALIASED_PER_FILE {
            return Err(
                Cause::Limit("values from aliases", limits::YAML_ALIASED_PER_FILE).at(span.start()),
            );
        }
        self.add_weight(weight, span)?;
        if self.dialect == Dialect::Payload
            && self.weight > 1000
            && self.aliased * 100 > self.weight * 99
        {
            return Err(Cause::Invalid(
                "over 99% of it comes from aliases, which Go takes for an attack",
            )
            .at(span.start()));
        }
        Ok(node)
    }

    fn count(&mut self, node: &Node) -> Parsed<()> {
        self.add_weight(
            1 + node.text().map_or(0, |text| text.len() / BYTES_PER_VALUE),
            node.span,
        )
    }

    fn add_weight(&mut self, weight: usize, span: Span) -> Parsed<()> {
        self.weight += weight;
        if self.weight > limits::YAML_VALUES_PER_DOCUMENT {
            return Err(
                Cause::Limit("values in one document", limits::YAML_VALUES_PER_DOCUMENT)
                    .at(span.start()),
            );
        }
        Ok(())
    }

    fn block_list(&mut self) -> Parsed<Value<'t>> {
        self.take()?;
        let list = self.dashes()?;
        self.block_end("this is in a list, but does not start with `- `")?;
        Ok(list)
    }

    fn dashes(&mut self) -> Parsed<Value<'t>> {
        let first = self.items.len();
        while let Some(dash) = self.eat(Kind::Dash)? {
            let item = self.node_unless(
                &[Kind::Dash, Kind::Key, Kind::Colon, Kind::BlockEnd],
                dash,
                Context::Block,
            )?;
            self.items.push(item);
        }
        Ok(Value::List(self.items.drain(first..).collect()))
    }

    fn block_map(&mut self) -> Parsed<Value<'t>> {
        self.take()?;
        let first = self.entries.len();
        while let Some(lead) = self.eat(Kind::Key)? {
            self.pair(
                lead,
                &[Kind::Colon, Kind::Key, Kind::BlockEnd],
                Context::BlockMap,
            )?;
        }
        self.block_end("this is in a map, but is no `key: value`")?;
        Ok(self.map_from(first))
    }

    fn block_end(&mut self, otherwise: &'static str) -> Parsed<()> {
        match self.eat(Kind::BlockEnd)? {
            Some(_) => Ok(()),
            None => Err(self.misplaced(otherwise)?),
        }
    }

    fn flow_list(&mut self) -> Parsed<Value<'t>> {
        let first = self.items.len();
        self.bracketed('[', Kind::FlowListEnd, |this| {
            let item = match this.eat(Kind::Key)? {
                Some(span) => {
                    let first = this.entries.len();
                    this.pair(
                        span,
                        &[Kind::Colon, Kind::Comma, Kind::FlowListEnd],
                        Context::Flow,
                    )?;
                    Node {
                        span,
                        value: this.map_from(first),
                    }
                }
                None => this.node(Context::Flow)?,
            };
            this.items.push(item);
            Ok(())
        })?;
        Ok(Value::List(self.items.drain(first..).collect()))
    }

    fn flow_map(&mut self) -> Parsed<Value<'t>> {
        let first = self.entries.len();
        self.bracketed('{', Kind::FlowMapEnd, |this| match this.eat(Kind::Key)? {
            Some(lead) => this.pair(
                lead,
                &[Kind::Colon, Kind::Comma, Kind::FlowMapEnd],
                Context::Flow,
            ),
            None => {
                let key = this.node(Context::Flow)?;
                let value = empty(key.span);
                this.push_entry(key, value)
            }
        })?;
        Ok(self.map_from(first))
    }

    fn bracketed(
        &mut self,
        opener: char,
        closer: Kind,
        element: impl Fn(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let unclosed = Cause::Unclosed(opener).at(self.take()?.start());
        let mut may_continue = true;
        while self.eat(closer)?.is_none() {
            if matches!(self.tokens.peek()?.kind, Kind::End | Kind::DocumentStart) {
                return Err(unclosed);
            }
            if !may_continue {
                return Err(self.misplaced("a `,` or a closing bracket is missing before this")?);
            }
            element(self)?;
            may_continue = self.eat(Kind::Comma)?.is_some();
        }
        Ok(())
    }

    /// A key and its value, either of which is empty if one of `enders` comes in its place.
    fn pair(&mut self, lead: Span, enders: &[Kind], context: Context) -> Parsed<()> {
        let key = self.node_unless(enders, lead, context)?;
        let value = match self.eat(Kind::Colon)? {
            Some(_) => self.node_unless(enders, key.span, context)?,
            None => empty(key.span),
        };
        self.push_entry(key, value)
    }

    fn push_entry(&mut self, key: Node<'t>, value: Node<'t>) -> Parsed<()> {
        if key.scalar().is_none() {
            return Err(Cause::Invalid("a list or a map cannot be a key").at(key.span.start()));
        }
        if !key.is_merge_key() {
            self.entries.push(Entry {
                key,
                value,
                merged: false,
            });
            return Ok(());
        }
        let maps = if let Value::List(maps) = &value.value {
            maps
        } else {
            std::slice::from_ref(&value)
        };
        // Of several merged maps the first wins, so it goes last.
        for map in maps.iter().rev() {
            let Value::Map(entries) = &map.value else {
                return Err(
                    Cause::Invalid("`<<` merges a map or a list of maps").at(key.span.start())
                );
            };
            self.entries.extend(entries.iter().map(|entry| Entry {
                merged: true,
                ..entry.clone()
            }));
        }
        Ok(())
    }

    fn map_from(&mut self, first: usize) -> Value<'t> {
        Value::Map(self.entries.drain(first..).collect())
    }
}

fn empty<'t>(span: Span) -> Node<'t> {
    Node {
        span,
        value: Value::Scalar(Scalar::new("".into(), Quoting::Plain)),
    }
}
