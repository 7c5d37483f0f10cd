//! Byte ranges in a text.

use std::ops::Range;

/// A range of bytes in some text. Spans are ordered by their start, and then by their end.
///
/// Every YAML node has a span, so the offsets are stored in 32 bits to save memory. That is enough
/// because input is limited to far less than 4 GiB.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    start: u32,
    end: u32,
}

impl Span {
    /// Creates a span, which is empty if `end` comes before `start`.
    pub fn new(start: usize, end: usize) -> Self {
        Self {
            start: start as u32,
            end: end.max(start) as u32,
        }
    }

    /// Creates an empty span at `offset`.
    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// Returns the range that `slice` occupies in `text`.
    ///
    /// `slice` must be borrowed from `text`, because the range is computed from their addresses.
    pub fn from_slice(slice: &str, text: &str) -> Self {
        let start = slice.as_ptr().addr() - text.as_ptr().addr();
        Self::new(start, start + slice.len())
    }

    pub fn start(self) -> usize {
        self.start as usize
    }

    pub fn end(self) -> usize {
        self.end as usize
    }

    pub fn range(self) -> Range<usize> {
        self.start()..self.end()
    }
}
