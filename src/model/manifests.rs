//! A cluster's node groups and their priorities, whichever kind of manifest they came from.

use super::autoscaler::Autoscaler;
use super::nodes::Nodes;
use super::priorities::Payload;
use crate::text::source::{Located, Place};
use crate::text::yaml::Excerpt;

/// Stands in an id for a part that the manifests do not give.
pub const UNKNOWN_PART: &str = "<unknown>";

pub struct ClusterManifests {
    pub name: String,
    pub place: Place,
    /// `None` for HyperShift.
    pub kops: Option<Kops>,
    /// Sorted by name.
    pub groups: Vec<Group>,
    /// As far as the manifests set it.
    pub autoscaler: Autoscaler,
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
    /// What the autoscaler sees of it. On GCE there is one per zone.
    pub cloud_groups: Vec<CloudGroup>,
    pub scaler: Scaler,
    /// `None` for 0, which is also what an unset priority means.
    pub priority: Option<Located<i64>>,
    /// kops's own payload lists only the Node groups that spell out `autoscale`.
    pub listed_by_kops: bool,
    /// Is the field absent, and not just 0?
    pub lacks_priority: bool,
    pub nodes: Nodes,
    pub size: Size,
    /// Where its minimum size is set, or would be.
    pub min_size_place: Place,
}

/// One of the cloud's groups.
pub struct CloudGroup {
    pub id: String,
    /// Set where the group is split by zone.
    pub zone: Option<String>,
    pub size: Size,
    /// Is the autoscaler told of it?
    pub is_registered: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub min: Option<i32>,
    pub max: Option<i32>,
}

/// What grows a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaler {
    Autoscaler,
    Karpenter,
    TurnedOff,
    NotNodes,
}

impl Group {
    /// The group, as one of the cloud's by this id.
    #[must_use]
    pub fn known_as(self, id: String) -> Self {
        Self {
            cloud_groups: vec![CloudGroup {
                id,
                zone: None,
                size: self.size,
                is_registered: true,
            }],
            ..self
        }
    }

    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.cloud_groups.iter().map(|member| member.id.as_str())
    }
    pub fn priority(&self) -> i64 {
        self.priority.as_ref().map_or(0, |priority| priority.value)
    }

    /// Where its priority is set or, failing that, its name.
    pub fn priority_place(&self) -> Place {
        self.priority
            .as_ref()
            .map_or(&self.place, |priority| &priority.place)
            .clone()
    }
}

impl ClusterManifests {
    pub fn platform(&self) -> Platform {
        if self.kops.is_some() {
            Platform::Kops
        } else {
            Platform::HyperShift
        }
    }

    pub fn custom(&self) -> Option<&Custom> {
        self.kops.as_ref()?.custom.as_ref()
    }

    /// Where kops is told to write the ConfigMap itself.
    pub fn kops_writes(&self) -> Option<&Place> {
        self.kops.as_ref()?.writes_configmap.as_ref()
    }
    pub fn scaled_by(&self, scaler: Scaler) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(move |group| group.scaler == scaler)
    }

    /// Do the manifests prefer any autoscaled group to another?
    pub fn sets_priorities(&self) -> bool {
        self.custom().is_some()
            || self
                .scaled_by(Scaler::Autoscaler)
                .any(|group| group.priority.is_some())
    }
}
