//! Finds the autoscaler's messages, and their times, in a JSON record with unknown field names.

use std::ops::Range;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use serde_json::Value;

use super::color;
use crate::formats::logs::message;

/// JSON can be nested in a JSON string up to this depth. For example, a collector's record may
/// contain Docker's record, which contains the autoscaler's.
const MAX_NESTED_RECORDS: usize = 4;
/// Only strings of these lengths are worth trying to parse as a time.
const TIME_LENGTHS: Range<usize> = 13..40;
/// A number in this range is taken as milliseconds since 1970. The range starts in 2017.
const PLAUSIBLE_MILLISECONDS: Range<f64> = 1.5e12..1e13;
/// With `--logging-format=json`, the autoscaler writes its own time to this field.
pub(super) const OWN_TIME_FIELD: &str = "ts";

/// The JSON at the end of a line.
pub(crate) struct Record<'a> {
    /// The text before the JSON, which may contain a timestamp.
    pub prefix: &'a str,
    pub value: Value,
}

impl Record<'_> {
    pub(super) fn time(&self) -> Option<Timestamp> {
        find_time(&self.value, &fields_of(&self.value))
    }
}

/// Parses the JSON with which the line ends, if there is any.
pub(crate) fn parse_line(line: &str) -> Option<Record<'_>> {
    let line = line.trim_end().trim_end_matches(',');
    if !line.ends_with(['}', ']', '"']) {
        return None;
    }
    if let Ok(value) = serde_json::from_str(line) {
        return Some(Record { prefix: "", value });
    }
    // In pretty-printed JSON, a line is a single field of an object.
    if let Ok(value) = serde_json::from_str(&format!("{{{line}}}")) {
        return Some(Record { prefix: "", value });
    }

    let (prefix, json) = line.split_at(line.find('{')?);
    // If a message has already started, the JSON is a part of it and not its envelope.
    if message::count_phrases(prefix) > 0 || prefix.contains(".go:") {
        return None;
    }
    let value = serde_json::from_str(json).ok()?;
    Some(Record { prefix, value })
}

/// Calls `on_message` with each message in the record, formatted as `TIME ] MESSAGE` so that it
/// parses like a line with a klog header. If the record has no time, `prefix` takes its place.
pub(crate) fn extract_messages(record: &Value, prefix: &str, on_message: &mut impl FnMut(&str)) {
    visit(record, prefix, MAX_NESTED_RECORDS, on_message);
}

fn visit(record: &Value, outer_time: &str, depth_left: usize, on_message: &mut impl FnMut(&str)) {
    let fields = fields_of(record);
    let record_time = find_time(record, &fields).map(|time| time.to_string());
    let time = record_time.as_deref().unwrap_or(outer_time);

    let mut has_message = false;
    for text in fields.iter().filter_map(|field| field.as_str()) {
        let text = color::strip(text);
        if !looks_like_message(&text) {
            continue;
        }
        has_message = true;
        match parse_line(&text) {
            Some(inner) if depth_left > 0 && inner.value.is_object() => {
                visit(&inner.value, time, depth_left - 1, on_message);
            }
            _ => on_message(&format_as_line(record, time, &text)),
        }
        // An object may repeat its message in several fields, but an array lists different ones.
        if record.is_object() {
            break;
        }
    }
    if has_message {
        return;
    }

    for field in fields {
        if field.is_object() || field.is_array() {
            visit(field, time, depth_left, on_message);
        }
    }
}

fn fields_of(record: &Value) -> Vec<&Value> {
    match record {
        Value::Object(object) => object.values().collect(),
        Value::Array(items) => items.iter().collect(),
        scalar => vec![scalar],
    }
}

fn looks_like_message(text: &str) -> bool {
    message::count_phrases(text) > 0 || message::parse(text).is_some()
}

fn format_as_line(record: &Value, time: &str, text: &str) -> String {
    // This field marks a structured message, which a plain text log puts in quotes.
    if record.get("iterationId").is_some() {
        format!("{time} ] \"{text}\"")
    } else {
        format!("{time} ] {}", text.trim_end())
    }
}

/// Returns the autoscaler's own time from the field `ts`, or else the first time in any field.
fn find_time(record: &Value, fields: &[&Value]) -> Option<Timestamp> {
    if let Some(time) = record.get(OWN_TIME_FIELD).and_then(parse_time) {
        return Some(time);
    }
    fields.iter().copied().find_map(parse_time)
}

/// Parses RFC 3339, the same without a time zone (as UTC), or milliseconds since 1970.
fn parse_time(field: &Value) -> Option<Timestamp> {
    let Some(text) = field.as_str() else {
        return time_from_milliseconds(field.as_f64()?);
    };
    if !TIME_LENGTHS.contains(&text.len()) {
        return None;
    }
    if let Ok(time) = text.parse() {
        return Some(time);
    }
    if let Ok(local) = text.parse::<DateTime>()
        && let Ok(time) = Offset::UTC.to_timestamp(local)
    {
        return Some(time);
    }
    time_from_milliseconds(text.parse().ok()?)
}

fn time_from_milliseconds(milliseconds: f64) -> Option<Timestamp> {
    if !PLAUSIBLE_MILLISECONDS.contains(&milliseconds) {
        return None;
    }
    Timestamp::from_microsecond((milliseconds * 1000.0) as i64).ok()
}
