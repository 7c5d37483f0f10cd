use serde::Serialize;
use serde_json::{Value, json};

use super::Comparison;
use crate::diff::Change;
use crate::model::cluster::LiveSource;
use crate::report::check;

pub fn write(
    Comparison {
        drift,
        desired,
        live,
        problems,
        ..
    }: &Comparison,
) -> Value {
    json!({
        "status": drift.status,
        "context": if let LiveSource::Context(name) = live { Some(name) } else { None },
        "desired_from": desired,
        "live_from": live.to_string(),
        "changes": changes("pattern", &drift.patterns),
        "groups": changes("id", &drift.groups),
        "labels": changes("key", &drift.labels),
        "annotations": changes("key", &drift.annotations),
        "problems": check::json::findings(problems),
    })
}

fn changes(key: &str, changes: &[Change<impl Serialize>]) -> Vec<Value> {
    changes
        .iter()
        .map(|change| json!({key: change.name, "live": change.live, "desired": change.desired}))
        .collect()
}
