//! The autoscaler's timers, and the speeds at which its loop can run with them.
//!
//! The autoscaler acts only during a *scan*, which runs once in each scan interval. A *round* lasts
//! from one scale-up attempt to the next. It consists of the time until a scan notices the failure,
//! and then a *lag* of up to two more scans until the next group is picked.
//!
//! The length of a round is not exact, because scans drift and because AWS is polled on a schedule
//! of its own. A [`Pace`] is one assumption about all of that, and the model runs at three of them.

use std::time::Duration;

use crate::model::autoscaler::{Autoscaler, Timer};
use crate::model::version::Version;

/// A node that joins but never becomes Ready counts as upcoming for this long, whatever the
/// provision time.
pub(crate) const NOT_READY_TIME: Duration = Duration::from_mins(15);

/// The AWS and GCE providers refresh their cache about this often, so a refused launch takes this
/// long to be noticed.
const CLOUD_POLL_INTERVAL: Duration = Duration::from_mins(1);

/// The work of a scan delays the next one. In recorded runs, scans drift by up to this share of the
/// interval.
const MAX_DRIFT: f64 = 0.2;

/// Before this minor version, the AWS provider does not notice a refused launch, so every failure
/// is a timeout.
const FIRST_MINOR_THAT_SEES_AWS_REFUSALS: u32 = 24;
/// From this minor version, the scan that notices a refused launch also picks the next group.
const FIRST_MINOR_WITHOUT_LAG_AFTER_REFUSAL: u32 = 31;
/// From this minor version, the scan that notices a timeout also picks the next group.
const FIRST_MINOR_WITHOUT_LAG_AFTER_TIMEOUT: u32 = 36;

/// Everything that decides how fast the autoscaler moves from one group to the next.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// A scale-up that brings no node within this time has timed out.
    pub provision_time: Duration,
    /// The time from the start of a scale-up until its failure can be noticed.
    pub fails_after: Duration,
    /// The time between scans. It must not be zero, because other durations are divided by it.
    pub scan_interval: Duration,
    /// The backoff after a group's first failure. It doubles with each further failure, up to
    /// `max_backoff`.
    pub initial_backoff: Duration,
    pub max_backoff: Duration,
    /// The autoscaler forgets a group's failures after this long without one.
    pub backoff_reset: Duration,
    pub version: Version,
    /// The AWS provider notices failures only when it polls the cloud, out of step with the scans.
    pub is_on_aws: bool,
}

/// One assumption about the length of the rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Pace {
    /// The time from the first attempt to the second.
    pub first_round: Duration,
    /// The time from each later attempt to the next.
    pub round: Duration,
    /// The length of a round including drift, which decides how many picks a backoff covers.
    pub round_with_drift: Duration,
    /// The part of `round_with_drift` between noticing a failure and the next pick.
    pub lag: Duration,
}

impl Pace {
    /// Returns a pace at which all rounds are equally long and nothing drifts.
    pub(crate) fn steady(round: Duration, lag: Duration) -> Self {
        Self {
            first_round: round,
            round,
            round_with_drift: round,
            lag,
        }
    }

    pub(crate) fn whole_rounds_in(&self, duration: Duration) -> u64 {
        (duration.as_nanos() / self.round_with_drift.as_nanos()) as u64
    }
}

/// The paces at which the model runs. A real run lies somewhere between the fastest and the
/// slowest.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Paces {
    pub usual: Pace,
    pub fastest: Pace,
    pub slowest: Pace,
}

/// The number of scans between noticing a failure and the next pick.
#[derive(Default)]
struct LagScans {
    min: u32,
    usual: u32,
    max: u32,
}

/// How the provider's polls of the cloud affect the time at which a failure is noticed.
#[derive(PartialEq, Eq)]
enum PollEffect {
    /// The provider does not poll, or the failure is noticed without a poll.
    None,
    /// The launch is refused, and the next poll shows that.
    RefusalAtNextPoll,
    /// The attempt fails after a fixed time, which may run out just after a poll.
    DelayOfUpToOnePoll,
}

