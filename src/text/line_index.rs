//! Converts byte offsets to lines and columns.

use std::ops::Range;

/// The distance in bytes between two stored character counts.
const CHUNK_BYTES: usize = 1024;

/// A line and a column as an editor shows them. Both start at 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

/// Lookup tables for one text. The methods that take a `text` must be given that same text.
pub(super) struct LineIndex {
    line_starts: Vec<u32>,
    /// The number of characters before each chunk of [`CHUNK_BYTES`]. Minified JSON is one long
    /// line, and without this table every column would be counted from the start of the file.
    characters_before_chunk: Vec<usize>,
}

impl LineIndex {
    pub(crate) fn new(text: &str) -> Self {
        let mut line_starts = vec![0];
        for (newline, _) in text.match_indices('\n') {
            line_starts.push(newline as u32 + 1);
        }

        let mut characters = 0;
        let mut characters_before_chunk = vec![0];
        for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
            characters += count_characters(chunk);
            characters_before_chunk.push(characters);
        }

        Self {
            line_starts,
            characters_before_chunk,
        }
    }

    /// Returns the zero-based index of the line that contains `offset`.
    pub(crate) fn line_at(&self, offset: usize) -> usize {
        let lines_started = self
            .line_starts
            .partition_point(|&start| start as usize <= offset);
        lines_started - 1
    }

    /// Returns the bytes of the line that contains `offset`, including its line break.
    pub(crate) fn line_range(&self, text: &str, offset: usize) -> Range<usize> {
        let line = self.line_at(offset);
        let start = self.line_starts[line] as usize;
        match self.line_starts.get(line + 1) {
            Some(&next_start) => start..next_start as usize,
            None => start..text.len(),
        }
    }

    pub(crate) fn position(&self, text: &str, offset: usize) -> Position {
        let line = self.line_at(offset);
        let line_start = self.line_starts[line] as usize;
        let column =
            self.characters_before(text, offset) - self.characters_before(text, line_start);
        Position {
            line: line + 1,
            column: column + 1,
        }
    }

    fn characters_before(&self, text: &str, offset: usize) -> usize {
        let chunk = offset / CHUNK_BYTES;
        let within_chunk = &text.as_bytes()[chunk * CHUNK_BYTES..offset];
        self.characters_before_chunk[chunk] + count_characters(within_chunk)
    }
}

/// Counts the UTF-8 characters that start in `bytes`, which may begin or end inside a character.
fn count_characters(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| !is_continuation(byte)).count()
}

fn is_continuation(byte: u8) -> bool {
    byte & 0b1100_0000 == 0b1000_0000
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters_across_chunks() {
        let text = format!("first\n{}x", "€".repeat(1000));
        let position = LineIndex::new(&text).position(&text, text.len() - 1);
        assert_eq!((position.line, position.column), (2, 1001));
    }

    #[test]
    fn a_line_break_belongs_to_the_line_that_it_ends() {
        let text = "ab\r\ncd";
        let index = LineIndex::new(text);
        assert_eq!(index.line_range(text, 3), 0..4);
        assert_eq!(index.line_range(text, 4), 4..6);
    }
}
