//! The kinds of pod. A group competes only with those that the same pods fit.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::iter;

use crate::model::autoscaler::Autoscaler;
use crate::model::fit::{Fits, Host};
use crate::model::node_group::NodeGroup;
use crate::model::nodes::{Market, Taint};
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;
use crate::text::prose;
use crate::text::prose::quote;

/// What some pods ask for. It means the same in any cluster, so `review` can try it on both sides.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum PodClass {
    /// They tolerate nothing and select nothing.
    Ordinary,
    /// They need the groups with one set of taints.
    Taints(BTreeSet<Taint>),
    Architecture(&'static str),
    Zone(String),
    /// Among the groups with one set of taints, which may be empty, they need a label: its key and its value.
    Pool(BTreeSet<Taint>, String, String),
    /// The workload at this position among the given ones, and its name.
    Given(usize, String),
    /// Those others, once the On-Demand groups that rank above Spot are full. Each has its id and its name.
    OnceFull(Box<PodClass>, BTreeMap<String, String>),
}

/// Pods that fit the same groups.
pub struct PodKind<'a> {
    pub demand: PodClass,
    /// Those that the autoscaler takes them to fit, as indices into the ranking's groups, best first.
    pub groups: Vec<usize>,
    /// Those of them whose new nodes may not take the pods after all. Sorted.
    pub unsure: Vec<usize>,
    /// For a given workload, how it fits each group where that is not plainly so.
    pub fits: Vec<(usize, Fits<'a>)>,
}

impl PodClass {
    pub fn name(&self) -> String {
        match self {
            Self::Ordinary => "ordinary".to_owned(),
            Self::Taints(taints) => taints
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
                .join(","),
            Self::Architecture(name) => (*name).to_owned(),
            Self::Zone(name) | Self::Given(_, name) => name.clone(),
            Self::Pool(taints, key, value) if taints.is_empty() => format!("{key}={value}"),
            Self::Pool(taints, key, value) => {
                format!("{key}={value} on {}", Self::Taints(taints.clone()).name())
            }
            Self::OnceFull(others, full) if **others == Self::Ordinary => once_full(full),
            Self::OnceFull(others, full) => format!("{} {}", others.name(), once_full(full)),
        }
    }

    /// For a sentence, in the plural.
    pub fn describe(&self) -> String {
        match self {
            Self::Ordinary => "ordinary pods".to_owned(),
            Self::Taints(_) => format!("pods that need the groups tainted {}", quote(&self.name())),
            Self::Architecture(_) | Self::Zone(_) | Self::Pool(..) => {
                format!("pods that need {}", quote(&self.name()))
            }
            Self::Given(_, name) => format!("the pods of {}", quote(name)),
            Self::OnceFull(others, full) => format!("{}, {},", others.describe(), once_full(full)),
        }
    }

    pub fn is_placement(&self) -> bool {
        matches!(self, Self::Architecture(_) | Self::Zone(_))
    }

    pub fn is_given(&self) -> bool {
        matches!(self, Self::Given(..))
    }

    /// The same pods, whatever is full.
    pub fn pods(&self) -> &Self {
        if let Self::OnceFull(others, _) = self {
            others
        } else {
            self
        }
    }
}

fn once_full(full: &BTreeMap<String, String>) -> String {
    format!(
        "once {} {} full",
        prose::list(full.values(), 3),
        if full.len() == 1 { "is" } else { "are" }
    )
}

/// Answers for any kind of pod in one cluster.
pub struct Kinds<'a> {
    ranking: &'a Ranking<'a>,
    /// For all but the given workloads, the groups whose running nodes would suit, best first.
    suited: BTreeMap<PodClass, Vec<usize>>,
    pods: &'a [Pod],
    /// In the order of the ranking's groups.
    hosts: Vec<Host<'a>>,
    order: Vec<usize>,
}

