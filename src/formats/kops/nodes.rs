//! What kops makes of a group's nodes, from its own manifest and its Cluster's.

use std::collections::{BTreeSet, HashMap};

use super::ids::Cloud;
use crate::model::fleet::Size;
use crate::model::nodes::{Architecture, Market, Nodes, Taint};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::yaml::Field;

const GPU_TAINT: &str = "nvidia.com/gpu:NoSchedule";
const GPU_LABEL: &str = "kops.k8s.io/gpu";

/// What a Cluster says about the nodes of all its groups.
#[derive(Default)]
pub struct ClusterNodes {
    kubelet: Kubelet,
    /// By name.
    subnet_zones: HashMap<String, String>,
    /// Of a group that names no subnet.
    default_zones: BTreeSet<String>,
}

/// What a Cluster and a group can both set.
#[derive(Default)]
struct Kubelet {
    taints: Vec<Taint>,
    labels: Vec<(String, String)>,
    has_nvidia: Option<bool>,
}

/// What a group says about its nodes.
pub struct GroupNodes {
    kubelet: Kubelet,
    market: Market,
    machine_types: Vec<String>,
    pub zones: Vec<String>,
    subnets: Vec<String>,
}

impl Kubelet {
    fn read(spec: Field) -> Result<Self> {
        let kubelet = spec.get("kubelet");
        let taints = [kubelet.get("taints").strings()?, spec.get("taints").strings()?].concat();
        // Public manifests have bare booleans here.
        let label = |field: Field| (field.name.to_owned(), field.text().unwrap_or_default().to_owned());
        Ok(Self {
            taints: taints.iter().filter_map(|taint| Taint::parse(taint)).collect(),
            labels: kubelet.get("nodeLabels").entries().chain(spec.get("nodeLabels").entries()).map(label).collect(),
            has_nvidia: spec.get("containerd").get("nvidiaGPU").get("enabled").boolean()?,
        })
    }
}

impl ClusterNodes {
    pub fn read(spec: Field) -> Result<Self> {
        // v1alpha3 has the subnets under `networking`.
        let list =
            Some(spec.get("networking").get("subnets")).filter(|list| list.has_key()).unwrap_or(spec.get("subnets"));
        let subnets: Vec<(&str, &str, Option<&str>)> = list
            .list()?
            .filter_map(|subnet| {
                Some((subnet.get("name").text()?, subnet.get("zone").text()?, subnet.get("type").text()))
            })
            .collect();
        let zones_but = |types: &[&str]| -> BTreeSet<String> {
            subnets
                .iter()
                .filter(|(_, _, own)| own.is_none_or(|own| !types.contains(&own)))
                .map(|(_, zone, _)| (*zone).to_owned())
                .collect()
        };
        let default_zones = Some(zones_but(&["Utility", "DualStack"]))
            .filter(|zones| !zones.is_empty())
            .unwrap_or_else(|| zones_but(&["Utility"]));
        let kubelet = Kubelet::read(spec)?;
        // Each group gets a copy of these.
        if default_zones.len() + kubelet.taints.len() + kubelet.labels.len() > limits::SHARED_BY_GROUPS {
            let message =
                format!("this Cluster passes the limit of {} zones, node labels and taints", limits::SHARED_BY_GROUPS);
            return Err(Diagnostic::error(message).at(spec.key_place()).help("set them on the groups that need them"));
        }
        let subnet_zones = subnets.iter().map(|(name, zone, _)| ((*name).to_owned(), (*zone).to_owned())).collect();
        Ok(Self { kubelet, subnet_zones, default_zones })
    }

    pub fn of_group(&self, group: GroupNodes, cloud: &Cloud) -> Nodes {
        let GroupNodes { kubelet, market, machine_types, zones, subnets } = group;
        let is_aws = matches!(cloud, Cloud::Aws);
        let zone_of = |subnet: String| {
            self.subnet_zones.get(&subnet).cloned().or(Some(subnet).filter(|name| is_aws && is_aws_zone(name)))
        };
        let mut zones: BTreeSet<String> = if zones.is_empty() && subnets.is_empty() {
            self.default_zones.clone()
        } else {
            zones.into_iter().collect()
        };
        zones.extend(subnets.into_iter().filter_map(zone_of));

        let has_gpu = is_aws
            && machine_types
                .first()
                .is_some_and(|machine| matches!(machine.as_bytes(), [b'g' | b'p', b'0'..=b'9', ..]));
        let uses_nvidia = has_gpu && kubelet.has_nvidia.or(self.kubelet.has_nvidia) == Some(true);
        let gpu_label = uses_nvidia.then(|| (GPU_LABEL.to_owned(), "1".to_owned()));
        Nodes {
            market: Some(market),
            architecture: machine_types.first().map(|machine| Architecture::of_machine(machine)),
            machine_types,
            zones: zones.into_iter().collect(),
            labels: self.kubelet.labels.iter().cloned().chain(kubelet.labels).chain(gpu_label).collect(),
            taints: self
                .kubelet
                .taints
                .iter()
                .cloned()
                .chain(kubelet.taints)
                .chain(uses_nvidia.then_some(GPU_TAINT).and_then(Taint::parse))
                .collect(),
        }
    }
}

/// kops names a subnet after its zone, such as `us-east-1a`, unless it is told otherwise.
fn is_aws_zone(name: &str) -> bool {
    matches!(name.as_bytes(), [_, _, b'-', .., b'-', b'1'..=b'9', b'a'..=b'z'])
}

impl GroupNodes {
    pub fn read(spec: Field, size: Size) -> Result<Self> {
        let policy = spec.section("mixedInstancesPolicy")?;
        let has_price = spec.get("maxPrice").string()?.is_some_and(|price| !price.is_empty());
        let is_spot =
            spec.get("gcpProvisioningModel").string()? == Some("SPOT") || (has_price && policy.node().is_none());
        let by_policy = Market::of_policy(
            policy.get("onDemandBase").integer()?,
            policy.get("onDemandAboveBase").integer()?,
            size.max,
        );
        let listed = policy.get("instances").strings()?;
        let own = spec.get("machineType").string()?.unwrap_or_default();
        Ok(Self {
            kubelet: Kubelet::read(spec)?,
            market: if is_spot { Market::Spot } else { by_policy },
            machine_types: if listed.is_empty() {
                own.split_terminator(',').map(str::to_owned).collect()
            } else {
                listed
            },
            zones: spec.get("zones").strings()?,
            subnets: spec.get("subnets").strings()?,
        })
    }
}
