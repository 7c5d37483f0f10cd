//! The autoscaler's log: text or JSON, as kubectl prints it or as a container runtime stores it.

mod clock;
pub mod message;

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Cursor, Read};
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use serde::Deserialize;

use self::clock::{Calendar, Stamp};
use crate::io::lines::LineFinder;
use crate::model::observation::{Evidence, Fact, Observation};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words;

/// How much of a log is looked at first, to date it.
const HEAD_BYTES: u64 = 256 << 10;

static MESSAGES: LazyLock<LineFinder> = LazyLock::new(|| LineFinder::new(&message::phrases()));
/// These files of the autoscaler write to its log even while it has nothing to do.
static OWN_FILES: LazyLock<LineFinder> =
    LazyLock::new(|| LineFinder::new(&["static_autoscaler.go:", "clusterstate.go:", "auto_scaling_groups.go:"]));

static EVENTS: LazyLock<LineFinder> = LazyLock::new(|| LineFinder::new(&["involvedObject", "LAST SEEN"]));

/// One message may quote another or two.
const MOST_MESSAGES_IN_A_LINE: usize = 3;

/// A log of which only the head has been read.
pub struct Log<'a> {
    pub name: Arc<str>,
    /// The time of its first message, if the head has one.
    pub start: Option<Timestamp>,
    /// Does the head show that the autoscaler wrote it?
    pub is_recognised: bool,
    /// Are its year and zone our guess?
    pub is_undated: bool,
    calendar: Calendar,
    text: io::Chain<Cursor<Vec<u8>>, Box<dyn Read + 'a>>,
}

/// A line of JSON, by the autoscaler itself or by what has stored its log.
#[derive(Deserialize)]
struct Entry<'a> {
    #[serde(borrow, alias = "log", alias = "message")]
    msg: Cow<'a, str>,
    /// In milliseconds.
    ts: Option<f64>,
    #[serde(borrow, alias = "@timestamp")]
    time: Option<Cow<'a, str>>,
}

impl<'a> Log<'a> {
    pub fn open(name: &str, mut reader: Box<dyn Read + 'a>, now: Timestamp) -> Result<Self> {
        let (mut head, mut is_recognised, mut first, mut dated) = (Vec::new(), false, None, None);
        let (mut has_events, mut is_one_line) = (false, false);
        let mut look = || {
            reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
            OWN_FILES.search(&head[..], |_, _| is_recognised = true)?;
            EVENTS.search(&head[..], |_, _| has_events = true)?;
            MESSAGES.search(&head[..], |_, line| {
                is_one_line |= line.starts_with(['{', '[']) && message::count_in(line) > MOST_MESSAGES_IN_A_LINE;
                let line = as_text(line);
                let Some((fact, sides)) = message::read(&line) else { return };
                first = first.or_else(|| Stamp::in_prefix(sides.before));
                let text = if matches!(fact, Fact::BackoffBegan { .. }) { &line } else { "" };
                dated = dated.or_else(|| Calendar::of_line(sides.before, text));
            })
        };
        look().map_err(|error| unreadable(name, &error))?;
        if is_one_line {
            return Err(unreadable(name, &"it has many messages on one line"));
        }
        if has_events && first.is_none() {
            return Err(Diagnostic::error(format!("{name} holds events, and is no log")).help("give it without --log"));
        }
        let mut calendar = dated.unwrap_or_else(|| Calendar::assumed(now));
        Ok(Self {
            name: name.into(),
            start: first.and_then(|stamp| calendar.time_of(stamp)),
            is_recognised,
            is_undated: dated.is_none() && matches!(first, Some(Stamp::Header { .. })),
            calendar,
            text: Cursor::new(head).chain(reader),
        })
    }

    pub fn read(self, mut take: impl FnMut(Observation)) -> Result<()> {
        let Self { name, mut calendar, text, .. } = self;
        let read_line = |number: u64, line: &str| {
            let line = as_text(line);
            let Some((fact, sides)) = message::read(&line) else { return };
            let time = Stamp::in_prefix(sides.before).and_then(|stamp| calendar.time_of(stamp));
            let start = sides.before.rfind("] ").map_or(0, |end| end + "] ".len());
            // What follows this repeats the reason.
            let words = line[start..].split("; predicateName=").next().unwrap_or_default();
            take(Observation { fact, evidence: Evidence::new(&name, number, time, words) });
        };
        MESSAGES.search(text, read_line).map_err(|error| unreadable(&name, &error))
    }
}

/// Does this text have messages of the autoscaler, with their times?
pub fn is_in(text: &str) -> bool {
    let is_message = |line: &str| {
        message::read(&as_text(line))
            .is_some_and(|(fact, sides)| fact.is_distinctive() && Stamp::in_prefix(sides.before).is_some())
    };
    words::content_lines(text).any(is_message)
}

/// A line of JSON as the line of text that it stands for. Docker's JSON may hold the autoscaler's.
fn as_text(line: &str) -> Cow<'_, str> {
    let unwrapped = |line: &str| {
        let start = line.find('{').filter(|&start| message::read(&line[..start]).is_none())?;
        let Entry { msg, ts, time } = serde_json::from_str(&line[start..]).ok()?;
        let own_time =
            ts.and_then(|ts| Timestamp::from_microsecond((ts * 1000.0) as i64).ok()).map(|own| own.to_string());
        Some(format!("{} ] {}", own_time.as_deref().or(time.as_deref()).unwrap_or(&line[..start]), msg.trim_end()))
    };
    match line.ends_with('}').then(|| unwrapped(line)).flatten() {
        Some(once) => unwrapped(&once).unwrap_or(once).into(),
        None => line.into(),
    }
}

fn unreadable(name: &str, error: &impl Display) -> Diagnostic {
    Diagnostic::error(format!("cannot read {name}: {error}"))
        .help("give the autoscaler's log as `kubectl logs` prints it, with one message on each line")
}
