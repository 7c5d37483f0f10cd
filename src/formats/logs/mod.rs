//! The autoscaler's log: as kubectl prints it, as a container runtime stores it, or as a collector exports it.

mod envelope;
pub mod message;
mod timestamps;

use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;

use self::envelope::Unwrapper;
use self::timestamps::{Calendar, Stamp};
use crate::io::lines;
use crate::io::lines::LineFinder;
use crate::model::observation::{Evidence, Fact, Observation};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::{limits, words};

static MESSAGES: LazyLock<LineFinder> = LazyLock::new(|| LineFinder::new(&phrases()));
/// These files of the autoscaler write to its log in each scan, even while it has nothing to do.
const SCAN_FILES: [&str; 2] = ["static_autoscaler.go:", "clusterstate.go:"];
const START_FILES: [&str; 4] = [
    "auto_scaling_groups.go:",
    "aws_manager.go:",
    "_cloud_provider.go:",
    "cloud_provider_builder.go:",
];
/// One message may quote another or two.
const MOST_MESSAGES_IN_A_LINE: usize = 3;

/// A log of which only the head has been read.
pub struct Log<'a> {
    pub name: Arc<str>,
    /// The time of its first message, if the head has one.
    pub start: Option<Timestamp>,
    /// Does the head show that the autoscaler wrote it?
    pub is_recognised: bool,
    /// Does it show that a scan ran?
    pub shows_work: bool,
    /// Are its year and zone our guess?
    pub is_undated: bool,
    /// Does it start with JSON records that have lost their ends?
    pub is_cut: bool,
    is_newest_first: bool,
    calendar: Calendar,
    unwrapper: Unwrapper,
    text: io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>,
}

/// A line that has none of these is passed over unread.
pub fn phrases() -> Vec<&'static str> {
    [&message::phrases()[..], &envelope::ESCAPES].concat()
}

impl<'a> Log<'a> {
    pub fn open(name: &str, reader: Box<dyn Read + 'a>, now: Timestamp) -> Result<Self> {
        let (mut head, mut reader) = (
            Vec::new(),
            lines::unpacked(reader).map_err(|error| unreadable(name, &error))?,
        );
        reader
            .by_ref()
            .take(limits::LOG_LINE_BYTES as u64)
            .read_to_end(&mut head)
            .map_err(|error| unreadable(name, &error))?;
        let text = encoding_rs::UTF_8.decode(&head).0;
        let (mut unwrapper, mut stamps, mut dated) = (Unwrapper::for_log(&text), Vec::new(), None);
        let mut look = |line: &str| {
            let Some((fact, sides)) = message::read(line) else {
                return;
            };
            stamps.extend(Stamp::in_prefix(sides.before));
            let text = if matches!(fact, Fact::BackoffBegan { .. }) {
                line
            } else {
                ""
            };
            dated = dated.or_else(|| Calendar::of_line(sides.before, text));
        };
        MESSAGES
            .search(&head[..], |_, line| unwrapper.messages(line, &mut look))
            .map_err(|error| unreadable(name, &error))?;
        let has = |marks: &[&str]| marks.iter().any(|mark| text.contains(mark));
        if has(&["involvedObject", "LAST SEEN"]) && !has(&[".go:"]) {
            return Err(
                Diagnostic::error(format!("{name} holds events, and is no log"))
                    .help("give it without --log"),
            );
        }
        let mut calendar = dated.unwrap_or_else(|| Calendar::assumed(now));
        let steps = |is_back: bool| {
            stamps
                .array_windows()
                .filter(|[one, next]| one != next && (next < one) == is_back)
                .count()
        };
        Ok(Self {
            name: name.into(),
            start: stamps.first().and_then(|stamp| calendar.time_of(*stamp)),
            is_recognised: has(&SCAN_FILES) || has(&START_FILES),
            shows_work: has(&SCAN_FILES),
            is_cut: text
                .lines()
                .take(10)
                .any(|line| line.starts_with("{\"") && !line.contains('}')),
            is_undated: dated.is_none() && matches!(stamps.first(), Some(Stamp::Header { .. })),
            // One step back, from December to January, is a new year.
            is_newest_first: steps(true) > steps(false)
                && (steps(true) > 1 || !is_new_year(&stamps)),
            calendar,
            unwrapper,
            text: Cursor::new(head).chain(reader),
        })
    }

