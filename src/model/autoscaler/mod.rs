//! The autoscaler's settings, each with where it was found.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::version::Version;
use crate::text::diagnostic::Diagnostic;
use crate::text::prose::quote;
use crate::text::source::Place;

pub const DEFAULT_NAMESPACE: &str = "kube-system";
pub const DEFAULT_STATUS_NAME: &str = "cluster-autoscaler-status";
pub const BALANCING_LABEL: &str = "balancing-label";
pub const BALANCING_IGNORE_LABEL: &str = "balancing-ignore-label";
pub const STATIC_TYPES: &str = "aws-use-static-instance-list";
const PRIORITY: &str = "priority";
const EXPANDERS: [&str; 7] = [
    PRIORITY,
    "least-waste",
    "least-nodes",
    "most-pods",
    "price",
    "random",
    "grpc",
];

/// What is known of the autoscaler of one cluster.
#[derive(Clone, Default)]
pub struct Autoscaler {
    /// Whether the installer runs it at all.
    pub runs: Option<Setting<bool>>,
    pub chain: Option<Setting<Chain>>,
    pub namespace: Option<Setting<String>>,
    pub version: Option<Setting<Version>>,
    /// As its flag `--cloud-provider` spells it.
    pub cloud: Option<Setting<String>>,
    pub balances: Option<Setting<bool>>,
    pub status_name: Option<Setting<String>>,
    pub timers: BTreeMap<Timer, Setting<Duration>>,
    /// The other flags that we follow, each with its value. They may be repeated.
    pub others: Option<Setting<Vec<(String, String)>>>,
    /// Something that we do not judge may change its flags and its image, so no default counts.
    pub is_in_doubt: bool,
}

#[derive(Clone, Debug)]
pub struct Setting<T> {
    pub value: T,
    pub layer: Layer,
    pub place: Option<Place>,
}

/// Where a setting is from. The first that has it counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layer {
    Flag,
    Running,
    Deployment,
    Helm,
    Cluster,
    HostedCluster,
}

/// The expanders, each of which picks among the groups that the one before has left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Chain {
    /// None is named, so the default of the version counts. That is never `priority`.
    Default,
    Of(Vec<String>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    ProvisionTime,
    ScanInterval,
    InitialBackoff,
    MaxBackoff,
    BackoffReset,
}

/// Why the priorities do not decide.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WhyUnused {
    Off,
    /// Its provider for this cloud knows no group of kops.
    NoProvider(String),
    /// The autoscaler does not start with its chain, for this reason.
    Invalid(String),
    /// These expanders decide.
    Absent(String),
    /// This expander comes first.
    NotFirst(String),
}

impl Layer {
    pub fn at<T>(self, place: Place, value: T) -> Setting<T> {
        Setting {
            value,
            layer: self,
            place: Some(place),
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "the command line",
            Self::Running => "the running Deployment",
            Self::Deployment => "the Deployment",
            Self::Helm => "the Helm values",
            Self::Cluster => "the Cluster",
            Self::HostedCluster => "the HostedCluster",
        }
    }
}

impl Timer {
    pub const ALL: [Self; 5] = [
        Self::ProvisionTime,
        Self::ScanInterval,
        Self::InitialBackoff,
        Self::MaxBackoff,
        Self::BackoffReset,
    ];

    /// The autoscaler's flag, without its dashes.
    pub fn flag(self) -> &'static str {
        match self {
            Self::ProvisionTime => "max-node-provision-time",
            Self::ScanInterval => "scan-interval",
            Self::InitialBackoff => "initial-node-group-backoff-duration",
            Self::MaxBackoff => "max-node-group-backoff-duration",
            Self::BackoffReset => "node-group-backoff-reset-timeout",
        }
    }

    fn default(self) -> Duration {
        match self {
            Self::ProvisionTime => Duration::from_mins(15),
            Self::ScanInterval => Duration::from_secs(10),
            Self::InitialBackoff => Duration::from_mins(5),
            Self::MaxBackoff => Duration::from_mins(30),
            Self::BackoffReset => Duration::from_hours(3),
        }
    }
}

impl Chain {
    /// The autoscaler trims nothing, so a space after a comma is part of a name.
    pub fn parse(text: &str) -> Self {
        Self::Of(text.split(',').map(str::to_owned).collect())
    }

    pub fn names(&self, version: Version) -> Vec<&str> {
        match (self, version) {
            (Self::Of(names), _) => names.iter().map(String::as_str).collect(),
            (Self::Default, Version::Exactly(33.., _)) => vec!["least-waste"],
            (Self::Default, Version::Exactly(..) | Version::AtMost(..33)) => vec!["random"],
            (Self::Default, _) => vec!["random or least-waste"],
        }
    }

