//! Works out which autoscaler reads which ConfigMap, among the resources of one cluster.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::nearest::Nearest;
use super::resource::Resource;
use crate::model::autoscaler::Autoscaler;
use crate::text::source::Located;

/// A ConfigMap is checked with at most this many autoscalers that are equally near and differ.
const MAX_VARIANTS: usize = 20;

/// A ConfigMap with the resources that configure its autoscaler. At least one field is set. Helm
/// values can be both the chart and the ConfigMap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Installation<'a> {
    pub configmap: Option<&'a Resource>,
    pub deployment: Option<&'a Resource>,
    pub chart: Option<&'a Resource>,
}

/// Which to keep of several autoscalers that behave alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alike {
    First,
    Each,
}

/// The result of matching ConfigMaps with the autoscalers of one kind.
struct Matches<'a> {
    /// For each ConfigMap, its autoscalers.
    by_configmap: Vec<Vec<&'a Resource>>,
    /// The autoscalers that have no ConfigMap.
    unmatched: Vec<&'a Resource>,
}

impl Installation<'_> {
    /// Returns the layers of the autoscaler's settings.
    pub(super) fn autoscalers(&self) -> impl Iterator<Item = &Located<Autoscaler>> {
        let resources = self.deployment.into_iter().chain(self.chart);
        resources.filter_map(|resource| resource.autoscaler.as_ref())
    }
}

/// Pairs each ConfigMap with each of its nearest autoscalers. The autoscalers that get no ConfigMap
/// come last.
pub(crate) fn pair(
    resources: &[Rc<Resource>],
    is_one_cluster: bool,
    alike: Alike,
) -> Vec<Installation<'_>> {
    let resources = resources.iter().map(Rc::as_ref);
    let configmaps: Vec<&Resource> = resources
        .clone()
        .filter(|resource| resource.configmap.is_some())
        .collect();
    let (charts, deployments): (Vec<&Resource>, Vec<&Resource>) = resources
        .filter(|resource| resource.autoscaler.is_some())
        .partition(|resource| resource.is_chart());
    let deployments = match_nearest(&configmaps, &deployments, is_one_cluster, alike);
    let charts = match_nearest(&configmaps, &charts, is_one_cluster, alike);

    let mut installations = Vec::new();
    for (index, &configmap) in configmaps.iter().enumerate() {
        let own_charts = if configmap.is_chart() {
            vec![Some(configmap)]
        } else {
            each_or_none(&charts.by_configmap[index])
        };
        for deployment in each_or_none(&deployments.by_configmap[index]) {
            installations.extend(own_charts.iter().map(|&chart| Installation {
                configmap: Some(configmap),
                deployment,
                chart,
            }));
        }
    }
    installations.extend(without_configmap(&deployments.unmatched, &charts.unmatched));
    installations
}

fn each_or_none<'a>(resources: &[&'a Resource]) -> Vec<Option<&'a Resource>> {
    if resources.is_empty() {
        return vec![None];
    }
    resources.iter().copied().map(Some).collect()
}

fn without_configmap<'a>(
    deployments: &[&'a Resource],
    charts: &[&'a Resource],
) -> Vec<Installation<'a>> {
    // A lone Deployment beside one set of Helm values is the chart's output for those values.
    if let (&[deployment], &[chart]) = (deployments, charts) {
        return vec![Installation {
            configmap: None,
            deployment: Some(deployment),
            chart: Some(chart),
        }];
    }
    let deployments = deployments.iter().map(|&deployment| Installation {
        deployment: Some(deployment),
        ..Installation::default()
    });
    let charts = charts.iter().map(|&chart| Installation {
        chart: Some(chart),
        ..Installation::default()
    });
    deployments.chain(charts).collect()
}

/// Matches each ConfigMap with its nearest autoscalers. Without manifests, the resources may be of
/// several clusters, so an autoscaler is then matched only with the ConfigMaps nearest to it.
fn match_nearest<'a>(
    configmaps: &[&'a Resource],
    autoscalers: &[&'a Resource],
    is_one_cluster: bool,
    alike: Alike,
) -> Matches<'a> {
    let autoscaler_index = index_by_file(autoscalers);
    let configmap_index = index_by_file(configmaps);
    let mut is_matched = vec![false; autoscalers.len()];
    // The ConfigMaps that meet their autoscalers in one directory all get the same ones.
    let mut by_directory: HashMap<&Path, Vec<&Resource>> = HashMap::new();

    let mut by_configmap = Vec::new();
    for configmap in configmaps {
        let Some((nearest, directory)) = autoscaler_index.around(&configmap.anchors[0]) else {
            by_configmap.push(Vec::new());
            continue;
        };
        let variants = by_directory.entry(directory).or_insert_with(|| {
            let mut candidates = Vec::new();
            for &index in nearest.iter() {
                let own_directory = configmap_index.around(&autoscalers[index].anchors[0]);
                if is_one_cluster || own_directory.is_some_and(|(_, own)| own == directory) {
                    is_matched[index] = true;
                    candidates.push(autoscalers[index]);
                }
            }
            distinct_variants(candidates, alike)
        });
        by_configmap.push(variants.clone());
    }

    let mut unmatched = Vec::new();
    for (&autoscaler, is_matched) in autoscalers.iter().zip(is_matched) {
        if !is_matched && autoscaler.configmap.is_none() {
            unmatched.push(autoscaler);
        }
    }
    Matches {
        by_configmap,
        unmatched,
    }
}

fn index_by_file(resources: &[&Resource]) -> Nearest {
    let files = resources.iter().map(|resource| &*resource.anchors[0]);
    Nearest::new(files.enumerate())
}

/// Returns the autoscalers that are worth checking. Those that do not use the priorities come
/// first, so that the limit never hides one.
fn distinct_variants(mut autoscalers: Vec<&Resource>, alike: Alike) -> Vec<&Resource> {
    if alike == Alike::First {
        let mut seen = HashSet::new();
        autoscalers
            .retain(|resource| seen.insert(settings(resource).map(Autoscaler::behavior_key)));
    }
    autoscalers.sort_by_key(|resource| {
        settings(resource).is_some_and(|autoscaler| autoscaler.why_unused().is_none())
    });
    autoscalers.truncate(MAX_VARIANTS);
    autoscalers
}

fn settings(resource: &Resource) -> Option<&Autoscaler> {
    Some(&resource.autoscaler.as_ref()?.value)
}
