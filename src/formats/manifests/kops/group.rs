//! An InstanceGroup manifest.

use super::ids::Zoning;
use super::nodes::GroupNodes;
use super::{CLUSTER_LABEL, ClusterSpec};
use crate::formats::manifests::manifest::Manifest;
use crate::formats::object::repeated_key;
use crate::formats::spelling::{KnownField, Type, misspelled_key, misspelled_keys};
use crate::model::manifests::{Group, Scaler, Size};
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;
use crate::text::{prose, yaml};

pub const PRIORITY: &str = "autoscalePriority";
/// The fields that decide whether the autoscaler manages a group.
pub const SCALER_FIELDS: [&str; 2] = ["autoscale", "manager"];
const FIELDS: &[KnownField] = &[
    (PRIORITY, Type::Int16),
    ("autoscale", Type::Boolean),
    ("role", Type::OneOf(ROLES)),
    ("manager", Type::OneOf(MANAGERS)),
    ("minSize", Type::Int32),
    ("maxSize", Type::Int32),
    ("maxPrice", Type::String),
    ("machineType", Type::String),
    ("mixedInstancesPolicy", Type::Struct(POLICY_FIELDS)),
    ("gcpProvisioningModel", Type::String),
    ("zones", Type::StringList),
    ("subnets", Type::StringList),
    ("taints", Type::StringList),
    ("nodeLabels", Type::StringMap),
    ("cloudLabels", Type::StringMap),
    ("suspendProcesses", Type::StringList),
];
const POLICY_FIELDS: &[KnownField] = &[
    ("instances", Type::StringList),
    (
        "instanceRequirements",
        Type::Struct(&[("cpu", Type::Struct(&[])), ("memory", Type::Struct(&[]))]),
    ),
    ("onDemandBase", Type::Int64),
    ("onDemandAboveBase", Type::Int64),
];
const MANAGERS: &[&str] = &["CloudGroup", "Karpenter"];
/// What kops makes of an unset `minSize` or `maxSize` of a Node group.
const DEFAULT_SIZE: i32 = 2;
const ROLES: &[&str] = &[
    "Node",
    "Master",
    "ControlPlane",
    "APIServer",
    "Bastion",
    "Etcd",
    "Scheduler",
    "KubeControllerManager",
];

pub struct InstanceGroup {
    pub cluster: Option<String>,
    place: Place,
    pub(super) scaler: Scaler,
    priority: Option<Located<i64>>,
    listed_by_kops: bool,
    size: Size,
    min_size_place: Place,
    lacks_priority: bool,
    nodes: GroupNodes,
}

impl Manifest<InstanceGroup> {
    /// Its ids and its nodes depend on the Cluster too.
    pub(super) fn into_group(self, cluster: &str, spec: &ClusterSpec) -> Result<Group> {
        let InstanceGroup {
            place,
            scaler,
            priority,
            listed_by_kops,
            size,
            nodes,
            min_size_place,
            lacks_priority,
            ..
        } = self.body;
        let first_zone = nodes.zones.first().cloned();
        // No manifest gives kops's version, and it is at least that of Kubernetes.
        let kops_minor = spec
            .kops
            .kubernetes_minor
            .as_ref()
            .map_or(0, |minor| minor.value)
            .max(35);
        let nodes = spec
            .nodes
            .of_group(&self.name, nodes, &spec.cloud, kops_minor);
        let zoning = Zoning {
            zones: &nodes.zones,
            first_zone,
            size,
            kubernetes_minor: spec.kops.kubernetes_minor.as_ref().map(|minor| minor.value),
        };
        let members = spec.cloud.members(&self.name, cluster, &zoning);
        if members.is_empty() && scaler == Scaler::Autoscaler {
            let message = format!(
                "group {} is in no zone, and on GCE its id holds one",
                prose::quote(&self.name)
            );
            return Err(Diagnostic::error(message)
                .at(place)
                .help("add `spec.zones`"));
        }
        Ok(Group {
            name: self.name,
            place,
            cloud_groups: members,
            scaler,
            priority,
            listed_by_kops,
            nodes,
            size,
            min_size_place,
            lacks_priority,
        })
    }
}

