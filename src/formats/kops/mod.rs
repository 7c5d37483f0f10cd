//! kops's Cluster and InstanceGroup manifests to a `Fleet`.

mod cluster;
mod group;
mod ids;

use std::collections::BTreeMap;

use self::cluster::ClusterSpec;
use self::group::InstanceGroup;
use self::ids::Cloud;
use crate::formats::manifest;
use crate::formats::manifest::Manifest;
use crate::formats::object::Object;
use crate::model::fleet::{Autoscaler, Fleet, Platform};
use crate::text::diagnostic::{Diagnostic, Result, Severity};
use crate::text::prose;
use crate::text::yaml::Field;

pub const CLUSTER_LABEL: &str = "kops.k8s.io/cluster";
const API_VERSIONS: [&str; 3] = ["kops.k8s.io/v1alpha2", "kops/v1alpha2", "kops.k8s.io/v1alpha3"];

pub type Manifests = manifest::Manifests<ClusterSpec, InstanceGroup>;

/// Is this meant for kops? An object that has lost its `apiVersion` is, if its fields say so.
pub fn is_ours(object: Object) -> bool {
    let spec = object.root.get("spec");
    let has_any = |names: [&str; 2]| spec.entries().any(|field| names.contains(&field.name));
    match (object.api_group(), object.kind) {
        ("kops" | "kops.k8s.io", _) => true,
        (_, "InstanceGroup") => has_any(["role", group::PRIORITY]),
        ("", "Cluster") => has_any(["cloudProvider", "clusterAutoscaler"]),
        ("", "") => spec.get(group::PRIORITY).has_key(),
        _ => false,
    }
}

/// Does a rule report this key, when it is given twice in `map`?
pub fn repeat_has_rule(map: Field, key: &str) -> bool {
    map.name == cluster::CUSTOM || (map.name == "spec" && key == group::PRIORITY)
}

impl Manifests {
    pub fn add(&mut self, object: Object, warnings: &mut Vec<Diagnostic>) -> Result<()> {
        if !API_VERSIONS.contains(&object.api_version) {
            let version = object.root.get("apiVersion");
            version.required()?;
            version.one_of(&API_VERSIONS)?;
        }
        match object.checked_kind(&["Cluster", "InstanceGroup"])? {
            "Cluster" => self.clusters.push(cluster::read(object.root, warnings)?),
            "InstanceGroup" => self.groups.push(group::read(object.root, warnings)?),
            "SSHCredential" | "Keyset" => {}
            other => {
                let warning =
                    Diagnostic::warning(format!("skipped this document: kops has no kind {}", prose::quote(other)));
                warnings.push(warning.at(object.root.get("kind").place()).help("write Cluster or InstanceGroup"));
            }
        }
        Ok(())
    }

    /// Each cluster's own. A group without a cluster label is given to the only cluster there is
    /// or, if no document names one, to `chosen`.
    pub fn by_cluster(self, chosen: Option<&str>, warnings: &mut Vec<Diagnostic>) -> Result<BTreeMap<String, Self>> {
        let mut clusters: BTreeMap<String, Self> = BTreeMap::new();
        for cluster in self.clusters {
            clusters.entry(cluster.name.clone()).or_default().clusters.push(cluster);
        }
        let mut unlabelled = Vec::new();
        for mut group in self.groups {
            match group.body.cluster.take() {
                Some(name) => clusters.entry(name).or_default().groups.push(group),
                None => unlabelled.push(group),
            }
        }
        warnings.extend(misspelt_labels(&clusters));

        let adopter = match clusters.len() {
            0 => chosen.map(str::to_owned),
            1 => clusters.keys().next().cloned(),
            _ => None,
        };
        for group in unlabelled {
            let message =
                format!("group {} has no `{CLUSTER_LABEL}` label, so kops will refuse it", prose::quote(&group.name));
            let problem = Diagnostic::error(message).at(group.place.clone());
            let Some(name) = &adopter else {
                let or_flag = if clusters.is_empty() { ", or name its cluster with --cluster" } else { "" };
                return Err(problem.help(format!("add the label{or_flag}")));
            };
            warnings.push(problem.at_most(Severity::Warning).help(format!("add the label; we took it to be `{name}`")));
            clusters.entry(name.clone()).or_default().groups.push(group);
        }
        Ok(clusters)
    }

    /// For one cluster's own.
    pub fn into_fleet(self, name: &str) -> Result<Fleet> {
        let cluster = manifest::unique(self.clusters, "cluster")?.pop();
        let mut groups = manifest::unique(self.groups, "group")?;

        let (place, mut ignored_keys, cloud, autoscaler, caveats) = match cluster {
            Some(Manifest { place, ignored_keys, body: ClusterSpec { cloud, autoscaler }, .. }) => {
                let caveats = cloud.caveat(&autoscaler, &place)?.into_iter().collect();
                (place, ignored_keys, cloud, autoscaler, caveats)
            }
            None => {
                let message = format!(
                    "no Cluster document for {}: AWS is assumed, and a customPriorityExpanderConfig cannot be seen",
                    prose::quote(name)
                );
                let caveat = Diagnostic::warning(message).help("add the file that holds the Cluster");
                (groups[0].place.clone(), Vec::new(), Cloud::Aws, Autoscaler::default(), vec![caveat])
            }
        };
        ignored_keys.extend(groups.iter_mut().flat_map(|group| group.ignored_keys.drain(..)));
        let groups = groups.into_iter().map(|group| cloud.with_ids(group.body, name)).collect::<Result<_>>()?;
        Ok(Fleet { name: name.to_owned(), platform: Platform::Kops, place, groups, autoscaler, ignored_keys, caveats })
    }
}

/// A slip in a group's label would make a cluster of its own out of it.
fn misspelt_labels(clusters: &BTreeMap<String, Manifests>) -> Vec<Diagnostic> {
    let (bare, whole): (Vec<_>, Vec<_>) = clusters.iter().partition(|(_, cluster)| cluster.clusters.is_empty());
    let warning = |&(name, cluster): &(&String, &Manifests)| {
        let (meant, _) = whole.iter().find(|(other, _)| strsim::osa_distance(name, other) <= 2)?;
        let message = format!("this group's label names {}, which has no Cluster document", prose::quote(name));
        Some(Diagnostic::warning(message).at(cluster.place().clone()).help(format!("did you mean `{meant}`?")))
    };
    // Slips are few, and each is compared with every cluster.
    bare.iter().take(20).filter_map(warning).collect()
}
