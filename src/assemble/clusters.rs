//! Sorts the input by cluster.

use std::path::PathBuf;

use super::Input;
use crate::formats::{hypershift, kops};
use crate::model::configmap::ConfigMap;
use crate::model::fleet::Fleet;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::Place;

/// A cluster's manifests and its hand-written ConfigMaps. Either may be missing.
#[derive(Default)]
pub struct Assembled {
    pub fleet: Option<Fleet>,
    pub configmaps: Vec<ConfigMap>,
}

#[derive(Clone, Copy)]
pub enum Selection<'a> {
    Named(&'a str),
    /// Several clusters are an error.
    Only,
    All,
}

/// One cluster's manifests. Only those of a selected cluster become a fleet, so the others' faults do not stop us.
enum ClusterManifests {
    Kops(String, kops::Manifests),
    HyperShift(hypershift::Key, hypershift::Manifests),
}

impl ClusterManifests {
    fn name(&self) -> &str {
        match self {
            Self::Kops(name, _) | Self::HyperShift(hypershift::Key { name, .. }, _) => name,
        }
    }

    /// `--cluster` takes this too, for hosted clusters that share a name.
    fn full_name(&self) -> String {
        match self {
            Self::Kops(name, _) => name.clone(),
            Self::HyperShift(key, _) => format!("{}/{}", key.namespace, key.name),
        }
    }

    fn place(&self) -> &Place {
        match self {
            Self::Kops(_, manifests) => manifests.place(),
            Self::HyperShift(_, manifests) => manifests.place(),
        }
    }

    fn into_fleet(self) -> Result<Fleet> {
        match self {
            Self::Kops(name, manifests) => manifests.into_fleet(&name),
            Self::HyperShift(key, manifests) => manifests.into_fleet(&key),
        }
    }
}

impl Input {
    /// At least one cluster, and exactly one unless `All` are selected.
    pub fn into_clusters(self, selection: Selection, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Assembled>> {
        let chosen = if let Selection::Named(name) = selection { Some(name) } else { None };
        let of_kops =
            self.kops.by_cluster(chosen, warnings)?.into_iter().map(|(name, own)| ClusterManifests::Kops(name, own));
        let hosted = self.hypershift.by_cluster()?.into_iter().map(|(key, own)| ClusterManifests::HyperShift(key, own));
        let clusters: Vec<ClusterManifests> = of_kops.chain(hosted).collect();
        if clusters.is_empty() {
            return Ok(vec![Assembled { fleet: None, configmaps: self.configmaps }]);
        }

        let is_wanted = |cluster: &ClusterManifests| {
            chosen.is_none_or(|chosen| cluster.name() == chosen || cluster.full_name() == chosen)
        };
        let listed = || prose::list(clusters.iter().map(|cluster| prose::quote(&cluster.full_name())), 50);
        match (clusters.iter().filter(|cluster| is_wanted(cluster)).count(), selection) {
            (0, Selection::Named(name)) => {
                return Err(Diagnostic::error(format!("the input has no cluster {}", prose::quote(name)))
                    .help(format!("it has {}", listed())));
            }
            (2.., Selection::Named(_) | Selection::Only) => {
                return Err(Diagnostic::error(format!("the input has several clusters: {}", listed()))
                    .help("pick one with --cluster NAME"));
            }
            _ => {}
        }

        let paths: Vec<PathBuf> = clusters.iter().map(|cluster| cluster.place().source.absolute_path()).collect();
        let (mut owned, mut strays): (Vec<Vec<ConfigMap>>, _) =
            (clusters.iter().map(|_| Vec::new()).collect(), Vec::new());
        for configmap in self.configmaps {
            owner(&clusters, &paths, &configmap).map_or(&mut strays, |index| &mut owned[index]).push(configmap);
        }

        let mut assembled = Vec::new();
        for (cluster, configmaps) in clusters.into_iter().zip(owned).filter(|(cluster, _)| is_wanted(cluster)) {
            assembled.push(Assembled { fleet: Some(cluster.into_fleet()?), configmaps });
        }
        match &mut assembled[..] {
            [only] => only.configmaps.append(&mut strays),
            _ if strays.is_empty() => {}
            _ => assembled.push(Assembled { fleet: None, configmaps: strays }),
        }
        Ok(assembled)
    }
}

/// The cluster whose file shares the longest start of its path with the ConfigMap's. Among equals,
/// the one with the longest name that the patterns spell out.
fn owner(clusters: &[ClusterManifests], paths: &[PathBuf], configmap: &ConfigMap) -> Option<usize> {
    let (own, patterns) =
        (configmap.place.source.absolute_path(), configmap.text().unwrap_or_default().replace('\\', ""));
    let claim = |(cluster, path): (&ClusterManifests, &PathBuf)| {
        let shared = own.components().zip(path.components()).take_while(|(a, b)| a == b).count();
        (shared, patterns.contains(cluster.name()).then(|| cluster.name().len()))
    };
    let claims: Vec<_> = clusters.iter().zip(paths).map(claim).collect();
    let best = claims.iter().max()?;
    let first = claims.iter().position(|claim| claim == best);
    first.filter(|_| first == claims.iter().rposition(|claim| claim == best))
}
