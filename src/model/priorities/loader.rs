//! A payload, loaded as the autoscaler does it, but going on after a flaw so as to find them all.

use std::collections::{BTreeMap, HashSet};

use super::{Entry, Flaw, FlawKind, Pattern, Priorities, Tier, write};
use crate::model::version::{Parser, Version};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::regexp::ErrorKind;
use crate::text::go::scalar;
use crate::text::go::scalar::Resolved;
use crate::text::source::{Place, Span};
use crate::text::yaml::{Cause, Dialect, Documents, Excerpt, Field, Node, Quoting, Scalar, Value};
use crate::text::{limits, words, yaml};

#[derive(Clone, Debug, Default)]
pub struct Payload {
    pub text: String,
    /// What could be read of it. The autoscaler uses none of this unless it `loads`.
    pub priorities: Priorities,
    pub flaws: Vec<Flaw>,
}

/// A tool that turns a YAML map into a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapReader {
    Kops,
    Helm,
}

impl Payload {
    /// Loads text with every parser that `version` could have. Passing one of our limits is an error.
    pub fn load(excerpt: &Excerpt, version: Version) -> Result<Self> {
        let text = &excerpt.text;
        let mut loader = Loader::new(version.parsers(), None, |span| excerpt.place(span));
        let mut documents = Documents::new(text, Dialect::Payload);
        match text.len() {
            0 => loader.flaw(FlawKind::Empty, Span::default()),
            bytes if bytes > limits::PAYLOAD_BYTES => {
                loader.flaw(FlawKind::TooBig { bytes }, Span::default())
            }
            _ => match documents.next() {
                None => {}
                Some(Ok(document)) => {
                    loader.tiers(&document.root)?;
                    let start_of_more = |next: Result<yaml::Document, yaml::SyntaxError>| match next
                    {
                        Ok(document) => (!document.root.is_null()).then_some(document.root.span),
                        Err(error) => Some(Span::at(error.offset)),
                    };
                    if let Some(span) = documents.find_map(start_of_more) {
                        loader.flaw(FlawKind::SecondDocument, span);
                    }
                }
                Some(Err(yaml::SyntaxError { offset, cause })) => {
                    if let Cause::Limit(..) = cause {
                        return Err(loader.refusal(&cause.message(), Span::at(offset)));
                    }
                    let start = text[..offset].rfind('\n').map_or(0, |at| at + 1);
                    let line = text[start..].lines().next().unwrap_or_default().to_owned();
                    loader.flaw(FlawKind::Syntax { cause, line }, Span::at(offset));
                }
            },
        }
        Ok(Self {
            text: text.clone(),
            priorities: loader.priorities,
            flaws: loader.flaws,
        })
    }

    /// The payload that a map in a manifest or in Helm values stands for.
    pub fn from_map(map: Field, reader: MapReader) -> Result<Self> {
        // Both tools go through JSON, as the newer parser does.
        let mut loader = Loader::new(&[Parser::From135], Some(reader), |span| {
            Some(map.source.place(span))
        });
        map.node().map_or(Ok(()), |root| loader.tiers(root))?;
        Ok(Self::written(loader.priorities, loader.flaws, Some(reader)))
    }

    /// Two of Helm's maps as one, in which a tier of `later` replaces that of `self`.
    #[must_use]
    pub fn overlaid(mut self, later: Self) -> Self {
        let starts: BTreeMap<(&str, Span), i64> = self
            .priorities
            .tiers
            .iter()
            .filter_map(|(&priority, tier)| Some((tier.place.as_ref()?.key(), priority)))
            .collect();
        let tier_of =
            |flaw: &Flaw| Some(*starts.range(..=flaw.place.as_ref()?.key()).next_back()?.1);
        self.flaws.retain(|flaw| {
            tier_of(flaw).is_none_or(|priority| !later.priorities.tiers.contains_key(&priority))
        });
        self.flaws.extend(later.flaws);
        self.priorities.tiers.extend(later.priorities.tiers);
        Self::written(self.priorities, self.flaws, Some(MapReader::Helm))
    }

