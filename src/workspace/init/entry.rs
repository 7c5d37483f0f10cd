//! What is known of an entry while the project file is drafted.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::text::source::Source;

/// An entry that is being drafted. All paths are relative to the working directory.
pub(crate) struct Entry {
    pub manifests: Vec<PathBuf>,
    /// The files of the autoscaler and of its ConfigMap, in order.
    pub others: Vec<PathBuf>,
    pub comments: BTreeSet<String>,
    pub has_groups: bool,
    /// Whether kops or one of the files provides the cluster's ConfigMap.
    pub has_configmap_source: bool,
    /// The file with its only ConfigMap, if that is an object which no other cluster gets.
    pub configmap: Option<Arc<Source>>,
    pub output: Option<Output>,
}

pub(crate) struct Output {
    pub path: PathBuf,
    pub is_json: bool,
    /// Set for a new file that `check` would otherwise read as a second ConfigMap.
    pub is_excluded: bool,
}
