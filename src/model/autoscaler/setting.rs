//! One setting of the autoscaler, together with where it was found.

use serde::Serialize;

use crate::text::source::Place;

/// A value that remembers its source, so that a message can tell the user what to edit.
#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub value: T,
    pub layer: Layer,
    /// The place in a file, if there is one to point at.
    pub place: Option<Place>,
}

impl<T> Setting<T> {
    /// Creates a setting from an option of `kops-priority` itself, which wins over every file.
    pub fn from_flag(value: T) -> Self {
        Self {
            value,
            layer: Layer::Flag,
            place: None,
        }
    }

    /// Returns another value with the same source as this one.
    pub(super) fn with_value<U>(&self, value: U) -> Setting<U> {
        Setting {
            value,
            layer: self.layer,
            place: self.place.clone(),
        }
    }
}

/// A source of settings. When two layers have the same setting, the one declared first wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    /// An option that the user gave to `kops-priority` itself.
    Flag,
    /// The Deployment that is running in the cluster.
    Running,
    /// A Deployment in the input.
    Deployment,
    /// The values of the cluster-autoscaler Helm chart.
    Helm,
    /// A kops Cluster.
    Cluster,
    /// A HyperShift HostedCluster.
    HostedCluster,
}

impl Layer {
    /// The layer that loses to all others.
    pub(super) const WEAKEST: Self = Self::HostedCluster;

    /// Creates a setting of this layer.
    pub fn setting_at<T>(self, place: Place, value: T) -> Setting<T> {
        Setting {
            value,
            layer: self,
            place: Some(place),
        }
    }

    /// Returns what messages call this layer.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "the command line",
            Self::Running => "the running Deployment",
            Self::Deployment => "the Deployment",
            Self::Helm => "the Helm values",
            Self::Cluster => "the Cluster",
            Self::HostedCluster => "the HostedCluster",
        }
    }
}