    /// Why the autoscaler would not start with it.
    fn fault(&self, version: Version) -> Option<String> {
        let Self::Of(names) = self else { return None };
        let is_before = |minor: u32| version.minor().is_some_and(|actual| actual < minor);
        let in_place = names
            .iter()
            .enumerate()
            .find_map(|(index, name)| match &names[..index] {
                _ if !EXPANDERS.contains(&name.as_str()) => {
                    Some(format!("there is no expander {}", quote(name)))
                }
                before if before.contains(name) => Some(format!("{} is there twice", quote(name))),
                [.., last] if last == "random" => Some("nothing may follow `random`".to_owned()),
                _ => lacks_expander(name, version)
                    .then(|| format!("this version has no expander {}", quote(name))),
            });
        in_place.or_else(|| {
            (names.len() > 1 && is_before(23))
                .then(|| "it takes only one expander before 1.23".to_owned())
        })
    }
}

impl Autoscaler {
    /// Takes each setting from the first layer that has it, and from `self` if both are of one layer.
    #[must_use]
    pub fn merged(&self, other: &Self) -> Self {
        // A Deployment shows every flag, so one that it lacks has its default. An addon that is off sets nothing.
        let runs = first(&self.runs, &other.runs, Layer::HostedCluster);
        let is_addon_off = [self, other]
            .iter()
            .any(|settings| settings.runs.as_ref().is_some_and(|runs| !runs.value));
        let last = match runs.as_ref().map(|runs| runs.layer) {
            Some(layer @ (Layer::Running | Layer::Deployment)) => layer,
            Some(Layer::Helm) if is_addon_off || self.is_in_doubt || other.is_in_doubt => {
                Layer::Helm
            }
            _ => Layer::HostedCluster,
        };
        let timer = |timer: Timer| {
            Some((
                timer,
                first(
                    &self.timers.get(&timer).cloned(),
                    &other.timers.get(&timer).cloned(),
                    last,
                )?,
            ))
        };
        Self {
            is_in_doubt: (self.is_in_doubt || other.is_in_doubt) && last != Layer::Running,
            runs,
            chain: first(&self.chain, &other.chain, last),
            namespace: first(&self.namespace, &other.namespace, last),
            version: first(&self.version, &other.version, Layer::HostedCluster),
            cloud: first(&self.cloud, &other.cloud, Layer::HostedCluster),
            balances: first(&self.balances, &other.balances, last),
            others: first(&self.others, &other.others, last),
            status_name: first(&self.status_name, &other.status_name, last),
            timers: Timer::ALL.into_iter().filter_map(timer).collect(),
        }
    }

    /// All that is left to say of it when something that we do not judge may change it.
    #[must_use]
    pub fn in_doubt(self) -> Self {
        let runs = Setting {
            value: true,
            layer: self.runs.map_or(Layer::Deployment, |runs| runs.layer),
            place: None,
        };
        Self {
            runs: Some(runs),
            namespace: self.namespace,
            is_in_doubt: true,
            ..Self::default()
        }
    }

    pub fn namespace(&self) -> &str {
        self.namespace
            .as_ref()
            .map_or(DEFAULT_NAMESPACE, |namespace| &namespace.value)
    }

    pub fn status_name(&self) -> &str {
        self.status_name
            .as_ref()
            .map_or(DEFAULT_STATUS_NAME, |name| &name.value)
    }

    pub fn version(&self) -> Version {
        self.version
            .as_ref()
            .map_or(Version::Unknown, |version| version.value)
    }

    pub fn cloud(&self) -> Option<&str> {
        self.cloud.as_ref().map(|cloud| cloud.value.as_str())
    }

    pub fn balances(&self) -> bool {
        self.balances
            .as_ref()
            .is_some_and(|balances| balances.value)
    }

    pub fn values_of(&self, flag: &'static str) -> impl Iterator<Item = &str> {
        self.others
            .iter()
            .flat_map(|all| &all.value)
            .filter(move |(name, _)| name == flag)
            .map(|(_, value)| value.as_str())
    }

    pub fn timer(&self, timer: Timer) -> Duration {
        self.timers
            .get(&timer)
            .map_or(timer.default(), |setting| setting.value)
    }

    /// Equal for two that act alike, wherever their settings are from.
    pub fn gist(&self) -> String {
        let (runs, timers) = (
            self.runs.as_ref().map(|runs| runs.value),
            Timer::ALL.map(|timer| self.timer(timer)),
        );
        format!(
            "{:?}",
            (
                runs,
                self.expanders(),
                self.namespace(),
                self.version(),
                self.balances(),
                timers
            )
        )
    }

    /// The names of its expanders, if they are known.
    pub fn expanders(&self) -> Option<Vec<&str>> {
        self.chain
            .as_ref()
            .map(|chain| chain.value.names(self.version()))
    }

