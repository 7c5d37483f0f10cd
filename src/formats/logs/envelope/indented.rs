//! Reads JSON that has one field on each line, as `jq` and the command-line tools of clouds print it.
//!
//! The time of a record may follow its message, or belong to an enclosing object. A message is
//! therefore held back until an object that has a time is closed.

use jiff::Timestamp;

use super::{color, json};
use crate::text::limits;

/// Every line of indented JSON that matters contains one of these.
pub(crate) const JSON_PUNCTUATION: [&str; 5] = ["\"", "{", "}", "[", "]"];
/// No collector nests its records deeper than this.
const MAX_DEPTH: usize = 32;

/// Returns whether the log starts with a line that only opens objects or arrays.
pub(super) fn is_indented(head: &str) -> bool {
    let Some(first_line) = head.trim_start().lines().next() else {
        return false;
    };
    first_line.trim_matches(['[', '{', ' ']).is_empty()
}

/// The objects and arrays that enclose the current line, outermost first.
#[derive(Default)]
pub(crate) struct IndentedJson {
    open: Vec<Container>,
}

#[derive(Default)]
struct Container {
    time: Option<Timestamp>,
    held_lines: Vec<HeldLine>,
    held_bytes: usize,
}

struct HeldLine {
    number: u64,
    text: String,
}

impl IndentedJson {
    /// Reads a line that opens or closes a container, or that has one of its fields. Returns
    /// `false` for any other line, such as a whole record, which the caller has to unwrap.
    pub(crate) fn read_line(
        &mut self,
        number: u64,
        line: &str,
        on_message: &mut impl FnMut(u64, &str),
    ) -> bool {
        let line = color::strip(line);
        let line = line.trim();
        let closes = line.starts_with(['}', ']']);
        let opens = line.starts_with(['"', '{', '[', '}', ']']) && line.ends_with(['{', '[']);
        if closes {
            self.close(on_message);
        }
        if opens && self.open.len() < MAX_DEPTH {
            self.open.push(Container::default());
        }
        if closes || opens {
            return true;
        }

        if line.starts_with('"')
            && let Some(container) = self.open.last_mut()
            && let Some(field) = json::parse_line(line)
        {
            container.add_field(number, line, &field, on_message);
            return true;
        }
        false
    }

    /// Passes on the messages that are still held back, because the JSON was cut short.
    pub(crate) fn finish(mut self, on_message: &mut impl FnMut(u64, &str)) {
        while !self.open.is_empty() {
            self.close(on_message);
        }
    }

    fn close(&mut self, on_message: &mut impl FnMut(u64, &str)) {
        let Some(mut closed) = self.open.pop() else {
            return;
        };
        match self.open.last_mut() {
            Some(parent) if closed.time.is_none() => {
                for line in closed.held_lines {
                    parent.hold(line, on_message);
                }
            }
            _ => closed.release(on_message),
        }
    }
}

impl Container {
    fn add_field(
        &mut self,
        number: u64,
        line: &str,
        field: &json::Record,
        on_message: &mut impl FnMut(u64, &str),
    ) {
        if let Some(time) = field.time()
            && (self.time.is_none() || field.value.get(json::OWN_TIME_FIELD).is_some())
        {
            self.time = Some(time);
        }
        let mut has_message = false;
        json::extract_messages(&field.value, "", &mut |_| has_message = true);
        if has_message {
            let text = line.to_owned();
            self.hold(HeldLine { number, text }, on_message);
        }
    }

    fn hold(&mut self, line: HeldLine, on_message: &mut impl FnMut(u64, &str)) {
        self.held_bytes += line.text.len();
        self.held_lines.push(line);
        // A container with this much text is the list of records, so its time is of no use.
        if self.held_bytes > limits::LOG_LINE_BYTES {
            self.time = None;
            self.release(on_message);
        }
    }

    fn release(&mut self, on_message: &mut impl FnMut(u64, &str)) {
        let time = self.time.map(|time| time.to_string()).unwrap_or_default();
        self.held_bytes = 0;
        for line in self.held_lines.drain(..) {
            if let Some(field) = json::parse_line(&line.text) {
                json::extract_messages(&field.value, &time, &mut |text| {
                    on_message(line.number, text);
                });
            }
        }
    }
}