    pub fn of(priorities: Priorities) -> Self {
        Self::written(priorities, Vec::new(), None)
    }

    /// A payload of which nothing can be read.
    pub fn absent(kind: FlawKind, place: Option<Place>) -> Self {
        Self {
            flaws: vec![Flaw { kind, place }],
            ..Self::default()
        }
    }

    fn written(priorities: Priorities, mut flaws: Vec<Flaw>, reader: Option<MapReader>) -> Self {
        let mut tiers: Vec<_> = priorities
            .tiers
            .iter()
            .map(|(&priority, tier)| (priority, tier.patterns()))
            .collect();
        if reader == Some(MapReader::Helm) {
            tiers.sort_by_key(|(priority, _)| priority.to_string());
        }
        let text = write(tiers);
        if text.len() > limits::PAYLOAD_BYTES {
            flaws.push(Flaw {
                kind: FlawKind::TooBig { bytes: text.len() },
                place: None,
            });
        }
        Self {
            text,
            priorities,
            flaws,
        }
    }

    /// For a payload that is yet to be applied: there, a placeholder is a flaw.
    #[must_use]
    pub fn with_placeholders_as_flaws(mut self) -> Self {
        let found = |text: &str| {
            words::placeholder(text).map(|_| FlawKind::Placeholder {
                text: text.trim().to_owned(),
            })
        };
        let behind = |Flaw { kind, place }: &Flaw| {
            let (FlawKind::Syntax { line: text, .. }
            | FlawKind::BadKey { text }
            | FlawKind::BadPattern { text, .. }) = kind
            else {
                return None;
            };
            Some(Flaw {
                kind: words::content_lines(text).find_map(found)?,
                place: place.clone(),
            })
        };
        let in_entry = |(_, entry): (i64, &Entry)| {
            Some(Flaw {
                kind: found(entry.pattern.text())?,
                place: entry.place.clone(),
            })
        };
        let flaws: Vec<Flaw> = self
            .flaws
            .iter()
            .filter_map(behind)
            .chain(self.priorities.entries().filter_map(in_entry))
            .collect();
        // What seems to be wrong with a template's text may well come right when it is rendered.
        let is_syntax = |flaw: &Flaw| {
            matches!(
                flaw.kind,
                FlawKind::Syntax { .. } | FlawKind::NotMap { .. } | FlawKind::NotList { .. }
            )
        };
        let anywhere = words::content_lines(&self.text).find_map(found);
        let hidden = self
            .flaws
            .iter()
            .find(|flaw| is_syntax(flaw))
            .zip(anywhere)
            .map(|(flaw, kind)| Flaw {
                kind,
                place: flaw.place.clone(),
            });
        let flaws = if flaws.is_empty() {
            Vec::from_iter(hidden)
        } else {
            flaws
        };
        self.flaws
            .retain(|flaw| behind(flaw).is_none() && (flaws.is_empty() || !is_syntax(flaw)));
        self.flaws.extend(flaws);
        self
    }

    pub fn placeholder(&self) -> Option<&Flaw> {
        self.flaws
            .iter()
            .find(|flaw| matches!(flaw.kind, FlawKind::Placeholder { .. }))
    }

    pub fn loads(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.is_fatal())
    }

    /// Do `priorities` hold every pattern that was meant?
    pub fn is_whole(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.hides_patterns())
    }
}

struct Loader<L> {
    parsers: &'static [Parser],
    reader: Option<MapReader>,
    locate: L,
    priorities: Priorities,
    flaws: Vec<Flaw>,
    pattern_count: usize,
    pattern_size: usize,
}

impl<L: Fn(Span) -> Option<Place>> Loader<L> {
    fn new(parsers: &'static [Parser], reader: Option<MapReader>, locate: L) -> Self {
        Self {
            parsers,
            reader,
            locate,
            priorities: Priorities::default(),
            flaws: Vec::new(),
            pattern_count: 0,
            pattern_size: 0,
        }
    }

    fn flaw(&mut self, kind: FlawKind, span: Span) {
        self.flaws.push(Flaw {
            kind,
            place: (self.locate)(span),
        });
    }

