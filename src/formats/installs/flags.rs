//! Parses the autoscaler's command line into flags, and lists the flags that are tracked.
//!
//! A Deployment spells the command line out, and the Helm chart builds it from values. Both end up
//! as [`Flag`]s, which `settings` then interprets.

use super::word::{Resolution, Word};
use crate::model::autoscaler::{
    BALANCING_IGNORE_LABEL_FLAG, BALANCING_LABEL_FLAG, SCHEDULING_FLAGS, STATIC_INSTANCE_LIST_FLAG,
    Timer,
};
use crate::text::heuristics;
use crate::text::source::{Located, Place};

pub(super) const EXPANDER: &str = "expander";
pub(super) const BALANCE_SIMILAR: &str = "balance-similar-node-groups";
pub(super) const NAMESPACE: &str = "namespace";
pub(super) const STATUS_CONFIGMAP: &str = "status-config-map-name";
pub(super) const CLOUD_PROVIDER: &str = "cloud-provider";
pub(super) const NODES: &str = "nodes";
pub(super) const AUTO_DISCOVERY: &str = "node-group-auto-discovery";

/// The prefixes of the auto-discovery tags whose keys end in the name of the cluster.
const CLUSTER_TAG_PREFIXES: [&str; 2] = ["k8s.io/cluster-autoscaler/", "kubernetes.io/cluster/"];

#[derive(Clone)]
pub(super) struct Flag {
    /// The name without its leading dashes, and with any underscores replaced by dashes.
    pub(super) name: String,
    /// The value, or `None` if the flag stands alone.
    pub(super) value: Option<String>,
    pub(super) place: Place,
    /// Whether the value comes from an environment variable. If such a value is invalid, it may be
    /// a secret and must not be shown.
    pub(super) is_from_env: bool,
    /// Whether the name is known. If it is not, this could be any flag.
    pub(super) is_name_known: bool,
    /// How much of the value is known.
    pub(super) resolution: Resolution,
}

impl Flag {
    /// Creates a flag from a name and a value that are written in a file.
    pub(super) fn new(
        name: &str,
        value: Option<&str>,
        resolution: Resolution,
        place: Place,
    ) -> Self {
        Self {
            name: name.to_owned(),
            value: value.map(str::to_owned),
            place,
            is_from_env: false,
            is_name_known: Word::parse(name).is_known_up_to(name.len()),
            resolution,
        }
    }

    pub(super) fn may_be_tracked(&self) -> bool {
        !self.is_name_known || is_tracked(&self.name)
    }

    pub(super) fn selects_groups(&self) -> bool {
        self.name == NODES || self.name == AUTO_DISCOVERY
    }

    pub(super) fn is_expander(&self) -> bool {
        self.name == EXPANDER
    }
}

/// Returns the names of the flags on which some check depends.
pub(super) fn tracked_names() -> impl Iterator<Item = &'static str> {
    let names = [
        EXPANDER,
        BALANCE_SIMILAR,
        NAMESPACE,
        STATUS_CONFIGMAP,
        CLOUD_PROVIDER,
        BALANCING_LABEL_FLAG,
        BALANCING_IGNORE_LABEL_FLAG,
        STATIC_INSTANCE_LIST_FLAG,
    ];
    names
        .into_iter()
        .chain(SCHEDULING_FLAGS)
        .chain(Timer::ALL.map(Timer::flag))
}

/// Returns whether a name is that of a tracked flag, or has a placeholder and so could be any.
pub(super) fn may_be_tracked(name: &str) -> bool {
    is_tracked(name) || heuristics::find_placeholder(name).is_some()
}

fn is_tracked(name: &str) -> bool {
    let normalized = name.replace('_', "-");
    tracked_names().any(|tracked| tracked == normalized)
}

/// Returns the flags among arguments that are written in a file, and in which nothing is expanded.
pub(super) fn parse(arguments: &[Located<String>]) -> Vec<Flag> {
    let mut words = Vec::new();
    for argument in arguments {
        words.push(Located {
            value: Word::parse(&argument.value),
            place: argument.place.clone(),
        });
    }
    from_words(&words)
}

