//! kops's Cluster and InstanceGroup manifests to a `ClusterManifests`.

mod cluster;
mod group;
mod ids;
mod nodes;

pub use self::cluster::{CREATE, CUSTOM, ClusterSpec};
pub use self::group::{InstanceGroup, PRIORITY, SCALER_FIELDS};
use self::ids::Cloud;
use self::nodes::ClusterNodes;
use super::manifest;
use super::manifest::Manifest;
use crate::formats::object::Object;
use crate::model::autoscaler::Autoscaler;
use crate::model::manifests::{ClusterManifests, Kops, Scaler};
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::prose;
use crate::text::yaml::Field;

pub const CLUSTER_LABEL: &str = "kops.k8s.io/cluster";
/// How SOPS starts each value that it has encrypted. It leaves the keys readable.
const SOPS: &str = "ENC[";
const API_VERSIONS: [&str; 3] = [
    "kops.k8s.io/v1alpha2",
    "kops/v1alpha2",
    "kops.k8s.io/v1alpha3",
];

#[derive(Default)]
pub struct Manifests {
    pub clusters: Vec<Manifest<ClusterSpec>>,
    pub groups: Vec<Manifest<InstanceGroup>>,
}

/// Is this meant for kops? An object that has lost its `apiVersion` is, if its fields say so.
pub fn is_ours(object: Object) -> bool {
    let spec = object.root.get("spec");
    let has_any = |names: [&str; 2]| spec.entries().any(|field| names.contains(&field.name));
    match (object.api_group(), object.kind) {
        ("kops" | "kops.k8s.io", _) => true,
        (_, kind) if kind.starts_with(SOPS) => has_any(["machineType", group::PRIORITY]),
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
        if object.kind.starts_with(SOPS) {
            let error = Diagnostic::error("this manifest is still locked by SOPS")
                .at(object.root.get("kind").place());
            return Err(error.help("pipe `sops decrypt` of it into `-`"));
        }
        if !API_VERSIONS.contains(&object.api_version) {
            let version = object.root.get("apiVersion");
            version.required()?;
            version.one_of(&API_VERSIONS)?;
        }
        match object.checked_kind(&["Cluster", "InstanceGroup"])? {
            "Cluster" => self.clusters.push(cluster::read(object.root, warnings)?),
            "InstanceGroup" => self.groups.push(group::read(object.root, warnings)?),
            "SSHCredential" | "Keyset" => {}
            // A file that was cut off inside its kind has nothing more.
            _ if !object.name().has_key() => drop(
                object
                    .root
                    .get("kind")
                    .one_of(&["Cluster", "InstanceGroup"])?,
            ),
            other => {
                let warning = Diagnostic::warning(format!(
                    "skipped this document: kops has no kind {}",
                    prose::quote(other)
                ));
                let has_priority = object.root.get("spec").get(PRIORITY).has_key();
                let warning = warning.of_kind(if has_priority {
                    Kind::LostPriority
                } else {
                    Kind::Other
                });
                warnings.push(
                    warning
                        .at(object.root.get("kind").place())
                        .help("write Cluster or InstanceGroup"),
                );
            }
        }
        Ok(())
    }

    /// For the manifests of one cluster, of which there must be some.
    pub fn into_fleet(
        mut self,
        name: &str,
        gaps: &mut Vec<UncheckedFile>,
        notices: &mut Vec<Diagnostic>,
    ) -> Result<ClusterManifests> {
        let mut twins = manifest::unique(&mut self.clusters, "cluster", |_| true);
        twins.extend(manifest::unique(&mut self.groups, "group", |group| {
            group.scaler != Scaler::NotNodes
        }));
        manifest::report_twins(twins, gaps, notices);
        let (place, spec, caveat) = match self.clusters.pop() {
            Some(Manifest { place, body, .. }) => {
                let caveat = body.cloud.caveat(&body.autoscaler, &place)?;
                (place, body, caveat)
            }
            None => {
                let message = format!(
                    "no Cluster document for {}: AWS is assumed, and a customPriorityExpanderConfig cannot be seen",
                    prose::quote(name)
                );
                let caveat =
                    Diagnostic::warning(message).help("add the file that holds the Cluster");
                let spec = ClusterSpec {
                    cloud: Cloud::Aws,
                    autoscaler: Autoscaler::default(),
                    kops: Kops::default(),
                    nodes: ClusterNodes::default(),
                };
                (self.groups[0].place.clone(), spec, Some(caveat))
            }
        };
        // What seems to be missing may be in the broken file.
        if !gaps.iter().any(UncheckedFile::is_broken_manifest) {
            notices.extend(caveat.map(|caveat| caveat.of_kind(Kind::Assumed)));
        }
        let groups = self
            .groups
            .into_iter()
            .map(|group| group.into_group(name, &spec))
            .collect::<Result<_>>()?;
        Ok(ClusterManifests {
            name: name.to_owned(),
            place,
            kops: Some(spec.kops),
            groups,
            autoscaler: spec.autoscaler,
        })
    }
}
