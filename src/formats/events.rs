//! The autoscaler's events and status, as kubectl prints them.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;

use super::log::message;
use super::object::{self, Object};
use super::{configmap, describe, status};
use crate::model::candidate::ListedGroup;
use crate::model::observation::{Evidence, Observation};
use crate::text::diagnostic::Result;
use crate::text::source::{Source, Span};
use crate::text::words;
use crate::text::yaml::{Excerpt, Field};

/// What a file tells of the autoscaler's doings.
#[derive(Clone, Default)]
pub struct Told {
    pub events: Vec<Observation>,
    /// From its status.
    pub groups: Vec<ListedGroup>,
    /// The file holds no Kubernetes object, so it is of no use to other readers.
    pub is_all: bool,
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

pub fn read(source: &Arc<Source>) -> Result<Told> {
    const MARKS: [&str; 5] = ["involvedObject", "regarding", "autoscalerStatus", "nodeGroups", "NodeGroups:"];
    let (text, file) = (&source.text, &source.name.as_str().into());
    let mut told = Told::default();
    if words::content_lines(text).next().is_some_and(|head| head.contains("LAST SEEN") && head.contains("REASON")) {
        // The table gives ages and not times, and does not say when it was printed.
        let row = |(row, number): (&str, u64)| observation(file, number, None, row.rsplit("   ").next()?);
        told = Told { events: text.lines().zip(1..).filter_map(row).collect(), is_all: true, ..told };
    } else if let Some(described) = describe::read(source) {
        for configmap in &described {
            told.groups.extend(status::of_configmap(configmap)?);
        }
    } else if status::is_text(text) {
        told = Told { groups: status::of_text(&Excerpt::whole(source)), is_all: true, ..told };
    } else if MARKS.iter().any(|mark| text.contains(mark)) {
        for document in object::documents(source) {
            told.add(file, document?.root())?;
        }
    }
    Ok(told)
}

impl Told {
    fn add(&mut self, file: &Arc<str>, root: Field) -> Result<()> {
        if root.get("autoscalerStatus").has_key() {
            self.groups.extend(status::of_yaml(root)?);
            self.is_all = true;
        }
        for object in Object::all_in(root)? {
            match object.kind {
                "Event" => self.events.extend(of_event(file, object.root)?),
                "ConfigMap" => self.groups.extend(status::of_configmap(&configmap::of_object(object))?),
                _ => {}
            }
        }
        Ok(())
    }
}

/// An event that was repeated keeps only its first time and its last.
fn of_event(file: &Arc<str>, root: Field) -> Result<Vec<Observation>> {
    let Event { message, first_timestamp, last_timestamp, event_time } = root.deserialize()?;
    let words = [root.get("message"), root.get("note")].into_iter().find(|field| field.has_key());
    let line = words.map_or_else(|| root.source.place(Span::at(0)), Field::place).position().line as u64;
    let mut times = vec![first_timestamp.or(event_time), last_timestamp.or(event_time)];
    times.dedup();
    Ok(times.into_iter().filter_map(|time| observation(file, line, time, message.as_deref()?)).collect())
}

/// Other programs' events may quote the autoscaler's words, but they do not start with them.
fn observation(file: &Arc<str>, line: u64, time: Option<Timestamp>, text: &str) -> Option<Observation> {
    let text = text.trim().trim_start_matches("(combined from similar events): ");
    let (fact, _) = message::read(text).filter(|(_, sides)| sides.before.is_empty())?;
    Some(Observation { fact, evidence: Evidence::new(file, line, time, text) })
}
