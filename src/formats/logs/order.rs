//! Sorts the observations of one log by their own times, and drops the repeated ones.
//!
//! A collector sorts lines by its own, coarser clock, and may deliver a batch late or twice. A log
//! can be too large to sort in memory, so the observations pass through a window of limited size,
//! from which the oldest one leaves first.

use std::collections::{BTreeMap, VecDeque};

use jiff::Timestamp;

use crate::model::observation::{Fact, Observation};
use crate::text::limits;

/// An observation is compared with at most this many earlier ones that have the same time.
const MAX_COMPARISONS: usize = 256;

/// Observations with equal times stay in the order in which they arrived.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    time: Option<Timestamp>,
    arrival: u64,
}

/// Receives observations in any order, and passes each distinct one to a callback, oldest first.
pub(super) struct Sorter<F> {
    window: BTreeMap<Position, Observation>,
    last_arrival: Position,
    /// The time of the observation that left the window last.
    current_time: Option<Timestamp>,
    /// The most recent observations that left the window with that time.
    released: VecDeque<Observation>,
    first_misplaced_line: Option<u64>,
    on_observation: F,
}

impl<F: FnMut(Observation)> Sorter<F> {
    pub(super) fn new(on_observation: F) -> Self {
        Self {
            window: BTreeMap::new(),
            last_arrival: Position::default(),
            current_time: None,
            released: VecDeque::new(),
            first_misplaced_line: None,
            on_observation,
        }
    }

    pub(super) fn push(&mut self, observation: Observation) {
        // A line without a time, or one that continues a message, stays behind the previous line.
        if observation.evidence.time.is_some() && !continues_message(&observation.fact) {
            self.last_arrival.time = observation.evidence.time;
        }
        self.last_arrival.arrival += 1;
        self.window.insert(self.last_arrival, observation);
        if self.window.len() > limits::SORTED_LOG_MESSAGES {
            self.release_oldest();
        }
    }

    /// Passes on the remaining observations. Returns the number of the first line that was too far
    /// out of order for the window, if there was one.
    pub(super) fn finish(mut self) -> Option<u64> {
        while !self.window.is_empty() {
            self.release_oldest();
        }
        self.first_misplaced_line
    }

    fn release_oldest(&mut self) {
        let Some((position, observation)) = self.window.pop_first() else {
            return;
        };
        if position.time < self.current_time {
            self.first_misplaced_line
                .get_or_insert(observation.evidence.line);
        }
        if position.time != self.current_time {
            self.current_time = position.time;
            self.released.clear();
        }

        let is_repeat = self
            .released
            .iter()
            .any(|earlier| repeats(&observation, earlier));
        if self.released.len() == MAX_COMPARISONS {
            self.released.pop_front();
        }
        self.released.push_back(observation.clone());
        if !is_repeat {
            (self.on_observation)(observation);
        }
    }
}

fn continues_message(fact: &Fact) -> bool {
    matches!(
        fact,
        Fact::RejectionDetail(_) | Fact::ScalingActivityMessage(_)
    )
}

/// Returns whether both come from copies of one line. klog writes a line once for each of its
/// outputs, and some collectors store a line twice.
fn repeats(observation: &Observation, earlier: &Observation) -> bool {
    let line = &observation.evidence;
    // Without a time, the same text further down may be a new occurrence.
    if line.time.is_none() && line.line.abs_diff(earlier.evidence.line) > 1 {
        return false;
    }
    line.time == earlier.evidence.time
        && line.text == earlier.evidence.text
        && observation.fact == earlier.fact
}
