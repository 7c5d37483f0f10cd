//! What a cluster's manifests say about its groups and their priorities.
//!
//! The manifests are either a kops Cluster with its InstanceGroups, or a HyperShift HostedCluster
//! with its NodePools. A [`Group`] is one InstanceGroup or NodePool. The cloud implements it as one
//! or more [`CloudGroup`]s, such as an Auto Scaling group on AWS, and the autoscaler knows each of
//! those by its *id*.

use super::autoscaler::{Autoscaler, Tags};
use super::kops_version::{KopsRange, KopsVersion};
use super::nodes::Nodes;
use super::priorities::Payload;
use crate::text::source::{Located, Place};
use crate::text::yaml::Excerpt;

/// Stands for a part of an id that the manifests do not give, such as the GCE project.
pub(crate) const UNKNOWN_PART: &str = "<unknown>";

/// The manifests of one cluster.
pub struct ClusterManifests {
    pub name: String,
    pub place: Place,
    /// The settings that only kops has. This is `None` for HyperShift.
    pub kops: Option<KopsSettings>,
    /// The groups, sorted by name. For what depends on the version of kops, use
    /// [`Self::groups_made_by`].
    pub groups: Vec<Group>,
    /// Those of the autoscaler's settings that the manifests contain.
    pub autoscaler: Autoscaler,
}

impl ClusterManifests {
    pub fn platform(&self) -> Platform {
        match self.kops {
            Some(_) => Platform::Kops,
            None => Platform::HyperShift,
        }
    }

    /// Returns the Cluster's `customPriorityExpanderConfig`, unless it is missing or empty.
    pub fn custom_config(&self) -> Option<&CustomConfig> {
        self.kops.as_ref()?.custom_config.as_ref()
    }

    /// Returns the place of the setting that makes kops write the ConfigMap itself, if it does.
    pub fn kops_writes_configmap(&self) -> Option<&Place> {
        self.kops.as_ref()?.writes_configmap.as_ref()
    }

    /// Returns the groups as these versions of kops make them.
    pub fn groups_made_by(&self, range: KopsRange) -> &[Group] {
        match &self.kops {
            Some(kops) if range != kops.assumed_range => {
                kops.groups_in_other_range.as_ref().unwrap_or(&self.groups)
            }
            _ => &self.groups,
        }
    }

    /// Returns the groups that have this scaler.
    pub fn scaled_by(&self, scaler: Scaler) -> impl Iterator<Item = &Group> {
        self.groups
            .iter()
            .filter(move |group| group.scaler == scaler)
    }

    /// Returns whether Karpenter manages the group that has this id in the cloud.
    pub fn is_managed_by_karpenter(&self, id: &str) -> bool {
        self.scaled_by(Scaler::Karpenter)
            .flat_map(|group| &group.cloud_groups)
            .any(|cloud_group| cloud_group.id == id)
    }

    /// Returns whether there is a custom config, or an autoscaled group whose priority is not 0.
    pub fn sets_priorities(&self) -> bool {
        if self.custom_config().is_some() {
            return true;
        }
        self.scaled_by(Scaler::Autoscaler)
            .any(|group| group.priority.is_some())
    }
}

/// The tool that the manifests are written for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Kops,
    HyperShift,
}

/// The settings that only a kops Cluster has.
#[derive(Default)]
pub struct KopsSettings {
    /// The place of the setting that makes kops write the ConfigMap itself, if it does.
    pub writes_configmap: Option<Place>,
    /// The minor number of `kubernetesVersion`.
    pub kubernetes_minor: Option<Located<u32>>,
    pub custom_config: Option<CustomConfig>,
    /// The version from the command line, the project file or the state store.
    pub version: Option<KopsVersion>,
    /// The versions that are assumed if nothing tells, and that [`ClusterManifests::groups`] is for.
    pub assumed_range: KopsRange,
    /// The groups as the other versions make them, if that is different.
    pub groups_in_other_range: Option<Vec<Group>>,
}

/// A `customPriorityExpanderConfig` that is not empty. It overrides the priorities of all groups.
pub struct CustomConfig {
    pub place: Place,
    /// The payload that the user means.
    pub payload: Payload,
    /// The text that kops writes for it. kops quotes nothing, so this may mean something else.
    pub kops_text: Excerpt,
}

/// A kops InstanceGroup or a HyperShift NodePool.
#[derive(Clone)]
pub struct Group {
    pub name: String,
    /// The place of the group's name.
    pub place: Place,
    /// What the autoscaler sees of the group: one cloud group for each zone on GCE, and a single
    /// one elsewhere.
    pub cloud_groups: Vec<CloudGroup>,
    pub scaler: Scaler,
    /// The priority, or `None` if it is 0 or not set. Those two mean the same to the autoscaler.
    pub priority: Option<Located<i64>>,
    /// Whether the payload that kops writes includes this group. kops lists only the groups of
    /// role Node that have an `autoscale` field, whatever its value.
    pub listed_by_kops: bool,
    /// Whether the priority is missing from the manifest, as opposed to being set to 0.
    pub lacks_priority: bool,
    /// Whether kops's addon passes `--nodes` for this group, which it does whatever the manager.
    pub is_registered_by_addon: bool,
    /// The tags of the group's Auto Scaling group, or `None` if they are not known.
    pub tags: Option<Tags>,
    pub nodes: Nodes,
    pub size: Size,
    /// The place where the minimum size is set, or would be set.
    pub min_size_place: Place,
}

impl Group {
    /// Makes the group consist of a single cloud group with this id.
    #[must_use]
    pub fn with_id(mut self, id: String) -> Self {
        self.cloud_groups = vec![CloudGroup {
            id,
            zone: None,
            size: self.size,
            is_registered: true,
        }];
        self
    }

    /// Returns the ids of the group's cloud groups.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.cloud_groups
            .iter()
            .map(|cloud_group| cloud_group.id.as_str())
    }

    pub fn priority(&self) -> i64 {
        self.priority.as_ref().map_or(0, |priority| priority.value)
    }

    /// Returns the place of the group's priority, or of its name if it has no priority.
    pub fn priority_place(&self) -> Place {
        match &self.priority {
            Some(priority) => priority.place.clone(),
            None => self.place.clone(),
        }
    }
}

/// A set of machines that the cloud scales as a unit.
#[derive(Clone, PartialEq, Eq)]
pub struct CloudGroup {
    /// The text that the patterns are matched against.
    pub id: String,
    /// The zone, if the group is split into one cloud group for each zone.
    pub zone: Option<String>,
    pub size: Size,
    /// Whether the autoscaler is told about this cloud group.
    pub is_registered: bool,
}

/// The bounds on a group's number of nodes. A bound is `None` if it is not known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Size {
    pub min: Option<i32>,
    pub max: Option<i32>,
}

/// What adds nodes to a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scaler {
    Autoscaler,
    Karpenter,
    /// Nothing does, because autoscaling is off for this group.
    TurnedOff,
    /// Nothing does, because the group has another role, such as the control plane or a bastion.
    OtherRole,
}
