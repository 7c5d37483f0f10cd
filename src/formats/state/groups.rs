//! Node group ids from `--groups`: a plain list, AWS's answer, or the autoscaler's status ConfigMap.

use std::collections::HashSet;
use std::sync::Arc;

use super::{aws, describe, status};
use crate::formats::configmaps::configmap;
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::autoscaler;
use crate::model::node_group::ListedGroup;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::Source;
use crate::text::yaml::Excerpt;
use crate::text::{limits, words};

/// The groups, and notes on any that are left out.
pub fn read(source: &Arc<Source>) -> Result<(Vec<ListedGroup>, Vec<Diagnostic>)> {
    let first_line = words::content_lines(&source.text)
        .next()
        .unwrap_or_default()
        .trim();
    let is_structured = first_line.starts_with(['{', '[', '-'])
        || first_line.ends_with(':')
        || first_line.contains(": ");
    let (groups, notes) = if let Some(described) = describe::read(source) {
        (
            described
                .iter()
                .map(status::of_configmap)
                .collect::<Result<Vec<_>>>()?
                .into_iter()
                .flatten()
                .collect(),
            Vec::new(),
        )
    } else if status::is_text(&source.text) {
        (status::of_text(&Excerpt::whole(source)), Vec::new())
    } else if is_structured {
        structured(source)?
    } else {
        (lines(source)?, Vec::new())
    };
    if groups.is_empty() {
        return Err(Diagnostic::error(format!("{} names no node group", source.name)).help(format!(
            "give one id per line, the JSON of `aws autoscaling describe-auto-scaling-groups`, or the ConfigMap {}",
            autoscaler::DEFAULT_STATUS_NAME
        )));
    }
    Ok((groups, notes))
}

/// One id per line. Tabs separate ids too, as in `aws --output text`.
fn lines(source: &Arc<Source>) -> Result<Vec<ListedGroup>> {
    let ids = words::content_lines(&source.text)
        .flat_map(|line| line.split('\t'))
        .map(str::trim)
        .filter(|id| !id.is_empty());
    let extra = |id: &str| {
        let place = Some(source.place_of(id));
        if id.contains(": ") {
            return Err(Diagnostic::error("this is no node group id")
                .at(place)
                .help("give one id per line"));
        }
        Ok(ListedGroup::new(id, place))
    };
    let mut seen = HashSet::new();
    // One past the limit is enough for it to be refused.
    ids.filter(|&id| seen.insert(id))
        .take(limits::GROUPS + 1)
        .map(extra)
        .collect()
}

fn structured(source: &Arc<Source>) -> Result<(Vec<ListedGroup>, Vec<Diagnostic>)> {
    let (mut groups, mut notes) = (Vec::new(), Vec::new());
    for document in object::documents(source) {
        let document = document?;
        let root = document.root();
        groups.extend(status::of_yaml(root)?);
        // A `--query` leaves an array of groups, or of their names.
        let (of_aws, note) =
            aws::groups(root.get("AutoScalingGroups").items().chain(root.items()))?;
        groups.extend(of_aws);
        notes.extend(note);
        for object in Object::all_in(root)?
            .into_iter()
            .filter(|object| object.kind == "ConfigMap")
        {
            groups.extend(status::of_configmap(&configmap::of_object(object))?);
        }
    }
    Ok((groups, notes))
}
