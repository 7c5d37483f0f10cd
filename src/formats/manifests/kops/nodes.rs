//! What kops makes of a group's nodes, from its own manifest and its Cluster's.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexSet;

use super::ids::Cloud;
use crate::model::machines::Machine;
use crate::model::manifests::Size;
use crate::model::nodes::{Architecture, Market, Nodes, TEMPLATE_TAGS, Taint, Template};
use crate::model::resources;
use crate::model::resources::{CPU, GIB, GPU, MEMORY, MIB, Resources};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::yaml::Field;

const GPU_LABEL: &str = "kops.k8s.io/gpu";
const GVISOR_LABEL: &str = "kops.k8s.io/gvisor";
const GROUP_LABEL: &str = "kops.k8s.io/instancegroup";
const CONTROL_PLANE: &str = "node-role.kubernetes.io/control-plane";
/// kops's default for a node, in GiB.
const DISK: u64 = 128;

/// What a Cluster says about the nodes of all its groups.
#[derive(Default)]
pub struct ClusterNodes {
    kubelet: Kubelet,
    /// By name.
    subnet_zones: HashMap<String, String>,
    /// Of a group that names no subnet.
    default_zones: Vec<String>,
}

/// What a Cluster and a group can both set.
#[derive(Default)]
struct Kubelet {
    taints: Vec<Taint>,
    labels: Vec<(String, String)>,
    has_nvidia: bool,
    has_gvisor: bool,
    reserved: Resources,
    /// Those of `cloudLabels` that are for the autoscaler.
    tags: Vec<(String, String)>,
}

/// What a group says about its nodes.
pub struct GroupNodes {
    kubelet: Kubelet,
    /// All that it tells by itself, but for labels and taints.
    nodes: Nodes,
    /// Those of `spec.taints`, each with whether it is written with `=`.
    taints: Vec<(Taint, bool)>,
    labels: Vec<(String, String)>,
    has_gpu: bool,
    pub zones: Vec<String>,
    subnets: Vec<String>,
}

/// Public manifests have bare booleans here.
fn pair(field: Field) -> (String, String) {
    (
        field.name.to_owned(),
        field.text().unwrap_or_default().to_owned(),
    )
}

impl Kubelet {
    fn read(spec: Field) -> Result<Self> {
        let (kubelet, runtime) = (spec.get("kubelet"), spec.get("containerd"));
        let mut reserved = Resources::default();
        for field in kubelet
            .get("kubeReserved")
            .entries()
            .chain(kubelet.get("systemReserved").entries())
        {
            reserved.add(&Resources(
                [(field.name.to_owned(), amount(field).unwrap_or(0))].into(),
            ));
        }
        // Fit allows for kops's default of 100Mi anyway.
        let thresholds = kubelet
            .get("evictionHard")
            .text()
            .unwrap_or_default()
            .split(',');
        for threshold in thresholds.filter_map(|threshold| {
            resources::parse(threshold.trim().strip_prefix("memory.available<")?)
        }) {
            reserved.add(&Resources(
                [(MEMORY.to_owned(), threshold.saturating_sub(100 * MIB))].into(),
            ));
        }
        Ok(Self {
            taints: kubelet
                .get("taints")
                .strings()?
                .iter()
                .filter_map(|taint| Taint::parse(taint))
                .collect(),
            labels: kubelet.get("nodeLabels").entries().map(pair).collect(),
            has_nvidia: runtime.get("nvidiaGPU").get("enabled").boolean()? == Some(true),
            has_gvisor: runtime.get("gvisor").get("enabled").text() == Some("true"),
            reserved,
            tags: spec
                .get("cloudLabels")
                .entries()
                .filter(|tag| tag.name.starts_with(TEMPLATE_TAGS))
                .map(pair)
                .collect(),
        })
    }
}

fn amount(field: Field) -> Option<u64> {
    field.text().and_then(resources::parse)
}

