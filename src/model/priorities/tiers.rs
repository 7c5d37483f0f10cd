//! The parsed form of a payload, which is a list of patterns for each priority, and its conversion
//! back to YAML.

use std::collections::BTreeMap;

use super::pattern::Pattern;
use crate::text::source::Place;
use crate::text::yaml;

/// The lowest priority that can win. The expander starts its search for the maximum at this value.
pub(crate) const LOWEST_EFFECTIVE_PRIORITY: i64 = -1;

/// The tiers of a payload, by priority.
///
/// Every pattern in them has compiled, so every version of the autoscaler can load their YAML.
#[derive(Clone, Debug, Default)]
pub struct Priorities {
    pub tiers: BTreeMap<i64, Tier>,
}

/// The patterns that share one priority.
#[derive(Clone, Debug, Default)]
pub struct Tier {
    /// The place where the user wrote the priority.
    pub place: Option<Place>,
    pub entries: Vec<Entry>,
}

/// One pattern in a tier.
#[derive(Clone, Debug)]
pub struct Entry {
    pub pattern: Pattern,
    /// The place of the pattern, or of the group that it was generated from.
    pub place: Option<Place>,
}

impl Priorities {
    /// Returns every entry with its priority, highest priority first.
    pub fn entries(&self) -> impl Iterator<Item = (i64, &Entry)> {
        let highest_first = self.tiers.iter().rev();
        highest_first
            .flat_map(|(&priority, tier)| tier.entries.iter().map(move |entry| (priority, entry)))
    }

    /// Returns the priority of each pattern. A pattern that is in several tiers has the highest.
    pub fn priority_by_pattern(&self) -> BTreeMap<&str, i64> {
        let mut priorities = BTreeMap::new();
        for (priority, entry) in self.entries() {
            priorities.entry(entry.pattern.text()).or_insert(priority);
        }
        priorities
    }

    /// Returns YAML in which the patterns are sorted, and repeated patterns and empty tiers are
    /// dropped. Two payloads that give each pattern the same priority get the same text.
    pub fn to_normalized_yaml(&self) -> String {
        let mut tiers: BTreeMap<i64, Vec<&str>> = BTreeMap::new();
        for (pattern, priority) in self.priority_by_pattern() {
            tiers.entry(priority).or_default().push(pattern);
        }
        let mut text = String::new();
        for (priority, patterns) in tiers {
            append_tier(&mut text, priority, patterns.into_iter());
        }
        text
    }

    /// Returns the tiers as YAML, without a final line break.
    pub(super) fn to_yaml(&self, order: KeyOrder) -> String {
        let mut tiers: Vec<(&i64, &Tier)> = self.tiers.iter().collect();
        if order == KeyOrder::Text {
            tiers.sort_by_cached_key(|(priority, _)| priority.to_string());
        }
        let mut text = String::new();
        for (&priority, tier) in tiers {
            let patterns = tier.entries.iter().map(|entry| entry.pattern.text());
            append_tier(&mut text, priority, patterns);
        }
        text
    }
}

/// The order in which the tiers are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum KeyOrder {
    /// 50 comes before 100.
    Numeric,
    /// 100 comes before 50.
    Text,
}

fn append_tier<'a>(
    text: &mut String,
    priority: i64,
    patterns: impl ExactSizeIterator<Item = &'a str>,
) {
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(&priority.to_string());
    text.push(':');
    if patterns.len() == 0 {
        text.push_str(" []");
    }
    for pattern in patterns {
        text.push_str("\n  - ");
        text.push_str(&yaml::write::payload_pattern(pattern));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn priorities(tiers: &[(i64, &[&str])]) -> Priorities {
        let mut priorities = Priorities::default();
        for &(priority, patterns) in tiers {
            let tier = priorities.tiers.entry(priority).or_default();
            for pattern in patterns {
                tier.entries.push(Entry {
                    pattern: Pattern::new(pattern).unwrap(),
                    place: None,
                });
            }
        }
        priorities
    }

    #[test]
    fn tiers_are_written_in_either_order() {
        let tiers = priorities(&[(50, &["spot"]), (100, &[])]);
        assert_eq!(tiers.to_yaml(KeyOrder::Numeric), "50:\n  - spot\n100: []");
        assert_eq!(tiers.to_yaml(KeyOrder::Text), "100: []\n50:\n  - spot");
    }

    #[test]
    fn the_normalized_form_has_each_pattern_once_at_its_highest_priority() {
        let tiers = priorities(&[(10, &["spot"]), (50, &["spot", "gpu"])]);
        assert_eq!(tiers.to_normalized_yaml(), "50:\n  - gpu\n  - spot");
    }
}
