//! The autoscaler's timers.

use std::time::Duration;

use crate::model::autoscaler::{Autoscaler, Timer};

/// How long the AWS provider takes to see a failed launch: one refresh of its cache.
pub(super) const QUICK_FAILURE: Duration = Duration::from_mins(1);

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub provision_time: Duration,
    /// How long a failure takes to be seen.
    pub fails_after: Duration,
    /// Not zero.
    pub scan_interval: Duration,
    pub initial_backoff: Duration,
    pub max_backoff: Duration,
    pub backoff_reset: Duration,
}

impl Timing {
    pub fn of(autoscaler: &Autoscaler) -> Self {
        let provision_time = autoscaler.timer(Timer::ProvisionTime);
        let fails_quickly = autoscaler.cloud() == Some("aws") && autoscaler.version().minor() >= Some(24);
        Self {
            provision_time,
            fails_after: if fails_quickly { provision_time.min(QUICK_FAILURE) } else { provision_time },
            // Far below this, a scan takes longer than the pause after it.
            scan_interval: autoscaler.timer(Timer::ScanInterval).max(Duration::from_nanos(1)),
            initial_backoff: autoscaler.timer(Timer::InitialBackoff),
            max_backoff: autoscaler.timer(Timer::MaxBackoff),
            backoff_reset: autoscaler.timer(Timer::BackoffReset),
        }
    }

    /// From one attempt to the next: a failure is seen at the first scan strictly after it.
    pub fn round(&self) -> Duration {
        let scan = self.scan_interval.as_nanos();
        Duration::from_nanos_u128((self.fails_after.as_nanos() / scan + 1) * scan)
    }
}
