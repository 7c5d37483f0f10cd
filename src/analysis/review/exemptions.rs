//! Reports the exemptions that a change adds, since they can hide the rest of that change from the
//! review.

use std::collections::HashMap;

use super::difference::{ClusterReview, ReviewStatus};
use super::snapshot::Exemption;

/// Returns the exemptions that the head has and the base lacks. An exemption that only moves is not
/// new, but a duplicate of an existing one is.
pub(super) fn newly_added(base: &[Exemption], head: Vec<Exemption>) -> Vec<Exemption> {
    let mut unmatched_in_base: HashMap<&str, usize> = HashMap::new();
    for exemption in base {
        *unmatched_in_base.entry(&exemption.description).or_default() += 1;
    }
    let mut added = Vec::new();
    for exemption in head {
        match unmatched_in_base.get_mut(exemption.description.as_str()) {
            Some(count) if *count > 0 => *count -= 1,
            _ => added.push(exemption),
        }
    }
    added
}

/// Lists each exemption under the clusters that it belongs to. If it belongs to none, it is listed
/// under the clusters that change in some other way or, failing that, under all of them.
pub(super) fn attach_to_clusters(exemptions: &[Exemption], clusters: &mut [ClusterReview]) {
    let mut default_targets = indices_where(clusters, |cluster| {
        cluster.status != ReviewStatus::Unchanged
    });
    if default_targets.is_empty() {
        default_targets = (0..clusters.len()).collect();
    }
    for exemption in exemptions {
        let owners = indices_where(clusters, |cluster| belongs_to(exemption, cluster));
        let targets = if owners.is_empty() {
            &default_targets
        } else {
            &owners
        };
        for &index in targets {
            let cluster = &mut clusters[index];
            cluster
                .new_exemptions
                .push(format!("{} now {}", exemption.file, exemption.description));
            if cluster.status == ReviewStatus::Unchanged {
                cluster.status = ReviewStatus::Changed;
            }
        }
    }
}

fn belongs_to(exemption: &Exemption, cluster: &ClusterReview) -> bool {
    let names_cluster = exemption.cluster.is_some() && exemption.cluster == cluster.name;
    names_cluster || cluster.file_names.contains(&exemption.file)
}

fn indices_where(
    clusters: &[ClusterReview],
    predicate: impl Fn(&ClusterReview) -> bool,
) -> Vec<usize> {
    (0..clusters.len())
        .filter(|&index| predicate(&clusters[index]))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn allow_in(file: &str) -> Exemption {
        Exemption {
            description: "allows slow-fallback".to_owned(),
            file: file.to_owned(),
            cluster: None,
        }
    }

    #[test]
    fn a_moved_exemption_is_not_new_but_a_second_copy_is() {
        let added = newly_added(
            &[allow_in("old.yaml")],
            vec![allow_in("moved.yaml"), allow_in("copy.yaml")],
        );
        let files: Vec<&str> = added
            .iter()
            .map(|exemption| exemption.file.as_str())
            .collect();
        assert_eq!(files, ["copy.yaml"]);
    }
}
