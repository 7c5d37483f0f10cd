//! A node group's *market*: whether its machines are Spot, On-Demand or a mix of the two.
//!
//! An AWS mixed instances policy has a *base*, which is a number of machines that are always
//! On-Demand, and a percentage of On-Demand machines among those above the base.

use serde::Serialize;

const SPOT_WORDS: [&str; 2] = ["spot", "preemptible"];
const NEGATED_SPOT_WORDS: [&str; 4] = ["nonspot", "nospot", "notspot", "nonpreemptible"];

/// How a group's machines are paid for, ordered from all Spot to all On-Demand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Market {
    Spot,
    /// There is an On-Demand base, and every machine above it is Spot.
    #[serde(rename = "mixed")]
    SpotAboveBase,
    /// More than half of the machines above the base are Spot.
    #[serde(rename = "mixed")]
    MostlySpot,
    /// Some of the machines above the base are Spot, but no more than half.
    Mixed,
    OnDemand,
}

impl Market {
    /// Classifies an AWS mixed instances policy. As in AWS, the base defaults to 0 and the
    /// percentage to 100. A group whose `max_size` is within the base never gets a Spot machine.
    pub fn from_policy(
        on_demand_base: Option<i64>,
        on_demand_percent: Option<i64>,
        max_size: Option<i32>,
    ) -> Self {
        let base = on_demand_base.unwrap_or(0);
        let stays_within_base = max_size.is_some_and(|max| i64::from(max) <= base);
        match on_demand_percent.unwrap_or(100) {
            100 => Self::OnDemand,
            0 if base == 0 => Self::Spot,
            _ if stays_within_base => Self::OnDemand,
            0 => Self::SpotAboveBase,
            ..50 => Self::MostlySpot,
            _ => Self::Mixed,
        }
    }

    /// Guesses the market from the words in a name or a pattern, for when nothing else reveals it.
    /// Returns `None` if the name mentions both Spot and On-Demand, or neither.
    pub fn guess_from_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['-', '_'], "");
        let says_spot = SPOT_WORDS.iter().any(|word| name.contains(word));
        let says_on_demand = name.contains("ondemand");
        if says_spot == says_on_demand {
            return None;
        }
        let is_negated = NEGATED_SPOT_WORDS.iter().any(|word| name.contains(word));
        if says_spot && !is_negated {
            Some(Self::Spot)
        } else {
            Some(Self::OnDemand)
        }
    }

    /// Returns whether the group grows mostly by adding Spot machines.
    pub fn is_spot(self) -> bool {
        matches!(self, Self::Spot | Self::SpotAboveBase | Self::MostlySpot)
    }

    /// Returns what reports call this market.
    pub fn name(self) -> &'static str {
        match self {
            Self::Spot => "Spot",
            Self::SpotAboveBase => "base+Spot",
            Self::MostlySpot | Self::Mixed => "mixed",
            Self::OnDemand => "On-Demand",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_policy_is_classified_by_what_the_group_grows_with() {
        let max_size = Some(10);
        for (base, percent, expected) in [
            (None, None, Market::OnDemand),
            (None, Some(0), Market::Spot),
            (Some(2), Some(0), Market::SpotAboveBase),
            (Some(10), Some(0), Market::OnDemand),
            (None, Some(49), Market::MostlySpot),
            (None, Some(50), Market::Mixed),
        ] {
            assert_eq!(Market::from_policy(base, percent, max_size), expected);
        }
    }

    #[test]
    fn a_name_reveals_the_market_only_if_it_is_unambiguous() {
        for (name, expected) in [
            ("nodes-Spot-a", Some(Market::Spot)),
            ("on_demand", Some(Market::OnDemand)),
            ("non-spot", Some(Market::OnDemand)),
            ("spot-or-on-demand", None),
            ("nodes", None),
        ] {
            assert_eq!(Market::guess_from_name(name), expected, "{name}");
        }
    }
}
