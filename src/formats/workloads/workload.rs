//! The result of reading one pod template.

use crate::model::pod::Pod;

/// A pod, with the kind of the object that creates it.
#[derive(Clone)]
pub(crate) struct Workload {
    pub kind: String,
    pub pod: Pod,
}
