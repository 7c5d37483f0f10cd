//! One pattern of a payload: a Go regular expression that is searched for anywhere in an id.
//!
//! Creating a pattern only parses it. Most patterns are a [`Literal`] and never need a regex
//! engine. The others are compiled when they are first matched.

use std::cell::LazyCell;

use regex_automata::meta::Regex;

use super::hir;
use super::literal::{Literal, WILDCARD};
use crate::text::go::regexp::{self, Regexp};

/// A regular expression that is known to be valid in Go.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    kind: PatternKind,
}

#[derive(Clone, Debug)]
enum PatternKind {
    Literal(Literal),
    Regex(RegexSummary),
}

/// What is remembered about a pattern that needs the regex engine. Its syntax tree is not kept,
/// because a payload can have very many patterns.
#[derive(Clone, Debug)]
struct RegexSummary {
    /// The number of characters and class ranges, with counted repetitions written out.
    size: usize,
    /// The number of parts that may be skipped or repeated.
    optional_parts: usize,
    is_catch_all: bool,
    /// The pieces of text that every match contains, each followed by a [`WILDCARD`] so that they
    /// can be split like the body of a [`Literal`].
    required_text: String,
}

impl RegexSummary {
    fn new(regexp: &Regexp) -> Self {
        let mut required_text = String::new();
        for piece in hir::required_literals(&regexp.hir) {
            required_text.push_str(piece);
            required_text.push(WILDCARD);
        }
        Self {
            size: regexp.size,
            optional_parts: hir::count_optional_parts(&regexp.hir),
            is_catch_all: hir::is_catch_all(&regexp.hir),
            required_text,
        }
    }
}

impl Pattern {
    /// Parses a regular expression in Go's syntax.
    pub fn new(text: &str) -> Result<Self, regexp::Error> {
        let kind = match Literal::parse(text) {
            Some(literal) => PatternKind::Literal(literal),
            None => PatternKind::Regex(RegexSummary::new(&regexp::parse(text)?)),
        };
        Ok(Self {
            text: text.to_owned(),
            kind,
        })
    }

    /// Creates the pattern that matches `id` and nothing else. Where the id contains
    /// `unknown_part`, the pattern accepts any text without a slash.
    pub fn anchored(id: &str, unknown_part: &str) -> Result<Self, regexp::Error> {
        let body = regexp::escape(id).replace(unknown_part, "[^/]+");
        Self::new(&format!("^{body}$"))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Returns a function that tests an id. It compiles the pattern at most once, and only if it
    /// has to.
    pub fn matcher(&self) -> impl Fn(&str) -> bool {
        let regex = LazyCell::new(|| self.compile());
        move |id| match &self.kind {
            PatternKind::Literal(literal) if id.is_ascii() && !id.contains('\n') => {
                literal.matches(id)
            }
            _ => regex.is_match(id),
        }
    }

    fn compile(&self) -> Regex {
        let parsed = regexp::parse(&self.text).expect("a Pattern has parsed before");
        // A pattern is tried on a few short ids, which would not repay building a DFA up front.
        let config = Regex::config()
            .nfa_size_limit(None)
            .onepass(false)
            .dfa(false);
        Regex::builder()
            .configure(config)
            .build_from_hir(&parsed.hir)
            .expect("our own limits are the tighter ones")
    }

    /// Returns whether the pattern surely matches every possible id.
    pub fn is_catch_all(&self) -> bool {
        match &self.kind {
            PatternKind::Literal(literal) => literal.is_catch_all(),
            PatternKind::Regex(summary) => summary.is_catch_all,
        }
    }

    /// Returns whether this pattern surely matches everything that `other` matches. Where that is
    /// hard to decide, the answer is `false`.
    pub fn covers(&self, other: &Self) -> bool {
        if self.is_catch_all() || self.text == other.text {
            return true;
        }
        match (&self.kind, &other.kind) {
            (PatternKind::Literal(wide), PatternKind::Literal(narrow)) => wide.covers(narrow),
            _ => false,
        }
    }

    /// Returns a shortest text that the pattern matches, if the pattern is a literal. The text has
    /// a control character for each `.`, so it is not meant to be shown.
    pub fn shortest_match(&self) -> Option<&str> {
        match &self.kind {
            PatternKind::Literal(literal) => Some(literal.body()),
            PatternKind::Regex(_) => None,
        }
    }

    /// Returns pieces of text that every matching id contains.
    pub(super) fn required_substrings(&self) -> impl Iterator<Item = &str> {
        let text = match &self.kind {
            PatternKind::Literal(literal) => literal.body(),
            PatternKind::Regex(summary) => &summary.required_text,
        };
        text.split([WILDCARD]).filter(|piece| !piece.is_empty())
    }

    /// Returns the cost of compiling the pattern. A literal costs nothing.
    pub(super) fn size(&self) -> usize {
        match &self.kind {
            PatternKind::Literal(_) => 0,
            PatternKind::Regex(summary) => summary.size,
        }
    }

    /// Returns the cost of matching one byte of an id. The engine tracks all optional parts at
    /// once, but a few of them cost next to nothing.
    pub(super) fn steps_per_byte(&self) -> usize {
        const FREE_PARTS: usize = 32;
        match &self.kind {
            PatternKind::Literal(_) => 0,
            PatternKind::Regex(summary) => summary.optional_parts.saturating_sub(FREE_PARTS),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pattern(text: &str) -> Pattern {
        Pattern::new(text).unwrap()
    }

    #[test]
    fn a_pattern_covers_only_what_it_surely_matches_too() {
        for (wide, narrow, expected) in [
            (".*", "a|b", true),
            ("spot", "^spot-a$", true),
            ("^spot", "^spot-a", true),
            ("a.c", "abc", true),
            ("a+", "a+", true),
            ("^spot", "spot-a", false),
            ("a$", "spot-a", false),
            ("abc", "a.c", false),
            ("spot-a", "spot", false),
            ("a", "a|b", false),
        ] {
            let covers = pattern(wide).covers(&pattern(narrow));
            assert_eq!(covers, expected, "{wide} and {narrow}");
        }
    }

    #[test]
    fn catch_all_patterns_are_recognized() {
        for text in ["", ".", ".*", "^.*$", "^.+$", "a*", "spot|.+"] {
            assert!(pattern(text).is_catch_all(), "{text}");
        }
        for text in ["^$", "^.$", "..", "^a*$", "spot.*"] {
            assert!(!pattern(text).is_catch_all(), "{text}");
        }
    }

    #[test]
    fn the_required_substrings_are_the_plain_text_outside_any_choice() {
        let cases: [(&str, &[&str]); 3] = [
            (r"^spot.example\.com$", &["spot", "example.com"]),
            ("spot-[a-c]+-large", &["spot-", "-large"]),
            ("spot|gpu", &[]),
        ];
        for (text, expected) in cases {
            let pattern = pattern(text);
            let substrings: Vec<&str> = pattern.required_substrings().collect();
            assert_eq!(substrings, expected, "{text}");
        }
    }
}
