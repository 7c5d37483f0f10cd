//! Reads the tables of events that `kubectl get events` and `kubectl describe` print.
//!
//! A table gives the age of each event but not the time at which it was printed, so its events can
//! be put in order but get no timestamps.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use super::observation;
use crate::model::observation::Observation;
use crate::text::go::duration;
use crate::text::heuristics;

/// The values of the TYPE column.
const EVENT_TYPES: [&str; 2] = ["Normal", "Warning"];
/// Cells are separated by at least two spaces, and may contain single ones.
const CELL_SEPARATOR: &str = "  ";
const NO_BREAK_SPACE: char = '\u{a0}';

/// Whether `text` starts with the column headings of `kubectl get events`, or has them on its
/// second line.
pub(super) fn has_header(text: &str) -> bool {
    heuristics::content_lines(text)
        .take(2)
        .any(|line| line.contains("LAST SEEN") && line.contains("REASON"))
}

/// Returns the autoscaler's events among the rows of `text`, oldest first.
pub(super) fn read(file: &Arc<str>, text: &str) -> Vec<Observation> {
    let mut rows = Vec::new();
    for (line, line_number) in text.lines().zip(1..) {
        if heuristics::has_content(line) && EVENT_TYPES.iter().any(|name| line.contains(name)) {
            rows.extend(read_row(file, line_number, line));
        }
    }
    rows.sort_by_key(|row| Reverse(row.age));
    rows.into_iter().map(|row| row.observation).collect()
}

struct Row {
    age: Option<Age>,
    observation: Observation,
}

fn read_row(file: &Arc<str>, line_number: u64, line: &str) -> Option<Row> {
    // A table that was pasted from elsewhere may have other kinds of white space.
    let line = line
        .replace(NO_BREAK_SPACE, " ")
        .replace('\t', CELL_SEPARATOR);
    let mut cells = line.split(CELL_SEPARATOR).map(str::trim);
    // The columns vary with the command and its options, but the message always follows the type.
    let observation = cells
        .clone()
        .skip_while(|cell| !EVENT_TYPES.contains(cell))
        .find_map(|cell| observation::from_event_message(file, line_number, None, cell))?;
    Some(Row {
        age: cells.find_map(Age::parse),
        observation,
    })
}

/// How long ago an event was last seen. The days are separate because Go's durations have none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Age {
    days: u32,
    rest: Duration,
}

impl Age {
    /// Parses a cell such as `2d3h` or `7m48s (x3 over 9m)`.
    fn parse(cell: &str) -> Option<Self> {
        let word = cell.split(' ').next()?;
        let (days, rest) = word.split_once('d').unwrap_or(("0", word));
        let rest = if word.ends_with('d') {
            Duration::ZERO
        } else {
            duration::parse(rest).ok()?
        };
        let days = days.parse().ok()?;
        Some(Self { days, rest })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(days: u32, seconds: u64) -> Option<Age> {
        let rest = Duration::from_secs(seconds);
        Some(Age { days, rest })
    }

    #[test]
    fn ages_are_parsed_as_kubectl_prints_them() {
        assert_eq!(Age::parse("45s"), age(0, 45));
        assert_eq!(Age::parse("7m48s (x3 over 9m)"), age(0, 468));
        assert_eq!(Age::parse("2d3h"), age(2, 10_800));
        assert_eq!(Age::parse("12d"), age(12, 0));
    }

    #[test]
    fn other_cells_are_not_ages() {
        for cell in ["", "<unknown>", "Normal", "default", "pod/backend"] {
            assert_eq!(Age::parse(cell), None, "{cell}");
        }
    }
}