impl<'a> Kinds<'a> {
    pub fn new(ranking: &'a Ranking<'a>, autoscaler: &Autoscaler, pods: &'a [Pod]) -> Self {
        let (groups, order) = (&ranking.groups, ranking.best_first());
        let mut suited: BTreeMap<PodClass, Vec<usize>> =
            BTreeMap::from([(PodClass::Ordinary, Vec::new())]);
        // If it is not known where one group is, nothing can be said about the pods that need a place.
        let plain = || {
            order
                .iter()
                .map(|&index| &groups[index])
                .filter(|group| group.taints().is_empty())
        };
        let (has_architectures, has_zones) = (
            plain().all(|group| group.architecture().is_some()),
            plain().all(|group| !group.zones.is_empty()),
        );
        for &index in &order {
            let (group, mut add) = (&groups[index], |demand: PodClass| {
                suited.entry(demand).or_default().push(index)
            });
            if !group.taints().is_empty() {
                add(PodClass::Taints(group.taints().clone()));
            }
            for (key, value) in group.nodes.into_iter().flat_map(|nodes| &nodes.labels) {
                if makes_pool(key, value, group) {
                    add(PodClass::Pool(
                        group.taints().clone(),
                        key.clone(),
                        value.clone(),
                    ));
                }
            }
            if taint_count(group, false).min(taint_count(group, true)) > 0 {
                continue;
            }
            add(PodClass::Ordinary);
            if group.taints().is_empty() {
                group
                    .architecture()
                    .filter(|_| has_architectures)
                    .into_iter()
                    .for_each(|architecture| add(PodClass::Architecture(architecture.name())));
                group
                    .zones
                    .iter()
                    .filter(|_| has_zones)
                    .for_each(|zone| add(PodClass::Zone(zone.clone())));
            }
        }
        let hosts = groups
            .iter()
            .take(if pods.is_empty() { 0 } else { groups.len() })
            .map(|group| Host::new(group, autoscaler, pods))
            .collect();
        Self {
            ranking,
            suited,
            pods,
            hosts,
            order,
        }
    }

    /// Ordinary pods first, then each kind that the groups give rise to.
    pub fn usual(&self) -> Vec<PodClass> {
        let plain = self
            .order
            .iter()
            .filter(|&&index| self.ranking.groups[index].taints().is_empty())
            .count();
        let sets_apart = |(demand, groups): &(&PodClass, &Vec<usize>)| match demand {
            PodClass::Pool(taints, ..) if taints.is_empty() => groups.len() < plain,
            PodClass::Pool(taints, ..) => {
                groups.len() < self.suited(&PodClass::Taints(taints.clone())).len()
            }
            _ => true,
        };
        self.suited
            .iter()
            .filter(sets_apart)
            .map(|(demand, _)| demand.clone())
            .collect()
    }

    pub fn given(&self) -> Vec<PodClass> {
        self.pods
            .iter()
            .enumerate()
            .filter(|(_, pod)| !pod.is_daemon)
            .map(|(index, pod)| PodClass::Given(index, pod.name.clone()))
            .collect()
    }

