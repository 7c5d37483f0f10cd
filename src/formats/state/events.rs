//! The autoscaler's events and status, as kubectl prints them.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use serde::Deserialize;

use super::{describe, status};
use crate::formats::configmaps::configmap;
use crate::formats::logs::message;
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::configmap::ConfigMap;
use crate::model::node_group::ListedGroup;
use crate::model::observation::{Evidence, Observation};
use crate::text::diagnostic::Result;
use crate::text::go::duration;
use crate::text::source::{Source, Span};
use crate::text::words;
use crate::text::yaml::{Excerpt, Field};

/// What a file tells of the autoscaler's doings.
#[derive(Clone, Default)]
pub struct Saved {
    pub events: Vec<Observation>,
    /// From its status.
    pub groups: Vec<ListedGroup>,
    /// A status may list no group.
    pub has_status: bool,
    /// The file holds no Kubernetes object, so it is of no use to other readers.
    pub holds_nothing_else: bool,
}

/// An Event of `v1` or of `events.k8s.io/v1`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Event {
    #[serde(alias = "note")]
    message: Option<String>,
    #[serde(alias = "deprecatedFirstTimestamp")]
    first_timestamp: Option<Timestamp>,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
}

pub fn read(source: &Arc<Source>) -> Result<Saved> {
    const MARKS: [&str; 5] = [
        "involvedObject",
        "regarding",
        "autoscalerStatus",
        "nodeGroups",
        "NodeGroups:",
    ];
    let (text, file) = (&source.text, &source.name.as_str().into());
    let mut saved = Saved::default();
    if !words::content_lines(text).any(|line| line.starts_with("apiVersion:")) {
        saved.events = of_table(file, text);
    }
    let has_head = words::content_lines(text)
        .take(2)
        .any(|line| line.contains("LAST SEEN") && line.contains("REASON"));
    if let Some(described) = describe::read(source) {
        for configmap in &described {
            saved.add_status(configmap)?;
        }
    } else if status::is_text(text) {
        saved = Saved {
            groups: status::of_text(&Excerpt::whole(source)),
            has_status: true,
            holds_nothing_else: true,
            ..saved
        };
    } else if has_head || !saved.events.is_empty() {
        saved.holds_nothing_else = true;
    } else if MARKS.iter().any(|mark| text.contains(mark)) {
        for document in object::documents(source) {
            saved.add(file, document?.root())?;
        }
    }
    if saved.has_status && saved.holds_nothing_else {
        saved
            .events
            .extend(status::unhealthy(&Excerpt::whole(source)));
    }
    Ok(saved)
}

impl Saved {
    fn add(&mut self, file: &Arc<str>, root: Field) -> Result<()> {
        if root.get("autoscalerStatus").has_key() {
            self.groups.extend(status::of_yaml(root)?);
            (self.has_status, self.holds_nothing_else) = (true, true);
        }
        for object in Object::all_in(root)? {
            match object.kind {
                "Event" => self.events.extend(of_event(file, object.root)?),
                "ConfigMap" => self.add_status(&configmap::of_object(object))?,
                _ => {}
            }
        }
        Ok(())
    }

    fn add_status(&mut self, configmap: &ConfigMap) -> Result<()> {
        self.has_status |= status::is_in(configmap);
        self.events.extend(status::unhealthy_in(configmap));
        self.groups.extend(status::of_configmap(configmap)?);
        Ok(())
    }
}

/// The rows of `kubectl get events` and of `kubectl describe`, oldest first.
/// They get no times, as a table does not say when it was printed.
fn of_table(file: &Arc<str>, text: &str) -> Vec<Observation> {
    let of_row = |(row, number): (&str, u64)| {
        let row = row.replace('\u{a0}', " ").replace('\t', "  ");
        let cells = || row.split("  ").map(str::trim);
        let mut after_type = cells().skip_while(|cell| !matches!(*cell, "Normal" | "Warning"));
        let event = after_type.find_map(|cell| observation(file, number, None, cell))?;
        Some((Reverse(cells().find_map(age)), event))
    };
    let is_row = |(row, _): &(&str, u64)| {
        words::is_content(row) && (row.contains("Normal") || row.contains("Warning"))
    };
    let mut rows: Vec<_> = text
        .lines()
        .zip(1..)
        .filter(is_row)
        .filter_map(of_row)
        .collect();
    rows.sort_by_key(|(age, _)| *age);
    rows.into_iter().map(|(_, event)| event).collect()
}

/// `2d3h`, or `7m48s (x3 over 9m)`.
fn age(cell: &str) -> Option<(u32, Duration)> {
    let word = cell.split(' ').next()?;
    let (days, rest) = word.split_once('d').unwrap_or(("0", word));
    let rest = if word.ends_with('d') {
        Duration::ZERO
    } else {
        duration::parse(rest).ok()?
    };
    Some((days.parse().ok()?, rest))
}

/// An event that was repeated keeps only its first time and its last.
fn of_event(file: &Arc<str>, root: Field) -> Result<Vec<Observation>> {
    let Event {
        message,
        first_timestamp,
        last_timestamp,
        event_time,
    } = root.deserialize()?;
    let words = [root.get("message"), root.get("note")]
        .into_iter()
        .find(|field| field.has_key());
    let line = words
        .map_or_else(|| root.source.place(Span::at(0)), Field::place)
        .position()
        .line as u64;
    let mut times = vec![
        first_timestamp.or(event_time),
        last_timestamp.or(event_time),
    ];
    times.dedup();
    Ok(times
        .into_iter()
        .filter_map(|time| observation(file, line, time, message.as_deref()?))
        .collect())
}

/// Other programs' events may quote the autoscaler's words, but they do not start with them.
fn observation(
    file: &Arc<str>,
    line: u64,
    time: Option<Timestamp>,
    text: &str,
) -> Option<Observation> {
    let text = text
        .trim()
        .trim_start_matches("(combined from similar events): ");
    let (fact, _) = message::read(text)
        .filter(|(fact, sides)| sides.before.is_empty() && fact.is_distinctive())?;
    Some(Observation {
        fact,
        evidence: Evidence::new(file, line, time, text),
    })
}
