//! What the nodes of a group are like, as far as it decides which pods they take and what they cost.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use super::autoscaler::{Autoscaler, BALANCING_IGNORE_LABEL, BALANCING_LABEL};
use super::machines::Machine;
use super::resources::{self, Resources};

pub const TEMPLATE_TAGS: &str = "k8s.io/cluster-autoscaler/node-template/";

/// Labels in which groups may differ and still be similar enough for balancing.
const IGNORED_IN_BALANCING: [&str; 5] = [
    "kops.k8s.io/instancegroup",
    "lifecycle",
    "topology.kubernetes.io/zone",
    "topology.ebs.csi.aws.com/zone",
    "failure-domain.beta.kubernetes.io/zone",
];

#[derive(Clone, Default)]
pub struct Nodes {
    /// `None` if the input does not tell.
    pub market: Option<Market>,
    /// AWS launches nothing for it. The autoscaler does not know that, and tries it like any other.
    pub is_suspended: bool,
    pub machine_types: Vec<String>,
    pub architecture: Option<Architecture>,
    /// Empty if the input does not tell.
    pub zones: Vec<String>,
    pub labels: BTreeMap<String, String>,
    /// Only those that keep pods off, whether they are on its nodes, on its template, or on both.
    pub taints: BTreeSet<Taint>,
    /// The least that a machine has, where a group takes any type that meets that.
    pub least: Option<Machine>,
    /// What the kubelet keeps from pods.
    pub reserved: Resources,
    /// The size of the root volume, in the units of `Resources`.
    pub disk: Option<u64>,
    /// So many of its nodes are On-Demand, whatever its market.
    pub on_demand_base: i64,
    pub template: Template,
}

/// Where the node that the autoscaler imagines for an empty group differs from one that runs.
#[derive(Clone, Default)]
pub struct Template {
    /// There it has only the first type and the first zone, and no resource or label without a tag.
    pub is_of_aws: bool,
    pub zone: Option<String>,
    /// It is amd64, whatever the machines are.
    pub is_amd64: bool,
    pub missing_labels: Vec<String>,
    pub missing_taints: Vec<Taint>,
    /// They come from tags, and no running node has them.
    pub extra_taints: Vec<Taint>,
    pub resources: Resources,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Market {
    Spot,
    /// On-Demand up to a base, and all Spot from there on.
    #[serde(rename = "mixed")]
    SpotPastBase,
    /// Most of the machines past its base are Spot.
    #[serde(rename = "mixed")]
    MostlySpot,
    Mixed,
    OnDemand,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Amd64,
    Arm64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

impl Nodes {
    /// The labels that must be equal for balancing to find two groups similar.
    pub fn balancing_labels(&self, autoscaler: &Autoscaler) -> Vec<(&String, &String)> {
        let is_among =
            |flag: &'static str, key: &str| autoscaler.values_of(flag).any(|value| value == key);
        let counts = |key: &str| match autoscaler.values_of(BALANCING_LABEL).next() {
            Some(_) => is_among(BALANCING_LABEL, key),
            None => !IGNORED_IN_BALANCING.contains(&key) && !is_among(BALANCING_IGNORE_LABEL, key),
        };
        self.labels.iter().filter(|(key, _)| counts(key)).collect()
    }

    /// The size of each type that it may boot; `None` for one that is not known.
    pub fn machines(&self) -> Vec<Option<Machine>> {
        match self.least {
            Some(least) => vec![Some(least)],
            None if self.machine_types.is_empty() => vec![None],
            None => self
                .machine_types
                .iter()
                .map(|name| Machine::named(name))
                .collect(),
        }
    }

    /// Takes in what one of the tags of an AWS group tells the autoscaler.
    pub fn add_tag(&mut self, key: &str, value: &str) {
        match key
            .strip_prefix(TEMPLATE_TAGS)
            .and_then(|rest| rest.split_once('/'))
        {
            Some(("label", key)) if !self.labels.contains_key(key) => {
                self.labels.extend([(key.to_owned(), value.to_owned())])
            }
            Some(("resources", name)) => self
                .template
                .resources
                .0
                .extend(resources::parse(value).map(|amount| (name.to_owned(), amount))),
            Some(("taint", key)) => {
                let Some(taint) = Taint::parse(&format!("{key}={value}")) else {
                    return;
                };
                self.template
                    .missing_taints
                    .retain(|missing| *missing != taint);
                if self.taints.insert(taint.clone()) {
                    self.template.extra_taints.push(taint);
                }
            }
            _ => {}
        }
    }
}

impl Market {
    /// By AWS's mixed-instances policy, where an unset share is 100%.
    pub fn of_policy(
        base: Option<i64>,
        percent_above_base: Option<i64>,
        max_size: Option<i32>,
    ) -> Self {
        match (base.unwrap_or(0), percent_above_base.unwrap_or(100)) {
            (_, 100) => Self::OnDemand,
            (0, 0) => Self::Spot,
            (base, _) if max_size.is_some_and(|most| i64::from(most) <= base) => Self::OnDemand,
            (_, 0) => Self::SpotPastBase,
            (_, ..50) => Self::MostlySpot,
            _ => Self::Mixed,
        }
    }

    /// By the plain words in a name or a pattern, where nothing else tells.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase().replace(['-', '_'], "");
        let is_spot = ["spot", "preemptible"]
            .iter()
            .any(|word| name.contains(word));
        let is_negated = ["nonspot", "nospot", "notspot", "nonpreemptible"]
            .iter()
            .any(|word| name.contains(word));
        match (is_spot, name.contains("ondemand")) {
            (true, false) if is_negated => Some(Self::OnDemand),
            (true, false) => Some(Self::Spot),
            (false, true) => Some(Self::OnDemand),
            _ => None,
        }
    }

    pub fn is_spot(self) -> bool {
        matches!(self, Self::Spot | Self::SpotPastBase | Self::MostlySpot)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Spot => "Spot",
            Self::SpotPastBase => "base+Spot",
            Self::MostlySpot | Self::Mixed => "mixed",
            Self::OnDemand => "On-Demand",
        }
    }
}