    /// These kinds, each followed by what becomes of it once the On-Demand groups above Spot are full.
    pub fn with_full(&self, demands: &[PodClass]) -> Vec<PodKind<'a>> {
        let and_full = |demand: &PodClass| {
            let kind = self.of(demand);
            let growing = || {
                kind.groups
                    .iter()
                    .map(|&index| (&self.ranking.groups[index], self.ranking.rank(index)))
                    .filter(|(group, _)| group.can_grow())
            };
            let top_spot = if demand.is_placement() {
                None
            } else {
                growing().find(|(group, _)| group.is_spot())
            };
            let above = growing()
                .take_while(|(_, rank)| top_spot.is_some_and(|(_, spot)| *rank > spot))
                .filter(|(group, _)| group.market().is_some());
            let name = |group: &NodeGroup| {
                group
                    .group
                    .map_or(group.id, |manifest| &manifest.name)
                    .to_owned()
            };
            let full: BTreeMap<String, String> = above
                .map(|(group, _)| (group.id.to_owned(), name(group)))
                .collect();
            let then = (!full.is_empty())
                .then(|| self.of(&PodClass::OnceFull(demand.clone().into(), full)));
            iter::once(kind).chain(then)
        };
        demands.iter().flat_map(and_full).collect()
    }

    /// The groups that would suit, if the autoscaler saw their nodes as they are.
    pub fn suited(&self, demand: &PodClass) -> &[usize] {
        self.suited.get(demand).map_or(&[], Vec::as_slice)
    }

    pub fn of(&self, demand: &PodClass) -> PodKind<'a> {
        let mut kind = PodKind {
            demand: demand.clone(),
            groups: Vec::new(),
            unsure: Vec::new(),
            fits: Vec::new(),
        };
        match demand {
            PodClass::OnceFull(others, full) => {
                PodKind {
                    groups: kind.groups,
                    unsure: kind.unsure,
                    ..
                } = self.of(others);
                kind.groups
                    .retain(|&index| !full.contains_key(self.ranking.groups[index].id));
            }
            PodClass::Given(position, _) => {
                let Some(pod) = self.pods.get(*position) else {
                    return kind;
                };
                for &index in &self.order {
                    let fits = self.hosts[index].fits(pod);
                    if !fits.seen.is_no() {
                        kind.groups.push(index);
                        if !fits.seen.is_yes() || !fits.node.is_yes() {
                            kind.unsure.push(index);
                        }
                    }
                    if !fits.template.is_yes() || !fits.node.is_yes() {
                        kind.fits.push((index, fits));
                    }
                }
            }
            _ => {
                for &index in self
                    .suited(demand)
                    .iter()
                    .filter(|&&index| is_seen(&self.ranking.groups[index], demand))
                {
                    let group = &self.ranking.groups[index];
                    let is_spread = matches!(demand, PodClass::Zone(_)) && group.zones.len() > 1;
                    kind.groups.push(index);
                    if is_spread || (*demand == PodClass::Ordinary && taint_count(group, false) > 0)
                    {
                        kind.unsure.push(index);
                    }
                }
            }
        }
        kind.unsure.sort_unstable();
        kind
    }
}

/// Does the autoscaler see that a group suits pods that ask for a little CPU and memory?
fn is_seen(group: &NodeGroup, demand: &PodClass) -> bool {
    let template = group
        .nodes
        .filter(|nodes| group.is_empty() && nodes.template.is_of_aws)
        .map(|nodes| &nodes.template);
    let has_room = template.is_none() || !has_zero_requirement(group);
    has_room
        && match demand {
            PodClass::Ordinary => taint_count(group, group.is_empty()) == 0,
            PodClass::Zone(zone) => {
                template.is_none_or(|template| template.zone.as_ref() == Some(zone))
            }
            _ => true,
        }
}

pub fn has_zero_requirement(group: &NodeGroup) -> bool {
    group.nodes.is_some_and(|nodes| {
        let is_zero = |resource: &str| {
            nodes.least.and_then(|least| least.amount(resource)) == Some(0)
                && nodes.template.resources.get(resource) == 0
        };
        is_zero("cpu") || is_zero("memory")
    })
}

fn taint_count(group: &NodeGroup, is_template: bool) -> usize {
    group.nodes.map_or(0, |nodes| {
        nodes.taints.len()
            - if is_template {
                &nodes.template.missing_taints
            } else {
                &nodes.template.extra_taints
            }
            .len()
    })
}

/// A label that only names the group, its market or its zone sets no pool apart.
fn makes_pool(key: &str, value: &str, group: &NodeGroup) -> bool {
    let is_name = key.ends_with("/instancegroup")
        || group.group.is_some_and(|manifest| manifest.name == value);
    let is_zone = key.ends_with("zone") || group.zones.iter().any(|zone| zone == value);
    let is_market = || {
        key.to_lowercase().contains("lifecycle")
            || key.ends_with("capacity-type")
            || [key, value]
                .into_iter()
                .any(|word| Market::by_name(word).is_some())
    };
    !is_name && !is_zone && !is_market()
}

/// For each group: does it have taints that no other has, so that its priority decides nothing?
pub fn without_rivals(groups: &[NodeGroup]) -> Vec<bool> {
    let mut counts: HashMap<&BTreeSet<Taint>, usize> = HashMap::new();
    groups
        .iter()
        .filter(|group| !group.taints().is_empty())
        .for_each(|group| *counts.entry(group.taints()).or_default() += 1);
    groups
        .iter()
        .map(|group| !group.taints().is_empty() && counts[group.taints()] == 1)
        .collect()
}