impl Timing {
    /// Takes the autoscaler's timers, and assumes that launches are refused rather than left to
    /// time out.
    pub fn from_autoscaler(autoscaler: &Autoscaler) -> Self {
        let provision_time = autoscaler.timer(Timer::ProvisionTime);
        let fails_after = time_to_notice_refusal(autoscaler).unwrap_or(provision_time);
        Self {
            provision_time,
            fails_after: fails_after.min(provision_time),
            scan_interval: autoscaler
                .timer(Timer::ScanInterval)
                .max(Duration::from_nanos(1)),
            initial_backoff: autoscaler.timer(Timer::InitialBackoff),
            max_backoff: autoscaler.timer(Timer::MaxBackoff),
            backoff_reset: autoscaler.timer(Timer::BackoffReset),
            version: autoscaler.version(),
            is_on_aws: autoscaler.cloud() == Some("aws"),
        }
    }

    /// Returns whether an attempt fails by reaching the provision time, rather than by being
    /// refused.
    pub fn fails_by_timeout(&self) -> bool {
        self.fails_after >= self.provision_time
    }

    /// Returns whether pods that keep arriving can postpone a group's backoff forever. On AWS, each
    /// increase moves the group's one deadline. Each machine is removed at a deadline of its own,
    /// and its pod then grows the same group again.
    pub fn can_postpone_backoff(&self) -> bool {
        self.is_on_aws && self.fails_by_timeout()
    }

    /// Returns the failure time that decides the verdict, followed by that of the other kind of
    /// failure (a refusal or a timeout) if it differs. Reports show the two side by side.
    pub fn failure_times(&self) -> Vec<Duration> {
        let other = if self.fails_after == self.provision_time {
            CLOUD_POLL_INTERVAL.min(self.provision_time)
        } else {
            self.provision_time
        };
        let mut times = vec![self.fails_after, other];
        times.dedup();
        times
    }

    pub(super) fn paces(&self) -> Paces {
        let lag_scans = self.lag_scans();
        let usual_lag = self.scan_interval * lag_scans.usual;
        Paces {
            usual: Pace::steady(self.first_scan_after_failure() + usual_lag, usual_lag),
            fastest: self.fastest_pace(lag_scans.min),
            slowest: self.slowest_pace(lag_scans.max),
        }
    }

    fn fastest_pace(&self, lag_scans: u32) -> Pace {
        let lag = self.scan_interval * lag_scans;
        let earliest_notice = self.first_scan_at_or_after_failure();
        if self.poll_effect() == PollEffect::RefusalAtNextPoll {
            // At best, a poll comes right after the first attempt. Each later attempt starts just
            // after a poll, and so waits for the next one.
            let round = earliest_notice.max(self.scan_interval + lag);
            return Pace {
                first_round: self.scan_interval,
                ..Pace::steady(round, lag)
            };
        }
        let round = self.first_scan_after_failure().max(earliest_notice + lag);
        if self.is_on_aws && self.fails_by_timeout() && lag.is_zero() {
            // The scan that is due at the deadline picks the next group. It is always a little
            // late, so a backoff covers no more picks than at the usual pace.
            return Pace {
                round_with_drift: round,
                ..Pace::steady(earliest_notice, lag)
            };
        }
        Pace::steady(round, lag)
    }

    fn slowest_pace(&self, lag_scans: u32) -> Pace {
        let slow_scan = self.scan_interval.mul_f64(1.0 + MAX_DRIFT);
        let lag = slow_scan * lag_scans;
        let round = self.first_scan_after_failure() + self.scan_interval * lag_scans;
        let round_with_drift = self.fails_after + slow_scan + lag;
        let longest_round = round.max(round_with_drift);
        match self.poll_effect() {
            PollEffect::None => Pace {
                round_with_drift,
                ..Pace::steady(round, lag)
            },
            // At worst, the first refusal just misses a poll.
            PollEffect::RefusalAtNextPoll => Pace {
                first_round: longest_round + self.scan_interval * 2,
                ..Pace::steady(longest_round, lag)
            },
            PollEffect::DelayOfUpToOnePoll => {
                Pace::steady(longest_round + CLOUD_POLL_INTERVAL, lag)
            }
        }
    }

