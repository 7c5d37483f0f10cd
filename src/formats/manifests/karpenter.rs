//! Karpenter's NodePools: the weights that kops's groups ask for, and those that a cluster has.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::formats::object::Object;
use crate::model::manifests::{ClusterManifests, Group, Scaler};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;

pub const API_VERSION: &str = "karpenter.sh/v1";
const WEIGHTS: RangeInclusive<i64> = 1..=100;

/// By pool name.
pub type Weights = BTreeMap<String, i64>;
/// The pools that exist, by name; a weight may be unset.
pub type LiveWeights = BTreeMap<String, Option<i64>>;

/// The users' own numbers if they all fit; otherwise their ranks, which keeps order and ties.
/// With them go notes on what was left out, changed or cannot work.
pub fn weights(fleet: &ClusterManifests) -> Result<(Weights, Vec<Diagnostic>)> {
    let (fixed, groups): (Vec<&Group>, Vec<&Group>) = fleet
        .scaled_by(Scaler::Karpenter)
        .partition(|group| group.size.min > Some(0));
    let mut notes = Vec::from_iter(fixed.iter().map(|group| {
        let message = format!(
            "{} is left out: with `minSize` above 0 it is a static pool, which can have no weight",
            prose::quote(&group.name)
        );
        Diagnostic::note(message).at(group.place.clone())
    }));
    if groups.is_empty() {
        let error = Diagnostic::error(format!(
            "{} has no Karpenter pool that can take a weight",
            prose::quote(&fleet.name)
        ));
        return Err(
            error.help("give a group of role Node `manager: Karpenter`, and no `minSize` above 0")
        );
    }

    // The version of kops is in no manifest, but 1.36 runs no Kubernetes before 1.31.
    let old = fleet
        .kops
        .as_ref()
        .and_then(|kops| kops.kubernetes_minor.as_ref())
        .filter(|minor| minor.value < 31);
    notes.extend(old.map(|minor| {
        Diagnostic::warning(
            "these NodePools need kops 1.36 or later, which does not run this Kubernetes; an older kops makes none",
        )
        .at(minor.place.clone())
        .help("upgrade the cluster before you apply the weights")
    }));

    let distinct: Vec<i64> = groups
        .iter()
        .map(|group| group.priority())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect();
    if distinct.len() > WEIGHTS.count() {
        let message = format!(
            "Karpenter has 100 weights, but these groups have {} distinct priorities",
            distinct.len()
        );
        return Err(Diagnostic::error(message).help("let groups share an `autoscalePriority`"));
    }
    let all_fit = distinct.iter().all(|priority| WEIGHTS.contains(priority));
    if !all_fit {
        notes.push(Diagnostic::note(
            "not every priority is from 1 to 100, so the weights are their ranks, counted from 1",
        ));
    }
    let weight = |priority: i64| {
        if all_fit {
            priority
        } else {
            distinct.partition_point(|&other| other <= priority) as i64
        }
    };
    Ok((
        groups
            .iter()
            .map(|group| (group.name.clone(), weight(group.priority())))
            .collect(),
        notes,
    ))
}

/// Only what we own, for server-side apply.
pub fn partial_pools(weights: &Weights) -> Vec<Value> {
    let pool = |(name, weight)| {
        json!({
            "apiVersion": API_VERSION,
            "kind": "NodePool",
            "metadata": {"name": name},
            "spec": {"weight": weight},
        })
    };
    weights.iter().map(pool).collect()
}

/// The weights of the NodePools among `objects`.
pub fn read(objects: &[Object], weights: &mut LiveWeights) -> Result<()> {
    let is_pool = |object: &&Object| {
        object.api_group() == "karpenter.sh" && matches!(object.kind, "NodePool" | "Provisioner")
    };
    for pool in objects.iter().filter(is_pool) {
        let (name, weight) = (
            pool.name().required()?,
            pool.root.section("spec")?.get("weight").integer()?,
        );
        if weights
            .insert(name.to_owned(), weight)
            .is_some_and(|earlier| earlier != weight)
        {
            let error = Diagnostic::error(format!(
                "pool {} is here twice, with different weights",
                prose::quote(name)
            ));
            return Err(error
                .at(pool.name().place())
                .help("save the pools of one cluster only"));
        }
    }
    Ok(())
}
