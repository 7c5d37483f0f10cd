//! A cause as the reports present it, and the published names of all causes.

use std::sync::Arc;

use crate::model::observation::{Evidence, GroupId};

/// One reason why pods did not get nodes from the preferred group.
pub struct Cause {
    pub kind: CauseKind,
    /// What happened.
    pub message: String,
    /// What the user can do about it.
    pub help: String,
    /// The affected groups. This is empty if the cause concerns the whole cluster, or if the input
    /// does not name them.
    pub groups: Vec<GroupId>,
    /// The lines that show the cause, sorted by file and line number.
    pub evidence: Vec<Arc<Evidence>>,
}

/// The kinds of causes. The module that finds each one explains it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CauseKind {
    AutoscalerFailing,
    NoTemplate,
    NoGroups,
    ClusterLimit,
    StuckUpcoming,
    PayloadRejected,
    PrioritiesUnused,
    NeverBackedOff,
    RetryLoop,
    BackedOff,
    AtMaxSize,
    DoesNotFit,
    Balanced,
    GroupUnmatched,
    ExpendablePod,
}

impl CauseKind {
    /// Returns the name that appears in reports and in the documentation.
    pub fn name(self) -> &'static str {
        match self {
            Self::AutoscalerFailing => "autoscaler-failing",
            Self::NoTemplate => "no-template",
            Self::NoGroups => "no-groups",
            Self::ClusterLimit => "cluster-limit",
            Self::StuckUpcoming => "stuck-upcoming",
            Self::PayloadRejected => "payload-rejected",
            Self::PrioritiesUnused => "priorities-unused",
            Self::NeverBackedOff => "never-backed-off",
            Self::RetryLoop => "going-round",
            Self::BackedOff => "backed-off",
            Self::AtMaxSize => "at-max-size",
            Self::DoesNotFit => "does-not-fit",
            Self::Balanced => "balanced",
            Self::GroupUnmatched => "group-unmatched",
            Self::ExpendablePod => "expendable-pod",
        }
    }
}
