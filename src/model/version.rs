//! Which cluster-autoscaler is running, as far as we can know.

use std::fmt;
use std::str::FromStr;

use crate::text::diagnostic::Result;

/// The minor version from which payloads go through `sigs.k8s.io/yaml`.
const NEW_PARSER: u32 = 35;

/// Each number is a minor version: 33 is 1.33.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    /// With its patch level, if that is known.
    Exactly(u32, Option<u32>),
    /// All that `kubernetesVersion` tells, since each kops release stops at the newest image it knows.
    AtMost(u32),
    #[default]
    Unknown,
}

/// The autoscaler's two ways to read a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Parser {
    Until134,
    From135,
}

impl Version {
    /// From an image's tag, such as `v1.33.4`.
    pub fn of_tag(tag: &str) -> Self {
        let patch = tag
            .split(['.', '-', '+', '@'])
            .nth(2)
            .and_then(|patch| patch.parse().ok());
        minor_of(tag).map_or(Self::Unknown, |minor| Self::Exactly(minor, patch))
    }

    pub fn of_image(image: &str) -> Self {
        image
            .split('@')
            .next()
            .and_then(|name| name.rsplit_once(':'))
            .map_or(Self::Unknown, |(_, tag)| Self::of_tag(tag))
    }

    /// Is it known to scale up nothing at all while its payload is missing or void?
    pub fn stops_without_payload(self) -> bool {
        matches!(
            self,
            Self::Exactly(22 | 23, _) | Self::AtMost(22 | 23) | Self::Exactly(24 | 25, Some(0))
        )
    }
    pub fn minor(self) -> Option<u32> {
        match self {
            Self::Exactly(minor, _) | Self::AtMost(minor) => Some(minor),
            Self::Unknown => None,
        }
    }

    /// The parsers that could be running, oldest first.
    pub fn parsers(self) -> &'static [Parser] {
        match self {
            Self::Exactly(NEW_PARSER.., _) => &[Parser::From135],
            Self::AtMost(NEW_PARSER..) | Self::Unknown => &[Parser::Until134, Parser::From135],
            _ => &[Parser::Until134],
        }
    }
}

/// The 33 of `1.33`, `v1.33.4` or `1.33.0-beta.1`.
pub fn minor_of(version: &str) -> Option<u32> {
    version
        .strip_prefix('v')
        .unwrap_or(version)
        .strip_prefix("1.")?
        .split(['.', '-', '+'])
        .next()?
        .parse()
        .ok()
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Some(Self::of_tag(text))
            .filter(|&version| version != Self::Unknown)
            .ok_or("write it like 1.33")
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.minor(), self.parsers()) {
            (Some(minor), [_]) => write!(f, "cluster-autoscaler 1.{minor}"),
            _ => f.write_str("cluster-autoscaler"),
        }
    }
}
