//! All that is known of one cluster, and the choice of which payload to judge.

use crate::model::configmap::{ConfigMap, Form};
use crate::model::fleet;
use crate::model::fleet::{Candidate, Fleet, ListedGroup, Platform, Scaler};
use crate::model::generate::PatternStyle;
use crate::model::priorities::{FlawKind, Payload};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::{prose, words};

pub struct Cluster {
    pub fleet: Option<Fleet>,
    /// The hand-written ones.
    pub configmaps: Vec<ConfigMap>,
    pub live: Option<Live>,
    pub listed_groups: Vec<ListedGroup>,
    pub version: Version,
    pub style: PatternStyle,
    pub namespace: String,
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

impl std::fmt::Display for LiveSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::File(name) => f.write_str(name),
            Self::Context(name) => write!(f, "context {name}"),
        }
    }
}

/// A payload to judge.
pub struct Subject<'a> {
    pub origin: Origin,
    /// Which copy it is, for the user.
    pub label: String,
    pub configmap: Option<&'a ConfigMap>,
    pub payload: Payload,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Live,
    Input,
    /// What kops would write, or our copy of that under `--style kops`.
    Kops,
    Ours,
}

impl Subject<'_> {
    /// Who wins cannot be told from a payload that is partly unknown.
    pub fn refuse_template(&self) -> Result<()> {
        self.payload
            .placeholder()
            .and_then(|flaw| flaw.place.clone())
            .map_or(Ok(()), |place| Err(words::unrendered(place)))
    }
}

impl Cluster {
    pub fn groups(&self) -> Result<Vec<Candidate<'_>>> {
        fleet::candidates(self.fleet.as_ref(), &self.listed_groups)
    }

    pub fn kops_writes(&self) -> bool {
        self.fleet.as_ref().is_some_and(|fleet| fleet.autoscaler.kops_writes.is_some())
    }

    /// What the cluster really gets; `None` if the input has nothing that would make a payload.
    pub fn in_effect(&self, warnings: &mut Vec<Diagnostic>) -> Result<Option<Subject<'_>>> {
        if let Some(live) = &self.live {
            return self.live_subject(live).map(Some);
        }
        if let Some(subject) = self.kops_writes().then(|| self.generated(PatternStyle::Kops)).transpose()?.flatten() {
            return Ok(Some(subject));
        }
        if let Some(configmap) = self.sole_configmap() {
            return self.written(configmap).map(Some);
        }
        let ours = self.generated(self.style)?;
        if ours.is_some() && !self.configmaps.is_empty() {
            warnings.push(Diagnostic::note(format!(
                "the input has several ConfigMaps, so we take the manifests for what the cluster gets: {}",
                self.places()
            )));
        }
        Ok(ours)
    }

    /// What `render` writes.
    pub fn rendered(&self) -> Result<Subject<'_>> {
        self.fleet_to_render()?;
        self.generated(self.style)?.ok_or_else(|| self.nothing_to("render"))
    }

    pub fn fleet_to_render(&self) -> Result<&Fleet> {
        self.fleet.as_ref().ok_or_else(|| {
            Diagnostic::error("nothing to render: the input has no kops or HyperShift manifest")
                .help("give the files of the Cluster and its InstanceGroups")
        })
    }

    /// What `diff` wants the cluster to have.
    pub fn desired(&self) -> Result<Subject<'_>> {
        match self.sole_configmap().filter(|_| self.fleet.is_none()) {
            Some(configmap) => self.written(configmap),
            None => self.generated(self.style)?.ok_or_else(|| self.nothing_to("compare")),
        }
    }

    pub fn written<'a>(&self, configmap: &'a ConfigMap) -> Result<Subject<'a>> {
        let form = match configmap.form {
            Form::Object(_) => "ConfigMap",
            Form::Bare => "payload",
            Form::HelmValues(_) => "Helm values",
        };
        let label = format!("the {form} in {}", configmap.place.source.name);
        Ok(Subject {
            origin: Origin::Input,
            label,
            configmap: Some(configmap),
            payload: configmap.load(self.version)?.with_placeholders_as_flaws(),
        })
    }

    pub fn live_subject<'a>(&self, live: &'a Live) -> Result<Subject<'a>> {
        let payload = match &live.configmap {
            Some(configmap) => configmap.load(self.version)?,
            None => Payload::absent(FlawKind::NoConfigMap, None),
        };
        Ok(Subject {
            origin: Origin::Live,
            label: format!("the live copy from {}", live.from),
            configmap: live.configmap.as_ref(),
            payload,
        })
    }

    fn generated(&self, style: PatternStyle) -> Result<Option<Subject<'_>>> {
        let Some(fleet) = &self.fleet else { return Ok(None) };
        let (origin, author) =
            if style == PatternStyle::Kops { (Origin::Kops, "kops's own") } else { (Origin::Ours, "our") };
        let label = format!("{author} rendering of {}", fleet.name);
        Ok(super::generate::generate(fleet, style, self.version)?.map(|payload| Subject {
            origin,
            label,
            configmap: None,
            payload,
        }))
    }

    /// Copies with one payload, such as Helm values and the chart's output, count as one.
    fn sole_configmap(&self) -> Option<&ConfigMap> {
        let first = self.configmaps.iter().min_by_key(|configmap| !configmap.is_in_place(&self.namespace))?;
        self.configmaps.iter().all(|other| other.text() == first.text()).then_some(first)
    }

    fn places(&self) -> String {
        prose::list(self.configmaps.iter().map(|configmap| &configmap.place), 10)
    }

    /// Why there is no payload to work on.
    pub fn nothing_to(&self, verb: &str) -> Diagnostic {
        let (cause, help) = match &self.fleet {
            None if self.configmaps.is_empty() => (
                "the input has no manifest, priority ConfigMap, payload or Helm values".to_owned(),
                "give the files of the Cluster and its InstanceGroups, or the ConfigMap",
            ),
            None => (format!("the input has several ConfigMaps, at {}", self.places()), "give only one of them"),
            Some(fleet) => (
                format!("the autoscaler manages no group of {}", prose::quote(&fleet.name)),
                match fleet.platform {
                    Platform::Kops if fleet.scaled_by(Scaler::Karpenter).next().is_some() => {
                        "for the groups that Karpenter manages, use `render --format karpenter` and `diff --karpenter`"
                    }
                    Platform::Kops => {
                        "give its InstanceGroups too; one counts if its role is Node, `autoscale` is not false and Karpenter does not manage it"
                    }
                    Platform::HyperShift => "give its NodePools too; one counts if it has `spec.autoScaling`",
                },
            ),
        };
        Diagnostic::error(format!("nothing to {verb}: {cause}")).help(help)
    }
}
