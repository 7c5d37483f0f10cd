//! The difference between what is desired and what is live, as a value.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::analysis::lint::Finding;
use crate::analysis::priority_config::PriorityConfig;
use crate::formats::manifests::karpenter::{LiveWeights, Weights};
use crate::model::cluster::LiveSource;
use crate::model::configmap::{ConfigMap, ExtraMetadata};
use crate::model::node_group::NodeGroup;
use crate::model::priorities::Priorities;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compare {
    Rules,
    Groups,
    Text,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    InSync,
    Drift,
    Missing,
    Invalid,
}

/// Each list holds only what differs, and is empty when in sync.
#[derive(Default)]
pub struct Drift {
    pub status: Status,
    pub patterns: Vec<Change<i64>>,
    pub groups: Vec<Change<i64>>,
    pub labels: Vec<Change<String>>,
    pub annotations: Vec<Change<String>>,
    /// What to show a line diff of.
    pub live_text: String,
    pub desired_text: String,
}

pub struct Change<T> {
    pub name: String,
    pub live: Option<T>,
    pub desired: Option<T>,
}

fn change<T: PartialEq>(name: &str, live: Option<T>, desired: Option<T>) -> Option<Change<T>> {
    (live != desired).then(|| Change {
        name: name.to_owned(),
        live,
        desired,
    })
}

pub fn payloads(
    live: &PriorityConfig,
    desired: &PriorityConfig,
    groups: &[NodeGroup],
    extras: &ExtraMetadata,
    compare: Compare,
) -> Result<Drift> {
    if compare == Compare::Groups && groups.is_empty() {
        return Err(
            Diagnostic::error("--compare groups needs node groups, and none is known")
                .help("give the manifests, --group ID or --groups FILE"),
        );
    }
    let nothing = Priorities::default();
    let (failure, live_priorities) = match live.configmap {
        None => (Some(Status::Missing), &nothing),
        Some(_) if !live.payload.loads() => (Some(Status::Invalid), &nothing),
        Some(_) => (None, &live.payload.priorities),
    };
    let desired_priorities = &desired.payload.priorities;
    let mut drift = metadata(live.configmap.filter(|_| failure.is_none()), extras)?;
    let has_metadata_drift = !drift.labels.is_empty() || !drift.annotations.is_empty();

    let (live_rules, desired_rules) = (live_priorities.effective(), desired_priorities.effective());
    let same_text = live.payload.text == desired.payload.text;
    let mut is_same = live_rules == desired_rules && (compare != Compare::Text || same_text);
    if !is_same {
        let (live_ranking, desired_ranking) = (
            Ranking::new(live_priorities, groups.to_vec())?,
            Ranking::new(desired_priorities, groups.to_vec())?,
        );
        is_same = failure.is_none()
            && compare == Compare::Groups
            && live_ranking.places() == desired_ranking.places();
        if !is_same {
            let patterns: BTreeSet<&str> = live_rules
                .keys()
                .chain(desired_rules.keys())
                .copied()
                .collect();
            drift.patterns = patterns
                .iter()
                .filter_map(|&text| {
                    change(
                        text,
                        live_rules.get(text).copied(),
                        desired_rules.get(text).copied(),
                    )
                })
                .collect();
            let pairs = live_ranking.iter().zip(desired_ranking.iter());
            drift.groups = pairs
                .filter_map(|((group, live), (_, desired))| change(group.id, live, desired))
                .collect();
            (drift.live_text, drift.desired_text) = match compare {
                Compare::Text => (live.payload.text.clone(), desired.payload.text.clone()),
                Compare::Rules | Compare::Groups => (
                    live_priorities.normalized(),
                    desired_priorities.normalized(),
                ),
            };
        }
    }
    drift.status = failure.unwrap_or(if is_same && !has_metadata_drift {
        Status::InSync
    } else {
        Status::Drift
    });
    Ok(drift)
}

fn metadata(live: Option<&ConfigMap>, extras: &ExtraMetadata) -> Result<Drift> {
    let metadata = live.and_then(ConfigMap::metadata);
    if live.is_some()
        && metadata.is_none()
        && !(extras.labels.is_empty() && extras.annotations.is_empty())
    {
        let error = Diagnostic::error(
            "the live copy has no metadata to compare --label and --annotation with",
        );
        return Err(error.help("give --live the whole ConfigMap"));
    }
    let compare = |live: Option<&BTreeMap<String, String>>,
                   desired: &indexmap::IndexMap<String, String>| {
        desired
            .iter()
            .filter_map(|(key, value)| {
                change(
                    key,
                    live.and_then(|live| live.get(key)).cloned(),
                    Some(value.clone()),
                )
            })
            .collect()
    };
    Ok(Drift {
        labels: compare(metadata.map(|live| &live.labels), &extras.labels),
        annotations: compare(metadata.map(|live| &live.annotations), &extras.annotations),
        ..Drift::default()
    })
}

/// Pools that are not ours do not count.
pub fn weights(live: &LiveWeights, desired: &Weights) -> Drift {
    let pool = |(name, &weight): (&String, &i64)| {
        change(name, live.get(name).copied().flatten(), Some(weight))
    };
    let groups: Vec<Change<i64>> = desired.iter().filter_map(pool).collect();
    let status = if groups.is_empty() {
        Status::InSync
    } else if desired.keys().any(|name| live.contains_key(name)) {
        Status::Drift
    } else {
        Status::Missing
    };
    Drift {
        status,
        groups,
        ..Drift::default()
    }
}

/// The result of `diff` for one cluster.
pub struct Comparison {
    pub drift: Drift,
    /// The files that the desired side came from.
    pub desired: String,
    pub live: LiveSource,
    pub compared: Compared,
    /// Why the live copy is invalid.
    pub problems: Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compared {
    ConfigMap,
    NodePools,
}
