//! The messages in a line, whatever has been wrapped around them: colour codes, JSON or CSV.
//!
//! No collector is known by name. In any record, the message is the field that reads as one of the autoscaler's.

use std::borrow::Cow;

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde_json::Value;

use super::message;

/// Colour codes and JSON's escapes may cut through any phrase, so a line with one of these is looked at too.
pub const ESCAPES: [&str; 2] = ["\x1b[", "\\u00"];
/// Docker's JSON may hold the autoscaler's, and a collector's may hold that.
const MOST_LAYERS: usize = 4;
/// So many lines must have the same columns for a log to be a table.
const SAMPLE: usize = 10;

#[derive(Default)]
pub struct Unwrapper {
    table: Option<Reader>,
}

impl Unwrapper {
    pub fn for_log(head: &str) -> Self {
        // JSON that is cut short has commas too.
        if head.starts_with('{') {
            return Self::default();
        }
        let fits = |reader: &mut Reader| {
            // A field may go on in the next line, which leaves a quote open in both.
            let whole = head.lines().take(SAMPLE * 10).filter(|line| {
                line.matches('"').count().is_multiple_of(2) && !line.starts_with([' ', '\t'])
            });
            let rows: Vec<Vec<String>> = whole
                .take(SAMPLE)
                .map(|line| fields(reader, line))
                .collect();
            let is_row = |row: &Vec<String>| {
                row.len() == rows[0].len() && row.iter().all(|field| !field.starts_with(' '))
            };
            rows.first().is_some_and(|first| {
                first.len() > 1 && (rows.len() > 1 || head.lines().count() > 1)
            }) && rows.iter().all(is_row)
        };
        let mut readers = [b',', b';', b'\t']
            .into_iter()
            .map(|delimiter| ReaderBuilder::new().delimiter(delimiter).build());
        let table = readers.find_map(|mut reader| fits(&mut reader).then_some(reader));
        Self {
            table: table.or_else(|| head.starts_with('"').then(Reader::new)),
        }
    }

    /// Gives each message as a line of text, after its time if the record has one. It may go on in further lines.
    pub fn messages(&mut self, line: &str, take: &mut impl FnMut(&str)) {
        let line = plain(line);
        match json(&line).or_else(|| Some((Value::from(fields(self.table.as_mut()?, &line)), ""))) {
            Some((record, prefix)) => visit(&record, prefix, MOST_LAYERS, take),
            None => take(&line),
        }
    }
}

fn plain(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') {
        anstream::adapter::strip_str(text).to_string().into()
    } else {
        text.into()
    }
}

fn fields(reader: &mut Reader, line: &str) -> Vec<String> {
    let (mut rest, mut buffer, mut length, mut all) =
        (line.as_bytes(), vec![0; line.len() + 1], 0, Vec::new());
    reader.reset();
    loop {
        let (result, read, written) = reader.read_field(rest, &mut buffer[length..]);
        (rest, length) = (&rest[read..], length + written);
        match result {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { .. } => all
                .push(String::from_utf8_lossy(&buffer[..std::mem::take(&mut length)]).into_owned()),
            ReadFieldResult::End | ReadFieldResult::OutputFull => return all,
        }
    }
}

/// The record that a line ends with, and what stands before it. In indented JSON, a line is one field of a record.
fn json(line: &str) -> Option<(Value, &str)> {
    let line = line.trim_end().trim_end_matches(',');
    let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
    if !line.ends_with(['}', ']', '"']) {
        return None;
    }
    let after_prefix = || {
        let (prefix, record) = line.split_at(line.find('{')?);
        (message::count_in(prefix) == 0 && !prefix.contains(".go:"))
            .then(|| Some((parse(record)?, prefix)))?
    };
    parse(line)
        .or_else(|| parse(&format!("{{{line}}}")))
        .map(|record| (record, ""))
        .or_else(after_prefix)
}

fn visit(record: &Value, time: &str, layers: usize, take: &mut impl FnMut(&str)) {
    let fields: Vec<&Value> = match record {
        Value::Object(fields) => fields.values().collect(),
        Value::Array(items) => items.iter().collect(),
        other => vec![other],
    };
    // The autoscaler's own time comes first.
    let own_time = record
        .get("ts")
        .into_iter()
        .chain(fields.iter().copied())
        .find_map(time_in)
        .map(|stamp| stamp.to_string());
    let time = own_time.as_deref().unwrap_or(time);
    let texts = fields.iter().filter_map(|field| field.as_str()).map(plain);
    let mut texts = texts
        .filter(|text| message::count_in(text) > 0 || message::read(text).is_some())
        .peekable();
    if texts.peek().is_none() {
        fields
            .iter()
            .filter(|field| field.is_object() || field.is_array())
            .for_each(|field| visit(field, time, layers, take));
    }
    // A record may have its message in several fields, and a list has several messages.
    for text in texts.take(if record.is_object() { 1 } else { usize::MAX }) {
        match json(&text).filter(|(inner, _)| layers > 0 && inner.is_object()) {
            Some((inner, _)) => visit(&inner, time, layers - 1, take),
            None if record.get("iterationId").is_some() => take(&format!("{time} ] \"{text}\"")),
            None => take(&format!("{time} ] {}", text.trim_end())),
        }
    }
}

/// RFC 3339, the same without a zone, or a number of milliseconds since 1970 that is not before 2017.
fn time_in(field: &Value) -> Option<Timestamp> {
    let text = field.as_str().filter(|text| (13..40).contains(&text.len()));
    let of_text = text.and_then(|text| {
        text.parse().ok().or_else(|| {
            Offset::UTC
                .to_timestamp(text.parse::<DateTime>().ok()?)
                .ok()
        })
    });
    let milliseconds = field
        .as_f64()
        .or_else(|| text?.parse().ok())
        .filter(|number| (1.5e12..1e13).contains(number));
    of_text.or_else(|| Timestamp::from_microsecond((milliseconds? * 1000.0) as i64).ok())
}
