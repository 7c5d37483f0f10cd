//! What the autoscaler calls a kops group, which depends on the cloud.

use crate::model::autoscaler::Autoscaler;
use crate::model::manifests;
use crate::model::manifests::{CloudGroup, Size};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::Place;
use crate::text::yaml::Field;

const CLOUDS: &[&str] = &[
    "aws",
    "gce",
    "hetzner",
    "openstack",
    "azure",
    "digitalocean",
    "scaleway",
    "metal",
];

pub enum Cloud {
    Aws,
    Gce { project: Option<String> },
    Hetzner,
    Other(String),
    Unnamed,
}

impl Cloud {
    pub fn read(spec: Field) -> Result<Self> {
        // v1alpha2 has the cloud's name here, and v1alpha3 a map with that name as its key.
        let provider = spec.get("cloudProvider");
        let (name, settings) = match provider.entries().next() {
            Some(settings) => (settings.name, settings),
            None => (provider.string()?.unwrap_or_default(), spec),
        };
        if !CLOUDS.contains(&name) && CLOUDS.contains(&name.to_lowercase().as_str()) {
            provider.one_of(CLOUDS)?;
        }
        Ok(match name {
            "aws" => Self::Aws,
            "hetzner" => Self::Hetzner,
            "gce" => Self::Gce {
                project: settings.get("project").string()?.map(str::to_owned),
            },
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
        if !matches!(self, Self::Other(_) | Self::Unnamed) || autoscaler.lacks_provider() {
            return Ok(None);
        }
        if self.name() == Some("openstack")
            && autoscaler.runs.as_ref().is_some_and(|runs| runs.value)
        {
            let error = Diagnostic::error(
                "kops does not run cluster-autoscaler on OpenStack, and refuses this Cluster",
            );
            return Err(error
                .at(place.clone())
                .help("remove `spec.clusterAutoscaler`"));
        }
        let cloud = self
            .name()
            .map_or("a Cluster without `cloudProvider`".to_owned(), prose::quote);
        let warning = Diagnostic::warning(format!(
            "group ids for {cloud} are assumed to be <group>.<cluster>"
        ));
        Ok(Some(warning.at(place.clone()).help(
            "compare them with the real ones, with `kops-priority check --fetch`",
        )))
    }

    pub fn members(&self, group: &str, cluster: &str, zoning: &Zoning) -> Vec<CloudGroup> {
        let whole = |id: String| {
            vec![CloudGroup {
                id,
                zone: None,
                size: zoning.size,
                is_registered: true,
            }]
        };
        let project = match self {
            Self::Aws | Self::Other(_) | Self::Unnamed => {
                return whole([group, ".", cluster].concat());
            }
            Self::Hetzner => return whole(group.to_owned()),
            Self::Gce { project } => project.as_deref().unwrap_or(manifests::UNKNOWN_PART),
        };
        let member = |(index, zone): (usize, &String)| {
            let name = gce_name(zone, group, cluster);
            let id = format!(
                "https://www.googleapis.com/compute/v1/projects/{project}/zones/{zone}/instanceGroups/{name}"
            );
            let (size, is_registered) = zoning.of(index);
            CloudGroup {
                id,
                zone: Some(zone.clone()),
                size,
                is_registered,
            }
        };
        zoning.zones.iter().enumerate().map(member).collect()
    }
}

/// How a group on GCE is spread over zones.
pub struct Zoning<'a> {
    /// Sorted.
    pub zones: &'a [String],
    /// The first of `spec.zones`.
    pub first_zone: Option<String>,
    pub size: Size,
    /// It stands in for the version of kops, which is in no manifest.
    pub kubernetes_minor: Option<u32>,
}

impl Zoning<'_> {
    /// A zone's sizes, and whether kops registers it with the autoscaler.
    fn of(&self, index: usize) -> (Size, bool) {
        if self.kubernetes_minor.is_some_and(|minor| minor < 36) {
            return (
                self.size,
                self.first_zone
                    .as_ref()
                    .map_or(index == 0, |first| *first == self.zones[index]),
            );
        }
        // Each size is split evenly, and the first zones get what is left over.
        let count = self.zones.len() as i32;
        let share = |total: i32| total / count + i32::from((index as i32) < total % count);
        let size = Size {
            min: self.size.min.map(share),
            max: self.size.max.map(share),
        };
        (size, count == 1 || size.max != Some(0))
    }
}

/// GCE allows 63 characters, so kops cuts a longer name and adds 30 bits of its FNV-1a hash in base32hex.
fn gce_name(zone: &str, group: &str, cluster: &str) -> String {
    let name = format!(
        "{}-{group}-{cluster}",
        zone.rsplit('-').next().unwrap_or(zone)
    )
    .replace('.', "-");
    if name.len() <= 63 {
        return name;
    }
    let hash = name.bytes().fold(0x811C_9DC5_u32, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    });
    let digits: String = (0..6)
        .filter_map(|index| char::from_digit(hash >> (27 - 5 * index) & 31, 32))
        .collect();
    format!("{}-{digits}", &name[..name.floor_char_boundary(56)])
}
