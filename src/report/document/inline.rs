//! Text within a line, with a record of where each part of it came from.
//!
//! [`plain`], [`code`] and [`message`] create the three kinds of text, and `+` joins them:
//! `plain("Priorities by ") + code(file) + "."`.

use std::ops::Add;

use anstyle::Style;

/// A sequence of unescaped pieces of text.
#[derive(Clone, Default)]
pub struct Inline {
    pub(super) spans: Vec<Span>,
}

#[derive(Clone)]
pub(super) enum Span {
    Plain(String),
    Code(String),
    Message(String),
    Styled(Style, Inline),
}

/// Marks our own words, or numbers. Markdown gets them as they are, so they must not contain
/// users' text.
pub(crate) fn plain(text: impl Into<String>) -> Inline {
    Inline::from_span(Span::Plain(text.into()))
}

/// Marks a value that came from users, such as a name, a path or a pattern. Markdown shows it as
/// code.
pub(crate) fn code(text: impl Into<String>) -> Inline {
    Inline::from_span(Span::Code(text.into()))
}

/// Marks a sentence that may contain users' text anywhere, such as the message of a diagnostic.
/// Markdown shows as code what it quotes in backticks, and every other word that could be markup.
pub(crate) fn message(text: impl Into<String>) -> Inline {
    Inline::from_span(Span::Message(text.into()))
}

impl Inline {
    fn from_span(span: Span) -> Self {
        Self { spans: vec![span] }
    }

    /// Applies a terminal style. Markdown keeps only whether the style is bold.
    #[must_use]
    pub fn styled(self, style: Style) -> Self {
        Self::from_span(Span::Styled(style, self))
    }

    pub fn join(items: impl IntoIterator<Item = Self>, separator: &'static str) -> Self {
        let mut joined = Self::default();
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                joined = joined + separator;
            }
            joined = joined + item;
        }
        joined
    }

    /// Joins items as in `a, b and c`. With more than `limit` items, it ends as in `and 7 more`.
    pub fn list(mut items: Vec<Self>, limit: usize) -> Self {
        if items.len() > limit {
            let omitted = items.len() - limit;
            items.truncate(limit);
            items.push(plain(format!("{omitted} more")));
        }
        let last = items.pop().unwrap_or_default();
        if items.is_empty() {
            return last;
        }
        Self::join(items, ", ") + " and " + last
    }

    pub fn is_empty(&self) -> bool {
        self.spans.iter().all(|span| match span {
            Span::Plain(text) | Span::Code(text) | Span::Message(text) => text.is_empty(),
            Span::Styled(_, inner) => inner.is_empty(),
        })
    }

    /// Returns the text without its styles. The result is not escaped.
    pub fn to_unescaped(&self) -> String {
        let mut unescaped = String::new();
        for span in &self.spans {
            match span {
                Span::Plain(text) | Span::Code(text) | Span::Message(text) => unescaped += text,
                Span::Styled(_, inner) => unescaped += &inner.to_unescaped(),
            }
        }
        unescaped
    }
}

impl Add for Inline {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.spans.extend(other.spans);
        self
    }
}

/// A string literal cannot come from users, so it needs no marking.
impl Add<&'static str> for Inline {
    type Output = Self;

    fn add(self, words: &'static str) -> Self {
        self + plain(words)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn list(items: &[&str], limit: usize) -> String {
        Inline::list(items.iter().copied().map(code).collect(), limit).to_unescaped()
    }

    #[test]
    fn a_list_counts_the_items_past_its_limit() {
        assert_eq!(list(&[], 3), "");
        assert_eq!(list(&["a"], 3), "a");
        assert_eq!(list(&["a", "b", "c"], 3), "a, b and c");
        assert_eq!(list(&["a", "b", "c", "d"], 2), "a, b and 2 more");
    }
}
