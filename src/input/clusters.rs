//! Sorts the input by cluster.

use std::path::Path;

use super::Input;
use crate::configmap::ConfigMap;
use crate::diagnostic::{Diagnostic, Result};
use crate::fleet::Fleet;
use crate::{hypershift, prose};

/// A cluster's manifests and its hand-written ConfigMaps. Either may be missing.
#[derive(Default)]
pub struct Cluster {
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

enum Key {
    Kops(String),
    HyperShift(hypershift::Key),
}

impl Key {
    /// What `--cluster` takes: hosted clusters need their namespace only if they share a name.
    fn names(&self) -> [String; 2] {
        match self {
            Self::Kops(name) => [name.clone(), name.clone()],
            Self::HyperShift(key) => [key.name.clone(), format!("{}/{}", key.namespace, key.name)],
        }
    }
}

impl Input {
    /// At least one cluster, and exactly one unless `All` are selected.
    pub fn into_clusters(mut self, selection: Selection, warnings: &mut Vec<Diagnostic>) -> Result<Vec<Cluster>> {
        let chosen = if let Selection::Named(name) = selection { Some(name) } else { None };
        let mut keys: Vec<Key> = self.kops.settle_names(chosen, warnings)?.into_iter().map(Key::Kops).collect();
        keys.extend(self.hypershift.settle_keys()?.into_iter().map(Key::HyperShift));
        if keys.is_empty() {
            return Ok(vec![Cluster { fleet: None, configmaps: self.configmaps }]);
        }

        let is_wanted = |key: &Key| chosen.is_none_or(|chosen| key.names().iter().any(|name| name == chosen));
        let listed = || prose::list(keys.iter().map(|key| prose::quote(&key.names()[1])), 50);
        match (keys.iter().filter(|key| is_wanted(key)).count(), selection) {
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

        let mut fleets = Vec::new();
        for key in &keys {
            let fleet = match key {
                Key::Kops(name) => self.kops.take_fleet(name),
                Key::HyperShift(key) => self.hypershift.take_fleet(key),
            };
            // The others only tell whose a ConfigMap is, so their faults need not stop us.
            if is_wanted(key) || fleet.is_ok() {
                fleets.push((fleet?, is_wanted(key), Vec::new()));
            }
        }
        let mut strays = Vec::new();
        for configmap in self.configmaps {
            match nearest(fleets.iter().map(|(fleet, ..)| fleet), &configmap) {
                Some(index) => fleets[index].2.push(configmap),
                None => strays.push(configmap),
            }
        }

        let wanted = fleets.into_iter().filter(|(_, is_wanted, _)| *is_wanted);
        let mut clusters: Vec<Cluster> =
            wanted.map(|(fleet, _, configmaps)| Cluster { fleet: Some(fleet), configmaps }).collect();
        match &mut clusters[..] {
            [only] => only.configmaps.append(&mut strays),
            _ if strays.is_empty() => {}
            _ => clusters.push(Cluster { fleet: None, configmaps: strays }),
        }
        Ok(clusters)
    }
}

/// The one fleet whose file shares the longest start of its path with the ConfigMap's.
fn nearest<'a>(fleets: impl Iterator<Item = &'a Fleet>, configmap: &ConfigMap) -> Option<usize> {
    let own = Path::new(&configmap.place.source.name);
    let shared = |fleet: &Fleet| {
        own.components().zip(Path::new(&fleet.place.source.name).components()).take_while(|(a, b)| a == b).count()
    };
    let lengths: Vec<usize> = fleets.map(shared).collect();
    let longest = lengths.iter().max()?;
    let first = lengths.iter().position(|length| length == longest);
    first.filter(|_| first == lengths.iter().rposition(|length| length == longest))
}
