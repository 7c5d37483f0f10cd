//! The autoscaler's timers.

use std::time::Duration;

use crate::model::cluster::Cluster;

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
    /// The defaults for a cluster, with `provision_time` in place of its own.
    pub fn of(cluster: &Cluster, provision_time: Option<Duration>) -> Self {
        let autoscaler = cluster.fleet.as_ref().map(|fleet| &fleet.autoscaler);
        let provision_time = provision_time
            .or(autoscaler.and_then(|autoscaler| autoscaler.provision_time))
            .unwrap_or(Duration::from_mins(15));
        let fails_quickly =
            autoscaler.is_some_and(|autoscaler| autoscaler.on_aws) && cluster.version.minor() >= Some(24);
        Self {
            provision_time,
            fails_after: if fails_quickly { provision_time.min(QUICK_FAILURE) } else { provision_time },
            scan_interval: Duration::from_secs(10),
            initial_backoff: Duration::from_mins(5),
            max_backoff: Duration::from_mins(30),
            backoff_reset: Duration::from_hours(3),
        }
    }

    /// From one attempt to the next: a failure is seen at the first scan strictly after it.
    pub fn round(&self) -> Duration {
        let scan = self.scan_interval.as_nanos();
        Duration::from_nanos_u128((self.fails_after.as_nanos() / scan + 1) * scan)
    }
}