    fn refusal(&self, why: &str, span: Span) -> Diagnostic {
        Diagnostic::error(format!("cannot check this payload: {why}"))
            .at((self.locate)(span))
            .help("use fewer or simpler patterns")
    }

    fn tiers(&mut self, root: &Node) -> Result<()> {
        if !matches!(root.value, Value::Map(_)) && !root.is_null() {
            self.flaw(FlawKind::NotMap { found: root.kind() }, root.span);
        }
        let mut rivals: BTreeMap<i64, Vec<(String, &yaml::Entry)>> = BTreeMap::new();
        for entry in root.entries() {
            let Some(key) = entry.key.scalar() else {
                continue;
            };
            match self.priority(key, entry.key.span) {
                Some(priority) => rivals
                    .entry(priority)
                    .or_default()
                    .push((key.json_text().into_owned(), entry)),
                None => drop(self.entries(&entry.value)?),
            }
        }
        for (priority, mut rivals) in rivals {
            let through_json = self.parsers == [Parser::From135];
            if through_json {
                // JSON gets the keys sorted as text, and only the last of those that read alike.
                rivals.sort_by(|a, b| a.0.cmp(&b.0));
            }
            let mut spellings = HashSet::new();
            let mut winner = None;
            for (spelling, yaml::Entry { key, value, merged }) in rivals.into_iter().rev() {
                let is_decoded = spellings.insert(spelling) || !through_json;
                if winner.is_none() {
                    winner = Some(key.span);
                    let tier = Tier {
                        place: (self.locate)(key.span),
                        entries: self.entries(value)?,
                    };
                    self.priorities.tiers.insert(priority, tier);
                    continue;
                }
                if is_decoded {
                    self.scalars(value);
                }
                if !merged {
                    self.flaw(
                        FlawKind::Duplicate {
                            priority,
                            winner: winner.and_then(&self.locate),
                        },
                        key.span,
                    );
                }
            }
        }
        Ok(())
    }

    /// What a key stands for, in the oldest parser that takes it.
    fn priority(&mut self, key: &Scalar, span: Span) -> Option<i64> {
        let readings: Vec<Option<i64>> = self
            .parsers
            .iter()
            .map(|&parser| read_key(key, parser, self.reader))
            .collect();
        let (text, rejected) = (key.text.to_string(), readings.contains(&None));
        let is_quoted = self.reader.is_none() && key.resolve() == Resolved::Text;
        match readings
            .into_iter()
            .flatten()
            .next()
            .or(text.parse().ok().filter(|_| is_quoted))
        {
            Some(priority) if is_quoted => {
                self.flaw(FlawKind::QuotedKey { priority, rejected }, span);
                Some(priority)
            }
            Some(priority) if !rejected => {
                if text.parse() != Ok(priority) {
                    self.flaw(FlawKind::OddKey { text, priority }, span);
                }
                Some(priority)
            }
            _ => {
                self.flaw(FlawKind::BadKey { text }, span);
                None
            }
        }
    }

