//! One Go regexp. Most are nearly literal, and those need no regex engine.

use std::cell::LazyCell;

use regex_automata::meta::Regex;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use crate::text::diagnostic::Result;
use crate::text::go::regexp;

/// Stands for `.` in a literal, which holds only printable ASCII otherwise.
const WILDCARD: char = '\x7F';

#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Literal(Literal),
    General {
        size: usize,
        /// How many of its parts may be skipped or repeated, with counted repeats written out.
        optional_parts: usize,
        is_catch_all: bool,
        /// Its literal parts, with a `WILDCARD` between them.
        required: String,
    },
}

/// Characters and `.`, perhaps between `^` and `$` or `.*` and `.*`.
#[derive(Clone, Debug)]
struct Literal {
    body: String,
    at_start: bool,
    at_end: bool,
}

impl Pattern {
    pub fn new(text: &str) -> Result<Self, regexp::Error> {
        let form = match Literal::parse(text) {
            Some(literal) => Form::Literal(literal),
            None => {
                let regexp::Regexp { hir, size } = regexp::parse(text)?;
                Form::General {
                    size,
                    optional_parts: optional_parts(&hir),
                    is_catch_all: is_catch_all(&hir),
                    required: required(&hir),
                }
            }
        };
        Ok(Self {
            text: text.to_owned(),
            form,
        })
    }

    /// The pattern that matches `id` and nothing else, but for `unknown`, a part that may be anything.
    pub fn exactly(id: &str, unknown: &str) -> Result<Self, regexp::Error> {
        Self::new(&format!(
            "^{}$",
            regexp::escape(id).replace(unknown, "[^/]+")
        ))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// What it costs to compile; nothing for a literal.
    pub(super) fn size(&self) -> usize {
        match self.form {
            Form::Literal(_) => 0,
            Form::General { size, .. } => size,
        }
    }

    /// What each byte of an id costs. The engine follows all optional parts at once, but a few are as good as free.
    pub(super) fn steps_per_byte(&self) -> usize {
        const FREE: usize = 32;
        match self.form {
            Form::Literal(_) => 0,
            Form::General { optional_parts, .. } => optional_parts.saturating_sub(FREE),
        }
    }

    /// Does it match every id that there could be?
    pub fn is_catch_all(&self) -> bool {
        match &self.form {
            Form::Literal(Literal {
                body,
                at_start,
                at_end,
            }) => body.len() <= 1 && body.chars().all(|c| c == WILDCARD) && !(*at_start && *at_end),
            Form::General { is_catch_all, .. } => *is_catch_all,
        }
    }

    /// For a literal, a shortest text that it matches.
    pub fn sample(&self) -> Option<&str> {
        if let Form::Literal(literal) = &self.form {
            Some(&literal.body)
        } else {
            None
        }
    }

    /// Does it match everything that `other` does? False where that is hard to tell.
    pub fn covers(&self, other: &Self) -> bool {
        let as_literals = || match (&self.form, &other.form) {
            (Form::Literal(wide), Form::Literal(narrow)) => {
                wide.matches(&narrow.body)
                    && (narrow.at_start || !wide.at_start)
                    && (narrow.at_end || !wide.at_end)
            }
            _ => false,
        };
        self.is_catch_all() || self.text == other.text || as_literals()
    }

    /// Pieces of text that every matching id holds.
    pub(super) fn clues(&self) -> impl Iterator<Item = &str> {
        let (Form::Literal(Literal { body: required, .. }) | Form::General { required, .. }) =
            &self.form;
        required.split([WILDCARD]).filter(|piece| !piece.is_empty())
    }

    /// A test for ids, which compiles the pattern only if it has to.
    pub fn matcher(&self) -> impl Fn(&str) -> bool {
        let regex = LazyCell::new(|| {
            let hir = regexp::parse(&self.text)
                .expect("a Pattern has parsed before")
                .hir;
            let config = Regex::config()
                .nfa_size_limit(None)
                .onepass(false)
                .dfa(false);
            Regex::builder()
                .configure(config)
                .build_from_hir(&hir)
                .expect("our own limits are the tighter ones")
        });
        move |id| match &self.form {
            Form::Literal(literal) if id.is_ascii() && !id.contains('\n') => literal.matches(id),
            _ => regex.is_match(id),
        }
    }
}

impl Literal {
    fn parse(text: &str) -> Option<Self> {
        let rest = text.strip_prefix('^').unwrap_or(text);
        let at_start = rest.len() < text.len() && !rest.starts_with(".*");
        let mut rest = rest.strip_prefix(".*").unwrap_or(rest).as_bytes();
        let mut body = String::with_capacity(rest.len());
        let at_end = loop {
            rest = match rest {
                [] | b".*" | b".*$" => break false,
                b"$" => break true,
                [b'.', tail @ ..] => {
                    body.push(WILDCARD);
                    tail
                }
                [b'\\', byte, tail @ ..] if byte.is_ascii_punctuation() => {
                    body.push(char::from(*byte));
                    tail
                }
                [byte @ b' '..=b'~', tail @ ..] if !regexp::is_special(char::from(*byte)) => {
                    body.push(char::from(*byte));
                    tail
                }
                _ => return None,
            }
        };
        (text.len() <= crate::text::limits::PATTERN_BYTES).then_some(Self {
            body,
            at_start,
            at_end,
        })
    }

