//! Lists the formats that an object in an input file can have.
//!
//! To support another one, add it to [`Format`] and to [`Format::ALL`]. The compiler then asks for
//! its keywords and its scope here, and for the call to its parser in `contents.rs`.

use crate::model::unchecked::Scope;

#[derive(Clone, Copy)]
pub(super) enum Format {
    /// A kops Cluster or InstanceGroup.
    Kops,
    /// A HyperShift HostedCluster or NodePool.
    HyperShift,
    /// The priority ConfigMap.
    ConfigMap,
    /// The autoscaler's Deployment.
    Deployment,
    /// A kustomization file, or Flux's Kustomization object.
    Kustomization,
    /// An Argo CD Application that deploys a directory.
    ArgoDirectory,
    /// Values for the autoscaler's Helm chart.
    HelmValues,
    /// A Flux HelmRelease, an Argo CD Application of a chart, or a helmfile.
    HelmRelease,
    /// Any other object that seems to set the priorities or the expander.
    Mention,
}

impl Format {
    /// The formats in the order in which they are tried on an object.
    pub(super) const ALL: [Self; 9] = [
        Self::Kops,
        Self::HyperShift,
        Self::ConfigMap,
        Self::Deployment,
        Self::Kustomization,
        Self::ArgoDirectory,
        Self::HelmValues,
        Self::HelmRelease,
        Self::Mention,
    ];

    /// Returns the strings of which a file in this format is expected to contain at least one.
    ///
    /// The search is case-sensitive, so some keywords omit their first letter: `riorit` matches
    /// `priorities` as well as `autoscalePriority`.
    pub(super) fn keywords(self) -> &'static [&'static str] {
        match self {
            Self::Kops => &["kops", "InstanceGroup", "riorit"],
            Self::HyperShift => &["hypershift"],
            Self::ConfigMap => &["riorit"],
            Self::Deployment | Self::HelmRelease => &["utoscaler"],
            // A kustomization file is selected by its name, so this only has to match Flux.
            Self::Kustomization => &["toolkit.fluxcd.io"],
            Self::ArgoDirectory => &["argoproj.io"],
            Self::HelmValues => &[
                "riorit",
                "expander",
                "autoDiscovery",
                "autoscalingGroups",
                "provision-time",
                "group-backoff",
                "scan-interval",
                "balance-similar",
            ],
            Self::Mention => &["expander"],
        }
    }

    /// Returns what is left unknown when an object in this format cannot be parsed.
    pub(super) fn scope(self) -> Scope {
        match self {
            Self::Kops | Self::HyperShift => Scope::Manifests,
            Self::ConfigMap
            | Self::Deployment
            | Self::Kustomization
            | Self::ArgoDirectory
            | Self::HelmValues
            | Self::HelmRelease
            | Self::Mention => Scope::Configuration,
        }
    }
}
