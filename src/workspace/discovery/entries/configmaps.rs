//! Where each cluster's ConfigMap comes from, which decides where an entry's output can go.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::io::write::{self, FileIdentity};
use crate::model::configmap::Form;
use crate::text::source::Source;
use crate::workspace::discovery::inputs::ClusterInputs;
use crate::workspace::discovery::layout::Layout;
use crate::workspace::discovery::owners::Owners;
use crate::workspace::discovery::parts::Resource;

/// Tells which ConfigMap files only one cluster uses.
pub(crate) struct ConfigMapFiles {
    owners: Owners,
    /// How many ConfigMaps each file is part of, or may be part of.
    uses: HashMap<FileIdentity, usize>,
    /// The names of the files that lead to a cluster's ConfigMap, such as the kustomization of its overlay.
    roots: HashSet<String>,
}

impl ConfigMapFiles {
    pub(crate) fn new(layout: &Layout) -> Self {
        let mut clusters = Vec::new();
        for share in &layout.clusters {
            let manifests = share.manifest_files.iter().map(Arc::as_ref).collect();
            clusters.push((share.name.as_deref().unwrap_or_default(), manifests));
        }
        let mut uses = HashMap::new();
        for part in layout
            .clusters
            .iter()
            .chain([&layout.unclaimed, &layout.foreign])
            .flat_map(|share| &share.parts)
        {
            let defining = part
                .configmap
                .iter()
                .map(|configmap| &configmap.place.source);
            let unchecked = part
                .gap
                .iter()
                .flat_map(|gap| gap.affected_files.iter().chain([&gap.source]));
            for file in defining
                .chain(unchecked)
                .filter_map(|source| identity(source))
            {
                *uses.entry(file).or_default() += 1;
            }
        }
        let configmaps = layout
            .clusters
            .iter()
            .flat_map(|share| &share.parts)
            .filter(|part| part.configmap.is_some());
        let roots = configmaps
            .filter_map(|part| part.paths.first())
            .map(|source| source.name.clone())
            .collect();
        Self {
            owners: Owners::new(&clusters),
            uses,
            roots,
        }
    }

    /// Whether listing a part's files would also bring in some cluster's ConfigMap.
    pub(crate) fn comes_with_configmap(&self, part: &Resource) -> bool {
        part.paths
            .first()
            .is_some_and(|source| self.roots.contains(&source.name))
    }

    /// The file with a part's whole ConfigMap object, if it is certain that no other cluster gets it.
    pub(crate) fn exclusive<'a>(&self, part: &'a Resource) -> Option<&'a Arc<Source>> {
        let configmap = part
            .configmap
            .as_ref()
            .filter(|configmap| matches!(configmap.form, Form::Object(_)))?;
        let source = &configmap.place.source;
        // An overlay may replace the data of the object in its base.
        let has_data = configmap
            .data
            .iter()
            .all(|datum| Arc::ptr_eq(&datum.key.place.source, source));
        // A file that several clusters have a claim to goes to those without priorities, but all of them may apply it.
        let anchors: Vec<&Source> = part.anchors.iter().map(Arc::as_ref).collect();
        let claims = self.owners.of(&anchors, configmap.payload_text());
        let is_certain = part.cluster_name.is_some()
            || (claims.clusters.len() == 1 && claims.guessed_among.is_empty());
        (has_data && is_certain && self.uses.get(&identity(source)?) == Some(&1)).then_some(source)
    }
}

fn identity(source: &Source) -> Option<FileIdentity> {
    write::identity(source.path()?).ok()
}

/// Whether kops or one of the cluster's files provides its ConfigMap, or may do so.
pub(crate) fn has_configmap_source(share: &ClusterInputs) -> bool {
    matches!(&share.fleet, Some(Ok(fleet)) if fleet.kops_writes_configmap().is_some())
        || share
            .parts
            .iter()
            .any(|part| part.configmap.is_some() || part.gap.is_some())
}
