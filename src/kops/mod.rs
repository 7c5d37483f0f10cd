//! kops's Cluster and InstanceGroup manifests to a `Fleet`.

mod cluster;
mod group;
mod ids;

use std::collections::BTreeSet;

use self::cluster::Cluster;
use self::group::InstanceGroup;
use self::ids::Cloud;
use crate::diagnostic::{Diagnostic, Result, Severity};
use crate::fleet::{Autoscaler, Fleet, Platform};
use crate::manifest::{self, Manifest};
use crate::object::Object;
use crate::prose;
use crate::yaml::Field;

pub const CLUSTER_LABEL: &str = "kops.k8s.io/cluster";
const API_VERSIONS: [&str; 3] = ["kops.k8s.io/v1alpha2", "kops/v1alpha2", "kops.k8s.io/v1alpha3"];

#[derive(Default)]
pub struct Manifests {
    clusters: Vec<Manifest<Cluster>>,
    groups: Vec<Manifest<InstanceGroup>>,
}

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

    pub fn extend(&mut self, other: Self) {
        self.clusters.extend(other.clusters);
        self.groups.extend(other.groups);
    }

    pub fn is_empty(&self) -> bool {
        self.clusters.is_empty() && self.groups.is_empty()
    }

    /// The names of the clusters. A group without a cluster label is given to the only cluster
    /// there is or, if no document names one, to `chosen`.
    pub fn settle_names(&mut self, chosen: Option<&str>, warnings: &mut Vec<Diagnostic>) -> Result<BTreeSet<String>> {
        let labels = self.groups.iter().filter_map(|group| group.body.cluster.as_deref());
        let mut names: BTreeSet<&str> = self.clusters.iter().map(|cluster| cluster.name.as_str()).collect();
        names.extend(labels);
        let mut names: BTreeSet<String> = names.into_iter().map(str::to_owned).collect();

        let adopter = if names.is_empty() {
            chosen.map(str::to_owned)
        } else {
            names.first().filter(|_| names.len() == 1).cloned()
        };
        for group in self.groups.iter_mut().filter(|group| group.body.cluster.is_none()) {
            let message =
                format!("group {} has no `{CLUSTER_LABEL}` label, so kops will refuse it", prose::quote(&group.name));
            let problem = Diagnostic::error(message).at(group.place.clone());
            let Some(name) = &adopter else {
                let or_flag = if names.is_empty() { ", or name its cluster with --cluster" } else { "" };
                return Err(problem.help(format!("add the label{or_flag}")));
            };
            warnings.push(problem.at_most(Severity::Warning).help(format!("add the label; we took it to be `{name}`")));
            group.body.cluster = Some(name.clone());
            names.insert(name.clone());
        }
        Ok(names)
    }

    /// Takes out the manifests of one of the settled names.
    pub fn take_fleet(&mut self, name: &str) -> Result<Fleet> {
        let cluster =
            manifest::unique(self.clusters.extract_if(.., |cluster| cluster.name == name).collect(), "cluster")?.pop();
        let mut mine = std::mem::take(&mut self.groups);
        self.groups = mine.extract_if(.., |group| group.body.cluster.as_deref() != Some(name)).collect();
        let mut groups = manifest::unique(mine, "group")?;

        let (place, mut slips, cloud, autoscaler, caveats) = match cluster {
            Some(Manifest { place, slips, body: Cluster { cloud, autoscaler }, .. }) => {
                let caveats = cloud.caveat(&autoscaler, &place)?.into_iter().collect();
                (place, slips, cloud, autoscaler, caveats)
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
        slips.extend(groups.iter_mut().flat_map(|group| group.slips.drain(..)));
        let groups = groups.into_iter().map(|group| cloud.with_ids(group.body, name)).collect::<Result<_>>()?;
        Ok(Fleet { name: name.to_owned(), platform: Platform::Kops, place, groups, autoscaler, slips, caveats })
    }
}
