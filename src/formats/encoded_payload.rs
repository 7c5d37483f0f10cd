//! Reconstructs the payload that Terraform's `yamlencode` or `jsonencode` produces from a map.
//!
//! Both functions quote every key, so the priorities in their output are strings rather than
//! numbers. The reconstruction keeps those quotes, so that the lint rules can report them.

use serde_json::json;

use crate::text::yaml::{Excerpt, Field};

/// Returns the payload, or `None` if `map` was not written as the argument of such a call.
///
/// Each line of the result points at the part of the Terraform file that it comes from.
pub(super) fn from_map(map: Field) -> Option<Excerpt> {
    let place = map.place();
    if !place.text().starts_with("yamlencode(") && !place.text().starts_with("jsonencode(") {
        return None;
    }
    let mut lines = Vec::new();
    for tier in map.entries() {
        let heading = match tier.text() {
            Some(scalar) => format!("{}: {}", json!(tier.name), json!(scalar)),
            None => format!("{}:", json!(tier.name)),
        };
        lines.push((heading, tier.key_place()));
        for pattern in tier.items() {
            lines.push((format!("- {}", json!(pattern.text())), pattern.place()));
        }
    }
    Some(Excerpt::from_lines(lines))
}
