//! Follows whether pending pods are getting anywhere.
//!
//! A symptom records only that something happened at some time. The questions here depend on the
//! order of the lines: whether a backoff came between a failure and a retry, whether pods kept
//! waiting after a failure, and whether they were still waiting when the log ended.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::attempts::time_between;
use super::symptoms::{Symptom, Symptoms};
use crate::model::observation::{Evidence, GroupId};
use crate::text::limits;

/// One retry without a backoff is normal when the cloud reclaims a node, because the autoscaler
/// had not asked for the replacement that failed.
const RETRIES_IN_LOOP: usize = 2;
/// If successes are not logged, only an attempt this soon after a failure counts as a retry.
const MAX_PAUSE_BEFORE_RETRY: Duration = Duration::from_mins(1);

/// A period in which pods waited for machines that had failed and could not be removed.
#[derive(Clone)]
pub(crate) enum Stall {
    /// Nothing was tried after the pods were last seen waiting.
    Unresolved,
    /// This group was tried afterward.
    FollowedBy(GroupId),
}

#[derive(Default)]
pub(crate) struct Progress {
    groups: HashMap<GroupId, GroupProgress>,
    stalls: HashMap<GroupId, Stall>,
    /// The number of scans that have started. It stays 0 below verbosity 4.
    scan: u64,
    last_pending_pod: Option<PendingPod>,
}

/// What has happened to one group since the last attempt on it.
#[derive(Default)]
struct GroupProgress {
    failure: Option<Arc<Evidence>>,
    is_backed_off: bool,
    /// The scan that logged a success.
    success_scan: Option<u64>,
    keeps_failed_machines: bool,
    /// Whether the machines of an attempt that timed out have yet to be removed. This outlasts the
    /// next attempt, so that their removal is not taken for its failure.
    expects_removal: bool,
    /// The consecutive retries without a backoff, up to and including the last attempt.
    retries: Vec<Retry>,
}

struct Retry {
    failure: Arc<Evidence>,
    attempt: Arc<Evidence>,
}

struct PendingPod {
    evidence: Arc<Evidence>,
    scan: u64,
    /// Whether the line is the start of a scale-up for the pod.
    is_new_attempt: bool,
}

/// What the removal of unregistered nodes says about the attempts on their group.
pub(super) enum Removal {
    /// The machines belong to a timeout that has already been logged.
    AfterTimeout,
    /// The success in this scan was logged only because the machines had stopped being expected.
    AfterFalseSuccess,
    NewFailure,
}

impl Progress {
    pub(crate) fn stall(&self, group: &GroupId) -> Option<&Stall> {
        self.stalls.get(group)
    }

    /// Returns a line that shows a pod still pending at the end. The last scan may be incomplete,
    /// so the one before it counts too.
    pub(crate) fn pod_pending_at_end(&self) -> Option<&Evidence> {
        let pod = self.last_pending_pod.as_ref()?;
        (self.scan - pod.scan <= 1).then_some(&pod.evidence)
    }

    /// Returns whether the last sign of a pending pod is the start of a scale-up.
    pub(crate) fn ends_with_new_attempt(&self) -> bool {
        let pod = self.last_pending_pod.as_ref();
        pod.is_some_and(|pod| pod.is_new_attempt)
    }

    pub(super) fn start_scan(&mut self) {
        self.scan += 1;
    }

    pub(super) fn note_pending_pod(&mut self, evidence: &Arc<Evidence>) {
        self.last_pending_pod = Some(PendingPod {
            evidence: Arc::clone(evidence),
            scan: self.scan,
            is_new_attempt: false,
        });
    }

