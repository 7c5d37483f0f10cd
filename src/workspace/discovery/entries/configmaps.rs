//! Where each cluster's ConfigMap comes from, which decides where an entry's output can go.

use std::collections::HashMap;
use std::sync::Arc;

use crate::io::write::{self, FileIdentity};
use crate::model::configmap::Form;
use crate::text::source::Source;
use crate::workspace::discovery::owners::Owners;
use crate::workspace::discovery::resource::Resource;
use crate::workspace::discovery::{ClusterPlan, Plan};

/// Tells which ConfigMap files only one cluster uses.
pub(crate) struct ConfigMapFiles {
    owners: Owners,
    /// How many ConfigMaps each file is part of, or may be part of.
    uses: HashMap<FileIdentity, usize>,
}

impl ConfigMapFiles {
    pub(crate) fn new(plan: &Plan) -> Self {
        let mut clusters = Vec::new();
        for cluster in &plan.clusters {
            let manifests = cluster.manifest_files.clone();
            clusters.push((cluster.name.as_deref().unwrap_or_default(), manifests));
        }
        Self {
            owners: Owners::new(&clusters),
            uses: count_uses(plan),
        }
    }

    /// Returns the file with a resource's whole ConfigMap object, if it is certain that no other
    /// cluster gets it.
    pub(crate) fn exclusive<'a>(&self, resource: &'a Resource) -> Option<&'a Arc<Source>> {
        let configmap = resource
            .configmap
            .as_ref()
            .filter(|configmap| matches!(configmap.form, Form::Object(_)))?;
        let source = &configmap.place.source;
        // An overlay may replace the data of the object in its base.
        let has_data = configmap
            .data
            .iter()
            .all(|datum| datum.key.place.source.path() == source.path());
        // A file that may belong to several clusters is assigned to those without priorities, but
        // any of them may apply it.
        let anchors: Vec<&Source> = resource.anchors.iter().map(Arc::as_ref).collect();
        let claims = self.owners.of(&anchors, configmap.payload_text());
        let is_certain = resource.cluster_name.is_some() || claims.is_certain();
        let is_used_once = self.uses.get(&identity(source)?) == Some(&1);
        (has_data && is_certain && is_used_once).then_some(source)
    }
}

fn count_uses(plan: &Plan) -> HashMap<FileIdentity, usize> {
    let mut uses = HashMap::new();
    for cluster in plan
        .clusters
        .iter()
        .chain([&plan.unassigned, &plan.foreign])
    {
        for resource in &cluster.resources {
            for source in configmap_sources(resource) {
                if let Some(file) = identity(source) {
                    *uses.entry(file).or_default() += 1;
                }
            }
        }
    }
    uses
}

/// Returns the files that define a resource's ConfigMap, or may do so.
fn configmap_sources(resource: &Resource) -> Vec<&Arc<Source>> {
    let mut sources = Vec::new();
    if let Some(configmap) = &resource.configmap {
        sources.push(&configmap.place.source);
    }
    if let Some(unchecked) = &resource.unchecked {
        sources.extend(&unchecked.affected_files);
        sources.push(&unchecked.source);
    }
    sources
}

fn identity(source: &Source) -> Option<FileIdentity> {
    write::identity(source.path()?).ok()
}

/// Whether kops or one of the cluster's files provides its ConfigMap, or may do so.
pub(crate) fn has_configmap_source(cluster: &ClusterPlan) -> bool {
    matches!(&cluster.manifests, Some(Ok(manifests)) if manifests.kops_writes_configmap().is_some())
        || cluster
            .resources
            .iter()
            .any(|resource| resource.configmap.is_some() || resource.unchecked.is_some())
}