    fn poll_effect(&self) -> PollEffect {
        if !self.is_on_aws || self.fails_after < CLOUD_POLL_INTERVAL {
            PollEffect::None
        } else if self.fails_after > CLOUD_POLL_INTERVAL || self.fails_by_timeout() {
            PollEffect::DelayOfUpToOnePoll
        } else {
            PollEffect::RefusalAtNextPoll
        }
    }

    fn lag_scans(&self) -> LagScans {
        // A call to the cloud that fails is over before the next scan.
        if self.fails_after < self.scan_interval && !self.fails_by_timeout() {
            return LagScans::default();
        }
        let first_minor_without_lag = if self.fails_by_timeout() {
            FIRST_MINOR_WITHOUT_LAG_AFTER_TIMEOUT
        } else {
            FIRST_MINOR_WITHOUT_LAG_AFTER_REFUSAL
        };
        match self.version.minor() {
            Some(minor) if minor >= first_minor_without_lag => LagScans::default(),
            Some(_) => LagScans {
                min: 1,
                usual: 1,
                max: 2,
            },
            // An unknown version may be old or new.
            None => LagScans {
                min: 0,
                usual: 1,
                max: 2,
            },
        }
    }

    /// Returns the time of the first scan strictly after a failure, which is the one that notices
    /// it if scans run on time.
    fn first_scan_after_failure(&self) -> Duration {
        self.time_of_scan(self.fails_after.as_nanos() / self.scan_interval.as_nanos() + 1)
    }

    /// Returns the time of the first scan at or after a failure. If scans drift, even one that is
    /// due at the very moment of a failure may notice it.
    fn first_scan_at_or_after_failure(&self) -> Duration {
        self.time_of_scan(
            self.fails_after
                .as_nanos()
                .div_ceil(self.scan_interval.as_nanos()),
        )
    }

    fn time_of_scan(&self, number: u128) -> Duration {
        Duration::from_nanos_u128(number * self.scan_interval.as_nanos())
    }
}

/// Returns how long the autoscaler takes to notice that the cloud has refused a launch. Returns
/// `None` if it never notices, or if we do not know.
fn time_to_notice_refusal(autoscaler: &Autoscaler) -> Option<Duration> {
    let minor = autoscaler.version().minor();
    match autoscaler.cloud()? {
        "aws" if minor.is_some_and(|minor| minor < FIRST_MINOR_THAT_SEES_AWS_REFUSALS) => None,
        "aws" | "gce" => Some(CLOUD_POLL_INTERVAL),
        // The call that resizes the group fails at once.
        "hetzner" => Some(Duration::ZERO),
        _ => None,
    }
}

#[cfg(test)]
impl Timing {
    /// Returns the default timers of autoscaler 1.33 on AWS.
    pub(super) fn aws_defaults(fails_after: Duration) -> Self {
        Self {
            provision_time: Duration::from_mins(15),
            fails_after,
            scan_interval: Duration::from_secs(10),
            initial_backoff: Duration::from_mins(5),
            max_backoff: Duration::from_mins(30),
            backoff_reset: Duration::from_hours(3),
            version: Version::Exactly(33, None),
            is_on_aws: true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steady(round_seconds: u64, lag_seconds: u64) -> Pace {
        Pace::steady(
            Duration::from_secs(round_seconds),
            Duration::from_secs(lag_seconds),
        )
    }

    #[test]
    fn the_first_refusal_on_aws_depends_on_the_time_of_the_next_poll() {
        let expected = Paces {
            usual: steady(70, 0),
            fastest: Pace {
                first_round: Duration::from_secs(10),
                ..steady(60, 0)
            },
            slowest: Pace {
                first_round: Duration::from_secs(92),
                ..steady(72, 0)
            },
        };
        assert_eq!(
            Timing::aws_defaults(Duration::from_mins(1)).paces(),
            expected
        );
    }

    #[test]
    fn a_timeout_on_aws_is_followed_by_a_lag_and_may_miss_a_poll() {
        let expected = Paces {
            usual: steady(920, 10),
            fastest: steady(910, 10),
            slowest: steady(996, 24),
        };
        assert_eq!(
            Timing::aws_defaults(Duration::from_mins(15)).paces(),
            expected
        );
    }
}
