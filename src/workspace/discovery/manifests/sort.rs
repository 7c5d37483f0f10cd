//! Sorts manifests by the cluster that they name.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::set::{ManifestSet, Manifests};
use crate::formats::contents::Contents;
use crate::formats::manifests::hypershift::{self, Key};
use crate::formats::manifests::kops::{self, InstanceGroup};
use crate::formats::manifests::manifest::Manifest;

/// Takes the manifests out of `files`. Returns a set for each cluster, and the groups that name no
/// cluster. Those go to `default_cluster` if there is no other kops cluster.
pub(super) fn by_cluster(
    files: &mut [Contents],
    default_cluster: Option<&str>,
) -> (Vec<ManifestSet>, Vec<Manifest<InstanceGroup>>) {
    let mut by_name: BTreeMap<String, kops::Manifests> = BTreeMap::new();
    let mut unlabeled = Vec::new();
    let mut hosted = hypershift::Manifests::default();
    for file in files {
        for cluster in mem::take(&mut file.kops.clusters) {
            let manifests = by_name.entry(cluster.name.clone()).or_default();
            manifests.clusters.push(cluster);
        }
        for mut group in mem::take(&mut file.kops.groups) {
            match group.body.cluster.take() {
                Some(name) => by_name.entry(name).or_default().groups.push(group),
                None => unlabeled.push(group),
            }
        }
        hosted.clusters.append(&mut file.hypershift.clusters);
        hosted.pools.append(&mut file.hypershift.pools);
    }

    if let Some(name) = default_cluster
        && by_name.is_empty()
        && !unlabeled.is_empty()
    {
        let mut set = ManifestSet::new(name, Manifests::Kops(kops::Manifests::default()));
        for group in unlabeled {
            set.adopt(group);
        }
        return (vec![set], Vec::new());
    }

    let mut sets = Vec::new();
    for (name, manifests) in by_name {
        sets.push(ManifestSet::new(&name, Manifests::Kops(manifests)));
    }
    for (key, manifests) in by_hosted_cluster(hosted) {
        let name = key.name.clone();
        sets.push(ManifestSet::new(
            &name,
            Manifests::HyperShift(key, manifests),
        ));
    }
    (sets, unlabeled)
}

fn by_hosted_cluster(all: hypershift::Manifests) -> BTreeMap<Key, hypershift::Manifests> {
    let of_clusters = all.clusters.iter().map(|cluster| &cluster.body.key);
    let of_pools = all.pools.iter().map(|pool| &pool.body.cluster);
    let complete_keys: BTreeSet<Key> = of_clusters
        .chain(of_pools)
        .filter(|key| key.namespace.is_some())
        .cloned()
        .collect();

    let mut by_key: BTreeMap<Key, hypershift::Manifests> = BTreeMap::new();
    for cluster in all.clusters {
        let key = with_namespace(&cluster.body.key, &complete_keys);
        by_key.entry(key).or_default().clusters.push(cluster);
    }
    for pool in all.pools {
        let key = with_namespace(&pool.body.cluster, &complete_keys);
        by_key.entry(key).or_default().pools.push(pool);
    }
    by_key
}

/// Gives a key without a namespace the one that all other manifests with that name agree on.
fn with_namespace(key: &Key, complete_keys: &BTreeSet<Key>) -> Key {
    let mut with_same_name = complete_keys
        .range(key..)
        .take_while(|other| other.name == key.name);
    match (with_same_name.next(), with_same_name.next()) {
        (Some(only), None) => only.clone(),
        _ => key.clone(),
    }
}
