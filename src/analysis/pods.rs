//! The kinds of pod. A group competes only with those that the same pods fit.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;

use crate::model::candidate::Candidate;
use crate::model::nodes::{Architecture, Taint};
use crate::model::pod::Pod;
use crate::model::ranking::Ranking;
use crate::text::prose;

pub const ORDINARY: &str = "ordinary";

/// Pods that fit the same groups.
pub struct PodKind {
    pub name: String,
    pub basis: Basis,
    /// Indices into the ranking's groups, best first.
    pub groups: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basis {
    /// They tolerate nothing and select nothing.
    Ordinary,
    /// They need the groups with one set of taints.
    Taints,
    /// They are ordinary, but need one architecture or one zone.
    Placement,
    /// From `--pod`.
    Given,
}

impl PodKind {
    /// For a sentence.
    pub fn describe(&self) -> String {
        match self.basis {
            Basis::Ordinary => "ordinary pods".to_owned(),
            Basis::Taints => format!("pods that need the groups tainted {}", prose::quote(&self.name)),
            Basis::Placement => format!("pods that need {}", prose::quote(&self.name)),
            Basis::Given => format!("the pod {}", prose::quote(&self.name)),
        }
    }
}

/// The given pods; without any, ordinary ones first, then each kind that the groups give rise to.
pub fn kinds(ranking: &Ranking, given: &[Pod]) -> Vec<PodKind> {
    let (groups, order) = (ranking.groups, ranking.best_first());
    if !given.is_empty() {
        let fitting = |pod: &Pod| order.iter().copied().filter(|&index| pod.fits(&groups[index])).collect();
        return given
            .iter()
            .map(|pod| PodKind { name: pod.name.clone(), basis: Basis::Given, groups: fitting(pod) })
            .collect();
    }

    let (ordinary, tainted): (Vec<usize>, Vec<usize>) =
        order.into_iter().partition(|&index| groups[index].taints().is_empty());
    let by_taints = split(&tainted, |index| [groups[index].taints()]).into_iter().map(|(taints, groups)| PodKind {
        name: taints.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
        basis: Basis::Taints,
        groups,
    });
    let by_architecture = by_place(&ordinary, |index| groups[index].architecture().map(Architecture::name));
    let by_zone = by_place(&ordinary, |index| groups[index].zones.iter().map(String::as_str));
    let ordinary = PodKind { name: ORDINARY.to_owned(), basis: Basis::Ordinary, groups: ordinary };
    iter::once(ordinary).chain(by_taints).chain(by_architecture).chain(by_zone).collect()
}

/// If it is not known where one group is, nothing can be said about the pods that need a place.
fn by_place<'a, I: IntoIterator<Item = &'a str>>(groups: &[usize], places: impl Fn(usize) -> I) -> Vec<PodKind> {
    if groups.iter().any(|&index| places(index).into_iter().next().is_none()) {
        return Vec::new();
    }
    let kind = |(name, groups): (&str, Vec<usize>)| PodKind { name: name.to_owned(), basis: Basis::Placement, groups };
    split(groups, places).into_iter().map(kind).collect()
}

/// For each group: does it have taints that no other has, so that its priority decides nothing?
pub fn without_rivals(groups: &[Candidate]) -> Vec<bool> {
    let mut counts: BTreeMap<&BTreeSet<Taint>, usize> = BTreeMap::new();
    groups.iter().for_each(|group| *counts.entry(group.taints()).or_default() += 1);
    groups.iter().map(|group| !group.taints().is_empty() && counts[group.taints()] == 1).collect()
}

/// The groups under each of their keys, in their order.
fn split<K: Ord, I: IntoIterator<Item = K>>(groups: &[usize], keys: impl Fn(usize) -> I) -> BTreeMap<K, Vec<usize>> {
    let mut all: BTreeMap<K, Vec<usize>> = BTreeMap::new();
    for &index in groups {
        keys(index).into_iter().for_each(|key| all.entry(key).or_default().push(index));
    }
    all
}
