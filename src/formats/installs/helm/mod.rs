//! The cluster-autoscaler Helm chart: its values, and the tools that hand them to it.

mod release;
mod values;

pub use release::{FORMAT as RELEASES, Layer, Release, argo_sources, releases};
use serde_json::json;
pub use values::{FORMAT as VALUES, Values, followed_values};

use crate::text::yaml;

pub const KEY: &str = "expanderPriorities";

pub fn write(payload: &str) -> serde_yaml::Result<String> {
    yaml::write::document(&json!({KEY: payload}), Some(&format!("/{KEY}")))
}

/// Is this the name, the path or the URL of the chart?
pub fn is_chart(name: &str) -> bool {
    name.contains("cluster-autoscaler")
}
