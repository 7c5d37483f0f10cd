//! A chart of scale-up attempts and backoffs, with a row for each node group and time running from
//! left to right.

use std::time::Duration;

pub struct Timeline {
    pub rows: Vec<TimelineRow>,
    /// The time from the left end of the axis to its right end.
    pub length: Duration,
    pub start_label: String,
    pub end_label: String,
    /// If there is room, the axis gets a multiple of this many cells, so that steps of equal length
    /// look equal.
    pub steps: usize,
    /// What the legend calls [`Activity::Success`].
    pub success_label: &'static str,
}

pub struct TimelineRow {
    /// The name of the node group, which is users' text.
    pub name: String,
    pub intervals: Vec<Interval>,
}

/// A period that a group spends in one activity. Its times count from the start of the axis.
pub struct Interval {
    pub activity: Activity,
    pub start: Duration,
    pub end: Duration,
}

impl Interval {
    pub fn new(activity: Activity, start: Duration, end: Duration) -> Self {
        Self {
            activity,
            start,
            end,
        }
    }
}

/// What a group is doing. If several activities fall into one cell, the one that is declared last
/// is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Idle,
    BackedOff,
    Trying,
    Success,
}
