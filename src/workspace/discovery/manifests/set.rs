//! The manifests of one cluster, while they are being collected.

use std::sync::Arc;

use super::labels;
use crate::formats::manifests::hypershift::{self, Key};
use crate::formats::manifests::kops::{self, InstanceGroup};
use crate::formats::manifests::manifest::Manifest;
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Source;
use crate::workspace::discovery::plan::ClusterPlan;

pub(super) struct ManifestSet {
    pub name: String,
    manifests: Manifests,
    pub unchecked_files: Vec<UncheckedFile>,
    pub notices: Vec<Diagnostic>,
}

pub(super) enum Manifests {
    /// The cluster is known only from files that could not be checked.
    None,
    Kops(kops::Manifests),
    HyperShift(Key, hypershift::Manifests),
}

impl ManifestSet {
    pub(super) fn new(name: &str, manifests: Manifests) -> Self {
        Self {
            name: name.to_owned(),
            manifests,
            unchecked_files: Vec::new(),
            notices: Vec::new(),
        }
    }

    pub(super) fn without_manifests(name: &str) -> Self {
        Self::new(name, Manifests::None)
    }

    pub(super) fn kops(&self) -> Option<&kops::Manifests> {
        match &self.manifests {
            Manifests::Kops(manifests) => Some(manifests),
            Manifests::None | Manifests::HyperShift(..) => None,
        }
    }

    /// Adds a group that has no cluster label to a kops cluster, with a warning.
    pub(super) fn adopt(&mut self, group: Manifest<InstanceGroup>) {
        if let Manifests::Kops(manifests) = &mut self.manifests {
            self.notices.push(labels::assumed_label(&group, &self.name));
            manifests.groups.push(group);
        }
    }

    /// Returns the name, with the namespace of a hosted cluster if that is known.
    pub(super) fn full_name(&self) -> String {
        if let Manifests::HyperShift(key, _) = &self.manifests
            && let Some(namespace) = &key.namespace
        {
            return format!("{namespace}/{}", key.name);
        }
        self.name.clone()
    }

    /// Returns the file of each manifest, and the offset at which the manifest starts.
    pub(super) fn documents(&self) -> Vec<(&Arc<Source>, usize)> {
        match &self.manifests {
            Manifests::Kops(all) => starts(&all.clusters).chain(starts(&all.groups)).collect(),
            Manifests::HyperShift(_, all) => {
                starts(&all.clusters).chain(starts(&all.pools)).collect()
            }
            Manifests::None => {
                let files = self.unchecked_files.iter();
                files.map(|file| (&file.source, 0)).collect()
            }
        }
    }

    /// Returns the files that hold the manifests, starting with that of the cluster's own.
    pub(super) fn files(&self) -> Vec<Arc<Source>> {
        let mut documents = self.documents();
        documents.dedup_by(|(next, _), (previous, _)| next.path() == previous.path());
        let sources = documents.into_iter().map(|(source, _)| source);
        sources.cloned().collect()
    }

    pub(super) fn into_plan(self) -> ClusterPlan {
        let mut plan = ClusterPlan {
            full_name: self.full_name(),
            manifest_files: self.files(),
            name: Some(self.name.clone()),
            unchecked_files: self.unchecked_files,
            notices: self.notices,
            ..ClusterPlan::default()
        };
        let unchecked = &mut plan.unchecked_files;
        let notices = &mut plan.notices;
        plan.manifests = match self.manifests {
            Manifests::Kops(all) => {
                Some(all.into_cluster_manifests(&self.name, unchecked, notices))
            }
            Manifests::HyperShift(key, all) => {
                Some(all.into_cluster_manifests(&key, unchecked, notices))
            }
            Manifests::None => None,
        };
        plan
    }
}

fn starts<T>(manifests: &[Manifest<T>]) -> impl Iterator<Item = (&Arc<Source>, usize)> {
    manifests
        .iter()
        .map(|manifest| (&manifest.place.source, manifest.start))
}
