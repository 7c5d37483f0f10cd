//! Inspects the *head* of a log, which is its first mebibyte.
//!
//! A stream can only be read once. Whatever must be known before the first message is processed,
//! such as the year and the order of the lines, is therefore inferred from the head.

use std::io;

use jiff::Timestamp;

use super::envelope::Unwrapper;
use super::timestamps::{Calendar, LineTime};
use super::{message, search};
use crate::model::observation::Fact;

/// These source files of the autoscaler log something in every scan, even when it is idle.
const SCAN_SOURCE_FILES: &[&str] = &["static_autoscaler.go:", "clusterstate.go:"];
/// These source files of the autoscaler log something while it starts.
const STARTUP_SOURCE_FILES: &[&str] = &[
    "auto_scaling_groups.go:",
    "aws_manager.go:",
    "_cloud_provider.go:",
    "cloud_provider_builder.go:",
];
/// An Event object has the first of these, and the table of `kubectl get events` has the second.
const EVENT_MARKERS: &[&str] = &["involvedObject", "LAST SEEN"];
/// This many lines are checked for truncated JSON.
const TRUNCATION_SAMPLE_LINES: usize = 10;

/// Returns whether the head shows that the autoscaler wrote the log.
pub(crate) fn is_from_autoscaler(head: &str) -> bool {
    shows_scan(head) || contains_any(head, STARTUP_SOURCE_FILES)
}

/// Returns whether the head shows that a scan ran.
pub(crate) fn shows_scan(head: &str) -> bool {
    contains_any(head, SCAN_SOURCE_FILES)
}

/// Returns whether the file is a list of Kubernetes events rather than a log. A log may quote
/// events, but it also names Go source files.
pub(crate) fn is_event_list(head: &str) -> bool {
    contains_any(head, EVENT_MARKERS) && !head.contains(".go:")
}

/// Returns whether the log starts with JSON records whose ends have been cut off.
pub(crate) fn has_truncated_records(head: &str) -> bool {
    head.lines()
        .take(TRUNCATION_SAMPLE_LINES)
        .any(|line| line.starts_with("{\"") && !line.contains('}'))
}

fn contains_any(text: &str, markers: &[&str]) -> bool {
    markers.iter().any(|marker| text.contains(marker))
}

/// The times of the messages in the head.
#[derive(Default)]
pub(crate) struct HeadTimes {
    /// The times, in the order of the file.
    times: Vec<LineTime>,
    /// The year and the time zone, from the first message that has a full date.
    pub calendar: Option<Calendar>,
}

impl HeadTimes {
    pub(crate) fn collect(head: &[u8], unwrapper: &mut Unwrapper) -> io::Result<Self> {
        let mut times = Self::default();
        search::for_each_message(head, unwrapper, |_, text| times.add(text))?;
        Ok(times)
    }

    fn add(&mut self, text: &str) {
        let Some((fact, parts)) = message::parse(text) else {
            return;
        };
        self.times.extend(LineTime::from_prefix(parts.before));
        if self.calendar.is_none() && matches!(fact, Fact::BackoffStarted { .. }) {
            self.calendar = Calendar::from_backoff_message(text);
        }
        if self.calendar.is_none() {
            self.calendar = Calendar::from_prefix(parts.before);
        }
    }

    fn first(&self) -> Option<LineTime> {
        self.times.first().copied()
    }

    /// Returns the time of the oldest message, which a collector may have put anywhere.
    pub(crate) fn earliest(&self, mut calendar: Calendar) -> Option<Timestamp> {
        self.times
            .iter()
            .filter_map(|&time| calendar.resolve(time))
            .min()
    }

    /// Returns whether the times need a year and a time zone that the head does not show.
    pub(crate) fn is_undated(&self) -> bool {
        self.calendar.is_none() && matches!(self.first(), Some(LineTime::Klog { .. }))
    }

    /// Returns whether time mostly runs backward, as it does in the exports of some collectors.
    pub(crate) fn is_newest_first(&self) -> bool {
        let mut backward_steps = 0;
        let mut forward_steps = 0;
        for [previous, next] in self.times.array_windows() {
            if next < previous {
                backward_steps += 1;
            } else if next > previous {
                forward_steps += 1;
            }
        }
        // Without a year, the step from December to January looks like a step backward.
        if backward_steps == 1 && self.runs_from_december_to_january() {
            return false;
        }
        backward_steps > forward_steps
    }

    fn runs_from_december_to_january(&self) -> bool {
        matches!(self.times.first(), Some(LineTime::Klog { month: 12, .. }))
            && matches!(self.times.last(), Some(LineTime::Klog { month: 1, .. }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_newest_first(dates: &[&str]) -> bool {
        let mut times = HeadTimes::default();
        for date in dates {
            times.add(&format!("I{date} 10:00:00.0 1 a.go:1] Starting main loop"));
        }
        times.is_newest_first()
    }

    #[test]
    fn most_steps_decide_the_order() {
        assert!(is_newest_first(&["0304", "0303", "0301", "0302"]));
        assert!(!is_newest_first(&["0301", "0303", "0302", "0304"]));
    }

    #[test]
    fn a_new_year_is_not_a_step_backward() {
        assert!(!is_newest_first(&["1231", "0101"]));
    }
}
