//! Models the cluster-autoscaler Helm chart without running Helm.
//!
//! - `parse` and `parameters` read values into a `tree`. `values` merges and queries such trees, and
//!   `install` predicts what the chart renders from the result.
//! - `release` describes one installation of a chart. `tools` reads releases from Flux, Argo CD and
//!   helmfile, and `fields` lists what those may contain.
//!
//! An *umbrella chart* is a chart that has this one as a dependency. Its values have those of this
//! chart under the key `cluster-autoscaler`.

pub(super) mod fields;
mod groups;
mod install;
mod parameters;
mod parse;
mod release;
mod tools;
mod tree;
mod values;

use serde_json::json;

pub(in crate::formats) use self::parse::spelling_warnings;
pub(crate) use self::release::{Release, ValuesSource};
pub(crate) use self::tools::parse_releases;
pub(crate) use self::values::Values;
pub(super) use self::values::tracked_value_paths;
pub(crate) use super::chart::{ChartKind, PRIORITIES_KEY, is_autoscaler_chart};
use crate::text::yaml;

/// Returns a values file that sets nothing but the priorities.
pub(crate) fn values_yaml(payload: &str) -> serde_yaml::Result<String> {
    yaml::write::document(
        &json!({PRIORITIES_KEY: payload}),
        Some(&format!("/{PRIORITIES_KEY}")),
    )
}
