//! The version of kops, which no manifest gives, and what differs by it.

use std::str::FromStr;

use super::version;

/// A release of kops. The major version is always 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KopsVersion {
    pub minor: u32,
}

impl FromStr for KopsVersion {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let minor = version::parse_minor(text).ok_or("write it like 1.36")?;
        Ok(Self { minor })
    }
}
