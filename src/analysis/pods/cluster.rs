//! Lists the pod classes of one cluster, and finds the groups that each class fits.
//!
//! Throughout this module, a group is identified by its index in [`Ranking::groups`].

use std::collections::BTreeMap;

use super::class::PodClass;
use super::standard;
use crate::model::autoscaler::Autoscaler;
use crate::model::fit::{Fits, Host};
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;

/// A pod class and the groups that it fits.
// RENAME: ClassFit
pub struct PodKind<'a> {
    // RENAME: class
    pub demand: PodClass,
    /// The groups that the autoscaler expects the pods to fit, best first.
    pub groups: Vec<usize>,
    /// The groups among those whose new nodes may reject the pods after all, sorted by index.
    // RENAME: uncertain_groups
    pub unsure: Vec<usize>,
    /// For a workload, the details for each group that it does not clearly fit. Other classes have none.
    // RENAME: imperfect_fits
    pub fits: Vec<(usize, Fits<'a>)>,
}

impl PodKind<'_> {
    fn without_groups(class: &PodClass) -> Self {
        Self {
            demand: class.clone(),
            groups: Vec::new(),
            unsure: Vec::new(),
            fits: Vec::new(),
        }
    }

    /// Whether the pods may not fit a new node of a group that the autoscaler expects them to fit.
    pub fn is_uncertain(&self, group: usize) -> bool {
        self.unsure.binary_search(&group).is_ok()
    }
}

/// The pod classes of one cluster. It can also fit a class that comes from another cluster.
// RENAME: PodClasses
pub struct Kinds<'a> {
    ranking: &'a Ranking<'a>,
    /// The registered groups, in the order in which the expander prefers them.
    best_first: Vec<usize>,
    /// For each standard class, the groups whose running nodes could take its pods, best first.
    suitable: BTreeMap<PodClass, Vec<usize>>,
    workloads: &'a [Pod],
    /// One host for each group. They are needed only to fit workloads, so there are none without workloads.
    hosts: Vec<Host<'a>>,
}

impl<'a> Kinds<'a> {
    pub fn new(ranking: &'a Ranking<'a>, autoscaler: &Autoscaler, workloads: &'a [Pod]) -> Self {
        let best_first = ranking.best_first();
        let suitable = standard::suitable_groups_by_class(&ranking.groups, &best_first);
        let mut hosts = Vec::new();
        if !workloads.is_empty() {
            let groups = ranking.groups.iter();
            hosts.extend(groups.map(|group| Host::new(group, autoscaler, workloads)));
        }
        Self {
            ranking,
            best_first,
            suitable,
            workloads,
            hosts,
        }
    }

    /// Returns the standard classes, starting with ordinary pods.
    // RENAME: standard
    pub fn usual(&self) -> Vec<PodClass> {
        let untainted_count = self
            .best_first
            .iter()
            .filter(|&&index| self.ranking.groups[index].taints().is_empty())
            .count();

        let mut classes = Vec::new();
        for (class, groups) in &self.suitable {
            if let PodClass::Pool(taints, ..) = class {
                let count_with_same_taints = if taints.is_empty() {
                    untainted_count
                } else {
                    self.suited(&PodClass::Taints(taints.clone())).len()
                };
                // Selecting a label that all of those groups have makes no difference.
                if groups.len() >= count_with_same_taints {
                    continue;
                }
            }
            classes.push(class.clone());
        }
        classes
    }

    /// Returns a class for each workload from `--pod`. DaemonSets get none, since they count only as overhead.
    // RENAME: workloads
    pub fn given(&self) -> Vec<PodClass> {
        self.workloads
            .iter()
            .enumerate()
            .filter(|(_, pod)| !pod.is_daemon)
            .map(|(index, pod)| PodClass::Given(index, pod.name.clone()))
            .collect()
    }

