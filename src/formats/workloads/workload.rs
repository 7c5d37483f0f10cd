//! The result of reading one pod template.

use super::daemon::DaemonSetId;
use crate::model::pod::Pod;

/// A pod, with the kind of the object that creates it.
#[derive(Clone)]
pub(crate) struct Workload {
    pub kind: String,
    pub pod: Pod,
    /// The DaemonSet that the object is, or that controls it.
    pub daemon_set: Option<DaemonSetId>,
    pub priority_class_name: Option<String>,
}
