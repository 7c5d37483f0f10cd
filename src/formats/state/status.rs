//! The autoscaler's status, which is YAML from 1.30 and text before.

use serde::Deserialize;

use crate::model::configmap::{ConfigMap, Content};
use crate::model::manifests::Size;
use crate::model::node_group::{ListedGroup, State};
use crate::model::observation::{Evidence, Fact, Observation};
use crate::text::diagnostic::Result;
use crate::text::source::Span;
use crate::text::yaml::{Excerpt, Field};

pub const KEY: &str = "status";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NodeGroup {
    health: Health,
    scale_up: ScaleUp,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Health {
    cloud_provider_target: Option<i32>,
    min_size: Option<i32>,
    max_size: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScaleUp {
    status: String,
    backoff_info: BackoffInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BackoffInfo {
    error_code: Option<String>,
}

/// Is this the status ConfigMap, under whichever name?
pub fn is_in(configmap: &ConfigMap) -> bool {
    let status = configmap.get(KEY).and_then(|datum| datum.content.text());
    status.is_some_and(|text| {
        [
            "autoscalerStatus",
            "nodeGroups:",
            "Cluster-autoscaler status",
        ]
        .iter()
        .any(|mark| text.contains(mark))
    })
}

pub fn of_configmap(configmap: &ConfigMap) -> Result<Vec<ListedGroup>> {
    match configmap.get(KEY).map(|datum| &datum.content) {
        Some(Content::Text(status)) if is_text(&status.text) => Ok(of_text(status)),
        Some(Content::Text(status)) if status.text.contains("nodeGroups") => {
            let Some(place) = status.place(Span::at(0)) else {
                return Ok(Vec::new());
            };
            status.parse()?.first().map_or(Ok(Vec::new()), |root| {
                of_yaml(Field::root(&place.source, root))
            })
        }
        _ => Ok(Vec::new()),
    }
}

pub fn of_yaml(status: Field) -> Result<Vec<ListedGroup>> {
    let group = |item: Field| {
        let NodeGroup { health, scale_up } = item.deserialize()?;
        Ok(ListedGroup {
            size: Size {
                min: health.min_size,
                max: health.max_size,
            },
            target: health.cloud_provider_target,
            state: Some(state(&scale_up.status, scale_up.backoff_info.error_code)),
            ..ListedGroup::new(item.get("name").required()?, Some(item.get("name").place()))
        })
    };
    status.get("nodeGroups").items().map(group).collect()
}

pub fn is_text(status: &str) -> bool {
    status.lines().any(|line| line.trim_end() == "NodeGroups:")
}

pub fn of_text(status: &Excerpt) -> Vec<ListedGroup> {
    let mut groups: Vec<ListedGroup> = Vec::new();
    let lines = status
        .text
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != "NodeGroups:");
    for (key, value) in lines
        .filter_map(|line| line.split_once(':'))
        .map(|(key, value)| (key, value.trim()))
    {
        let count = |name: &str| {
            value
                .split_once(name)?
                .1
                .split(|character: char| !character.is_ascii_digit())
                .next()?
                .parse()
                .ok()
        };
        match (key, groups.last_mut()) {
            ("Name", _) => groups.push(ListedGroup {
                state: Some(State::Ready),
                ..ListedGroup::new(value, status.place(Span::of(value, &status.text)))
            }),
            ("Health", Some(group)) => {
                (group.size, group.target) = (
                    Size {
                        min: count("minSize="),
                        max: count("maxSize="),
                    },
                    count("cloudProviderTarget="),
                )
            }
            ("ScaleUp", Some(group)) => {
                group.state = value.split(' ').next().map(|word| state(word, None))
            }
            _ => {}
        }
    }
    groups
}

fn state(word: &str, error_code: Option<String>) -> State {
    match word {
        "Backoff" => State::BackedOff(error_code),
        "Unhealthy" => State::Unhealthy,
        _ => State::Ready,
    }
}

/// The line which says that the cluster as a whole is unhealthy, in either form of the status.
pub fn unhealthy(status: &Excerpt) -> Option<Observation> {
    let mut lines = status
        .text
        .lines()
        .map(str::trim)
        .skip_while(|line| !line.starts_with("clusterWide:") && *line != "Cluster-wide:");
    let health = lines
        .find(|line| line.contains("status:") || line.starts_with("Health:"))
        .filter(|line| line.contains("Unhealthy"))?;
    let place = status.place(Span::of(health, &status.text))?;
    let evidence = Evidence::new(
        &place.source.name.as_str().into(),
        place.position().line as u64,
        None,
        "the cluster's health is Unhealthy",
    );
    Some(Observation {
        fact: Fact::Limited,
        evidence,
    })
}

pub fn unhealthy_in(configmap: &ConfigMap) -> Option<Observation> {
    if let Content::Text(status) = &configmap.get(KEY)?.content {
        unhealthy(status)
    } else {
        None
    }
}
