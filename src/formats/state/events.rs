//! Reads the autoscaler's events and status from a file, for `why`.
//!
//! The file may hold Event objects or the status ConfigMap as YAML or JSON, the output of
//! `kubectl describe`, a table of events, or the bare status.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;

use super::{describe, event_table, observation, status};
use crate::formats::configmaps::configmap;
use crate::formats::object::{self, Object};
use crate::model::configmap::ConfigMap;
use crate::model::node_group::ListedGroup;
use crate::model::observation::Observation;
use crate::text::diagnostic::Result;
use crate::text::heuristics;
use crate::text::source::{Source, Span};
use crate::text::yaml::{Excerpt, Field};

/// A file that has none of these words holds neither an Event nor a status, and is not parsed.
const KEYWORDS: [&str; 5] = [
    "involvedObject",
    "regarding",
    "autoscalerStatus",
    "nodeGroups",
    "NodeGroups:",
];

/// What one file says about the autoscaler's activity.
#[derive(Clone, Default)]
pub struct Activity {
    pub events: Vec<Observation>,
    /// The node groups that the status lists.
    pub groups: Vec<ListedGroup>,
    /// Whether the file holds a status. This can be true even if `groups` is empty.
    pub has_status: bool,
    /// Whether the file is a table or a bare status. It then holds no Kubernetes objects, and is of
    /// no use to other readers.
    pub has_no_objects: bool,
}

/// Returns the events and the status in a file. The result is empty for an unrelated file.
pub fn read(source: &Arc<Source>) -> Result<Activity> {
    let text = &source.text;
    let file: Arc<str> = source.name.as_str().into();
    let mut activity = Activity::default();

    // The output of `kubectl describe` ends in a table of events too, so tables are read in
    // addition to whichever format is detected below.
    let has_yaml_objects =
        heuristics::content_lines(text).any(|line| line.starts_with("apiVersion:"));
    if !has_yaml_objects {
        activity.events = event_table::read(&file, text);
    }

    if let Some(configmaps) = describe::read(source) {
        for configmap in &configmaps {
            activity.add_configmap(configmap)?;
        }
    } else if status::is_text_format(text) {
        activity.add_bare_status(status::groups_from_text(&Excerpt::from_source(source)));
    } else if event_table::has_header(text) || !activity.events.is_empty() {
        activity.has_no_objects = true;
    } else if KEYWORDS.iter().any(|keyword| text.contains(keyword)) {
        for document in object::documents(source) {
            activity.add_document(&file, document?.root())?;
        }
    }

    let is_bare_status = activity.has_status && activity.has_no_objects;
    if is_bare_status {
        let unhealthy = status::find_unhealthy_cluster(&Excerpt::from_source(source));
        activity.events.extend(unhealthy);
    }
    Ok(activity)
}

impl Activity {
    fn add_document(&mut self, file: &Arc<str>, root: Field) -> Result<()> {
        if root.get("autoscalerStatus").has_key() {
            self.add_bare_status(status::groups_from_yaml(root)?);
        }
        for object in Object::from_document(root)? {
            match object.kind {
                "Event" => self.add_event(file, object.root)?,
                "ConfigMap" => self.add_configmap(&configmap::from_object(object))?,
                _ => {}
            }
        }
        Ok(())
    }

    /// Records a status that was saved without the ConfigMap around it.
    fn add_bare_status(&mut self, groups: Vec<ListedGroup>) {
        self.groups.extend(groups);
        self.has_status = true;
        self.has_no_objects = true;
    }

    fn add_configmap(&mut self, configmap: &ConfigMap) -> Result<()> {
        self.has_status |= status::is_status_configmap(configmap);
        self.events
            .extend(status::find_unhealthy_cluster_in_configmap(configmap));
        self.groups
            .extend(status::groups_from_configmap(configmap)?);
        Ok(())
    }

    fn add_event(&mut self, file: &Arc<str>, root: Field) -> Result<()> {
        let event: Event = root.deserialize()?;
        let line = message_line(root);
        let Some(message) = &event.message else {
            return Ok(());
        };
        // An event that was repeated records only its first and its last occurrence.
        let first_time = event.first_timestamp.or(event.event_time);
        let last_time = event.last_timestamp.or(event.event_time);
        let mut times = vec![first_time, last_time];
        times.dedup();
        for time in times {
            let observation = observation::from_event_message(file, line, time, message);
            self.events.extend(observation);
        }
        Ok(())
    }
}

/// An Event of the core `v1` API. The aliases are the fields' names in `events.k8s.io/v1`.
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

/// Returns the number of the line on which an Event's message starts.
fn message_line(event: Field) -> u64 {
    let fields = [event.get("message"), event.get("note")];
    let place = match fields.into_iter().find(|field| field.has_key()) {
        Some(field) => field.place(),
        None => event.source.place(Span::at(0)),
    };
    place.position().line as u64
}