impl ClusterNodes {
    pub fn read(spec: Field) -> Result<Self> {
        // v1alpha3 has the subnets under `networking`.
        let list = Some(spec.get("networking").get("subnets"))
            .filter(|list| list.has_key())
            .unwrap_or(spec.get("subnets"));
        let subnets: Vec<(&str, &str, Option<&str>)> = list
            .list()?
            .filter_map(|subnet| {
                Some((
                    subnet.get("name").text()?,
                    subnet.get("zone").text()?,
                    subnet.get("type").text(),
                ))
            })
            .collect();
        let zones_but = |types: &[&str]| -> IndexSet<String> {
            subnets
                .iter()
                .filter(|(_, _, kind)| kind.is_none_or(|kind| !types.contains(&kind)))
                .map(|(_, zone, _)| (*zone).to_owned())
                .collect()
        };
        let default_zones = Some(zones_but(&["Utility", "DualStack"]))
            .filter(|zones| !zones.is_empty())
            .unwrap_or_else(|| zones_but(&["Utility"]));
        let kubelet = Kubelet::read(spec)?;
        // Each group gets a copy of these.
        if default_zones.len() + kubelet.taints.len() + kubelet.labels.len() + kubelet.tags.len()
            > limits::SHARED_BY_GROUPS
        {
            let message = format!(
                "this Cluster passes the limit of {} zones, node labels and taints",
                limits::SHARED_BY_GROUPS
            );
            return Err(Diagnostic::error(message)
                .at(spec.key_place())
                .help("set them on the groups that need them"));
        }
        let subnet_zones = subnets
            .iter()
            .map(|(name, zone, _)| ((*name).to_owned(), (*zone).to_owned()))
            .collect();
        Ok(Self {
            kubelet,
            subnet_zones,
            default_zones: default_zones.into_iter().collect(),
        })
    }

    /// `kops_minor` is the version of kops, which decides which taints get a tag.
    pub fn of_group(&self, name: &str, group: GroupNodes, cloud: &Cloud, kops_minor: u32) -> Nodes {
        let GroupNodes {
            kubelet,
            mut nodes,
            mut taints,
            labels,
            has_gpu,
            zones,
            subnets,
        } = group;
        let (is_aws, is_gce) = (
            matches!(cloud, Cloud::Aws),
            matches!(cloud, Cloud::Gce { .. }),
        );
        let zone_of = |subnet: String| {
            self.subnet_zones
                .get(&subnet)
                .cloned()
                .or(Some(subnet).filter(|name| is_aws && is_aws_zone(name)))
        };
        nodes.zones = if zones.is_empty() && subnets.is_empty() {
            self.default_zones.clone()
        } else {
            subnets
                .into_iter()
                .filter_map(zone_of)
                .chain(zones)
                .collect()
        };
        nodes.template = Template {
            is_of_aws: is_aws,
            zone: nodes.zones.first().cloned(),
            is_amd64: is_gce,
            ..Template::default()
        };
        nodes.zones.sort();
        nodes.zones.dedup();
        nodes.reserved = self.kubelet.reserved.clone();
        nodes.reserved.0.extend(kubelet.reserved.0);

        nodes
            .labels
            .extend(self.kubelet.labels.iter().cloned().chain(kubelet.labels));
        if is_gce {
            nodes.labels.insert(GROUP_LABEL.to_owned(), name.to_owned());
            nodes.template.missing_labels = nodes
                .labels
                .keys()
                .filter(|key| labels.iter().all(|label| label.0 != **key))
                .cloned()
                .collect();
        }
        nodes.labels.extend(labels);
        if kubelet.has_gvisor || self.kubelet.has_gvisor {
            nodes.labels.insert(GVISOR_LABEL.to_owned(), "1".to_owned());
        }
        if is_aws && has_gpu && (kubelet.has_nvidia || self.kubelet.has_nvidia) {
            nodes.labels.insert(GPU_LABEL.to_owned(), "1".to_owned());
            let has_own = taints.iter().any(|(taint, _)| taint.key.starts_with(GPU));
            taints.extend(
                Taint::new(GPU, "", "NoSchedule")
                    .filter(|_| !has_own)
                    .map(|taint| (taint, false)),
            );
        }

        let is_tagged = |has_value: bool| !is_aws || has_value || kops_minor > 35;
        let of_kubelet = self
            .kubelet
            .taints
            .iter()
            .cloned()
            .chain(kubelet.taints)
            .map(|taint| (taint, !is_aws && !is_gce));
        for (taint, is_seen) in taints
            .into_iter()
            .map(|(taint, has_value)| (taint, is_tagged(has_value)))
            .chain(of_kubelet)
        {
            if nodes.taints.insert(taint.clone()) && !is_seen {
                nodes.template.missing_taints.push(taint);
            }
        }
        if is_aws {
            // The group's own tag wins.
            let tags: BTreeMap<&String, &String> = self
                .kubelet
                .tags
                .iter()
                .chain(&kubelet.tags)
                .map(|(key, value)| (key, value))
                .collect();
            tags.into_iter()
                .for_each(|(key, value)| nodes.add_tag(key, value));
        }
        nodes
    }
}

