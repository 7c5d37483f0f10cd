//! The lines of interest in a stream of any size.

use std::io::{self, Read};

use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{SearcherBuilder, sinks};

use crate::text::limits;

pub struct LineFinder(RegexMatcher);

impl LineFinder {
    /// Finds the lines that hold one of these phrases.
    pub fn new(phrases: &[&str]) -> Self {
        let matcher = RegexMatcherBuilder::new().fixed_strings(true).line_terminator(Some(b'\n')).build_many(phrases);
        Self(matcher.expect("the phrases are few and on one line each"))
    }

    /// Hands each such line to `take`, with its number.
    pub fn search(&self, reader: impl Read, mut take: impl FnMut(u64, &str)) -> io::Result<()> {
        let sink = sinks::Lossy(|number, line: &str| {
            // A lone carriage return ends a line too.
            line.trim_end().split('\r').zip(number..).for_each(|(line, number)| take(number, line));
            Ok(true)
        });
        let mut searcher = SearcherBuilder::new().heap_limit(Some(limits::LOG_LINE_BYTES)).build();
        searcher.search_reader(&self.0, reader, sink).map_err(|error| {
            // The library has no type for this error.
            if error.to_string().contains("allocation limit") {
                io::Error::other(format!(
                    "a line is longer than the limit of {} MiB",
                    limits::LOG_LINE_BYTES / limits::MIB
                ))
            } else {
                error
            }
        })
    }
}
