//! Which cluster-autoscaler is running, as far as we can know.

use std::fmt;
use std::str::FromStr;

use crate::text::diagnostic::Result;

/// The minor version from which payloads go through `sigs.k8s.io/yaml`.
const NEW_PARSER: u32 = 35;

/// Each number is a minor version: 33 is 1.33.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Version {
    Exactly(u32),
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
    pub fn minor(self) -> Option<u32> {
        match self {
            Self::Exactly(minor) | Self::AtMost(minor) => Some(minor),
            Self::Unknown => None,
        }
    }

    /// The parsers that could be running, oldest first.
    pub fn parsers(self) -> &'static [Parser] {
        match self {
            Self::Exactly(NEW_PARSER..) => &[Parser::From135],
            Self::AtMost(NEW_PARSER..) | Self::Unknown => &[Parser::Until134, Parser::From135],
            _ => &[Parser::Until134],
        }
    }
}

/// The 33 of `1.33`, `v1.33.4` or `1.33.0-beta.1`.
pub fn minor_of(version: &str) -> Option<u32> {
    version.strip_prefix('v').unwrap_or(version).strip_prefix("1.")?.split(['.', '-', '+']).next()?.parse().ok()
}

impl FromStr for Version {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        minor_of(text).map(Self::Exactly).ok_or("write it like 1.33")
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
