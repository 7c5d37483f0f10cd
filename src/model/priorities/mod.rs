//! The core value: tiers of patterns. Built from a fleet or loaded from a payload; tells who wins.

mod flaw;
mod index;
mod load;
mod pattern;

use std::collections::BTreeMap;
use std::fmt::Write;

pub use flaw::{Flaw, FlawKind};
pub use index::matching;
pub use load::{MapReader, Payload};
pub use pattern::Pattern;

use crate::text::source::Place;
use crate::text::yaml;

/// The expander's running maximum starts here, so a lower tier never wins.
pub const LOWEST_USEFUL: i64 = -1;

/// Tiers by priority. Every pattern has compiled, so written out they load in every autoscaler.
#[derive(Clone, Debug, Default)]
pub struct Priorities {
    pub tiers: BTreeMap<i64, Tier>,
}

#[derive(Clone, Debug, Default)]
pub struct Tier {
    pub place: Option<Place>,
    pub entries: Vec<Entry>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub pattern: Pattern,
    pub place: Option<Place>,
}

impl Priorities {
    /// Every entry with its priority, highest tier first.
    pub fn entries(&self) -> impl Iterator<Item = (i64, &Entry)> {
        self.tiers
            .iter()
            .rev()
            .flat_map(|(&priority, tier)| tier.entries.iter().map(move |entry| (priority, entry)))
    }

    /// The priority that counts for each pattern: the highest that it has.
    pub fn effective(&self) -> BTreeMap<&str, i64> {
        let mut effective = BTreeMap::new();
        for (priority, entry) in self.entries() {
            effective.entry(entry.pattern.text()).or_insert(priority);
        }
        effective
    }

    /// As a payload, without repeats and empty tiers, and sorted. Equal for equal rules.
    pub fn normalized(&self) -> String {
        let mut tiers: BTreeMap<i64, Vec<&str>> = BTreeMap::new();
        for (pattern, priority) in self.effective() {
            tiers.entry(priority).or_default().push(pattern);
        }
        write(tiers)
    }
}

impl Tier {
    fn patterns(&self) -> Vec<&str> {
        self.entries
            .iter()
            .map(|entry| entry.pattern.text())
            .collect()
    }
}

fn write<'a>(tiers: impl IntoIterator<Item = (i64, Vec<&'a str>)>) -> String {
    let mut text = String::new();
    for (priority, patterns) in tiers {
        let _ = writeln!(
            text,
            "{priority}:{}",
            if patterns.is_empty() { " []" } else { "" }
        );
        for pattern in patterns {
            text.extend(["  - ", &yaml::write::pattern(pattern), "\n"]);
        }
    }
    text.pop();
    text
}
