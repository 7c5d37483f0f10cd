//! Recognizes a log that was exported as CSV, and splits its lines into fields.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

const DELIMITERS: [u8; 3] = *b",;\t";
/// This many rows must have the same number of columns for a log to count as CSV.
const SAMPLE_ROWS: usize = 10;
/// Those rows are taken from this many lines at the start of the log.
const SAMPLE_LINES: usize = 100;

pub(crate) struct CsvParser {
    reader: Reader,
}

impl CsvParser {
    /// Returns a parser with the right delimiter if the log that starts with `head` is CSV.
    pub(crate) fn detect(head: &str) -> Option<Self> {
        // Truncated JSON contains commas too, and must not be mistaken for CSV.
        if head.starts_with('{') {
            return None;
        }
        for delimiter in DELIMITERS {
            let mut parser = Self {
                reader: ReaderBuilder::new().delimiter(delimiter).build(),
            };
            if parser.finds_columns(head) {
                return Some(parser);
            }
        }
        // An export with a single column has no delimiter, but its fields are still quoted.
        if head.starts_with('"') {
            return Some(Self {
                reader: Reader::new(),
            });
        }
        None
    }

    /// Returns whether the delimiter splits the first rows into the same number of columns.
    fn finds_columns(&mut self, head: &str) -> bool {
        let rows: Vec<Vec<String>> = head
            .lines()
            .take(SAMPLE_LINES)
            .filter(|line| is_complete_row(line))
            .take(SAMPLE_ROWS)
            .map(|line| self.parse_row(line))
            .collect();
        let Some(first_row) = rows.first() else {
            return false;
        };
        let has_several_lines = head.lines().nth(1).is_some();
        let has_equal_rows = rows.iter().all(|row| row.len() == first_row.len());
        // A delimiter that is followed by a space is punctuation in a sentence.
        let is_prose = rows.iter().flatten().any(|field| field.starts_with(' '));
        first_row.len() > 1 && has_several_lines && has_equal_rows && !is_prose
    }

    /// Splits one line into its fields, and removes their quotes.
    pub(crate) fn parse_row(&mut self, line: &str) -> Vec<String> {
        let mut fields = Vec::new();
        let mut input = line.as_bytes();
        let mut buffer = vec![0; line.len() + 1];
        let mut field_length = 0;
        self.reader.reset();
        loop {
            let (result, bytes_read, bytes_written) =
                self.reader.read_field(input, &mut buffer[field_length..]);
            input = &input[bytes_read..];
            field_length += bytes_written;
            match result {
                // The next call passes empty input, which makes the reader finish the last field.
                ReadFieldResult::InputEmpty => {}
                ReadFieldResult::Field { .. } => {
                    fields.push(String::from_utf8_lossy(&buffer[..field_length]).into_owned());
                    field_length = 0;
                }
                ReadFieldResult::End | ReadFieldResult::OutputFull => return fields,
            }
        }
    }
}

/// Returns whether the line is a whole row. When a field spans several lines, its first and last
/// lines have an unbalanced quote, and the lines between them are usually indented.
fn is_complete_row(line: &str) -> bool {
    line.matches('"').count().is_multiple_of(2) && !line.starts_with([' ', '\t'])
}
