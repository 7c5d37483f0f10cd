//! Removes the *envelope* from a line of a log: the color codes, JSON or CSV that a terminal, a
//! container runtime or a log collector has put around the autoscaler's message.
//!
//! No collector is recognized by name. In any record, the message is simply the field that looks
//! like one of the autoscaler's messages.

mod color;
mod csv;
mod indented;
mod json;

use serde_json::Value;

use self::csv::CsvParser;
pub(crate) use self::indented::{IndentedJson, JSON_PUNCTUATION};

/// A color code or a JSON escape can interrupt any phrase, so a line that contains one of these
/// has to be unwrapped even if no phrase is found in it.
pub(crate) const ESCAPE_SEQUENCES: [&str; 2] = ["\x1b[", "\\u00"];

/// Extracts the messages from the lines of one log. The default handles everything except CSV.
#[derive(Default)]
pub(crate) struct Unwrapper {
    csv: Option<CsvParser>,
    /// Whether a record spans several lines, so that it has to be read with [`IndentedJson`].
    pub is_indented_json: bool,
}

impl Unwrapper {
    /// Creates an unwrapper for the log that starts with `head`.
    pub(crate) fn detect(head: &str) -> Self {
        Self {
            csv: CsvParser::detect(head),
            is_indented_json: indented::is_indented(head),
        }
    }

    /// Calls `on_message` with each message in the line, in the form of a plain text log. If the
    /// envelope has a timestamp, it precedes the message. A message may contain line breaks.
    pub(crate) fn unwrap_line(&mut self, line: &str, on_message: &mut impl FnMut(&str)) {
        let line = color::strip(line);
        if let Some(record) = json::parse_line(&line) {
            json::extract_messages(&record.value, record.prefix, on_message);
        } else if let Some(csv) = &mut self.csv {
            // A row is searched for its message and its time in the same way as a JSON array.
            let row = Value::from(csv.parse_row(&line));
            json::extract_messages(&row, "", on_message);
        } else {
            on_message(&line);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn unwrap_all(log: &str) -> Vec<String> {
        let mut unwrapper = Unwrapper::detect(log);
        let mut messages = Vec::new();
        for line in log.lines() {
            unwrapper.unwrap_line(line, &mut |text| messages.push(text.to_owned()));
        }
        messages
    }

    #[test]
    fn removes_color_codes() {
        assert_eq!(
            unwrap_all("Starting \x1b[31mmain\x1b[0m loop"),
            ["Starting main loop"]
        );
    }

    #[test]
    fn prefers_the_time_of_the_innermost_json_record() {
        let log = r#"{"time":"2026-01-01T00:00:09Z","log":"{\"ts\":1767225600000,\"msg\":\"Starting main loop\"}"}"#;
        assert_eq!(
            unwrap_all(log),
            ["2026-01-01T00:00:00Z ] Starting main loop"]
        );
    }

    #[test]
    fn finds_the_time_and_the_message_in_a_csv_row() {
        let log = "time;pod;message\n2026-01-01 10:00:00;autoscaler-1;Starting main loop\n";
        assert_eq!(
            unwrap_all(log),
            ["2026-01-01T10:00:00Z ] Starting main loop"]
        );
    }
}
