//! The errors that we have no name for: each once, with its count and with how steadily it comes.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::model::observation::{Evidence, Gravity};

/// Further kinds are counted with the last.
const MOST_KINDS: usize = 100;
/// An error in so many scans in a row is no passing one.
const STEADY: u64 = 3;

#[derive(Default)]
pub struct Errors(IndexMap<String, Error>);

pub struct Error {
    pub first: Arc<Evidence>,
    pub count: u64,
    gravity: Gravity,
    /// In how many scans it came, the number of the last, and the longest run of them.
    scans: u64,
    last_scan: u64,
    run: u64,
    longest_run: u64,
}

impl Errors {
    /// `scan` is the number of scans so far.
    pub fn add(&mut self, gravity: Gravity, line: &Arc<Evidence>, scan: u64) {
        // Ids, addresses and times differ between two errors of a kind.
        let words = line
            .text
            .split(' ')
            .filter(|word| !word.contains(|character: char| character.is_ascii_digit()));
        let kind = if self.0.len() < MOST_KINDS {
            words.take(12).collect()
        } else {
            format!("{gravity:?}")
        };
        let new = || Error {
            first: Arc::clone(line),
            count: 0,
            gravity,
            scans: 0,
            last_scan: 0,
            run: 0,
            longest_run: 0,
        };
        let error = self.0.entry(kind).or_insert_with(new);
        error.count += 1;
        if scan > error.last_scan {
            error.run = if scan == error.last_scan + 1 {
                error.run + 1
            } else {
                1
            };
            (error.scans, error.last_scan, error.longest_run) =
                (error.scans + 1, scan, error.longest_run.max(error.run));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that show that the autoscaler fails, and the others. Each list has the gravest and commonest first.
    pub fn split(&self, scans: u64, has_success: bool) -> (Vec<&Error>, Vec<&Error>) {
        let mut all: Vec<&Error> = self.0.values().collect();
        all.sort_by_key(|error| std::cmp::Reverse((error.gravity, error.count)));
        all.into_iter().partition(|error| match error.gravity {
            Gravity::Fatal => true,
            Gravity::EndsScan => error.longest_run > 1 || error.last_scan == scans,
            Gravity::Unknown => {
                !has_success
                    && error.longest_run >= STEADY.min(scans.max(2))
                    && error.scans * 2 >= scans
            }
        })
    }
}

impl Error {
    pub fn is_fatal(&self) -> bool {
        self.gravity == Gravity::Fatal
    }

    pub fn quoted(&self) -> String {
        let times = if self.count == 1 {
            "once".to_owned()
        } else {
            format!("{} times", self.count)
        };
        format!("`{}` ({times})", self.first.text)
    }
}