    /// Is it known that the priorities decide?
    pub fn uses_priorities(&self) -> bool {
        self.chain.is_some() && self.why_unused().is_none()
    }

    /// On these clouds it scales only the vendor's own managed pools.
    pub fn lacks_provider(&self) -> bool {
        self.cloud.as_ref().is_some_and(|cloud| {
            cloud.layer == Layer::Cluster
                && ["digitalocean", "scaleway", "linode"].contains(&cloud.value.as_str())
        })
    }

    /// A note for a version that is older than any that we have compared with.
    pub fn note_on_age(&self) -> Option<Diagnostic> {
        let version = self
            .version
            .as_ref()
            .filter(|version| version.value.minor().is_some_and(|minor| minor < 22))?;
        let note = Diagnostic::note(format!(
            "{} is older than 1.22, the oldest that we model, so it may act otherwise",
            version.value
        ));
        Some(note.at(version.place.clone()))
    }

    /// Why the priorities surely do not decide. With kops's addon off, an autoscaler that we do not see may well use
    /// them.
    pub fn why_surely_unused(&self) -> Option<Setting<WhyUnused>> {
        self.why_unused()
            .filter(|reason| (&reason.value, reason.layer) != (&WhyUnused::Off, Layer::Cluster))
    }

    /// `None` if the priorities decide, as far as we know.
    pub fn why_unused(&self) -> Option<Setting<WhyUnused>> {
        if let Some(Setting {
            value: false,
            layer,
            place,
        }) = self.runs.clone()
        {
            return Some(Setting {
                value: WhyUnused::Off,
                layer,
                place,
            });
        }
        if let Some(Setting {
            value,
            layer,
            place,
        }) = self.cloud.clone()
            && self.lacks_provider()
        {
            return Some(Setting {
                value: WhyUnused::NoProvider(value),
                layer,
                place,
            });
        }
        let Setting {
            value: chain,
            layer,
            place,
        } = self.chain.clone()?;
        let names = chain.names(self.version());
        let value = match (
            chain.fault(self.version()),
            names.iter().position(|&name| name == PRIORITY),
        ) {
            (Some(fault), _) => WhyUnused::Invalid(fault),
            (None, None) => WhyUnused::Absent(names.join(",")),
            (None, Some(0)) => return None,
            (None, Some(_)) => WhyUnused::NotFirst(names[0].to_owned()),
        };
        Some(Setting {
            value,
            layer,
            place,
        })
    }
}

impl fmt::Display for Setting<WhyUnused> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            WhyUnused::Off if self.layer == Layer::Cluster => {
                write!(f, "this Cluster does not enable cluster-autoscaler")
            }
            WhyUnused::Off => write!(
                f,
                "cluster-autoscaler is turned off by {}",
                self.layer.name()
            ),
            WhyUnused::NoProvider(cloud) => write!(
                f,
                "cluster-autoscaler cannot scale these groups, as on {} it knows only that vendor's managed pools",
                quote(cloud)
            ),
            WhyUnused::Invalid(fault) => {
                write!(
                    f,
                    "cluster-autoscaler does not start with these expanders, as {fault}"
                )
            }
            WhyUnused::Absent(names) => write!(f, "the expander is {}", quote(names)),
            WhyUnused::NotFirst(first) => {
                write!(
                    f,
                    "the expander {} comes first, so they only break its ties",
                    quote(first)
                )
            }
        }
    }
}

fn first<T: Clone>(
    one: &Option<Setting<T>>,
    other: &Option<Setting<T>>,
    last: Layer,
) -> Option<Setting<T>> {
    one.iter()
        .chain(other)
        .filter(|setting| setting.layer <= last)
        .min_by_key(|setting| setting.layer)
        .cloned()
}

fn lacks_expander(name: &str, version: Version) -> bool {
    let patch = if let Version::Exactly(_, patch) = version {
        patch
    } else {
        None
    };
    match (name, version.minor()) {
        (PRIORITY, Some(..14)) | ("grpc", Some(..24)) | ("least-nodes", Some(..28)) => true,
        // It came in 1.31, and in these patches of the three before.
        ("least-nodes", Some(minor @ 28..=30)) => {
            patch.is_some_and(|patch| patch < [7, 5, 3][minor as usize - 28])
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_fails_as_in_the_autoscaler() {
        let fails = |text: &str, minor: u32| {
            Chain::parse(text)
                .fault(Version::Exactly(minor, None))
                .is_some()
        };
        assert!(!fails("priority,least-waste,random", 23) && !fails("priority", 14));
        for text in [
            "random,priority",
            "priority,priority",
            "priority, random",
            "",
            "Priority",
        ] {
            assert!(fails(text, 33), "{text}");
        }
        assert!(fails("priority,random", 22) && fails("priority", 13));
    }
}