/// kops names a subnet after its zone, such as `us-east-1a`, unless it is told otherwise.
fn is_aws_zone(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [_, _, b'-', .., b'-', b'1'..=b'9', b'a'..=b'z']
    )
}

impl GroupNodes {
    pub fn read(spec: Field, size: Size) -> Result<Self> {
        let policy = spec.section("mixedInstancesPolicy")?;
        let has_price = spec
            .get("maxPrice")
            .string()?
            .is_some_and(|price| !price.is_empty());
        let is_spot = spec.get("gcpProvisioningModel").string()? == Some("SPOT")
            || (has_price && policy.node().is_none());
        let base = policy.get("onDemandBase").integer()?;
        let by_policy =
            Market::of_policy(base, policy.get("onDemandAboveBase").integer()?, size.max);
        let (listed, machine_type) = (
            policy.get("instances").strings()?,
            spec.get("machineType").string()?.unwrap_or_default(),
        );
        let machine_types: Vec<String> = if listed.is_empty() {
            machine_type
                .split_terminator(',')
                .map(str::to_owned)
                .collect()
        } else {
            listed
        };
        let required = policy.get("instanceRequirements");
        let least = |name: &'static str| amount(required.get(name).get("min")).unwrap_or(0);
        let disk = spec
            .get("rootVolumeSize")
            .text()
            .or(spec.get("rootVolume").get("size").text())
            .and_then(|size| size.parse().ok());
        let mut taints = spec.get("taints").strings()?;
        let mut labels: Vec<(String, String)> =
            spec.get("nodeLabels").entries().map(pair).collect();
        if matches!(spec.get("role").text(), Some("Master" | "ControlPlane")) {
            taints.push(format!("{CONTROL_PLANE}=:NoSchedule"));
            labels.push((CONTROL_PLANE.to_owned(), String::new()));
        }
        Ok(Self {
            kubelet: Kubelet::read(spec)?,
            taints: taints
                .iter()
                .filter_map(|text| Some((Taint::parse(text)?, text.contains('='))))
                .collect(),
            labels,
            has_gpu: matches!(
                machine_types
                    .first()
                    .filter(|_| machine_type.is_empty())
                    .map_or(machine_type, String::as_str)
                    .as_bytes(),
                [b'g' | b'p', b'0'..=b'9' | b'r', ..]
            ),
            nodes: Nodes {
                market: Some(if is_spot { Market::Spot } else { by_policy }),
                architecture: machine_types
                    .first()
                    .map(|machine| Architecture::of_machine(machine)),
                least: required.has_key().then(|| Machine {
                    cpu: least(CPU),
                    memory: least(MEMORY),
                    gpus: 0,
                }),
                disk: Some(disk.unwrap_or(DISK).saturating_mul(GIB)),
                on_demand_base: base.unwrap_or(0),
                is_suspended: spec
                    .get("suspendProcesses")
                    .strings()?
                    .iter()
                    .any(|process| process == "Launch"),
                machine_types,
                ..Nodes::default()
            },
            zones: spec.get("zones").strings()?,
            subnets: spec.get("subnets").strings()?,
        })
    }
}