    /// Gives what it tells, the oldest first, and then the number of its lines.
    pub fn read(self, mut take: impl FnMut(Observation)) -> Result<u64> {
        let Self {
            name,
            mut calendar,
            mut unwrapper,
            text,
            is_newest_first,
            ..
        } = self;
        let mut last = (None, String::new(), 0);
        let mut read = |number: u64, message: &str| {
            for line in message.lines() {
                let Some((fact, sides)) = message::read(line) else {
                    continue;
                };
                let stamp = Stamp::in_prefix(sides.before);
                // What follows the name of a predicate repeats the reason.
                let words = &line[sides.before.rfind("] ").map_or(0, |end| end + "] ".len())..];
                let words = if matches!(fact, Fact::PassedOver(..)) {
                    words.split("; predicateName=").next().unwrap_or(words)
                } else {
                    words
                };
                // klog writes a line once for each of its outputs, and some collectors have it twice.
                let is_repeat = (stamp, words) == (last.0, &last.1)
                    && (stamp.is_some() || number.abs_diff(last.2) <= 1);
                (last.0, last.2) = (stamp, number);
                words.clone_into(&mut last.1);
                if !is_repeat {
                    let is_run_together = line.starts_with(['{', '['])
                        && message::count_in(line) > MOST_MESSAGES_IN_A_LINE;
                    let words = if matches!(fact, Fact::Echo(_)) {
                        words
                            .split_once(" reason: ")
                            .map_or(words, |(_, event)| event)
                    } else {
                        words
                    };
                    let evidence = Evidence::new(
                        &name,
                        number,
                        stamp.and_then(|stamp| calendar.time_of(stamp)),
                        words,
                    );
                    // A whole record would have been unwrapped.
                    if line.starts_with("{\"") {
                        take(Observation {
                            fact: Fact::Garbled,
                            evidence: Arc::clone(&evidence),
                        });
                    }
                    take(Observation {
                        fact: if is_run_together { Fact::Garbled } else { fact },
                        evidence,
                    });
                }
            }
        };
        let (mut held, mut held_bytes) = (Vec::new(), 0);
        let mut hold_or_read = |number: u64, message: &str| {
            if !is_newest_first {
                return read(number, message);
            }
            held_bytes += message.len();
            if held_bytes <= limits::REVERSED_LOG_BYTES {
                held.push((number, message.to_owned()));
            }
        };
        let count = MESSAGES.search(text, |number, line| {
            unwrapper.messages(line, &mut |message| hold_or_read(number, message))
        });
        if held_bytes > limits::REVERSED_LOG_BYTES {
            let error = format!(
                "{name} has its newest line first, and its messages pass the limit of {} MiB for that",
                limits::REVERSED_LOG_BYTES / limits::MIB
            );
            return Err(Diagnostic::error(error).help("turn it round with `tac`"));
        }
        held.iter()
            .rev()
            .for_each(|(number, message)| read(*number, message));
        count.map_err(|error| unreadable(&name, &error))
    }
}

fn is_new_year(stamps: &[Stamp]) -> bool {
    matches!(
        stamps,
        [
            Stamp::Header { month: 12, .. },
            ..,
            Stamp::Header { month: 1, .. }
        ]
    )
}

/// Does this text have messages of the autoscaler, with their times?
pub fn is_in(text: &str) -> bool {
    let (mut unwrapper, mut is_found) = (Unwrapper::default(), false);
    let mut look = |line: &str| {
        is_found |= message::read(line).is_some_and(|(fact, sides)| {
            fact.is_distinctive() && Stamp::in_prefix(sides.before).is_some()
        })
    };
    words::content_lines(text).for_each(|line| unwrapper.messages(line, &mut look));
    is_found
}

fn unreadable(name: &str, error: &impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {name}: {error}"))
        .help("give the autoscaler's log whole, as text or gzip, with one message on each line")
}
