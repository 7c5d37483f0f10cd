//! Alternatives, groups, flags and repeats.

use regex_syntax::hir::{Class, ClassUnicode, Dot, Hir, Look, Repetition};

use super::character::code_point;
use super::{Error, ErrorKind, Regexp, class, consumed, eat, next};
use crate::text::diagnostic::Result;
use crate::text::limits;

/// Go's bound on a repeat count, and on the product of nested ones.
const MOST_COPIES: u32 = 1000;

pub fn parse(pattern: &str) -> Result<Regexp, Error> {
    if pattern.len() > limits::PATTERN_BYTES {
        return Err(ErrorKind::TooLarge.of(pattern));
    }
    let mut parser = Parser {
        rest: pattern,
        flags: Flags::default(),
        depth: 0,
        written: 0,
    };
    let Piece { hir, size, .. } = parser.alternatives()?;
    match parser.rest {
        "" if size > limits::PATTERN_SIZE => Err(ErrorKind::TooLarge.of(pattern)),
        "" => Ok(Regexp { hir, size }),
        rest => Err(ErrorKind::UnopenedGroup.of(rest)),
    }
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
}

struct Piece {
    hir: Hir,
    size: usize,
    /// The largest product of nested repeat counts in it.
    copies: u32,
}

impl Piece {
    fn new(hir: Hir) -> Self {
        Self {
            hir,
            size: 1,
            copies: 1,
        }
    }

    fn join(pieces: Vec<Self>, combine: fn(Vec<Hir>) -> Hir) -> Self {
        let size = pieces.iter().map(|piece| piece.size).sum::<usize>().max(1);
        let copies = pieces.iter().map(|piece| piece.copies).max().unwrap_or(1);
        Self {
            hir: combine(pieces.into_iter().map(|piece| piece.hir).collect()),
            size,
            copies,
        }
    }
}

struct Parser<'p> {
    rest: &'p str,
    flags: Flags,
    depth: usize,
    /// The ranges of all classes so far, which bounds memory while we parse.
    written: usize,
}

