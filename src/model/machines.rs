//! The sizes of EC2 machine types, from the table in `machines.tsv`.
//!
//! The table is a copy of the list that is built into cluster-autoscaler 1.36. It is parsed on
//! first use, since many runs never need it.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::resources::{CPU, GPU, MEMORY, MIB, UNIT};
use super::version::Version;

/// The minor version of the autoscaler that the table is from.
const TABLE_MINOR: u32 = 36;

static TABLE: LazyLock<HashMap<&str, Machine>> = LazyLock::new(|| {
    let rows = include_str!("machines.tsv").lines();
    rows.filter_map(parse_row).collect()
});

/// The nominal size of a machine, in the units of [`super::resources`].
#[derive(Clone, Copy, Default)]
pub struct Machine {
    pub cpu: u64,
    pub memory: u64,
    pub gpus: u64,
}

impl Machine {
    /// Looks up a machine type, such as `m5.large`.
    pub fn from_type(name: &str) -> Option<Self> {
        TABLE.get(name).copied()
    }

    /// Returns the machine's amount of a resource, or `None` for a resource that does not depend
    /// on the machine type.
    pub fn amount(self, resource: &str) -> Option<u64> {
        match resource {
            CPU => Some(self.cpu),
            MEMORY => Some(self.memory),
            GPU => Some(self.gpus),
            _ => None,
        }
    }
}

/// Returns whether a machine type has an amount of both CPU and memory within these bounds.
pub(crate) fn has_type_between(minimum: Machine, maximum: Machine) -> bool {
    TABLE.values().any(|machine| {
        (minimum.cpu..=maximum.cpu).contains(&machine.cpu)
            && (minimum.memory..=maximum.memory).contains(&machine.memory)
    })
}

/// Parses one line of the table into a name and a size. Returns `None` for a comment.
fn parse_row(line: &str) -> Option<(&str, Machine)> {
    let mut cells = line.split('\t');
    let name = cells.next()?;
    let cpus: u64 = cells.next()?.parse().ok()?;
    let mebibytes: u64 = cells.next()?.parse().ok()?;
    let gpus: u64 = cells.next()?.parse().ok()?;
    let machine = Machine {
        cpu: cpus * UNIT,
        memory: mebibytes * MIB,
        gpus: gpus * UNIT,
    };
    Some((name, machine))
}

/// Returns whether the list that is built into this version of the autoscaler may lack a machine
/// type. When in doubt, the answer is yes.
pub(super) fn may_be_unlisted(machine_type: &str, version: Version) -> bool {
    if Machine::from_type(machine_type).is_none() {
        return true;
    }
    let Some(listed_since) = surely_listed_since(machine_type) else {
        return false;
    };
    version.minor().is_none_or(|minor| minor < listed_since)
}

/// Estimates the minor version from which the autoscaler surely lists a machine type. Returns
/// `None` for a type so old that every version lists it.
///
/// The lists of older versions are not available, so the estimate goes by the type's name. In
/// `m7g.large`, the family is `m7g`, the series is `m` and the generation is 7.
fn surely_listed_since(machine_type: &str) -> Option<u32> {
    let family = machine_type.split('.').next()?;
    let series = family.chars().next()?;
    let generation = family.chars().find_map(|c| c.to_digit(10)).unwrap_or(0);

    // These families are newer than their generation suggests.
    let is_late_addition = family.ends_with("-flex")
        || family.starts_with("p5e")
        || family.starts_with("trn2")
        || family == "f2";
    if is_late_addition {
        return Some(TABLE_MINOR);
    }
    match (series, generation) {
        ('g' | 'p' | 'f' | 'u', 6..) | ('i', 7..) | (_, 8..) => Some(TABLE_MINOR),
        (_, 7) | ('p', 5) => Some(29),
        (_, 6) => Some(24),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_type_may_be_unlisted_in_a_version_that_is_older_than_it() {
        for (machine_type, version, expected) in [
            ("m5.large", Version::Unknown, false),
            ("m7g.large", Version::Unknown, true),
            ("m7g.large", Version::Exactly(28, None), true),
            ("m7g.large", Version::Exactly(29, None), false),
            ("m7i-flex.large", Version::Exactly(35, None), true),
            ("m5.imaginary", Version::Exactly(36, None), true),
        ] {
            let actual = may_be_unlisted(machine_type, version);
            assert_eq!(actual, expected, "{machine_type} in {version:?}");
        }
    }
}
