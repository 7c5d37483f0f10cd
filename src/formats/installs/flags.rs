//! The autoscaler's command line, which a Deployment spells out and Helm values make.

use std::fmt;

use crate::model::autoscaler::{
    Autoscaler, BALANCING_IGNORE_LABEL, BALANCING_LABEL, Chain, Layer, STATIC_TYPES, Timer,
    WhyUnused,
};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::go::duration;
use crate::text::source::{Located, Place};
use crate::text::{prose, words};

const EXPANDER: &str = "expander";
const BALANCE: &str = "balance-similar-node-groups";
const OTHERS: [&str; 6] = [
    "namespace",
    "status-config-map-name",
    "cloud-provider",
    BALANCING_LABEL,
    BALANCING_IGNORE_LABEL,
    STATIC_TYPES,
];

/// Stands for a word from an environment variable that may be a secret.
const FROM_ENV: &str = "<value from env>";

#[derive(Clone)]
pub struct Flag {
    /// Without dashes at its start, and with dashes for underscores.
    pub name: String,
    /// `None` for a bare flag.
    pub value: Option<String>,
    pub place: Place,
    /// Was the value filled in from an environment variable? If it is also invalid, it may be a secret.
    pub is_from_env: bool,
}

impl Flag {
    pub fn matters(&self) -> bool {
        name_matters(&self.name)
    }

    pub fn is_expander(&self) -> bool {
        self.name == EXPANDER
    }
}

/// The flags that we follow.
pub fn followed() -> impl Iterator<Item = &'static str> {
    [EXPANDER, BALANCE]
        .into_iter()
        .chain(OTHERS)
        .chain(Timer::ALL.map(Timer::flag))
}

/// A name with a placeholder may be any.
pub fn name_matters(name: &str) -> bool {
    followed().any(|known| known == name.replace('_', "-")) || words::placeholder(name).is_some()
}

/// The flags among a program's arguments, as `--name=value` or `--name value`.
pub fn parse(arguments: &[Located<String>]) -> Vec<Flag> {
    let flag = |(index, Located { value: word, place }): (usize, &Located<String>)| {
        // A placeholder that is no flag's value may stand for any flag.
        let is_value = index > 0
            && arguments[index - 1].value.starts_with("--")
            && !arguments[index - 1].value.contains('=');
        let is_unknown = !is_value && words::placeholder(word) == Some(word);
        let word = if is_unknown {
            word
        } else {
            word.strip_prefix("--")?
        };
        let (name, value) = word
            .split_once('=')
            .map_or((word, None), |(name, value)| (name, Some(value)));
        let name = name.replace('_', "-");
        // A boolean takes a value only after `=`.
        let next = arguments
            .get(index + 1)
            .map(|next| next.value.as_str())
            .filter(|_| name != BALANCE && name != STATIC_TYPES);
        Some(Flag {
            name,
            value: value.or(next).map(str::to_owned),
            place: place.clone(),
            is_from_env: false,
        })
    };
    arguments.iter().enumerate().filter_map(flag).collect()
}

/// The settings that flags give. Of a repeated flag, the last counts.
pub fn settings(flags: &[Flag], layer: Layer) -> Result<Autoscaler> {
    let mut autoscaler = Autoscaler::default();
    for Flag {
        name,
        value,
        place,
        is_from_env,
    } in flags.iter().filter(|flag| flag.matters())
    {
        let text = value.as_deref().unwrap_or_default();
        // An unknown namespace may still be known to be that of the ConfigMap.
        if words::placeholder(name).is_some()
            || (words::placeholder(text).is_some() && name != "namespace")
        {
            return Err(words::unrendered(place.clone()));
        }
        let invalid = |cause: &dyn fmt::Display| {
            let shown = if *is_from_env {
                "the value from `env`".to_owned()
            } else {
                prose::quote(text)
            };
            let message = format!("cluster-autoscaler cannot run with {shown} for --{name}");
            Diagnostic::error(message)
                .at(place.clone())
                .help(cause.to_string())
        };
        let as_text = || Some(layer.at(place.clone(), text.to_owned()));
        match name.as_str() {
            EXPANDER if *is_from_env => {
                autoscaler.chain = Some(layer.at(place.clone(), chain_from_env(text, layer, place)))
            }
            EXPANDER => autoscaler.chain = Some(layer.at(place.clone(), Chain::parse(text))),
            BALANCE => {
                let is_on = match value.as_deref() {
                    None | Some("1" | "t" | "T" | "true" | "True" | "TRUE") => true,
                    Some("0" | "f" | "F" | "false" | "False" | "FALSE") => false,
                    Some(_) => return Err(invalid(&"write true or false")),
                };
                autoscaler.balances = Some(layer.at(place.clone(), is_on));
            }
            BALANCING_LABEL | BALANCING_IGNORE_LABEL | STATIC_TYPES => {
                let others = autoscaler
                    .others
                    .get_or_insert_with(|| layer.at(place.clone(), Vec::new()));
                others
                    .value
                    .push((name.clone(), value.as_deref().unwrap_or("true").to_owned()));
            }
            "namespace" | "status-config-map-name" | "cloud-provider"
                if *is_from_env && !may_be_name(text) =>
            {
                return Err(invalid(
                    &"a name has only lowercase letters, digits, dashes and dots",
                ));
            }
            "namespace" => autoscaler.namespace = as_text(),
            "status-config-map-name" => autoscaler.status_name = as_text(),
            "cloud-provider" => autoscaler.cloud = as_text(),
            _ => {
                let timer = Timer::ALL
                    .into_iter()
                    .find(|timer| timer.flag() == name)
                    .expect("every other flag that matters is a timer");
                autoscaler.timers.insert(
                    timer,
                    layer.at(
                        place.clone(),
                        duration::parse(text).map_err(|error| invalid(&error))?,
                    ),
                );
            }
        }
    }
    Ok(autoscaler)
}

/// Replaces each word that is not the name of an expander, since reports quote the chain.
fn chain_from_env(text: &str, layer: Layer, place: &Place) -> Chain {
    let mut names = Vec::new();
    for name in text.split(',') {
        let alone = Autoscaler {
            chain: Some(layer.at(place.clone(), Chain::parse(name))),
            ..Autoscaler::default()
        };
        let is_unknown = alone
            .why_unused()
            .is_some_and(|reason| matches!(reason.value, WhyUnused::Invalid(_)));
        names.push(
            if is_unknown && !name.is_empty() {
                FROM_ENV
            } else {
                name
            }
            .to_owned(),
        );
    }
    Chain::Of(names)
}

/// Could this be the name of a Kubernetes object? `${NAME}` stands for a variable whose value is unknown.
fn may_be_name(text: &str) -> bool {
    text.contains("${")
        || text
            .chars()
            .all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-' || c == '.')
}

/// The cluster that the flags name, in the tag by which groups are discovered.
pub fn cluster_name(flags: &[Flag]) -> Option<String> {
    flags
        .iter()
        .find_map(|flag| match (flag.name.as_str(), flag.value.as_deref()?) {
            ("cluster-name", name) => Some(name.to_owned()),
            ("node-group-auto-discovery", tags) => {
                let mut names = tags.split([',', '=']).filter_map(|tag| {
                    tag.strip_prefix("k8s.io/cluster-autoscaler/")
                        .or(tag.strip_prefix("kubernetes.io/cluster/"))
                });
                names
                    .find(|name| *name != "enabled" && !name.contains('/'))
                    .map(str::to_owned)
            }
            _ => None,
        })
}
