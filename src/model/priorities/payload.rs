//! A payload: its text, the priorities that could be read from it, and its flaws.
//!
//! A payload is loaded from text, converted from a YAML map the way kops or Helm would do it, or
//! written from generated priorities.

use std::collections::BTreeMap;

use super::flaw::{Flaw, FlawKind};
use super::keys::MapReader;
use super::loader::{self, Loaded};
use super::placeholders;
use super::tiers::{KeyOrder, Priorities};
use crate::model::version::Version;
use crate::text::diagnostic::Result;
use crate::text::limits;
use crate::text::source::{Place, Span};
use crate::text::yaml::{Excerpt, Field};

/// The value under the `priorities` key of the ConfigMap.
#[derive(Clone, Debug, Default)]
pub struct Payload {
    pub text: String,
    /// The tiers that could be read. The autoscaler uses none of them unless [`Self::loads`].
    pub priorities: Priorities,
    pub flaws: Vec<Flaw>,
}

impl Payload {
    /// Loads text with every parser that `version` could have.
    ///
    /// Mistakes in the text become flaws. Only exceeding one of this program's limits is an error.
    pub fn load(excerpt: &Excerpt, version: Version) -> Result<Self> {
        let Loaded { priorities, flaws } = loader::load_text(excerpt, version.parsers())?;
        Ok(Self {
            text: excerpt.text.clone(),
            priorities,
            flaws,
        })
    }

    /// Returns the payload that a map in a kops Cluster or in Helm values stands for.
    pub fn from_map(map: Field, reader: MapReader) -> Result<Self> {
        let Loaded { priorities, flaws } = loader::load_map(map, reader)?;
        let order = match reader {
            MapReader::Kops => KeyOrder::Numeric,
            MapReader::Helm => KeyOrder::Text,
        };
        Ok(Self::write(priorities, flaws, order))
    }

    /// Writes priorities as a payload.
    pub fn from_priorities(priorities: Priorities) -> Self {
        Self::write(priorities, Vec::new(), KeyOrder::Numeric)
    }

    /// Creates a payload that has no content, with the flaw that says why.
    pub fn from_flaw(kind: FlawKind, place: Option<Place>) -> Self {
        Self {
            flaws: vec![Flaw { kind, place }],
            ..Self::default()
        }
    }

    fn write(priorities: Priorities, mut flaws: Vec<Flaw>, order: KeyOrder) -> Self {
        let text = priorities.to_yaml(order);
        if text.len() > limits::PAYLOAD_BYTES {
            flaws.push(Flaw {
                kind: FlawKind::TooBig { bytes: text.len() },
                place: None,
            });
        }
        Self {
            text,
            priorities,
            flaws,
        }
    }

    /// Merges the maps of two Helm values files as Helm does: a tier of `later` replaces the tier
    /// with the same priority in `self`.
    #[must_use]
    pub fn overlaid_with(mut self, later: Self) -> Self {
        // The flaws of a tier that is replaced go away with it.
        let tier_starts = TierStarts::new(&self.priorities);
        self.flaws
            .retain(|flaw| match tier_starts.priority_at(flaw) {
                Some(priority) => !later.priorities.tiers.contains_key(&priority),
                None => true,
            });
        self.flaws.extend(later.flaws);
        self.priorities.tiers.extend(later.priorities.tiers);
        Self::write(self.priorities, self.flaws, KeyOrder::Text)
    }

    /// Reports template placeholders as flaws, in place of the other flaws that they cause.
    ///
    /// This is for a payload that has yet to be applied. In a live one, a placeholder is just text.
    #[must_use]
    pub fn with_placeholders_as_flaws(mut self) -> Self {
        placeholders::report(&self.text, &self.priorities, &mut self.flaws);
        self
    }

    /// Returns the flaw for the first placeholder, if the payload is a template.
    pub fn placeholder(&self) -> Option<&Flaw> {
        self.flaws
            .iter()
            .find(|flaw| matches!(flaw.kind, FlawKind::Placeholder { .. }))
    }

    /// Returns whether the autoscaler accepts the payload.
    pub fn loads(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.is_fatal())
    }

    /// Returns whether `priorities` has every pattern that the author intended.
    pub fn has_all_patterns(&self) -> bool {
        !self.flaws.iter().any(|flaw| flaw.kind.hides_patterns())
    }
}

/// The priority of each tier, by the file name and the span of its key.
struct TierStarts<'a>(BTreeMap<(&'a str, Span), i64>);

impl<'a> TierStarts<'a> {
    fn new(priorities: &'a Priorities) -> Self {
        let mut starts = BTreeMap::new();
        for (&priority, tier) in &priorities.tiers {
            if let Some(place) = &tier.place {
                starts.insert(place.sort_key(), priority);
            }
        }
        Self(starts)
    }

    /// Returns the priority of the tier that a flaw is in, which is the last to start before it.
    fn priority_at(&self, flaw: &Flaw) -> Option<i64> {
        let position = flaw.place.as_ref()?.sort_key();
        let (_, &priority) = self.0.range(..=position).next_back()?;
        Some(priority)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::source::Source;

    fn load(text: &str, version: &str) -> Payload {
        let excerpt = Excerpt::from_source(&Source::remote("priorities.yaml", text));
        Payload::load(&excerpt, version.parse().unwrap()).unwrap()
    }

    fn flaw_kinds(payload: Payload) -> Vec<FlawKind> {
        payload.flaws.into_iter().map(|flaw| flaw.kind).collect()
    }

    #[test]
    fn loading_continues_after_a_fatal_flaw() {
        let payload = load("high: [gpu]\n10: nodes\n50: [spot]", "1.33");
        assert!(!payload.loads());
        assert_eq!(payload.priorities.to_normalized_yaml(), "50:\n  - spot");
        let subjects: Vec<String> = flaw_kinds(payload).iter().map(FlawKind::subject).collect();
        assert_eq!(subjects, ["high", "the payload"]);
    }

    #[test]
    fn a_quoted_key_loads_only_from_1_35() {
        assert!(!load("'10': [spot]", "1.34").loads());
        assert!(load("'10': [spot]", "1.35").loads());
    }

    #[test]
    fn the_last_tier_with_a_priority_wins() {
        let payload = load("10: [nodes]\n10: [spot]", "1.33");
        assert!(payload.loads());
        assert_eq!(payload.priorities.to_normalized_yaml(), "10:\n  - spot");
    }

    #[test]
    fn a_placeholder_replaces_the_flaw_that_it_causes() {
        let payload = load("${priority}:\n  - spot", "1.33");
        let text = "${priority}".to_owned();
        assert_eq!(
            flaw_kinds(payload.clone()),
            [FlawKind::BadKey { text: text.clone() }]
        );
        assert_eq!(
            flaw_kinds(payload.with_placeholders_as_flaws()),
            [FlawKind::Placeholder { text }]
        );
    }

    #[test]
    fn an_overlay_replaces_a_tier_together_with_its_flaws() {
        let base = load("10: [nodes]\n50: ['*spot*']", "1.35");
        let merged = base.overlaid_with(load("50: [spot]", "1.35"));
        assert_eq!(merged.text, "10:\n  - nodes\n50:\n  - spot");
        assert_eq!(flaw_kinds(merged), []);
    }
}
