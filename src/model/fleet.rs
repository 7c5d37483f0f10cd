//! A cluster's node groups and their priorities, whichever kind of manifest they came from.

use serde::Serialize;

use super::autoscaler::Autoscaler;
use crate::model::priorities::Payload;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::{Located, Place};
use crate::text::yaml::Excerpt;

/// Stands in an id for a part that the manifests do not give.
pub const UNKNOWN_PART: &str = "<unknown>";

pub struct Fleet {
    pub name: String,
    pub place: Place,
    /// `None` for HyperShift.
    pub kops: Option<Kops>,
    /// Sorted by name.
    pub groups: Vec<Group>,
    /// As far as the manifests set it.
    pub autoscaler: Autoscaler,
    /// Priorities that never arrive: under a misspelt key, or one that is given again.
    pub ignored_keys: Vec<Diagnostic>,
    /// What we had to assume.
    pub caveats: Vec<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Kops,
    HyperShift,
}

/// What only a kops cluster has.
#[derive(Default)]
pub struct Kops {
    /// Set where kops writes the ConfigMap itself.
    pub writes_configmap: Option<Place>,
    pub kubernetes_minor: Option<Located<u32>>,
    pub custom: Option<Custom>,
}

/// A non-empty `customPriorityExpanderConfig`.
pub struct Custom {
    pub place: Place,
    pub payload: Payload,
    pub as_kops_writes: Excerpt,
}

pub struct Group {
    pub name: String,
    pub place: Place,
    /// What the autoscaler calls it. On GCE there is one per zone.
    pub ids: Vec<String>,
    pub scaler: Scaler,
    /// `None` for 0, which is also what an unset priority means.
    pub priority: Option<Located<i64>>,
    /// kops's own payload lists only the Node groups that spell out `autoscale`.
    pub listed_by_kops: bool,
    pub market: Market,
    pub machine_types: Vec<String>,
    pub min_size: Option<i32>,
    pub max_size: Option<i32>,
}

/// What grows a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaler {
    Autoscaler,
    Karpenter,
    TurnedOff,
    NotNodes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Market {
    Spot,
    OnDemand,
    Mixed,
}

impl Market {
    pub fn name(self) -> &'static str {
        match self {
            Self::Spot => "Spot",
            Self::OnDemand => "On-Demand",
            Self::Mixed => "mixed",
        }
    }
}

impl Group {
    pub fn priority(&self) -> i64 {
        self.priority.as_ref().map_or(0, |priority| priority.value)
    }

    /// Where its priority is set or, failing that, its name.
    pub fn priority_place(&self) -> Place {
        self.priority.as_ref().map_or(&self.place, |priority| &priority.place).clone()
    }
}

impl Fleet {
    pub fn platform(&self) -> Platform {
        if self.kops.is_some() { Platform::Kops } else { Platform::HyperShift }
    }

    pub fn custom(&self) -> Option<&Custom> {
        self.kops.as_ref()?.custom.as_ref()
    }

    /// Where kops is told to write the ConfigMap itself.
    pub fn kops_writes(&self) -> Option<&Place> {
        self.kops.as_ref()?.writes_configmap.as_ref()
    }
    pub fn scaled_by(&self, scaler: Scaler) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(move |group| group.scaler == scaler)
    }

    /// Do the manifests prefer any autoscaled group to another?
    pub fn sets_priorities(&self) -> bool {
        self.custom().is_some() || self.scaled_by(Scaler::Autoscaler).any(|group| group.priority.is_some())
    }
}

/// An id that no manifest gives.
pub struct ListedGroup {
    pub id: String,
    pub place: Option<Place>,
    pub max_size: Option<i32>,
}

impl ListedGroup {
    pub fn new(id: &str, place: Option<Place>) -> Self {
        Self { id: id.to_owned(), place, max_size: None }
    }
}

/// A node group as the autoscaler sees it: one id that the expander can pick.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub id: &'a str,
    pub group: Option<&'a Group>,
    pub place: Option<&'a Place>,
    pub max_size: Option<i32>,
}

impl Candidate<'_> {
    /// The autoscaler passes over a group that is at its maximum size, as one of a fixed size always is.
    pub fn can_grow(&self) -> bool {
        self.max_size.is_none_or(|most| most > self.group.and_then(|group| group.min_size).unwrap_or(0))
    }

    pub fn is_spot(&self) -> bool {
        self.group.is_some_and(|group| group.market == Market::Spot)
    }
}

/// Every id that the autoscaler is known to manage, sorted. Where both have one, the manifests count.
pub fn candidates<'a>(fleet: Option<&'a Fleet>, extra: &'a [ListedGroup]) -> Result<Vec<Candidate<'a>>> {
    let groups = fleet.into_iter().flat_map(|fleet| &fleet.groups);
    let from_manifests = groups.flat_map(|group| {
        group.ids.iter().map(move |id| Candidate {
            id,
            group: Some(group),
            place: Some(&group.place),
            max_size: group.max_size,
        })
    });
    let others = extra.iter().map(|ListedGroup { id, place, max_size }| Candidate {
        id,
        group: None,
        place: place.as_ref(),
        max_size: *max_size,
    });

    let mut all: Vec<Candidate> = from_manifests.chain(others).collect();
    all.sort_by_key(|candidate| candidate.id);
    all.dedup_by_key(|candidate| candidate.id);
    all.retain(|candidate| candidate.group.is_none_or(|group| group.scaler == Scaler::Autoscaler));
    if let Some(long) = all.iter().find(|candidate| candidate.id.len() > limits::ID_BYTES) {
        let message = format!("this group's id is longer than the limit of {} bytes", limits::ID_BYTES);
        return Err(Diagnostic::error(message)
            .at(long.place.cloned())
            .help("check that it is an id; no cloud allows one that long"));
    }
    if all.len() > limits::GROUPS {
        let message = format!("{} groups are more than the limit of {}", all.len(), limits::GROUPS);
        return Err(Diagnostic::error(message).help("give the groups of one cluster only"));
    }
    Ok(all)
}
