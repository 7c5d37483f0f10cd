//! The ConfigMaps of one cluster, each with the settings of the autoscaler that it is for.

use super::nearest::Nearest;
use super::{helm, releases};
use crate::formats::contents::Contents;
use crate::formats::deployment::Deployment;
use crate::formats::helm::Values;
use crate::formats::terraform;
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::Written;
use crate::model::configmap::ConfigMap;
use crate::model::fleet::Fleet;
use crate::model::gap::Gap;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Located, Place};

/// All that is not a manifest.
#[derive(Default)]
pub(super) struct Configuration {
    pub configmaps: Vec<ConfigMap>,
    pub settings: Vec<Settings>,
    /// Settings that other clusters have an equal claim to.
    pub common: Vec<Settings>,
}

#[derive(Clone)]
pub(super) enum Settings {
    Deployment(Box<Deployment>),
    /// All the values of a release, and its namespace.
    Release(Box<Values>, Option<Located<String>>),
    /// A values file that no release lists.
    Values(Box<Values>),
}

pub(super) struct Installed {
    /// For what is not in `written`: the live copy and the rendering.
    pub autoscaler: Autoscaler,
    pub written: Vec<Written>,
    pub gaps: Vec<Gap>,
    pub caveats: Vec<Diagnostic>,
}

impl Settings {
    fn values(&self) -> Option<&Values> {
        match self {
            Self::Deployment(_) => None,
            Self::Release(values, _) | Self::Values(values) => Some(values),
        }
    }

    pub fn place(&self) -> &Place {
        match self {
            Self::Deployment(deployment) => &deployment.place,
            Self::Release(values, _) | Self::Values(values) => &values.place,
        }
    }

    pub fn cluster_name(&self) -> Option<&str> {
        match self {
            Self::Deployment(deployment) => deployment.cluster_name.as_deref(),
            Self::Release(values, _) | Self::Values(values) => values.cluster_name.as_deref(),
        }
    }

    pub fn payload(&self) -> Option<&str> {
        self.values().filter(|values| values.has_priorities())?.payload()
    }
}

