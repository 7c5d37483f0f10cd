//! The plan: which manifests and resources each cluster has, and which settings apply to it.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::decisions::Decision;
use super::resource::Resource;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::PatternStyle;
use crate::model::configmap::ConfigMap;
use crate::model::kops_version::KopsVersion;
use crate::model::manifests::ClusterManifests;
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::Source;

/// Everything that the loader needs.
#[derive(Default)]
pub struct Plan {
    /// Sorted by name.
    pub(crate) clusters: Vec<ClusterPlan>,
    /// The files that could not be assigned to a cluster.
    pub(crate) unassigned: ClusterPlan,
    /// The files that name a cluster whose manifests are not in the input.
    pub(crate) foreign: ClusterPlan,
    /// The files that were read as part of a kustomization or a Helm release.
    pub(crate) consumed: BTreeSet<PathBuf>,
    pub(crate) decisions: Vec<Decision>,
    /// The warnings that are not about any one cluster.
    pub(crate) warnings: Vec<Diagnostic>,
}

/// One cluster's part of a plan.
#[derive(Default)]
pub(crate) struct ClusterPlan {
    pub name: Option<String>,
    /// The name that the manifests give the cluster, with the namespace of a hosted cluster.
    pub full_name: String,
    /// An error here stops the cluster.
    pub manifests: Option<Result<ClusterManifests>>,
    pub manifest_files: Vec<Arc<Source>>,
    pub resources: Vec<Rc<Resource>>,
    /// The payloads that other clusters get too.
    pub shared_payloads: BTreeSet<PayloadId>,
    /// The files that could not be checked, apart from those in `resources`.
    pub unchecked_files: Vec<UncheckedFile>,
    pub notices: Vec<Diagnostic>,
    pub settings: Settings,
}

/// What the command line and the project file set for a cluster.
#[derive(Clone, Default)]
pub(crate) struct Settings {
    /// These take precedence over the autoscaler's settings in every file.
    pub autoscaler: Autoscaler,
    pub kops_version: Option<KopsVersion>,
    pub style: PatternStyle,
    /// The key of the cluster's entry in the project file.
    pub project_entry: Option<String>,
    /// Whether the entry, rather than the command line, says which files to read.
    pub has_listed_files: bool,
    /// The absolute path of the entry's `output`.
    pub output: Option<PathBuf>,
}

/// Identifies a payload by the file and the offset at which it is defined.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct PayloadId {
    file: PathBuf,
    offset: usize,
}

/// The name that a cluster's manifests give it.
#[derive(Clone)]
pub(crate) struct ClusterId {
    pub name: String,
    /// Includes the namespace of a hosted cluster, if that is known.
    pub full_name: String,
}

impl Plan {
    /// Records which payloads more than one cluster gets. This has to happen before clusters are
    /// selected, so that a cluster's findings do not depend on the selection.
    pub(crate) fn mark_shared_payloads(&mut self) {
        let mut users: HashMap<PayloadId, BTreeSet<String>> = HashMap::new();
        for cluster in &self.clusters {
            for payload in cluster.payloads() {
                let names = users.entry(payload).or_default();
                names.insert(cluster.full_name.clone());
            }
        }
        for cluster in &mut self.clusters {
            cluster.shared_payloads = cluster
                .payloads()
                .filter(|payload| users[payload].len() > 1)
                .collect();
        }
    }
}

impl ClusterPlan {
    /// Creates the plan of a cluster that cannot be loaded.
    pub(crate) fn failed(name: &str, error: Diagnostic) -> Self {
        Self {
            name: Some(name.to_owned()),
            manifests: Some(Err(error)),
            ..Self::default()
        }
    }

    pub(crate) fn id(&self) -> Option<ClusterId> {
        let name = self.name.clone()?;
        // Without manifests, the name is all that is known.
        if self.full_name.is_empty() {
            return Some(ClusterId::named(&name));
        }
        Some(ClusterId {
            name,
            full_name: self.full_name.clone(),
        })
    }

    /// Returns whether `--cluster NAME` selects this cluster.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name.as_deref() == Some(name) || self.full_name == name
    }

    pub(crate) fn valid_manifests(&self) -> Option<&ClusterManifests> {
        self.manifests.as_ref()?.as_ref().ok()
    }

    /// Returns whether neither kops nor any of the resources installs an autoscaler.
    pub(super) fn needs_autoscaler(&self) -> bool {
        let has_addon = self
            .valid_manifests()
            .and_then(|manifests| manifests.autoscaler.enabled.as_ref())
            .is_some_and(|enabled| enabled.value);
        let mut resources = self.resources.iter();
        !has_addon && resources.all(|resource| resource.autoscaler.is_none())
    }

    /// Returns whether neither the manifests nor any of the resources provide priorities.
    pub(super) fn needs_configmap(&self) -> bool {
        let is_in_manifests = self.valid_manifests().is_some_and(|manifests| {
            manifests.sets_priorities() || manifests.kops_writes_configmap().is_some()
        });
        let mut resources = self.resources.iter();
        !is_in_manifests && resources.all(|resource| resource.configmap.is_none())
    }

    /// Returns whether there is nothing to check or to report. Autoscalers do not count, because
    /// one that belongs to none of the input's clusters is of no interest.
    pub(crate) fn is_empty(&self) -> bool {
        let mut resources = self.resources.iter();
        resources.all(|resource| resource.configmap.is_none() && resource.unchecked.is_none())
            && self.unchecked_files.is_empty()
            && self.notices.is_empty()
    }

    pub(super) fn is_shared(&self, configmap: &ConfigMap) -> bool {
        PayloadId::of(configmap).is_some_and(|payload| self.shared_payloads.contains(&payload))
    }

    fn payloads(&self) -> impl Iterator<Item = PayloadId> {
        self.resources
            .iter()
            .filter_map(|resource| PayloadId::of(resource.configmap.as_ref()?))
    }
}

impl PayloadId {
    fn of(configmap: &ConfigMap) -> Option<Self> {
        // An overlay can replace the data of its base, so the object's own place would not do.
        let place = &configmap.data.first()?.key.place;
        Some(Self {
            file: place.source.path()?.to_owned(),
            offset: place.span.start(),
        })
    }
}

impl ClusterId {
    /// Parses `NAME` or `NAMESPACE/NAME`.
    pub(crate) fn named(full_name: &str) -> Self {
        let name = full_name
            .rsplit_once('/')
            .map_or(full_name, |(_, name)| name);
        Self {
            name: name.to_owned(),
            full_name: full_name.to_owned(),
        }
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.full_name == name
    }

    /// Returns whether both name one cluster. Namespaces are compared only if both have one.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.is_called(&other.full_name) || other.is_called(&self.full_name)
    }
}