/// Returns the flags among a program's arguments, written as `--name=value` or `--name value`.
pub(super) fn from_words(words: &[Located<Word>]) -> Vec<Flag> {
    let mut flags = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let is_value = index > 0 && is_flag_without_value(&words[index - 1].value.text);
        // An unresolved word that is not the value of a flag could expand to any flag.
        let may_be_any_flag = !is_value && !word.value.is_known_up_to(1);
        if word.value.text.starts_with("--") || may_be_any_flag {
            flags.push(parse_flag(word, words.get(index + 1)));
        }
    }
    flags
}

fn parse_flag(argument: &Located<Word>, next: Option<&Located<Word>>) -> Flag {
    let word = &argument.value;
    let (key, inline_value) = match word.text.split_once('=') {
        Some((key, value)) => (key, Some(value)),
        None => (word.text.as_str(), None),
    };
    let name = key.strip_prefix("--").unwrap_or(key).replace('_', "-");
    let (value, resolution) = match (inline_value, next) {
        (Some(value), _) => (Some(value), word.resolution_from(key.len() + "=".len())),
        // A boolean flag takes a value only after `=`.
        (None, Some(next)) if !is_boolean(&name) => (
            Some(next.value.text.as_str()),
            next.value.resolution_from(0),
        ),
        (None, _) => (None, Resolution::Known),
    };
    Flag {
        name,
        value: value.map(str::to_owned),
        place: argument.place.clone(),
        is_from_env: false,
        is_name_known: word.is_known_up_to(key.len()),
        resolution,
    }
}

fn is_flag_without_value(argument: &str) -> bool {
    argument.starts_with("--") && !argument.contains('=')
}

fn is_boolean(name: &str) -> bool {
    name == BALANCE_SIMILAR || name == STATIC_INSTANCE_LIST_FLAG
}

/// Returns the cluster that the flags name, directly or in a tag by which groups are discovered.
pub(super) fn cluster_name(flags: &[Flag]) -> Option<String> {
    flags
        .iter()
        .find_map(cluster_name_in_flag)
        .map(str::to_owned)
}

fn cluster_name_in_flag(flag: &Flag) -> Option<&str> {
    let value = flag.value.as_deref()?;
    let name = match flag.name.as_str() {
        "cluster-name" => value,
        AUTO_DISCOVERY => value.split([',', '=']).find_map(cluster_name_in_tag)?,
        _ => return None,
    };
    // The part of the value that is unresolved may be in another tag.
    let is_dns_name = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte));
    (flag.resolution == Resolution::Known || is_dns_name).then_some(name)
}

fn cluster_name_in_tag(tag: &str) -> Option<&str> {
    let suffix = CLUSTER_TAG_PREFIXES
        .iter()
        .find_map(|prefix| tag.strip_prefix(prefix))?;
    // The same prefix also starts `.../enabled` and `.../node-template/...`.
    if suffix == "enabled" || suffix.contains('/') {
        return None;
    }
    Some(suffix)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::source::Source;

    fn parse_line(line: &str) -> Vec<Flag> {
        let source = Source::remote("test", line);
        let mut arguments = Vec::new();
        for word in source.text.split(' ') {
            arguments.push(Located {
                value: word.to_owned(),
                place: source.place_of(word),
            });
        }
        parse(&arguments)
    }

    #[test]
    fn a_value_follows_an_equals_sign_or_is_the_next_argument() {
        let flags = parse_line(
            "./run --scan_interval=5s --balance-similar-node-groups --expander ${A} ${MORE}",
        );
        let pairs: Vec<_> = flags
            .iter()
            .map(|flag| (flag.name.as_str(), flag.value.as_deref()))
            .collect();
        assert_eq!(
            pairs,
            [
                ("scan-interval", Some("5s")),
                ("balance-similar-node-groups", None),
                ("expander", Some("${A}")),
                ("${MORE}", None),
            ]
        );
    }

    #[test]
    fn the_cluster_is_named_in_a_discovery_tag() {
        let flags = parse_line(
            "--node-group-auto-discovery=asg:tag=k8s.io/cluster-autoscaler/enabled,\
             k8s.io/cluster-autoscaler/prod",
        );
        assert_eq!(cluster_name(&flags).as_deref(), Some("prod"));
    }

    #[test]
    fn an_unresolved_name_is_not_a_cluster() {
        assert_eq!(cluster_name(&parse_line("--cluster-name=$(NAME)")), None);
    }
}
