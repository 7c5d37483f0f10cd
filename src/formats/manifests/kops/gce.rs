//! Reproduces how kops splits an InstanceGroup on GCE into one managed instance group per zone.
//!
//! A zone is *registered* if kops passes its managed instance group to the autoscaler.

use crate::model::kops_version::KopsRange;
use crate::model::manifests::{CloudGroup, Size};

/// The longest name that GCE allows.
const MAX_NAME_LENGTH: usize = 63;
/// The number of hash digits that kops appends to a name that it has shortened.
const HASH_DIGITS: usize = 6;

/// The facts that decide how a group's nodes are spread over zones.
pub(super) struct Placement<'a> {
    /// All zones of the group, sorted.
    pub zones: &'a [String],
    /// The zone that comes first in `spec.zones`.
    pub first_listed_zone: Option<&'a str>,
    /// The size of the whole group.
    pub size: Size,
    pub kops: KopsRange,
}

impl Placement<'_> {
    fn registers_only_first_zone(&self) -> bool {
        self.kops == KopsRange::UpTo135
    }

    fn zone_size(&self, index: usize) -> Size {
        if self.registers_only_first_zone() {
            return self.size;
        }
        let zones = self.zones.len();
        Size {
            min: self.size.min.map(|min| zone_share(min, zones, index)),
            max: self.size.max.map(|max| zone_share(max, zones, index)),
        }
    }

    fn is_registered(&self, index: usize) -> bool {
        if !self.registers_only_first_zone() {
            return self.zones.len() == 1 || self.zone_size(index).max != Some(0);
        }
        match self.first_listed_zone {
            Some(zone) => self.zones[index] == zone,
            None => index == 0,
        }
    }
}

/// Divides `total` evenly among `zones` zones, and returns the share of the one at `index`. The
/// first zones get the remainder.
fn zone_share(total: i32, zones: usize, index: usize) -> i32 {
    let zones = zones as i32;
    let gets_extra = (index as i32) < total % zones;
    total / zones + i32::from(gets_extra)
}

/// Returns one cloud group for each zone of the InstanceGroup named `group`.
pub(super) fn cloud_groups(
    project: &str,
    group: &str,
    cluster: &str,
    placement: &Placement,
) -> Vec<CloudGroup> {
    let mut cloud_groups = Vec::with_capacity(placement.zones.len());
    for (index, zone) in placement.zones.iter().enumerate() {
        let name = managed_group_name(zone, group, cluster);
        cloud_groups.push(CloudGroup {
            id: format!(
                "https://www.googleapis.com/compute/v1/projects/{project}/zones/{zone}\
                 /instanceGroups/{name}"
            ),
            zone: Some(zone.clone()),
            size: placement.zone_size(index),
            is_registered: placement.is_registered(index),
        });
    }
    cloud_groups
}

/// Returns the name of the managed instance group in `zone`. kops shortens a name that is too long
/// for GCE, and appends a hash to keep it unique.
fn managed_group_name(zone: &str, group: &str, cluster: &str) -> String {
    let zone_letter = zone.rsplit('-').next().unwrap_or(zone);
    let name = format!("{zone_letter}-{group}-{cluster}").replace('.', "-");
    if name.len() <= MAX_NAME_LENGTH {
        return name;
    }
    let prefix_length = name.floor_char_boundary(MAX_NAME_LENGTH - HASH_DIGITS - "-".len());
    format!("{}-{}", &name[..prefix_length], short_hash(&name))
}

/// Returns the first digits of the 32-bit FNV-1a hash of `name`, in base32hex.
fn short_hash(name: &str) -> String {
    const FNV_OFFSET_BASIS: u32 = 0x811C_9DC5;
    const FNV_PRIME: u32 = 0x0100_0193;
    const BASE32HEX: &[u8; 32] = b"0123456789abcdefghijklmnopqrstuv";
    const BITS_PER_DIGIT: u32 = 5;

    let mut hash = FNV_OFFSET_BASIS;
    for byte in name.bytes() {
        hash = (hash ^ u32::from(byte)).wrapping_mul(FNV_PRIME);
    }
    let mut digits = String::new();
    for _ in 0..HASH_DIGITS {
        let top_bits = hash >> (u32::BITS - BITS_PER_DIGIT);
        digits.push(char::from(BASE32HEX[top_bits as usize]));
        hash <<= BITS_PER_DIGIT;
    }
    digits
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_joins_the_zone_letter_the_group_and_the_cluster() {
        assert_eq!(
            managed_group_name("us-test1-a", "nodes", "ha-gce.example.com"),
            "a-nodes-ha-gce-example-com"
        );
    }

    #[test]
    fn a_long_name_is_shortened_and_gets_a_hash() {
        let group = "preemptible-highmem-batch-workers-for-the-night-shift";
        assert_eq!(
            managed_group_name("us-test1-a", group, "ha-gce.example.com"),
            "a-preemptible-highmem-batch-workers-for-the-night-shift--m7e5ul"
        );
    }

    #[test]
    fn the_first_zones_get_the_remainder() {
        assert_eq!([0, 1, 2].map(|index| zone_share(8, 3, index)), [3, 3, 2]);
        assert_eq!([0, 1, 2].map(|index| zone_share(1, 3, index)), [1, 0, 0]);
    }
}
