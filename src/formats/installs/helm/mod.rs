//! Models the cluster-autoscaler Helm chart without running Helm.
//!
//! - `values` holds the tracked values and merges them, `parse` reads them, and `install` predicts
//!   what the chart renders from them.
//! - `release` describes one installation of a chart, and `tools` reads releases from Flux, Argo CD
//!   and helmfile.
//!
//! An *umbrella chart* is a chart that has this one as a dependency. Its values have those of this
//! chart under the key `cluster-autoscaler`.

mod install;
mod parse;
mod release;
mod tools;
mod values;

use serde_json::json;

pub(in crate::formats) use self::parse::spelling_warnings;
pub(crate) use self::release::{Release, ValuesSource};
pub(crate) use self::tools::parse_releases;
pub(crate) use self::values::Values;
pub(super) use self::values::tracked_value_paths;
pub(crate) use super::chart::{PRIORITIES_KEY, is_autoscaler_chart};
use crate::text::yaml;

/// Returns a values file that sets nothing but the priorities.
pub(crate) fn values_yaml(payload: &str) -> serde_yaml::Result<String> {
    yaml::write::document(
        &json!({PRIORITIES_KEY: payload}),
        Some(&format!("/{PRIORITIES_KEY}")),
    )
}
