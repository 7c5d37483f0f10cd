//! Defines the pieces of configuration that are applied to a cluster, possibly through an overlay.

use super::deployment::Deployment;
use super::helm::Release;
use crate::model::configmap::ConfigMap;

/// A piece of configuration, as it is written before any overlay has changed it.
#[derive(Clone)]
pub(crate) enum ConfigItem {
    ConfigMap(ConfigMap),
    Deployment(Box<Deployment>),
    Release(Release),
}

impl ConfigItem {
    /// Returns false for a release that may turn out to be of some other chart.
    pub(in crate::formats) fn is_known_to_be_relevant(&self) -> bool {
        match self {
            Self::ConfigMap(_) | Self::Deployment(_) => true,
            Self::Release(release) => release.is_known_autoscaler,
        }
    }
}
