//! All that is known of one cluster, and the choice of which payload to judge.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use super::autoscaler::{Autoscaler, Setting, WhyUnused};
use super::configmap::{ConfigMap, Form};
use super::manifests::{ClusterManifests, Platform, Scaler};
use super::node_group::{ListedGroup, NodeGroup};
use super::pod::Pod;
use super::priorities::{FlawKind, Payload, Priorities};
use super::unchecked::UncheckedFile;
use crate::generate;
use crate::generate::PatternStyle;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::prose;
use crate::text::source::{Located, Source};

static NO_TIERS: Priorities = Priorities {
    tiers: BTreeMap::new(),
};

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

/// A payload to judge, and the autoscaler that would read it.
pub struct PriorityConfig<'a> {
    pub origin: Origin,
    /// Which copy it is, for the user.
    pub label: String,
    pub configmap: Option<&'a ConfigMap>,
    pub autoscaler: &'a Autoscaler,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Live,
    Input,
    /// What kops would write, or our copy of that under `--style kops`.
    Kops,
    Ours,
    /// There is no payload, and only the manifests or the settings to judge.
    Nothing,
}

impl<'a> PriorityConfig<'a> {
    pub fn without_payload(label: String, autoscaler: &'a Autoscaler) -> Self {
        Self {
            origin: Origin::Nothing,
            label,
            configmap: None,
            autoscaler,
            payload: Payload::default(),
        }
    }

    /// The tiers that the autoscaler has: none, unless the payload loads.
    pub fn loaded(&self) -> &Priorities {
        if self.payload.loads() {
            &self.payload.priorities
        } else {
            &NO_TIERS
        }
    }

    /// The tiers that decide: none either, if another expander does.
    pub fn deciding(&self) -> &Priorities {
        if self.why_unused().is_some() {
            &NO_TIERS
        } else {
            self.loaded()
        }
    }

    pub fn priorities_count(&self) -> bool {
        self.payload.loads() && self.why_unused().is_none()
    }

    pub fn why_unused(&self) -> Option<Setting<WhyUnused>> {
        self.autoscaler.why_surely_unused()
    }

    /// Why nothing is scaled up at all.
    pub fn standstill(&self) -> Option<String> {
        let version = self.autoscaler.version();
        match self.why_unused() {
            Some(reason)
                if !matches!(reason.value, WhyUnused::Absent(_) | WhyUnused::NotFirst(_)) =>
            {
                Some(reason.to_string())
            }
            None if !self.payload.loads() && version.stops_without_payload() => {
                Some(format!("{version} needs a payload that loads"))
            }
            _ => None,
        }
    }
}

impl InputConfigMap {
    pub fn subject(&self) -> Result<PriorityConfig<'_>> {
        let Self {
            configmap,
            autoscaler,
            ..
        } = self;
        let form = match configmap.form {
            Form::Object(_) => "ConfigMap",
            Form::Bare => "payload",
            Form::HelmValues(_) => "Helm values",
        };
        let label = format!("the {form} in {}", configmap.place.source.name);
        let payload = configmap
            .load(autoscaler.version())?
            .with_placeholders_as_flaws();
        Ok(PriorityConfig {
            origin: Origin::Input,
            label,
            configmap: Some(configmap),
            autoscaler,
            payload,
        })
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

    /// What the cluster really gets; `None` if the input has nothing that would make a payload.
    pub fn in_effect(&self) -> Result<Option<PriorityConfig<'_>>> {
        if let Some(live) = &self.live {
            return self.live_subject(live).map(Some);
        }
        if let Some(subject) = self
            .kops_writes()
            .then(|| self.generated(PatternStyle::Kops))
            .transpose()?
            .flatten()
        {
            return Ok(Some(subject));
        }
        self.only_configmap().map_or_else(
            || self.generated(self.style),
            |written| written.subject().map(Some),
        )
    }

    /// Says so if `subject` is our rendering only because the ConfigMaps in the input disagree.
    pub fn note_on_choice(&self, subject: &PriorityConfig) -> Option<Diagnostic> {
        (subject.origin == Origin::Ours && !self.configmaps.is_empty()).then(|| {
            Diagnostic::note(format!(
                "the ConfigMaps at {} differ, so we assume that the cluster gets what its manifests render to",
                self.places()
            ))
        })
    }

    /// What `render` writes.
    pub fn rendered(&self) -> Result<PriorityConfig<'_>> {
        self.require_manifests()?;
        self.generated(self.style)?
            .ok_or_else(|| self.nothing_to("render"))
    }

    pub fn rendered_by_kops(&self) -> Result<PriorityConfig<'_>> {
        self.generated(PatternStyle::Kops)?
            .ok_or_else(|| self.nothing_to("render"))
    }

    pub fn require_manifests(&self) -> Result<&ClusterManifests> {
        self.manifests.as_ref().ok_or_else(|| {
            Diagnostic::error("nothing to render: the input has no kops or HyperShift manifest")
                .help("give the files of the Cluster and its InstanceGroups")
        })
    }

    /// What `diff` wants the cluster to have.
    pub fn desired(&self) -> Result<PriorityConfig<'_>> {
        if self.manifests_set_priorities() || self.configmaps.is_empty() {
            return self
                .generated(self.style)?
                .ok_or_else(|| self.nothing_to("compare"));
        }
        self.only_configmap()
            .ok_or_else(|| self.nothing_to("compare"))?
            .subject()
    }

    pub fn live_subject<'a>(&'a self, live: &'a Live) -> Result<PriorityConfig<'a>> {
        let payload = match &live.configmap {
            Some(configmap) => configmap.load(self.autoscaler.version())?,
            None => Payload::absent(FlawKind::NoConfigMap, None),
        };
        let label = format!("the live copy from {}", live.from);
        Ok(PriorityConfig {
            origin: Origin::Live,
            label,
            configmap: live.configmap.as_ref(),
            autoscaler: &self.autoscaler,
            payload,
        })
    }

    fn generated(&self, style: PatternStyle) -> Result<Option<PriorityConfig<'_>>> {
        let Some(fleet) = &self.manifests else {
            return Ok(None);
        };
        let (origin, author) = if style == PatternStyle::Kops {
            (Origin::Kops, "kops's own")
        } else {
            (Origin::Ours, "our")
        };
        let label = format!("{author} rendering of {}", fleet.name);
        let payload = generate::generate(fleet, style, self.autoscaler.version())?;
        Ok(payload.map(|payload| PriorityConfig {
            origin,
            label,
            configmap: None,
            autoscaler: &self.autoscaler,
            payload,
        }))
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

    fn places(&self) -> String {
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
                format!("the input has several ConfigMaps, at {}", self.places()),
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