    /// The scalars of a tier, with a flaw for whatever else it holds.
    fn scalars<'n>(&mut self, tier: &'n Node) -> Vec<(&'n Scalar<'n>, Span)> {
        if !matches!(tier.value, Value::List(_)) && !tier.is_null() {
            self.flaw(FlawKind::NotList { found: tier.kind() }, tier.span);
        }
        for item in tier.items().iter().filter(|item| item.scalar().is_none()) {
            self.flaw(FlawKind::NotPattern { found: item.kind() }, item.span);
        }
        tier.items()
            .iter()
            .filter_map(|item| Some((item.scalar()?, item.span)))
            .collect()
    }

    fn entries(&mut self, tier: &Node) -> Result<Vec<Entry>> {
        let mut entries = Vec::new();
        for (scalar, span) in self.scalars(tier) {
            if !scalar.is_utf8() && self.parsers.contains(&Parser::Until134) {
                self.flaw(
                    FlawKind::NotPattern {
                        found: "bytes that are not UTF-8",
                    },
                    span,
                );
            }
            let through_json = scalar.json_text();
            let as_typed = if scalar.resolve() == Resolved::Null {
                ""
            } else {
                &scalar.text
            };
            if let Some(kind) = surprise(as_typed, &through_json, scalar.quoting) {
                self.flaw(kind, span);
            }
            let read = |parser: Parser| {
                if parser == Parser::Until134 {
                    as_typed
                } else {
                    &*through_json
                }
            };
            let mut readings: Vec<&str> = self.parsers.iter().copied().map(read).collect();
            readings.dedup();
            let patterns = readings
                .into_iter()
                .map(|text| self.pattern(text, span))
                .collect::<Result<Vec<_>>>()?;
            entries.extend(patterns.into_iter().flatten().take(1).map(|pattern| Entry {
                pattern,
                place: (self.locate)(span),
            }));
        }
        Ok(entries)
    }

    fn pattern(&mut self, text: &str, span: Span) -> Result<Option<Pattern>> {
        let pattern = Pattern::new(text);
        self.pattern_count += 1;
        self.pattern_size += pattern.as_ref().map_or(0, Pattern::size);
        if self.pattern_count > limits::PATTERNS || self.pattern_size > limits::PAYLOAD_PATTERN_SIZE
        {
            let why = format!(
                "it passes the limit of {} patterns, or of {} characters with repeats written out",
                limits::PATTERNS,
                limits::PAYLOAD_PATTERN_SIZE
            );
            return Err(self.refusal(&why, span));
        }
        match pattern {
            Ok(pattern) => Ok(Some(pattern)),
            Err(error) if error.kind == ErrorKind::TooLarge => {
                Err(self.refusal(&error.to_string(), span))
            }
            Err(error) => {
                self.flaw(
                    FlawKind::BadPattern {
                        text: text.to_owned(),
                        error,
                    },
                    span,
                );
                Ok(None)
            }
        }
    }
}

fn read_key(key: &Scalar, parser: Parser, reader: Option<MapReader>) -> Option<i64> {
    const TWO_TO_63: f64 = i64::MAX as f64;
    match (reader, parser, key.resolve()) {
        // kops writes the key without quotes, so it is read as YAML once more.
        (Some(MapReader::Kops), ..) => match scalar::resolve(&key.json_text()) {
            Resolved::Int(number) => number.try_into().ok(),
            Resolved::Float(number) if number.fract() == 0.0 && number.abs() < TWO_TO_63 => {
                Some(number as i64)
            }
            _ => None,
        },
        // The chart's `int` makes 0 of what it cannot read.
        (Some(MapReader::Helm), ..) => Some(
            scalar::integer(&key.json_text())
                .and_then(|number| number.try_into().ok())
                .unwrap_or(0),
        ),
        (None, Parser::From135, _) => key.json_text().parse().ok(),
        (None, Parser::Until134, Resolved::Null) => Some(0),
        (None, Parser::Until134, Resolved::Int(number)) => number.try_into().ok(),
        (None, Parser::Until134, Resolved::Float(TWO_TO_63)) => Some(i64::MIN),
        (None, Parser::Until134, Resolved::Float(number)) => {
            (number < TWO_TO_63).then_some(number as i64)
        }
        (None, Parser::Until134, Resolved::Bool(_) | Resolved::Text) => None,
    }
}

/// How an entry that loads may still not be what its author meant.
fn surprise(as_typed: &str, through_json: &str, quoting: Quoting) -> Option<FlawKind> {
    let text = || as_typed.to_owned();
    if as_typed.is_empty() {
        Some(FlawKind::EmptyEntry)
    } else if as_typed != through_json {
        Some(FlawKind::OddEntry {
            text: text(),
            reading: through_json.to_owned(),
        })
    } else if quoting == Quoting::Plain
        && as_typed
            .match_indices('-')
            .any(|(at, _)| as_typed[..at].ends_with([' ', '\n']))
    {
        Some(FlawKind::FoldedEntry { text: text() })
    } else {
        as_typed
            .contains(char::is_control)
            .then(|| FlawKind::ControlCharacter { text: text() })
    }
}