impl Configuration {
    /// Of all files, with each release's values files taken into it.
    pub fn of(files: Vec<Contents>) -> Self {
        let (releases, listed) = releases::with_values(&files);
        let settings = releases.into_iter().map(|(values, namespace)| Settings::Release(values.into(), namespace));
        let mut all = Self { settings: settings.collect(), ..Self::default() };
        for file in files {
            let is_listed = file.source.path().is_some_and(|path| listed.contains(path));
            all.configmaps.extend(file.configmaps);
            all.settings.extend(file.deployments.into_iter().map(|deployment| Settings::Deployment(deployment.into())));
            all.settings
                .extend(file.values.into_iter().filter(|_| !is_listed).map(|values| Settings::Values(values.into())));
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.configmaps.is_empty() && self.settings.is_empty()
    }

    pub fn absorb(&mut self, other: Self) {
        self.configmaps.extend(other.configmaps);
        self.settings.extend(other.settings);
    }
}

/// Settings, each from one Deployment or one release.
#[derive(Default)]
struct Candidates(Vec<(Place, Autoscaler)>);

pub(super) fn install(configuration: Configuration, fleet: Option<&Fleet>, flags: &Autoscaler) -> Installed {
    let Configuration { configmaps, mut settings, mut common } = configuration;
    // Settings that are no more this cluster's than another's do not overrule the autoscaler that it runs itself.
    if fleet.is_some_and(|fleet| fleet.autoscaler.runs.as_ref().is_some_and(|runs| runs.value)) {
        common.clear();
    }
    let (common_values, others): (Vec<Settings>, Vec<Settings>) =
        common.into_iter().partition(|own| matches!(own, Settings::Values(_)));
    if settings.is_empty() {
        settings = others;
    }
    let (mut deployments, mut releases, mut files) = (Candidates::default(), Vec::new(), Vec::new());
    for own in settings {
        match own {
            Settings::Deployment(deployment) => deployments.0.push((deployment.place, deployment.autoscaler)),
            Settings::Release(values, namespace) => releases.push((*values, namespace)),
            Settings::Values(values) => files.push(*values),
        }
    }
    let common_values = helm::merged(common_values.iter().filter_map(Settings::values));
    releases.extend(helm::layered(files, common_values).into_iter().map(|values| (values, None)));

    let (mut gaps, mut charts) = (Vec::new(), Candidates::default());
    let mut copies: Vec<(ConfigMap, Option<Autoscaler>)> =
        configmaps.into_iter().map(|configmap| (configmap, None)).collect();
    for (values, namespace) in releases {
        match values.install(namespace) {
            Ok((autoscaler, configmap)) => {
                copies.extend(configmap.map(|configmap| (configmap, Some(autoscaler.clone()))));
                charts.0.push((values.place, autoscaler));
            }
            Err(error) => gaps.push(terraform::gap(&values.place.source, error)),
        }
    }

    let mut caveats = Vec::new();
    let ends = fleet.map_or_else(|| flags.clone(), |fleet| flags.merged(&fleet.autoscaler));
    let places: Vec<&Place> = copies.iter().map(|(configmap, _)| &configmap.place).collect();
    let [of_deployments, of_charts] =
        [&deployments, &charts].map(|candidates| candidates.for_each(&places, fleet.is_some(), &mut caveats));
    let written = copies.into_iter().zip(of_deployments.into_iter().zip(of_charts)).map(
        |((configmap, own), (deployment, chart))| {
            let autoscaler =
                deployment.into_iter().chain(own.as_ref().or(chart)).fold(ends.clone(), |all, next| all.merged(next));
            Written { configmap, autoscaler }
        },
    );
    let written: Vec<Written> = written.collect();
    let autoscaler = match written.first() {
        Some(first) => first.autoscaler.clone(),
        None => [&deployments, &charts]
            .iter()
            .filter_map(|all| Candidates::worst(all.0.iter().collect(), &mut caveats))
            .fold(ends, |all, next| all.merged(next)),
    };
    caveats.dedup();
    Installed { autoscaler, written, gaps, caveats }
}

impl Candidates {
    /// The nearest for each ConfigMap. Without manifests, these may be of many clusters, and then one
    /// is not for a ConfigMap if another ConfigMap is nearer to it.
    fn for_each(
        &self,
        configmaps: &[&Place],
        is_one_cluster: bool,
        caveats: &mut Vec<Diagnostic>,
    ) -> Vec<Option<&Autoscaler>> {
        let own = Nearest::new(self.0.iter().map(|(place, _)| place.source.as_ref()).enumerate());
        let theirs = Nearest::new(
            configmaps.iter().filter(|_| !self.0.is_empty()).map(|place| place.source.as_ref()).enumerate(),
        );
        let choose = |(index, place): (usize, &&Place)| {
            let nearest = own.to(&place.source).iter().map(|&candidate| &self.0[candidate]);
            Self::worst(
                nearest
                    .filter(|(own, _)| is_one_cluster || theirs.to(&own.source).binary_search(&index).is_ok())
                    .collect(),
                caveats,
            )
        };
        configmaps.iter().enumerate().map(choose).collect()
    }

    /// Among equals, one that does not use the priorities, so that doubt never passes for an all-clear.
    fn worst<'a>(equals: Vec<&'a (Place, Autoscaler)>, caveats: &mut Vec<Diagnostic>) -> Option<&'a Autoscaler> {
        let (place, chosen) = equals.iter().min_by_key(|(_, autoscaler)| autoscaler.why_unused().is_none())?;
        if equals
            .iter()
            .any(|(_, other)| other.expanders() != chosen.expanders() || other.namespace() != chosen.namespace())
        {
            let warning = Diagnostic::warning(format!(
                "the input has several autoscalers that differ, so we take the one at {place}"
            ));
            caveats.push(warning.help("leave the others out with --exclude"));
        }
        Some(chosen)
    }
}
