//! Decides which cluster in the head is which cluster in the base.

use std::collections::{BTreeMap, HashMap};

use super::snapshot::ClusterSnapshot;
use crate::text::diagnostic::Diagnostic;

/// One cluster on both sides. It has no base if the change adds it, and no head if the change
/// removes it.
pub(super) struct ClusterPair {
    pub name: Option<String>,
    pub base: Option<ClusterSnapshot>,
    pub head: Option<ClusterSnapshot>,
}

/// Identifies a cluster on either side. The derived order sorts clusters by name, with the unnamed
/// ones last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ClusterKey {
    is_unnamed: bool,
    name: Option<String>,
    /// The number of earlier clusters with the same name on the same side.
    occurrence: usize,
}

/// If the change renames a cluster's entry in the project file, gives the cluster its new name in
/// the base too.
pub(super) fn follow_renames(base: &mut [ClusterSnapshot], head: &[ClusterSnapshot]) {
    let mut added: Vec<&ClusterSnapshot> = head
        .iter()
        .filter(|new| !has_name(base, &new.name))
        .collect();
    for old in base {
        if has_name(head, &old.name) {
            continue;
        }
        let old_name = name_in_manifests(old);
        // Without manifests there is nothing to recognize a cluster by, unless it is the only one.
        if old_name.is_none() && head.len() != 1 {
            continue;
        }
        if let Some(index) = added
            .iter()
            .position(|new| name_in_manifests(new) == old_name)
        {
            old.name = added.remove(index).name.clone();
        }
    }
}

fn has_name(side: &[ClusterSnapshot], name: &Option<String>) -> bool {
    side.iter().any(|snapshot| snapshot.name == *name)
}

fn name_in_manifests(snapshot: &ClusterSnapshot) -> Option<&str> {
    Some(&snapshot.cluster.as_ref()?.manifests.as_ref()?.name)
}

/// Pairs the clusters by name, and returns them in that order.
pub(super) fn pair_clusters(
    base: Vec<ClusterSnapshot>,
    head: Vec<ClusterSnapshot>,
) -> Vec<ClusterPair> {
    let base_errors = errors_without_cluster(&base);
    let head_errors = errors_without_cluster(&head);

    let mut pairs: BTreeMap<ClusterKey, ClusterPair> = BTreeMap::new();
    for (key, snapshot) in with_keys(base) {
        pairs.entry(key).or_insert_with_key(empty_pair).base = Some(snapshot);
    }
    for (key, snapshot) in with_keys(head) {
        pairs.entry(key).or_insert_with_key(empty_pair).head = Some(snapshot);
    }

    let mut result = Vec::new();
    for mut pair in pairs.into_values() {
        // A broken file that the change fixes is not a cluster that it removes.
        if pair.name.is_none() && pair.head.is_none() && !base_errors.is_empty() {
            continue;
        }
        // A broken file that names no cluster may belong to any cluster that seems to be missing
        // from its side.
        pair.base = pair.base.or_else(|| unreadable_cluster(&base_errors));
        pair.head = pair.head.or_else(|| unreadable_cluster(&head_errors));
        result.push(pair);
    }
    result
}

fn with_keys(side: Vec<ClusterSnapshot>) -> Vec<(ClusterKey, ClusterSnapshot)> {
    let mut counts: HashMap<Option<String>, usize> = HashMap::new();
    let mut keyed = Vec::new();
    for snapshot in side {
        let count = counts.entry(snapshot.name.clone()).or_default();
        let key = ClusterKey {
            is_unnamed: snapshot.name.is_none(),
            name: snapshot.name.clone(),
            occurrence: *count,
        };
        *count += 1;
        keyed.push((key, snapshot));
    }
    keyed
}

fn empty_pair(key: &ClusterKey) -> ClusterPair {
    ClusterPair {
        name: key.name.clone(),
        base: None,
        head: None,
    }
}

fn errors_without_cluster(side: &[ClusterSnapshot]) -> Vec<Diagnostic> {
    side.iter()
        .filter(|snapshot| snapshot.name.is_none())
        .flat_map(|snapshot| snapshot.errors.iter().cloned())
        .collect()
}

/// Returns a stand-in for a cluster that these errors may have hidden, or `None` if there are no
/// errors.
fn unreadable_cluster(errors: &[Diagnostic]) -> Option<ClusterSnapshot> {
    if errors.is_empty() {
        return None;
    }
    Some(ClusterSnapshot {
        errors: errors.to_vec(),
        ..ClusterSnapshot::default()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cluster(name: &str) -> ClusterSnapshot {
        ClusterSnapshot {
            name: Some(name.to_owned()),
            ..ClusterSnapshot::default()
        }
    }

    fn broken_file() -> ClusterSnapshot {
        ClusterSnapshot {
            errors: vec![Diagnostic::error("invalid YAML")],
            ..ClusterSnapshot::default()
        }
    }

    fn describe_side(side: &Option<ClusterSnapshot>) -> &'static str {
        match side {
            None => "absent",
            Some(snapshot) if snapshot.errors.is_empty() => "present",
            Some(_) => "unreadable",
        }
    }

    fn describe_pairs(base: Vec<ClusterSnapshot>, head: Vec<ClusterSnapshot>) -> Vec<String> {
        let mut lines = Vec::new();
        for ClusterPair { name, base, head } in pair_clusters(base, head) {
            let name = name.as_deref().unwrap_or("unnamed");
            lines.push(format!(
                "{name}: {} -> {}",
                describe_side(&base),
                describe_side(&head)
            ));
        }
        lines
    }

    #[test]
    fn clusters_are_paired_and_sorted_by_name() {
        assert_eq!(
            describe_pairs(
                vec![cluster("c"), cluster("b")],
                vec![cluster("b"), cluster("a")]
            ),
            [
                "a: absent -> present",
                "b: present -> present",
                "c: present -> absent"
            ]
        );
    }

    #[test]
    fn a_cluster_that_may_be_in_a_broken_file_is_not_removed() {
        assert_eq!(
            describe_pairs(vec![cluster("a")], vec![broken_file()]),
            ["a: present -> unreadable", "unnamed: absent -> unreadable"]
        );
    }

    #[test]
    fn fixing_a_broken_file_neither_adds_nor_removes_a_cluster() {
        assert_eq!(
            describe_pairs(vec![broken_file()], vec![cluster("a")]),
            ["a: unreadable -> present"]
        );
    }
}
