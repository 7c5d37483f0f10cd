//! What the autoscaler calls a kops group, which depends on the cloud.

use std::collections::{BTreeSet, HashMap};

use super::group::InstanceGroup;
use crate::model::autoscaler::Autoscaler;
use crate::model::fleet;
use crate::model::fleet::{Group, Scaler};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::Place;
use crate::text::yaml::Field;

const CLOUDS: &[&str] = &["aws", "gce", "hetzner", "openstack", "azure", "digitalocean", "scaleway", "metal"];

pub enum Cloud {
    Aws,
    Gce { project: Option<String>, subnet_zones: HashMap<String, String> },
    Hetzner,
    Other(String),
    Unnamed,
}

impl Cloud {
    pub fn read(spec: Field) -> Result<Self> {
        // v1alpha2 has the cloud's name here, and v1alpha3 a map with that name as its key.
        let provider = spec.get("cloudProvider");
        let (name, settings, network) = match provider.entries().next() {
            Some(settings) => (settings.name, settings, spec.get("networking")),
            None => (provider.string()?.unwrap_or_default(), spec, spec),
        };
        if !CLOUDS.contains(&name) && CLOUDS.contains(&name.to_lowercase().as_str()) {
            provider.one_of(CLOUDS)?;
        }
        Ok(match name {
            "aws" => Self::Aws,
            "hetzner" => Self::Hetzner,
            "gce" => {
                let mut subnet_zones = HashMap::new();
                for subnet in network.get("subnets").list()? {
                    if let (Some(name), Some(zone)) = (subnet.get("name").string()?, subnet.get("zone").string()?) {
                        subnet_zones.insert(name.to_owned(), zone.to_owned());
                    }
                }
                Self::Gce { project: settings.get("project").string()?.map(str::to_owned), subnet_zones }
            }
            "" => Self::Unnamed,
            other => Self::Other(other.to_owned()),
        })
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Aws => Some("aws"),
            Self::Gce { .. } => Some("gce"),
            Self::Hetzner => Some("hetzner"),
            Self::Other(name) => Some(name),
            Self::Unnamed => None,
        }
    }

    /// A warning where the ids are a guess, and an error where there can be none.
    pub fn caveat(&self, autoscaler: &Autoscaler, place: &Place) -> Result<Option<Diagnostic>> {
        if !matches!(self, Self::Other(_) | Self::Unnamed) {
            return Ok(None);
        }
        if self.name() == Some("openstack") && autoscaler.runs.as_ref().is_some_and(|runs| runs.value) {
            let error =
                Diagnostic::error("kops does not run cluster-autoscaler on OpenStack, and refuses this Cluster");
            return Err(error.at(place.clone()).help("remove `spec.clusterAutoscaler`"));
        }
        let cloud = self.name().map_or("a Cluster without `cloudProvider`".to_owned(), prose::quote);
        let warning = Diagnostic::warning(format!("group ids for {cloud} are assumed to be <group>.<cluster>"));
        Ok(Some(warning.at(place.clone()).help("compare them with the real ones, with `kops-priority check --fetch`")))
    }

    pub fn with_ids(&self, InstanceGroup { group, zones, subnets, .. }: InstanceGroup, cluster: &str) -> Result<Group> {
        let ids = match self {
            Self::Aws | Self::Other(_) | Self::Unnamed => vec![[&group.name, ".", cluster].concat()],
            Self::Hetzner => vec![group.name.clone()],
            Self::Gce { project, subnet_zones } => {
                let zones: BTreeSet<&String> =
                    zones.iter().chain(subnets.iter().filter_map(|subnet| subnet_zones.get(subnet))).collect();
                if zones.is_empty() && group.scaler == Scaler::Autoscaler {
                    let message =
                        format!("group {} is in no zone, and on GCE its id holds one", prose::quote(&group.name));
                    return Err(Diagnostic::error(message).at(group.place).help("add `spec.zones`"));
                }
                let project = project.as_deref().unwrap_or(fleet::UNKNOWN_PART);
                let id = |zone: &String| {
                    let name = gce_name(zone, &group.name, cluster);
                    format!(
                        "https://www.googleapis.com/compute/v1/projects/{project}/zones/{zone}/instanceGroups/{name}"
                    )
                };
                zones.into_iter().map(id).collect()
            }
        };
        Ok(Group { ids, ..group })
    }
}

/// GCE allows 63 characters, so kops cuts a longer name and adds 30 bits of its FNV-1a hash in base32hex.
fn gce_name(zone: &str, group: &str, cluster: &str) -> String {
    let name = format!("{}-{group}-{cluster}", zone.rsplit('-').next().unwrap_or(zone)).replace('.', "-");
    if name.len() <= 63 {
        return name;
    }
    let hash = name.bytes().fold(0x811C_9DC5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let digits: String = (0..6).filter_map(|index| char::from_digit(hash >> (27 - 5 * index) & 31, 32)).collect();
    format!("{}-{digits}", &name[..name.floor_char_boundary(56)])
}
