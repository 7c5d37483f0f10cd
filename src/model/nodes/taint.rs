//! The node taints that keep pods off a group.

use std::fmt;

/// The autoscaler disregards a taint whose key starts with one of these.
const DISREGARDED_PREFIXES: [&str; 3] = [
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
];

/// A taint that stops the autoscaler from adding a node for a pod that does not tolerate it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

impl Taint {
    /// Creates a taint, or returns `None` if it makes no difference to the autoscaler: either its
    /// effect keeps no pod off, or its key is one that the autoscaler disregards.
    pub fn new(key: &str, value: &str, effect: &str) -> Option<Self> {
        let keeps_pods_off = matches!(effect, "NoSchedule" | "NoExecute");
        let is_disregarded = DISREGARDED_PREFIXES
            .iter()
            .any(|prefix| key.starts_with(prefix));
        if !keeps_pods_off || is_disregarded {
            return None;
        }
        Some(Self {
            key: key.to_owned(),
            value: value.to_owned(),
            effect: effect.to_owned(),
        })
    }

    /// Parses `key=value:Effect` or `key:Effect`. Returns `None` for any other text, and where
    /// [`Self::new`] does.
    pub fn parse(text: &str) -> Option<Self> {
        let (key_and_value, effect) = text.rsplit_once(':')?;
        match key_and_value.split_once('=') {
            Some((key, value)) => Self::new(key, value, effect),
            None => Self::new(key_and_value, "", effect),
        }
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { key, value, effect } = self;
        if value.is_empty() {
            write!(f, "{key}:{effect}")
        } else {
            write!(f, "{key}={value}:{effect}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_taints_that_keep_pods_off_are_parsed() {
        let startup = "startup-taint.cluster-autoscaler.kubernetes.io/cni:NoSchedule";
        for (text, expected) in [
            ("team=ml:NoSchedule", Some("team=ml:NoSchedule")),
            ("gpu=:NoExecute", Some("gpu:NoExecute")),
            ("gpu:NoSchedule", Some("gpu:NoSchedule")),
            ("gpu:PreferNoSchedule", None),
            ("gpu", None),
            (startup, None),
        ] {
            let parsed = Taint::parse(text).map(|taint| taint.to_string());
            assert_eq!(parsed.as_deref(), expected, "{text}");
        }
    }
}