    /// Returns the groups that a standard class would fit if the autoscaler saw running nodes rather than templates.
    // RENAME: suitable_groups
    pub fn suited(&self, class: &PodClass) -> &[usize] {
        self.suitable.get(class).map_or(&[], Vec::as_slice)
    }

    /// Fits each class. Where On-Demand groups rank above Spot, the class is followed by its `OnceFull` variant.
    // RENAME: fit_all
    pub fn with_full(&self, classes: &[PodClass]) -> Vec<PodKind<'a>> {
        let mut class_fits = Vec::new();
        for class in classes {
            let class_fit = self.of(class);
            let once_full = self.once_full_class(&class_fit);
            class_fits.push(class_fit);
            if let Some(once_full) = once_full {
                class_fits.push(self.of(&once_full));
            }
        }
        class_fits
    }

    /// Returns the class for the same pods after the On-Demand groups above Spot have filled up, if there are any.
    fn once_full_class(&self, class_fit: &PodKind) -> Option<PodClass> {
        if class_fit.demand.is_placement() {
            return None;
        }
        let groups = &self.ranking.groups;
        let growable = class_fit
            .groups
            .iter()
            .copied()
            .filter(|&index| groups[index].can_grow());
        let best_spot = growable.clone().find(|&index| groups[index].is_spot())?;
        let spot_rank = self.ranking.rank(best_spot);

        let mut names_by_id = BTreeMap::new();
        for index in growable.take_while(|&index| self.ranking.rank(index) > spot_rank) {
            let group = &groups[index];
            if group.market().is_some() {
                let name = group.group.map_or(group.id, |manifest| &manifest.name);
                names_by_id.insert(group.id.to_owned(), name.to_owned());
            }
        }
        if names_by_id.is_empty() {
            return None;
        }
        Some(PodClass::OnceFull(
            Box::new(class_fit.demand.clone()),
            names_by_id,
        ))
    }

    /// Finds the groups that one class fits.
    // RENAME: fit
    pub fn of(&self, class: &PodClass) -> PodKind<'a> {
        let mut class_fit = match class {
            PodClass::OnceFull(base, full_groups) => self.fit_once_full(class, base, full_groups),
            PodClass::Given(workload_index, _) => self.fit_workload(class, *workload_index),
            _ => self.fit_standard(class),
        };
        class_fit.unsure.sort_unstable();
        class_fit
    }

    fn fit_once_full(
        &self,
        class: &PodClass,
        base: &PodClass,
        full_groups: &BTreeMap<String, String>,
    ) -> PodKind<'a> {
        let mut base_fit = self.of(base);
        base_fit
            .groups
            .retain(|&index| !full_groups.contains_key(self.ranking.groups[index].id));
        PodKind {
            groups: base_fit.groups,
            unsure: base_fit.unsure,
            ..PodKind::without_groups(class)
        }
    }

    fn fit_workload(&self, class: &PodClass, workload_index: usize) -> PodKind<'a> {
        let mut class_fit = PodKind::without_groups(class);
        let Some(pod) = self.workloads.get(workload_index) else {
            return class_fit;
        };
        for &index in &self.best_first {
            let fits = self.hosts[index].fits(pod);
            if !fits.seen.is_no() {
                class_fit.groups.push(index);
                if !fits.seen.is_yes() || !fits.node.is_yes() {
                    class_fit.unsure.push(index);
                }
            }
            if !fits.template.is_yes() || !fits.node.is_yes() {
                class_fit.fits.push((index, fits));
            }
        }
        class_fit
    }

    fn fit_standard(&self, class: &PodClass) -> PodKind<'a> {
        let mut class_fit = PodKind::without_groups(class);
        for &index in self.suited(class) {
            let group = &self.ranking.groups[index];
            if standard::autoscaler_sees_fit(group, class) {
                class_fit.groups.push(index);
                if standard::new_node_may_not_fit(group, class) {
                    class_fit.unsure.push(index);
                }
            }
        }
        class_fit
    }
}