pub(super) fn read(root: Field, warnings: &mut Vec<Diagnostic>) -> Result<Manifest<InstanceGroup>> {
    let metadata = root.section("metadata")?;
    Manifest::read(root, |spec| {
        let of_policy = misspelled_keys(spec.get("mixedInstancesPolicy"), POLICY_FIELDS);
        for (warning, meant) in misspelled_keys(spec, FIELDS).into_iter().chain(of_policy) {
            warnings.push(match meant {
                PRIORITY => warning.of_kind(Kind::LostPriority),
                // The group's name lets `check` hold back the fix that would add `autoscale: true` to it.
                _ if SCALER_FIELDS.contains(&meant) => {
                    warning.about(metadata.get("name").required()?)
                }
                _ => warning,
            });
        }
        let priority = spec.get(PRIORITY);
        for field in misplaced_priorities(root) {
            warnings
                .push(misspelled_key(field, "spec.autoscalePriority").of_kind(Kind::LostPriority));
        }
        let repeats = spec
            .overridden()
            .into_iter()
            .find(|(lost, _)| lost.name == PRIORITY);
        warnings.extend(
            repeats.map(|(lost, winner)| repeated_key(lost, winner).of_kind(Kind::LostPriority)),
        );

        spec.get("role").required()?;
        let is_node = spec.get("role").one_of(ROLES)? == Some("Node");
        let autoscale = spec.get("autoscale").boolean()?;
        let scaler = match spec.get("manager").one_of(MANAGERS)? {
            _ if !is_node => Scaler::NotNodes,
            Some("Karpenter") => Scaler::Karpenter,
            _ if autoscale == Some(false) => Scaler::TurnedOff,
            _ => Scaler::Autoscaler,
        };
        let value = priority.integer::<i16>()?.filter(|&value| value != 0);
        let size = size(spec, scaler)?;
        warnings.extend(
            size.min
                .filter(|&min| scaler == Scaler::Autoscaler && Some(min) > size.max)
                .map(|min| above_maximum(spec, min)),
        );
        Ok(InstanceGroup {
            cluster: metadata
                .section("labels")?
                .get(CLUSTER_LABEL)
                .object_name()?
                .map(str::to_owned),
            place: metadata.get("name").place(),
            scaler,
            priority: value.map(|value| Located {
                value: value.into(),
                place: priority.key_place(),
            }),
            listed_by_kops: is_node && autoscale.is_some(),
            size,
            min_size_place: spec.get("minSize").key_place(),
            lacks_priority: priority.node().is_none(),
            nodes: GroupNodes::read(spec, size)?,
        })
    })
}

/// The keys that were meant as the priority, and that are more than a typo away from `spec.autoscalePriority`.
fn misplaced_priorities(root: Field<'_>) -> Vec<Field<'_>> {
    let spec = root.get("spec");
    let priority = spec.get(PRIORITY);
    if priority.has_key() {
        let elsewhere = [
            spec.get("priority"),
            root.get(PRIORITY),
            root.get("metadata").get(PRIORITY),
        ];
        return elsewhere
            .into_iter()
            .filter(|field| field.has_key())
            .collect();
    }
    // kops has no other field of `spec` with this word in its name.
    let renamed = spec
        .entries()
        .filter(|field| field.name.to_lowercase().contains("priorit"));
    let mut misplaced: Vec<Field> = renamed
        .filter(|field| !yaml::is_typo(PRIORITY, field.name))
        .collect();
    for map in root.descendants().filter(|map| map.name != "spec") {
        misplaced.extend(
            map.entries()
                .filter(|field| yaml::is_typo(PRIORITY, field.name)),
        );
    }
    misplaced
}

fn size(spec: Field, scaler: Scaler) -> Result<Size> {
    let default = matches!(scaler, Scaler::Autoscaler | Scaler::TurnedOff).then_some(DEFAULT_SIZE);
    Ok(Size {
        min: spec.get("minSize").integer()?.or(default),
        max: spec.get("maxSize").integer()?.or(default),
    })
}

fn above_maximum(spec: Field, min: i32) -> Diagnostic {
    let [min_size, max_size] = ["minSize", "maxSize"].map(|name| spec.get(name));
    let (message, place) = match (min_size.node(), max_size.text()) {
        (_, None) => (
            format!("`minSize` {min} is above kops's default `maxSize` of {DEFAULT_SIZE}"),
            min_size,
        ),
        (None, Some(max)) => (
            format!("`maxSize` {max} is below kops's default `minSize` of {DEFAULT_SIZE}"),
            max_size,
        ),
        (_, Some(max)) => (
            format!("`minSize` {min} is above `maxSize` {max}"),
            min_size,
        ),
    };
    Diagnostic::warning(message + ", so this group cannot grow")
        .at(place.key_place())
        .help("set both sizes, with `maxSize` the larger")
}