    /// Right for ASCII on one line, where `.` is any one byte.
    fn matches(&self, id: &str) -> bool {
        let Some(slack) = id.len().checked_sub(self.body.len()) else {
            return false;
        };
        let mut offsets =
            if self.at_end { slack } else { 0 }..=if self.at_start { 0 } else { slack };
        offsets.any(|offset| {
            self.body
                .bytes()
                .zip(&id.as_bytes()[offset..])
                .all(|(want, &have)| want == have || want == WILDCARD as u8)
        })
    }
}

fn parts(hir: &Hir) -> &[Hir] {
    if let HirKind::Concat(parts) = hir.kind() {
        parts
    } else {
        std::slice::from_ref(hir)
    }
}

fn optional_parts(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Concat(parts) => parts.iter().map(optional_parts).sum(),
        // Each branch may have a `.*` at either end for free, as in a long list of names.
        HirKind::Alternation(branches) => {
            let is_empty = |branch: &Hir| usize::from(branch.properties().minimum_len() == Some(0));
            branches
                .iter()
                .map(|branch| optional_parts(branch).saturating_sub(2) + is_empty(branch))
                .sum()
        }
        HirKind::Repetition(repeat) => {
            let copies = repeat.max.unwrap_or(repeat.min + 1) as usize;
            copies * optional_parts(&repeat.sub) + (copies - repeat.min as usize)
        }
        _ => 0,
    }
}

fn required(hir: &Hir) -> String {
    let literal = |part: &Hir| match part.kind() {
        HirKind::Literal(literal) => String::from_utf8(literal.0.to_vec()).ok(),
        _ => None,
    };
    parts(hir)
        .iter()
        .filter_map(literal)
        .map(|piece| format!("{piece}{WILDCARD}"))
        .collect()
}

fn is_catch_all(hir: &Hir) -> bool {
    let is_dot = |hir: &Hir| match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => class
            .iter()
            .any(|range| range.start() <= ' ' && range.end() == char::MAX),
        _ => false,
    };
    let is_edge = |part: &Hir, look: Look| *part.kind() == HirKind::Look(look);
    let mut inner = parts(hir);
    inner = inner
        .split_first()
        .filter(|(first, _)| is_edge(first, Look::Start))
        .map_or(inner, |(_, rest)| rest);
    inner = inner
        .split_last()
        .filter(|(last, _)| is_edge(last, Look::End))
        .map_or(inner, |(_, rest)| rest);
    match (hir.kind(), inner) {
        (HirKind::Alternation(branches), _) => branches.iter().any(is_catch_all),
        _ if hir.properties().minimum_len() == Some(0)
            && hir.properties().look_set().is_empty() =>
        {
            true
        }
        (_, [only]) => {
            let HirKind::Repetition(repeat) = only.kind() else {
                return false;
            };
            repeat.min <= 1 && repeat.max.is_none() && is_dot(&repeat.sub)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_only_what_it_surely_matches_too() {
        let covers = |wide: &str, narrow: &str| {
            Pattern::new(wide)
                .unwrap()
                .covers(&Pattern::new(narrow).unwrap())
        };
        for (wide, narrow) in [
            (".*", "a|b"),
            ("spot", "^spot-a$"),
            ("^spot", "^spot-a"),
            ("a.c", "abc"),
            ("a+", "a+"),
        ] {
            assert!(covers(wide, narrow), "{wide} {narrow}");
        }
        for (wide, narrow) in [
            ("^spot", "spot-a"),
            ("a$", "spot-a"),
            ("abc", "a.c"),
            ("spot-a", "spot"),
            ("a", "a|b"),
        ] {
            assert!(!covers(wide, narrow), "{wide} {narrow}");
        }
    }
}