    pub(super) fn note_attempt(
        &mut self,
        group: &GroupId,
        evidence: &Arc<Evidence>,
        symptoms: &mut Symptoms,
    ) {
        for (stalled_group, stall) in &mut self.stalls {
            if stalled_group != group && matches!(stall, Stall::Unresolved) {
                *stall = Stall::FollowedBy(Arc::clone(group));
            }
        }
        let successes_are_logged = self.scan > 0;
        self.last_pending_pod = successes_are_logged.then(|| PendingPod {
            evidence: Arc::clone(evidence),
            scan: self.scan,
            is_new_attempt: true,
        });

        let progress = self.group(group);
        progress.start_attempt(evidence, successes_are_logged);
        if progress.retries.len() == RETRIES_IN_LOOP {
            let lines = progress
                .retries
                .iter()
                .flat_map(|retry| [&retry.failure, &retry.attempt]);
            symptoms.add_with_lines(Symptom::RetriedWithoutBackoff(Arc::clone(group)), lines);
            progress.retries.clear();
        }
    }

    pub(super) fn note_success(&mut self, group: &GroupId) {
        self.last_pending_pod = None;
        let scan = self.scan;
        let progress = self.group(group);
        progress.success_scan = Some(scan);
        progress.keeps_failed_machines = false;
    }

    pub(super) fn note_failure(&mut self, group: &GroupId, evidence: &Arc<Evidence>) {
        self.group(group).failure = Some(Arc::clone(evidence));
    }

    pub(super) fn note_timeout(&mut self, group: &GroupId) {
        self.group(group).expects_removal = true;
    }

    pub(super) fn note_backoff(&mut self, group: &GroupId) {
        self.group(group).is_backed_off = true;
    }

    pub(super) fn note_removal(&mut self, group: &GroupId, evidence: &Arc<Evidence>) -> Removal {
        let scan = self.scan;
        let progress = self.group(group);
        let removal = if scan > 0 && progress.success_scan == Some(scan) {
            progress.success_scan = None;
            Removal::AfterFalseSuccess
        } else if progress.expects_removal {
            Removal::AfterTimeout
        } else {
            Removal::NewFailure
        };
        progress.expects_removal = false;
        if !matches!(removal, Removal::AfterTimeout) {
            progress.failure = Some(Arc::clone(evidence));
        }
        removal
    }

    /// Notes that the group has failed machines that the autoscaler does not remove.
    pub(super) fn note_failed_machines_kept(&mut self, group: &GroupId) {
        self.group(group).keeps_failed_machines = true;
        // Below verbosity 4 the log does not show waiting pods, so they are assumed.
        if self.scan == 0 && self.stall(group).is_none() {
            self.note_stall(group);
        }
    }

    pub(super) fn note_pod_awaiting(&mut self, group: &GroupId, evidence: &Arc<Evidence>) {
        self.note_pending_pod(evidence);
        if self.group(group).keeps_failed_machines {
            self.note_stall(group);
        }
    }

    fn note_stall(&mut self, group: &GroupId) {
        if self.stalls.len() < limits::SYMPTOMS {
            self.stalls.insert(Arc::clone(group), Stall::Unresolved);
        }
    }

    fn group(&mut self, group: &GroupId) -> &mut GroupProgress {
        // Memory stays bounded. A log with this many failing groups is reported as incomplete.
        if self.groups.len() > limits::SYMPTOMS {
            self.groups.clear();
        }
        self.groups.entry(Arc::clone(group)).or_default()
    }
}

impl GroupProgress {
    fn start_attempt(&mut self, attempt: &Arc<Evidence>, successes_are_logged: bool) {
        let failure = self.failure.take();
        if self.is_backed_off || self.success_scan.is_some() {
            self.retries.clear();
            self.keeps_failed_machines = false;
        } else if let Some(failure) = failure {
            let pause = time_between(failure.time, attempt.time);
            if successes_are_logged || pause.is_some_and(|pause| pause <= MAX_PAUSE_BEFORE_RETRY) {
                self.retries.push(Retry {
                    failure,
                    attempt: Arc::clone(attempt),
                });
            } else {
                self.retries.clear();
            }
        }
        self.is_backed_off = false;
        self.success_scan = None;
    }
}