impl Architecture {
    /// No manifest of kops names it, so it is read off the way that each cloud names its machines.
    pub fn of_machine(machine: &str) -> Self {
        let is_arm = match (machine.split_once('.'), machine.strip_prefix("Standard_")) {
            // On AWS, a `g` after the generation is Graviton: m7g, c6gn, g5g.
            (Some((family, _)), _) => {
                family == "a1"
                    || family
                        .trim_start_matches(char::is_alphabetic)
                        .trim_start_matches(char::is_numeric)
                        .starts_with('g')
            }
            // On Azure, it is a `p` after the size: D2ps_v5.
            (_, Some(size)) => size
                .split('_')
                .next()
                .is_some_and(|size| size.contains('p')),
            _ => ["t2a-", "c4a-", "n4a-", "a4x-", "cax"]
                .iter()
                .any(|start| machine.starts_with(start)),
        };
        if is_arm { Self::Arm64 } else { Self::Amd64 }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Amd64 => "amd64",
            Self::Arm64 => "arm64",
        }
    }
}

impl Taint {
    /// `None` for an effect that keeps no pod off, and for a key that the autoscaler disregards.
    pub fn new(key: &str, value: &str, effect: &str) -> Option<Self> {
        let is_disregarded = key
            .split_once("-taint.cluster-autoscaler.kubernetes.io/")
            .is_some_and(|(kind, _)| ["ignore", "startup", "status"].contains(&kind));
        (matches!(effect, "NoSchedule" | "NoExecute") && !is_disregarded).then(|| Self {
            key: key.to_owned(),
            value: value.to_owned(),
            effect: effect.to_owned(),
        })
    }

    /// From `key=value:Effect` or `key:Effect`.
    pub fn parse(text: &str) -> Option<Self> {
        let (pair, effect) = text.rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Self::new(key, value, effect)
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, effect } = self;
        write!(
            f,
            "{key}{}{value}:{effect}",
            if value.is_empty() { "" } else { "=" }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machines_name_tells_its_architecture() {
        for machine in [
            "m7g.xlarge",
            "c6gn.large",
            "g5g.xlarge",
            "im4gn.large",
            "a1.large",
            "t2a-standard-4",
            "cax21",
            "Standard_D2ps_v5",
        ] {
            assert_eq!(
                Architecture::of_machine(machine),
                Architecture::Arm64,
                "{machine}"
            );
        }
        for machine in [
            "g5.xlarge",
            "g4dn.xlarge",
            "m6a.large",
            "n2-standard-8",
            "cpx21",
            "Standard_D2s_v5",
        ] {
            assert_eq!(
                Architecture::of_machine(machine),
                Architecture::Amd64,
                "{machine}"
            );
        }
    }
}
