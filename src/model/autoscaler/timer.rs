//! The durations that decide how soon the autoscaler gives up on one node group and tries another.

use std::time::Duration;

/// A flag of the autoscaler whose value is a duration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    /// How long a scale-up may take before it counts as failed.
    ProvisionTime,
    /// How often the autoscaler looks for pending pods.
    ScanInterval,
    /// How long a group is skipped after its first failure. Each further failure doubles this.
    InitialBackoff,
    /// The longest that a group is skipped.
    MaxBackoff,
    /// How long a group must go without a failure for its backoff to start over.
    BackoffReset,
}

impl Timer {
    pub const ALL: [Self; 5] = [
        Self::ProvisionTime,
        Self::ScanInterval,
        Self::InitialBackoff,
        Self::MaxBackoff,
        Self::BackoffReset,
    ];

    /// Returns the name of the autoscaler's flag, without the leading dashes.
    pub fn flag(self) -> &'static str {
        match self {
            Self::ProvisionTime => "max-node-provision-time",
            Self::ScanInterval => "scan-interval",
            Self::InitialBackoff => "initial-node-group-backoff-duration",
            Self::MaxBackoff => "max-node-group-backoff-duration",
            Self::BackoffReset => "node-group-backoff-reset-timeout",
        }
    }

    pub(super) fn default_duration(self) -> Duration {
        match self {
            Self::ProvisionTime => Duration::from_mins(15),
            Self::ScanInterval => Duration::from_secs(10),
            Self::InitialBackoff => Duration::from_mins(5),
            Self::MaxBackoff => Duration::from_mins(30),
            Self::BackoffReset => Duration::from_hours(3),
        }
    }
}
