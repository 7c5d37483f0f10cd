//! Counts the errors that no parser recognizes, and tells the serious ones from the passing ones.
//!
//! A healthy autoscaler logs errors too. Since their meaning is unknown, an error is assessed by
//! its impact and by how steadily it recurs from scan to scan.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::model::observation::{ErrorImpact, Evidence};

/// Once there are this many distinct errors, all further ones are counted by their impact alone.
const MAX_DISTINCT_ERRORS: usize = 100;
/// Two errors count as the same if this many of their first words without digits are equal.
const FINGERPRINT_WORDS: usize = 12;
/// An error of unknown impact is steady if it occurs in this many consecutive scans.
const STEADY_SCANS: u64 = 3;
/// An error has recurred if it occurs in this many consecutive scans.
const RECURRING_SCANS: u64 = 2;

#[derive(Default)]
pub(crate) struct Errors {
    by_fingerprint: IndexMap<String, RepeatedError>,
}

/// All occurrences of one error.
pub(crate) struct RepeatedError {
    pub first_evidence: Arc<Evidence>,
    impact: ErrorImpact,
    count: u64,
    /// The number of scans in which the error occurred.
    affected_scans: u64,
    /// The number of the last of those scans. Scans are numbered from 1.
    last_scan: u64,
    /// The number of consecutive scans with the error, up to `last_scan`.
    current_run: u64,
    longest_run: u64,
}

/// Both lists are sorted by impact and then by frequency, in descending order.
pub(crate) struct ClassifiedErrors<'a> {
    /// These errors show that the autoscaler is failing.
    pub serious: Vec<&'a RepeatedError>,
    pub minor: Vec<&'a RepeatedError>,
}

impl Errors {
    /// Counts an error. `scan` is the number of scans that have started so far.
    pub(super) fn add(&mut self, impact: ErrorImpact, evidence: &Arc<Evidence>, scan: u64) {
        let key = if self.by_fingerprint.len() < MAX_DISTINCT_ERRORS {
            fingerprint(&evidence.text)
        } else {
            format!("{impact:?}")
        };
        self.by_fingerprint
            .entry(key)
            .or_insert_with(|| RepeatedError::new(impact, evidence))
            .count_occurrence(scan);
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.by_fingerprint.is_empty()
    }

    /// Classifies the errors, given the total number of scans and whether any scale-up succeeded.
    pub(crate) fn classify(&self, scan_count: u64, has_success: bool) -> ClassifiedErrors<'_> {
        let mut errors: Vec<&RepeatedError> = self.by_fingerprint.values().collect();
        errors.sort_by_key(|error| Reverse((error.impact, error.count)));
        let (serious, minor) = errors
            .into_iter()
            .partition(|error| error.is_serious(scan_count, has_success));
        ClassifiedErrors { serious, minor }
    }
}

/// Returns a key that is equal for all occurrences of an error. It omits the words with digits,
/// because ids, addresses and times differ between occurrences.
fn fingerprint(text: &str) -> String {
    // The name of a resource may have a digit too, as in `k8s.io`.
    if let Some(resource) = forbidden_resource(text) {
        return resource.to_owned();
    }
    text.split(' ')
        .filter(|word| !word.contains(|character: char| character.is_ascii_digit()))
        .take(FINGERPRINT_WORDS)
        .collect()
}

fn forbidden_resource(text: &str) -> Option<&str> {
    let (_, failure) = text.split_once("ailed to list ")?;
    let (subject, _) = failure.split_once(" is forbidden")?;
    subject.rsplit(' ').next()
}

impl RepeatedError {
    fn new(impact: ErrorImpact, evidence: &Arc<Evidence>) -> Self {
        Self {
            first_evidence: Arc::clone(evidence),
            impact,
            count: 0,
            affected_scans: 0,
            last_scan: 0,
            current_run: 0,
            longest_run: 0,
        }
    }

    fn count_occurrence(&mut self, scan: u64) {
        self.count += 1;
        if scan <= self.last_scan {
            return;
        }
        if scan == self.last_scan + 1 {
            self.current_run += 1;
        } else {
            self.current_run = 1;
        }
        self.longest_run = self.longest_run.max(self.current_run);
        self.affected_scans += 1;
        self.last_scan = scan;
    }

    fn is_serious(&self, scan_count: u64, has_success: bool) -> bool {
        match self.impact {
            ErrorImpact::Harmless => false,
            ErrorImpact::Fatal => true,
            // One aborted scan is harmless, provided that a later scan shows a recovery.
            ErrorImpact::AbortsScan => {
                self.longest_run >= RECURRING_SCANS || self.last_scan == scan_count
            }
            ErrorImpact::Unknown => {
                // A very short log can show no more than that the error recurs.
                let is_steady = self.longest_run >= scan_count.clamp(RECURRING_SCANS, STEADY_SCANS);
                let affects_half_of_scans = self.affected_scans * 2 >= scan_count;
                is_steady && affects_half_of_scans && !has_success
            }
        }
    }

    pub(crate) fn is_fatal(&self) -> bool {
        self.impact == ErrorImpact::Fatal
    }

    /// Returns the resource if the error is that Kubernetes forbids the autoscaler to list it.
    pub(crate) fn forbidden_resource(&self) -> Option<&str> {
        forbidden_resource(&self.first_evidence.text)
    }

    /// Quotes the first occurrence, and says how many there were.
    pub(crate) fn describe(&self) -> String {
        let text = &self.first_evidence.text;
        match self.count {
            1 => format!("`{text}` (once)"),
            count => format!("`{text}` ({count} times)"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Describes the serious errors in a log of six scans with an error in the given scans.
    fn serious_errors(impact: ErrorImpact, scans: &[u64]) -> Vec<String> {
        let mut errors = Errors::default();
        for &scan in scans {
            let text = format!("cannot reach 10.0.0.{scan}");
            let evidence = Evidence::new(&"autoscaler.log".into(), scan, None, &text);
            errors.add(impact, &evidence, scan);
        }
        let serious = errors.classify(6, false).serious;
        serious.iter().map(|error| error.describe()).collect()
    }

    #[test]
    fn an_error_of_unknown_impact_is_serious_only_if_it_is_steady() {
        assert_eq!(
            serious_errors(ErrorImpact::Unknown, &[2, 3, 4]),
            ["`cannot reach 10.0.0.2` (3 times)"]
        );
        assert!(serious_errors(ErrorImpact::Unknown, &[1, 2, 4, 5]).is_empty());
    }

    #[test]
    fn one_aborted_scan_is_serious_only_if_it_is_the_last() {
        assert_eq!(
            serious_errors(ErrorImpact::AbortsScan, &[6]),
            ["`cannot reach 10.0.0.6` (once)"]
        );
        assert!(serious_errors(ErrorImpact::AbortsScan, &[5]).is_empty());
    }
}
