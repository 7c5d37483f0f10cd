//! The autoscaler's timers, and the paces at which its loop can run on them.

use std::time::Duration;

use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::version::Version;

/// How long AWS and GCE take to report a refused launch: about one refresh of the provider's cache.
pub(super) const QUICK_FAILURE: Duration = Duration::from_mins(1);
/// A node that joins and is never Ready counts as coming for this long, whatever the provision time.
pub const NOT_READY_TIME: Duration = Duration::from_mins(15);
/// A scan's own work delays the next one. Recorded runs drift by up to this share of the interval.
const DRIFT: f64 = 0.2;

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
    pub version: Version,
    /// On AWS the provider looks at the cloud once in `QUICK_FAILURE`, at a phase of its own.
    pub is_polled: bool,
}

/// One way that scans can fall. A real run lies somewhere between the quickest and the slowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pace {
    /// From the first attempt to the second.
    pub first_round: Duration,
    /// From each later attempt to the next.
    pub round: Duration,
    /// The same with drift, which decides how many picks a backoff covers.
    pub stretched_round: Duration,
    /// The part of that between a failure being seen and the next pick.
    pub lag: Duration,
}

impl Timing {
    pub fn of(autoscaler: &Autoscaler) -> Self {
        let (provision_time, version) =
            (autoscaler.timer(Timer::ProvisionTime), autoscaler.version());
        let fails_after = match autoscaler.cloud() {
            Some("aws") if version.minor().is_some_and(|minor| minor < 24) => provision_time,
            Some("aws" | "gce") => QUICK_FAILURE,
            // The call to resize the group fails.
            Some("hetzner") => Duration::ZERO,
            _ => provision_time,
        };
        Self {
            provision_time,
            fails_after: fails_after.min(provision_time),
            scan_interval: autoscaler
                .timer(Timer::ScanInterval)
                .max(Duration::from_nanos(1)),
            initial_backoff: autoscaler.timer(Timer::InitialBackoff),
            max_backoff: autoscaler.timer(Timer::MaxBackoff),
            backoff_reset: autoscaler.timer(Timer::BackoffReset),
            version,
            is_polled: autoscaler.cloud() == Some("aws"),
        }
    }

    pub fn is_timeout(&self) -> bool {
        self.fails_after >= self.provision_time
    }

    /// The fewest, the usual and the most scans that pass between a failure being seen and the next pick.
    fn lags(&self) -> [u32; 3] {
        let first_without_lag = if self.is_timeout() { 36 } else { 31 };
        match self.version.minor() {
            // A call that fails is over before the next scan.
            _ if self.fails_after < self.scan_interval && !self.is_timeout() => [0, 0, 0],
            Some(minor) if minor >= first_without_lag => [0, 0, 0],
            Some(_) => [1, 1, 2],
            None => [0, 1, 2],
        }
    }

    /// The usual pace, the quickest and the slowest.
    pub(super) fn paces(&self) -> [Pace; 3] {
        let (scan, [fewest, usual, most]) = (self.scan_interval, self.lags());
        let scans = |count: u128| Duration::from_nanos_u128(count * scan.as_nanos());
        // On time, a failure is seen at the first scan strictly after it. With drift, the scan at its very time may see
        // it.
        let seen = scans(self.fails_after.as_nanos() / scan.as_nanos() + 1);
        let seen_early = scans(self.fails_after.as_nanos().div_ceil(scan.as_nanos()));
        let pace = |round: Duration, lag: u32| Pace {
            first_round: round,
            round,
            stretched_round: round,
            lag: scan * lag,
        };
        let slow_scan = scan.mul_f64(1.0 + DRIFT);
        let slow = Pace {
            stretched_round: self.fails_after + slow_scan * (1 + most),
            lag: slow_scan * most,
            ..pace(seen + scan * most, most)
        };
        let (usual, quick) = (
            pace(seen + scan * usual, usual),
            pace(seen.max(seen_early + scan * fewest), fewest),
        );
        if !self.is_polled || self.fails_after < QUICK_FAILURE {
            return [usual, quick, slow];
        }
        if self.fails_after > QUICK_FAILURE || self.is_timeout() {
            // A deadline may pass just after a look.
            let round = slow.stretched_round.max(slow.round) + QUICK_FAILURE;
            return [
                usual,
                quick,
                Pace {
                    first_round: round,
                    round,
                    stretched_round: round,
                    ..slow
                },
            ];
        }
        // The first refusal is seen at the very next look, or just misses one. Each later attempt starts right after a
        // look.
        let round = slow.stretched_round.max(slow.round);
        [
            usual,
            Pace {
                first_round: scan,
                ..pace(seen_early.max(scan * (1 + fewest)), fewest)
            },
            Pace {
                first_round: round + scan * 2,
                round,
                stretched_round: round,
                ..slow
            },
        ]
    }

    /// The least backoff with which the first of `count` groups is still set aside when the last has failed.
    pub(super) fn backoff_for_one_pass(&self, count: usize) -> Duration {
        let [.., slowest] = self.paces();
        slowest.stretched_round * count.saturating_sub(1) as u32 + slowest.lag
    }
}
