//! Which autoscaler reads which ConfigMap, among the parts of one cluster.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use super::nearest::Nearest;
use super::parts::Resource;

/// A ConfigMap is tried with at most this many autoscalers that are equally near and differ.
const MAX_VARIANTS: usize = 20;

/// At least one of these is there. A chart may be its own ConfigMap.
#[derive(Clone, Copy, Default)]
pub(crate) struct Installation<'a> {
    pub configmap: Option<&'a Rc<Resource>>,
    pub deployment: Option<&'a Rc<Resource>>,
    pub chart: Option<&'a Rc<Resource>>,
}

/// What becomes of autoscalers that act alike.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alike {
    First,
    Each,
}

/// Each ConfigMap with each of the nearest autoscalers, and then the autoscalers that get none.
pub(crate) fn pair(
    parts: &[Rc<Resource>],
    is_one_cluster: bool,
    alike: Alike,
) -> Vec<Installation<'_>> {
    let configmaps: Vec<&Rc<Resource>> = parts
        .iter()
        .filter(|part| part.configmap.is_some())
        .collect();
    let (charts, deployments): (Vec<&Rc<Resource>>, Vec<&Rc<Resource>>) = parts
        .iter()
        .filter(|part| part.autoscaler.is_some())
        .partition(|part| part.is_chart());
    let mut served = HashSet::new();
    let [of_deployments, of_charts] = [&deployments, &charts]
        .map(|autoscalers| nearest(&configmaps, autoscalers, is_one_cluster, alike, &mut served));
    let mut all = Vec::new();
    for ((&configmap, deployments), charts) in configmaps.iter().zip(of_deployments).zip(of_charts)
    {
        let charts = if configmap.is_chart() {
            vec![Some(configmap)]
        } else {
            charts
        };
        for deployment in deployments {
            all.extend(charts.iter().map(|&chart| Installation {
                configmap: Some(configmap),
                deployment,
                chart,
            }));
        }
    }
    let is_left =
        |part: &&Rc<Resource>| part.configmap.is_none() && !served.contains(&Rc::as_ptr(part));
    // A Deployment beside Helm values is what the chart makes of them.
    let chart = charts.into_iter().filter(is_left);
    match (
        &Vec::from_iter(deployments.into_iter().filter(is_left))[..],
        &Vec::from_iter(chart)[..],
    ) {
        (&[deployment], &[chart]) => all.push(Installation {
            configmap: None,
            deployment: Some(deployment),
            chart: Some(chart),
        }),
        (deployments, charts) => {
            all.extend(deployments.iter().map(|&part| Installation {
                deployment: Some(part),
                ..Installation::default()
            }));
            all.extend(charts.iter().map(|&part| Installation {
                chart: Some(part),
                ..Installation::default()
            }));
        }
    }
    all
}

/// For each ConfigMap, the nearest autoscalers that differ, or `None`. Without manifests these may be of many
/// clusters, and then an autoscaler is not for a ConfigMap if another is nearer to it.
fn nearest<'a>(
    configmaps: &[&'a Rc<Resource>],
    autoscalers: &[&'a Rc<Resource>],
    is_one_cluster: bool,
    alike: Alike,
    served: &mut HashSet<*const Resource>,
) -> Vec<Vec<Option<&'a Rc<Resource>>>> {
    let index = |parts: &[&Rc<Resource>]| {
        Nearest::new(
            parts
                .iter()
                .map(|part| part.anchors[0].as_ref())
                .enumerate(),
        )
    };
    let (of_autoscalers, of_configmaps) = (
        index(autoscalers),
        index(if autoscalers.is_empty() {
            &[]
        } else {
            configmaps
        }),
    );
    let mut by_directory: HashMap<&Path, Vec<Option<&Rc<Resource>>>> = HashMap::new();
    let choose = |configmap: &&'a Rc<Resource>| {
        let Some((near, directory)) = of_autoscalers.around(&configmap.anchors[0]) else {
            return vec![None];
        };
        let variants = by_directory.entry(directory).or_insert_with(|| {
            let is_free = |part: &&Rc<Resource>| {
                is_one_cluster
                    || of_configmaps
                        .around(&part.anchors[0])
                        .is_some_and(|(_, shared)| shared == directory)
            };
            let free: Vec<&Rc<Resource>> = near
                .iter()
                .map(|&index| autoscalers[index])
                .filter(is_free)
                .collect();
            served.extend(free.iter().map(|part| Rc::as_ptr(part)));
            let mut seen = HashSet::new();
            let mut variants: Vec<&Rc<Resource>> = free
                .into_iter()
                .filter(|part| {
                    alike == Alike::Each
                        || seen.insert(
                            part.autoscaler
                                .as_ref()
                                .map(|settings| settings.value.behavior_key()),
                        )
                })
                .collect();
            variants.sort_by_key(|part| {
                part.autoscaler
                    .as_ref()
                    .map(|settings| settings.value.why_unused().is_none())
            });
            variants.into_iter().take(MAX_VARIANTS).map(Some).collect()
        });
        if variants.is_empty() {
            vec![None]
        } else {
            variants.clone()
        }
    };
    configmaps.iter().map(choose).collect()
}
