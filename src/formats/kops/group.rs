//! An InstanceGroup manifest.

use super::CLUSTER_LABEL;
use crate::formats::manifest::Manifest;
use crate::formats::object::{misspelt_key, repeated_key};
use crate::model::fleet::{Group, Market, Scaler};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::Located;
use crate::text::yaml::Field;

pub(super) const PRIORITY: &str = "autoscalePriority";
const FIELDS: &[&str] = &[
    PRIORITY,
    "autoscale",
    "role",
    "manager",
    "minSize",
    "maxSize",
    "maxPrice",
    "machineType",
    "mixedInstancesPolicy",
    "gcpProvisioningModel",
    "zones",
    "subnets",
];
const ROLES: &[&str] =
    &["Node", "Master", "ControlPlane", "APIServer", "Bastion", "Etcd", "Scheduler", "KubeControllerManager"];

pub struct InstanceGroup {
    pub cluster: Option<String>,
    /// Without ids, which depend on the cloud.
    pub group: Group,
    pub zones: Vec<String>,
    pub subnets: Vec<String>,
}

pub(super) fn read(root: Field, warnings: &mut Vec<Diagnostic>) -> Result<Manifest<InstanceGroup>> {
    let metadata = root.section("metadata")?;
    Manifest::read(root, |spec, ignored_keys| {
        for (field, meant) in spec.misspelt(FIELDS) {
            if meant == PRIORITY { &mut *ignored_keys } else { &mut *warnings }.push(misspelt_key(field, meant));
        }
        let priority = spec.get(PRIORITY);
        let too_deep = spec.entries().filter(|_| !priority.has_key()).map(|section| section.get(PRIORITY));
        ignored_keys.extend(
            [spec.get("priority"), root.get(PRIORITY), metadata.get(PRIORITY)]
                .into_iter()
                .chain(too_deep)
                .filter(|field| field.has_key())
                .map(|field| misspelt_key(field, "spec.autoscalePriority")),
        );
        let repeats = spec.overridden().into_iter().find(|(lost, _)| lost.name == PRIORITY);
        ignored_keys.extend(repeats.map(|(lost, winner)| repeated_key(lost, winner)));

        spec.get("role").required()?;
        let is_node = spec.get("role").one_of(ROLES)? == Some("Node");
        let autoscale = spec.get("autoscale").boolean()?;
        let scaler = match spec.get("manager").one_of(&["CloudGroup", "Karpenter"])? {
            _ if !is_node => Scaler::NotNodes,
            Some("Karpenter") => Scaler::Karpenter,
            _ if autoscale == Some(false) => Scaler::TurnedOff,
            _ => Scaler::Autoscaler,
        };
        let value = priority.integer::<i16>()?.filter(|&value| value != 0);
        let name = metadata.get("name");
        let group = Group {
            name: name.required()?.to_owned(),
            place: name.place(),
            ids: Vec::new(),
            scaler,
            priority: value.map(|value| Located { value: value.into(), place: priority.key_place() }),
            listed_by_kops: is_node && autoscale.is_some(),
            market: market(spec)?,
            machine_types: machine_types(spec)?,
            min_size: spec.get("minSize").integer()?,
            max_size: spec.get("maxSize").integer()?,
        };
        let cluster = metadata.section("labels")?.get(CLUSTER_LABEL).object_name()?;
        Ok(InstanceGroup {
            cluster: cluster.map(str::to_owned),
            group,
            zones: spec.get("zones").strings()?,
            subnets: spec.get("subnets").strings()?,
        })
    })
}

fn market(spec: Field) -> Result<Market> {
    let policy = spec.section("mixedInstancesPolicy")?;
    let has_price = spec.get("maxPrice").string()?.is_some_and(|price| !price.is_empty());
    let base = policy.get("onDemandBase").integer::<i64>()?.unwrap_or(0);
    Ok(match policy.get("onDemandAboveBase").integer::<i64>()? {
        _ if spec.get("gcpProvisioningModel").string()? == Some("SPOT") => Market::Spot,
        None if has_price && policy.node().is_none() => Market::Spot,
        None | Some(100) => Market::OnDemand,
        Some(0) if base == 0 => Market::Spot,
        Some(_) => Market::Mixed,
    })
}

fn machine_types(spec: Field) -> Result<Vec<String>> {
    let listed = spec.get("mixedInstancesPolicy").get("instances").strings()?;
    let own = spec.get("machineType").string()?.unwrap_or_default();
    Ok(if listed.is_empty() { own.split_terminator(',').map(str::to_owned).collect() } else { listed })
}