impl Parser<'_> {
    /// Reads up to a `)` or the end.
    fn alternatives(&mut self) -> Result<Piece, Error> {
        let mut branches = vec![self.sequence()?];
        while eat(&mut self.rest, "|") {
            branches.push(self.sequence()?);
        }
        Ok(Piece::join(branches, Hir::alternation))
    }

    fn sequence(&mut self) -> Result<Piece, Error> {
        let mut pieces: Vec<Piece> = Vec::new();
        let mut last_repeat = None;
        // `(?i)` between two repeats lets them stack up without any group.
        let mut stacked = 0;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let start = self.rest;
            let Some((min, max)) = self.repeat()? else {
                let before = pieces.len();
                self.atom(&mut pieces)?;
                stacked = if pieces.len() > before { 0 } else { stacked };
                last_repeat = None;
                continue;
            };
            if let Some(earlier) = last_repeat.replace(start) {
                return Err(ErrorKind::RepeatedRepeat.of(consumed(earlier, self.rest)));
            }
            let operator = consumed(start, self.rest);
            let piece = pieces
                .pop()
                .ok_or_else(|| ErrorKind::NothingToRepeat.of(operator))?;
            let times = max.unwrap_or(min.max(1));
            let copies = (piece.copies * times).max(1);
            if copies > MOST_COPIES {
                return Err(ErrorKind::RepeatCount.of(operator));
            }
            stacked += 1;
            if stacked > 2 && stacked + self.depth > limits::PATTERN_DEPTH / 10 {
                return Err(ErrorKind::TooLarge.of(operator));
            }
            let hir = Hir::repetition(Repetition {
                min,
                max,
                greedy: true,
                sub: Box::new(piece.hir),
            });
            pieces.push(Piece {
                hir,
                size: piece.size * times as usize,
                copies,
            });
        }
        Ok(Piece::join(pieces, Hir::concat))
    }

    /// Reads a repeat's bounds, if one comes next. A `{` that starts none is an ordinary character.
    fn repeat(&mut self) -> Result<Option<(u32, Option<u32>)>, Error> {
        let mut rest = self.rest;
        let bounds = match next(&mut rest) {
            Some('*') => Some((0, None)),
            Some('+') => Some((1, None)),
            Some('?') => Some((0, Some(1))),
            Some('{') => counts(&mut rest),
            _ => None,
        };
        let Some((min, max)) = bounds else {
            return Ok(None);
        };
        if max.unwrap_or(min) > MOST_COPIES || max.is_some_and(|max| max < min) {
            return Err(ErrorKind::RepeatCount.of(consumed(self.rest, rest)));
        }
        eat(&mut rest, "?");
        self.rest = rest;
        Ok(bounds)
    }

    /// Adds what comes next: mostly one piece, but none for `(?i)` and several for `\Q…\E`.
    fn atom(&mut self, pieces: &mut Vec<Piece>) -> Result<(), Error> {
        let Flags {
            ignore_case,
            multi_line,
            dot_matches_newline,
        } = self.flags;
        let looks = [
            (
                "^",
                if multi_line {
                    Look::StartLF
                } else {
                    Look::Start
                },
            ),
            ("$", if multi_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        let rest = &mut self.rest;
        if let Some((_, look)) = looks.into_iter().find(|(text, _)| eat(rest, text)) {
            pieces.push(Piece::new(Hir::look(look)));
        } else if eat(rest, ".") {
            pieces.push(Piece::new(Hir::dot(if dot_matches_newline {
                Dot::AnyChar
            } else {
                Dot::AnyCharExceptLF
            })));
        } else if rest.starts_with('(') {
            pieces.extend(self.group()?);
        } else if eat(rest, r"\Q") {
            let (literal, tail) = rest.split_once(r"\E").unwrap_or((rest, ""));
            *rest = tail;
            for point in literal.chars().map(u32::from) {
                pieces.push(self.class(class::between(point, point, ignore_case))?);
            }
        } else {
            let class = if eat(rest, "[") {
                class::bracketed(rest, ignore_case)?
            } else if let Some(class) = class::shorthand(rest, ignore_case)? {
                class
            } else {
                code_point(rest).map(|point| class::between(point, point, ignore_case))?
            };
            pieces.push(self.class(class)?);
        }
        Ok(())
    }

    fn class(&mut self, class: ClassUnicode) -> Result<Piece, Error> {
        let size = class.ranges().len().max(1);
        self.written += size;
        if self.written > limits::PATTERN_SIZE {
            return Err(ErrorKind::TooLarge.of(self.rest));
        }
        Ok(Piece {
            size,
            ..Piece::new(Hir::class(Class::Unicode(class)))
        })
    }

    /// Reads from a `(`. Flags alone, as in `(?i)`, make no piece and last until the group around them ends.
    fn group(&mut self) -> Result<Option<Piece>, Error> {
        let (start, outer_flags) = (self.rest, self.flags);
        if let Some(opener) = ["(?=", "(?!", "(?<=", "(?<!"]
            .into_iter()
            .find(|opener| start.starts_with(opener))
        {
            return Err(ErrorKind::Lookaround.of(opener));
        }
        let has_body = if eat(&mut self.rest, "(?P<") || eat(&mut self.rest, "(?<") {
            self.capture_name()
        } else if eat(&mut self.rest, "(?") {
            self.set_flags()
        } else {
            Some(eat(&mut self.rest, "("))
        };
        if !has_body.ok_or_else(|| ErrorKind::GroupSyntax.of(consumed(start, self.rest)))? {
            return Ok(None);
        }
        self.depth += 1;
        if self.depth > limits::PATTERN_DEPTH {
            return Err(ErrorKind::TooLarge.of(start));
        }
        let body = self.alternatives()?;
        self.depth -= 1;
        self.flags = outer_flags;
        if eat(&mut self.rest, ")") {
            Ok(Some(body))
        } else {
            Err(ErrorKind::UnclosedGroup.of(start))
        }
    }

    fn capture_name(&mut self) -> Option<bool> {
        let (name, tail) = self.rest.split_once('>')?;
        self.rest = tail;
        (!name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
        .then_some(true)
    }

    /// Reads flags up to a `:` or a `)`, and tells whether a body follows.
    fn set_flags(&mut self) -> Option<bool> {
        let (mut on, mut last) = (true, '?');
        loop {
            let letter = next(&mut self.rest)?;
            match letter {
                'i' => self.flags.ignore_case = on,
                'm' => self.flags.multi_line = on,
                's' => self.flags.dot_matches_newline = on,
                'U' => {}
                '-' if on => on = false,
                ':' | ')' if last != '-' => return Some(letter == ':'),
                _ => return None,
            }
            last = letter;
        }
    }
}

/// Reads `n}`, `n,}` or `n,m}`.
fn counts(rest: &mut &str) -> Option<(u32, Option<u32>)> {
    let min = count(rest)?;
    let max = if !eat(rest, ",") {
        Some(min)
    } else if rest.starts_with('}') {
        None
    } else {
        Some(count(rest)?)
    };
    eat(rest, "}").then_some((min, max))
}

fn count(rest: &mut &str) -> Option<u32> {
    let (digits, tail) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    *rest = tail;
    (digits == "0" || digits.starts_with(|first| first != '0'))
        .then(|| digits.parse().unwrap_or(u32::MAX))
}
