//! Node group ids from `--groups`: a plain list, AWS's answer, or the autoscaler's status ConfigMap.

use std::collections::HashSet;
use std::sync::Arc;

use super::configmap;
use crate::formats::object::Object;
use crate::formats::{describe, object};
use crate::model::configmap::{ConfigMap, Content};
use crate::model::fleet::ListedGroup;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::{Place, Source, Span};
use crate::text::yaml::{Dialect, Documents, Excerpt, Field};

pub const STATUS_NAME: &str = "cluster-autoscaler-status";

pub fn read(source: &Arc<Source>) -> Result<(Vec<ListedGroup>, Vec<Diagnostic>)> {
    let first_line =
        source.text.lines().map(str::trim).find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let is_structured =
        first_line.starts_with(['{', '[', '-']) || first_line.ends_with(':') || first_line.contains(": ");
    let ids = if let Some(described) = describe::read(source) {
        described.iter().flat_map(of_configmap).collect()
    } else if source.text.lines().any(|line| line.trim_end() == "NodeGroups:") {
        of_status(&Excerpt::whole(source))
    } else if is_structured {
        structured(source)?
    } else {
        lines(source)?
    };
    if ids.is_empty() {
        return Err(Diagnostic::error(format!("{} names no node group", source.name)).help(format!(
            "give one id per line, the JSON of `aws autoscaling describe-auto-scaling-groups`, or the ConfigMap {STATUS_NAME}"
        )));
    }
    Ok((ids, Vec::new()))
}

/// One id per line. Tabs separate ids too, as in `aws --output text`.
fn lines(source: &Arc<Source>) -> Result<Vec<ListedGroup>> {
    let without_comments = source
        .text
        .lines()
        .filter(|line| !line.trim_start().starts_with('#'))
        .filter_map(|line| line.split(" #").next());
    let ids = without_comments.flat_map(|line| line.split('\t')).map(str::trim).filter(|id| !id.is_empty());
    let extra = |id: &str| {
        let place = Some(source.place_of(id));
        if id.contains(": ") {
            return Err(Diagnostic::error("this is no node group id").at(place).help("give one id per line"));
        }
        Ok(ListedGroup { id: id.to_owned(), place, max_size: None })
    };
    let mut seen = HashSet::new();
    // One past the limit is enough for it to be refused.
    ids.filter(|&id| seen.insert(id)).take(limits::GROUPS + 1).map(extra).collect()
}

fn structured(source: &Arc<Source>) -> Result<Vec<ListedGroup>> {
    let mut ids = Vec::new();
    for document in object::documents(source) {
        let document = document?;
        let root = document.root();
        ids.extend(status_groups(root, |field| Some(field.place())));
        // A `--query` leaves an array of groups, or of their names.
        for group in root.get("AutoScalingGroups").items().chain(root.items()) {
            let name = if group.is_collection() { group.get("AutoScalingGroupName") } else { group };
            if name.text().is_none_or(str::is_empty) {
                name.required()?;
            }
            ids.extend(extra(name, Some(name.place()), group.get("MaxSize")));
        }
        let configmaps = Object::all_in(root)?.into_iter().filter(|object| object.kind == "ConfigMap");
        ids.extend(configmaps.flat_map(|object| of_configmap(&configmap::of_object(object))));
    }
    Ok(ids)
}

pub fn of_configmap(configmap: &ConfigMap) -> Vec<ListedGroup> {
    match configmap.get("status").map(|datum| &datum.content) {
        Some(Content::Text(status)) => of_status(status),
        _ => Vec::new(),
    }
}

/// The ids in the autoscaler's status, which is YAML from 1.30 and text before.
fn of_status(status: &Excerpt) -> Vec<ListedGroup> {
    let text = &status.text;
    let mut ids: Vec<ListedGroup> = Vec::new();
    for line in text.lines().map(str::trim).skip_while(|line| *line != "NodeGroups:") {
        if let Some(id) = line.strip_prefix("Name:").map(str::trim) {
            ids.push(ListedGroup { id: id.to_owned(), place: status.place(Span::of(id, text)), max_size: None });
        } else if let (Some(group), Some((_, rest))) = (ids.last_mut(), line.split_once("maxSize=")) {
            group.max_size = rest.trim_end_matches(')').parse().ok();
        }
    }
    if let Some(Ok(document)) = Documents::new(text, Dialect::File).next() {
        let source = Source::remote("", text);
        ids.extend(status_groups(Field::root(&source, &document.root), |field| status.place(field.place().span)));
    }
    ids
}

fn status_groups(status: Field, locate: impl Fn(Field) -> Option<Place>) -> Vec<ListedGroup> {
    let groups = status.get("nodeGroups").items();
    groups
        .filter_map(|group| extra(group.get("name"), locate(group.get("name")), group.get("health").get("maxSize")))
        .collect()
}

fn extra(name: Field, place: Option<Place>, max_size: Field) -> Option<ListedGroup> {
    Some(ListedGroup { id: name.text()?.to_owned(), place, max_size: max_size.integer().ok().flatten() })
}
