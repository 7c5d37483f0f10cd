//! The workloads and warnings that have been gathered from the paths of `--pod`.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::files::path_of;
use crate::formats::workloads::pod::Contents;
use crate::formats::workloads::workload::Workload;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Source;

/// Workloads and warnings, each of them once, however many paths and overlays lead to it.
#[derive(Default)]
pub(super) struct Collected {
    pub workloads: IndexMap<WorkloadKey, Workload>,
    pub warnings: Vec<Diagnostic>,
    /// The files that the warnings are about, including those that they do not point at.
    pub unread_files: Vec<Arc<Source>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct WorkloadKey {
    path: PathBuf,
    /// The position among the workloads of its file. One object can have several pod templates.
    index: usize,
}

impl Collected {
    pub(super) fn add_contents(&mut self, contents: &Contents) {
        for (index, workload) in contents.workloads.iter().enumerate() {
            let path = path_of(&workload.pod.place.source).to_owned();
            self.workloads
                .insert(WorkloadKey { path, index }, workload.clone());
        }
        for warning in &contents.warnings {
            self.warn(warning.clone());
        }
    }

    pub(super) fn warn(&mut self, warning: Diagnostic) {
        let is_known = self
            .warnings
            .iter()
            .any(|known| known.place == warning.place && known.message == warning.message);
        if is_known {
            return;
        }
        if let Some(place) = &warning.place {
            self.unread_files.push(Arc::clone(&place.source));
        }
        self.warnings.push(warning);
    }

    pub(super) fn merge(&mut self, other: Self) {
        self.workloads.extend(other.workloads);
        self.unread_files.extend(other.unread_files);
        for warning in other.warnings {
            self.warn(warning);
        }
    }
}
