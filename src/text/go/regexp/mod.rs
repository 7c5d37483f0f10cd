//! Go's regexp syntax, read into the `regex` crate's own intermediate form.
//!
//! The two dialects differ in what they accept and in what some patterns mean, so users' text never
//! reaches `regex`'s parser. Only "does it match?" is kept: captures and laziness are dropped.

mod class;
mod character;
mod parse;

use std::fmt;

pub use parse::parse;
use regex_syntax::hir::Hir;

use crate::text::{limits, prose};

pub struct Regexp {
    pub hir: Hir,
    /// Roughly what compiling it costs.
    pub size: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    /// The part of the pattern at fault.
    pub fragment: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    NothingToRepeat,
    RepeatedRepeat,
    RepeatCount,
    UnclosedGroup,
    UnopenedGroup,
    UnclosedClass,
    ClassRange,
    ClassName,
    Escape,
    Backreference,
    Lookaround,
    GroupSyntax,
    /// Past one of our limits; Go may well accept it.
    TooLarge,
}

impl ErrorKind {
    fn of(self, fragment: &str) -> Error {
        Error {
            kind: self,
            fragment: fragment.to_owned(),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fragment = prose::quote(&self.fragment);
        match self.kind {
            ErrorKind::NothingToRepeat => write!(f, "{fragment} has nothing before it to repeat"),
            ErrorKind::RepeatedRepeat => write!(f, "{fragment} repeats a repeat"),
            ErrorKind::RepeatCount => write!(
                f,
                "{fragment} must count upwards, and to 1000 at most in all"
            ),
            ErrorKind::UnclosedGroup => write!(f, "a `(` is not closed"),
            ErrorKind::UnopenedGroup => write!(f, "a `)` closes nothing"),
            ErrorKind::UnclosedClass => write!(f, "a `[` is not closed"),
            ErrorKind::ClassRange => write!(f, "the range {fragment} runs backwards"),
            ErrorKind::ClassName => write!(f, "Go has no class {fragment}"),
            ErrorKind::Escape => write!(f, "Go has no escape {fragment}"),
            ErrorKind::Backreference => write!(f, "Go has no backreferences such as {fragment}"),
            ErrorKind::Lookaround => {
                write!(f, "Go has no lookahead or lookbehind such as {fragment}")
            }
            ErrorKind::GroupSyntax => write!(f, "Go has no group or flag {fragment}"),
            ErrorKind::TooLarge => write!(
                f,
                "it passes a limit: {} bytes, {} nested groups, or {} characters with repeats written out",
                limits::PATTERN_BYTES,
                limits::PATTERN_DEPTH,
                limits::PATTERN_SIZE
            ),
        }
    }
}

impl std::error::Error for Error {}

/// The characters that mean something outside a class.
pub fn is_special(character: char) -> bool {
    matches!(
        character,
        '\\' | '.' | '+' | '*' | '?' | '(' | ')' | '|' | '[' | ']' | '{' | '}' | '^' | '$'
    )
}

/// A pattern that matches `text` literally.
pub fn escape(text: &str) -> String {
    text.chars()
        .flat_map(|character| {
            is_special(character)
                .then_some('\\')
                .into_iter()
                .chain([character])
        })
        .collect()
}

/// The part of `before` that has been read, now that `rest` is left.
fn consumed<'p>(before: &'p str, rest: &str) -> &'p str {
    &before[..before.len() - rest.len()]
}

fn next(rest: &mut &str) -> Option<char> {
    let character = rest.chars().next()?;
    *rest = &rest[character.len_utf8()..];
    Some(character)
}

fn eat(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|tail| *rest = tail).is_some()
}
