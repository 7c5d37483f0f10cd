//! A locked file among groups may be one more group. Anywhere else it is more likely a secret.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use crate::formats::contents::Contents;
use crate::formats::stand_in;
use crate::model::gap::{Gap, Topic};

pub(super) fn among_groups(files: &mut [Contents]) {
    let mut clusters: HashMap<PathBuf, BTreeSet<String>> = HashMap::new();
    for file in files.iter().filter(|file| file.topic() == Some(Topic::Manifests)) {
        let of_groups = file.kops.groups.iter().map(|group| group.body.cluster.clone());
        for name in of_groups.chain(file.hypershift.pools.iter().map(|pool| Some(pool.body.cluster.name.clone()))) {
            clusters.entry(file.source.resolve("")).or_default().extend(name);
        }
    }
    for file in files.iter_mut().filter(|file| file.source.is_found()) {
        if let Some((error, names)) = stand_in::read(&file.source).zip(clusters.get(&file.source.resolve(""))) {
            file.gaps.push((Gap::of_error(&file.source, error, Topic::Manifests), names.iter().cloned().collect()));
        }
    }
}
