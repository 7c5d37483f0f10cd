//! All that is known of one cluster, and the choice of which payload to judge.

use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::autoscaler::Autoscaler;
use super::configmap::ConfigMap;
use super::manifests::{ClusterManifests, Platform, Scaler};
use super::node_group::{ListedGroup, NodeGroup};
use super::pod::Pod;
use super::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::prose;
use crate::text::source::{Located, Source};

pub struct Cluster {
    /// `None` for files that belong to no cluster with manifests.
    pub name: Option<String>,
    /// The key of its entry in the project file.
    pub entry: Option<String>,
    pub manifests: Option<ClusterManifests>,
    pub autoscaler: Autoscaler,
    /// The ConfigMaps in the input.
    pub configmaps: Vec<InputConfigMap>,
    /// The autoscalers in the input that get none of those ConfigMaps, and where each is.
    pub autoscalers_without_configmap: Vec<Located<Autoscaler>>,
    pub live: Option<Live>,
    pub listed_groups: Vec<ListedGroup>,
    /// The workloads that the user asks about.
    pub pods: Rc<[Pod]>,
    /// The files among the workloads that may make more pods.
    pub unread_workloads: Vec<Arc<Source>>,
    pub style: PatternStyle,
    /// The file that the project file has `render` write, by its absolute path.
    pub output: Option<PathBuf>,
    /// Its files that could not be judged.
    pub unchecked_files: Vec<UncheckedFile>,
    /// What is not read as it is meant, and what we had to assume. Each one's kind tells which.
    pub notices: Vec<Diagnostic>,
}

/// How generated patterns are spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternStyle {
    Auto,
    Anchored,
    Kops,
}

/// A ConfigMap in the input, and the autoscaler that it is for.
pub struct InputConfigMap {
    pub configmap: ConfigMap,
    pub autoscaler: Autoscaler,
    /// Other clusters get it too.
    pub is_shared: bool,
}

/// What the cluster has.
pub struct Live {
    /// `None` if the cluster has none.
    pub configmap: Option<ConfigMap>,
    pub from: LiveSource,
}

#[derive(Clone)]
pub enum LiveSource {
    File(String),
    Context(String),
}

impl fmt::Display for LiveSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(name) => f.write_str(name),
            Self::Context(name) => write!(f, "context {name}"),
        }
    }
}

impl Cluster {
    pub fn node_groups(&self) -> Result<Vec<NodeGroup<'_>>> {
        super::node_group::candidates(self.manifests.as_ref(), &self.listed_groups)
    }

    pub fn kops_writes(&self) -> bool {
        self.manifests
            .as_ref()
            .is_some_and(|fleet| fleet.kops_writes().is_some())
    }

    pub fn manifests_set_priorities(&self) -> bool {
        self.manifests
            .as_ref()
            .is_some_and(ClusterManifests::sets_priorities)
    }

    /// Is a priority set anywhere?
    pub fn has_priorities(&self) -> bool {
        self.manifests_set_priorities()
            || !self.configmaps.is_empty()
            || self
                .live
                .as_ref()
                .is_some_and(|live| live.configmap.is_some())
    }

    /// Is one of its manifests broken, and so missing from `fleet`?
    pub fn has_broken_manifest(&self) -> bool {
        self.unchecked_files
            .iter()
            .any(UncheckedFile::is_broken_manifest)
    }

    pub fn notices_of(&self, kind: Kind) -> impl Iterator<Item = Diagnostic> {
        self.notices
            .iter()
            .filter(move |notice| notice.kind == kind)
            .cloned()
    }

    /// What kops, kubectl or we do not read as it is meant.
    pub fn misread(&self) -> impl Iterator<Item = Diagnostic> {
        let others = [Kind::Assumed, Kind::GuessedNamespace, Kind::LostPriority];
        self.notices
            .iter()
            .filter(move |notice| !others.contains(&notice.kind))
            .cloned()
    }

    /// Adds settings that were learnt after the files were read.
    pub fn merge_settings(&mut self, settings: &Autoscaler) {
        let autoscalers_without_configmap = self
            .autoscalers_without_configmap
            .iter_mut()
            .map(|autoscalers_without_configmap| &mut autoscalers_without_configmap.value);
        for autoscaler in self
            .configmaps
            .iter_mut()
            .map(|written| &mut written.autoscaler)
            .chain(autoscalers_without_configmap)
            .chain([&mut self.autoscaler])
        {
            *autoscaler = autoscaler.merged(settings);
        }
    }

    pub fn require_manifests(&self) -> Result<&ClusterManifests> {
        self.manifests.as_ref().ok_or_else(|| {
            Diagnostic::error("nothing to render: the input has no kops or HyperShift manifest")
                .help("give the files of the Cluster and its InstanceGroups")
        })
    }

    /// Copies with one payload, such as Helm values and the chart's output, count as one.
    pub fn only_configmap(&self) -> Option<&InputConfigMap> {
        let first = self.configmaps.iter().min_by_key(|written| {
            !written
                .configmap
                .is_in_place(written.autoscaler.namespace())
        })?;
        self.configmaps
            .iter()
            .all(|other| other.configmap.text() == first.configmap.text())
            .then_some(first)
    }

    pub fn configmap_places(&self) -> String {
        prose::list(
            self.configmaps
                .iter()
                .map(|written| &written.configmap.place),
            10,
        )
    }

    /// Why there is no payload to work on.
    pub fn nothing_to(&self, verb: &str) -> Diagnostic {
        let (cause, help) = match &self.manifests {
            _ if !self.configmaps.is_empty() => (
                format!(
                    "the input has several ConfigMaps, at {}",
                    self.configmap_places()
                ),
                "give only one of them",
            ),
            None => (
                "the input has no manifest, priority ConfigMap, payload or Helm values".to_owned(),
                "give the files of the Cluster and its InstanceGroups, or the ConfigMap",
            ),
            Some(fleet) => (
                format!(
                    "the autoscaler manages no group of {}",
                    prose::quote(&fleet.name)
                ),
                match fleet.platform() {
                    Platform::Kops if fleet.scaled_by(Scaler::Karpenter).next().is_some() => {
                        "for the groups that Karpenter manages, use `render --format karpenter` and `diff --karpenter`"
                    }
                    Platform::Kops => {
                        "give its InstanceGroups too; one counts if its role is Node, `autoscale` is not false and \
                         Karpenter does not manage it"
                    }
                    Platform::HyperShift => {
                        "give its NodePools too; one counts if it has `spec.autoScaling`"
                    }
                },
            ),
        };
        Diagnostic::error(format!("nothing to {verb}: {cause}")).help(help)
    }
}
