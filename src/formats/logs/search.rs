//! Finds the lines of a log that may contain one of the autoscaler's messages.
//!
//! Most lines of a log are irrelevant. Searching for fixed phrases skips them much faster than
//! parsing them would.

use std::io::{self, Read};
use std::sync::LazyLock;

use super::envelope::{self, IndentedJson, Unwrapper};
use super::message;
use super::timestamps::LineTime;
use crate::io::lines::LineFinder;
use crate::text::heuristics;

static LINE_FINDER: LazyLock<LineFinder> = LazyLock::new(|| LineFinder::new(&search_phrases()));
static JSON_LINE_FINDER: LazyLock<LineFinder> = LazyLock::new(|| {
    let mut phrases = search_phrases();
    phrases.extend(envelope::JSON_PUNCTUATION);
    LineFinder::new(&phrases)
});

/// Returns the phrases that make a line worth parsing.
pub fn search_phrases() -> Vec<&'static str> {
    let mut phrases = message::phrases();
    phrases.extend(envelope::ESCAPE_SEQUENCES);
    phrases
}

/// Calls `on_message` with the line number and the unwrapped text of everything that may be a
/// message. Returns the total number of lines in the stream.
pub(super) fn for_each_message(
    reader: impl Read,
    unwrapper: &mut Unwrapper,
    mut on_message: impl FnMut(u64, &str),
) -> io::Result<u64> {
    if unwrapper.is_indented_json {
        return for_each_indented_message(reader, unwrapper, on_message);
    }
    LINE_FINDER.search(reader, |line_number, line| {
        unwrapper.unwrap_line(line, &mut |text| on_message(line_number, text));
    })
}

fn for_each_indented_message(
    reader: impl Read,
    unwrapper: &mut Unwrapper,
    mut on_message: impl FnMut(u64, &str),
) -> io::Result<u64> {
    let mut json = IndentedJson::default();
    let line_count = JSON_LINE_FINDER.search(reader, |line_number, line| {
        if !json.read_line(line_number, line, &mut on_message) {
            unwrapper.unwrap_line(line, &mut |text| on_message(line_number, text));
        }
    });
    json.finish(&mut on_message);
    line_count
}

/// Returns whether the text contains a message of the autoscaler with a timestamp.
pub(crate) fn looks_like_log(text: &str) -> bool {
    let mut unwrapper = Unwrapper::default();
    let mut found = false;
    for line in heuristics::content_lines(text) {
        unwrapper.unwrap_line(line, &mut |text| found |= is_timestamped_message(text));
    }
    found
}

fn is_timestamped_message(text: &str) -> bool {
    let Some((fact, parts)) = message::parse(text) else {
        return false;
    };
    fact.identifies_autoscaler() && LineTime::from_prefix(parts.before).is_some()
}
