//! The sizes of EC2's machine types. The table is parsed only when one is asked for.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::resources::{CPU, GPU, MEMORY, MIB, UNIT};
use super::version::Version;

/// Nominal, in the units of `Resources`.
#[derive(Clone, Copy, Default)]
pub struct Machine {
    pub cpu: u64,
    pub memory: u64,
    pub gpus: u64,
}

static TABLE: LazyLock<HashMap<&str, Machine>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let mut cells = line.split('\t');
        let name = cells.next()?;
        let mut amount = |unit: u64| Some(cells.next()?.parse::<u64>().ok()? * unit);
        Some((
            name,
            Machine {
                cpu: amount(UNIT)?,
                memory: amount(MIB)?,
                gpus: amount(UNIT)?,
            },
        ))
    };
    include_str!("machines.tsv")
        .lines()
        .filter_map(row)
        .collect()
});

impl Machine {
    pub fn named(name: &str) -> Option<Self> {
        TABLE.get(name).copied()
    }

    /// `None` for a resource that does not go by the type.
    pub fn amount(self, resource: &str) -> Option<u64> {
        [(CPU, self.cpu), (MEMORY, self.memory), (GPU, self.gpus)]
            .into_iter()
            .find(|amount| amount.0 == resource)
            .map(|amount| amount.1)
    }
}

/// May the list that is built into this autoscaler lack the type? We have only the list of 1.36, so for older ones
/// we go by the generation in its name, and err towards yes.
pub fn may_be_unlisted(name: &str, version: Version) -> bool {
    let family = name.split('.').next().unwrap_or(name);
    let generation = family
        .chars()
        .find_map(|character| character.to_digit(10))
        .unwrap_or(0);
    let surely_listed_from = match (family.as_bytes(), generation) {
        ([b'g' | b'p' | b'f' | b'u', ..], 6..) | ([b'i', ..], 7..) | (_, 8..) => 36,
        _ if family.ends_with("-flex")
            || family.starts_with("p5e")
            || family.starts_with("trn2")
            || family == "f2" =>
        {
            36
        }
        (_, 7) | ([b'p', ..], 5) => 29,
        (_, 6) => 24,
        _ => 0,
    };
    Machine::named(name).is_none()
        || version
            .minor()
            .is_none_or(|minor| minor < surely_listed_from)
            && surely_listed_from > 0
}
