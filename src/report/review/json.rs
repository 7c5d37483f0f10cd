//! The output of `review --format json`.

use serde_json::{Value, json};

use super::cluster::status_name;
use crate::analysis::review::fields::FieldChange;
use crate::analysis::review::{ClusterReview, Delta, ForecastSummary, Review};
use crate::report::{fallback, findings};

pub(crate) fn to_json(review: &Review) -> Value {
    let clusters: Value = review.clusters.iter().map(cluster_json).collect();
    json!({"worse": review.is_worse(), "clusters": clusters})
}

fn cluster_json(difference: &ClusterReview) -> Value {
    let fields: Value = difference.changed_fields.iter().map(field_json).collect();
    let groups: Value = difference
        .changed_priorities
        .iter()
        .map(group_json)
        .collect();
    let pods: Value = difference.changed_forecasts.iter().map(pods_json).collect();
    let settings: Value = difference
        .changed_settings
        .iter()
        .map(setting_json)
        .collect();
    json!({
        "cluster": difference.name,
        "status": status_name(difference.status),
        "worse": difference.is_worse,
        "fields": fields,
        "silenced": difference.new_exemptions,
        "out_of_use": difference.why_priorities_unused,
        "groups": groups,
        "pods": pods,
        "settings": settings,
        "new_findings": findings::to_json(&difference.new_findings),
        "fixed_findings": findings::to_json(&difference.fixed_findings),
        "unjudged": difference.changed_unchecked_files,
        "error": first_error(difference),
        "base_error": difference.base_error.as_ref().map(|error| error.message_with_place()),
    })
}

/// Returns the first reason why the change to a cluster could not be reviewed in full.
fn first_error(difference: &ClusterReview) -> Option<String> {
    if let Some(error) = difference.errors.first() {
        return Some(error.message_with_place());
    }
    let file = difference.changed_unchecked_files.first()?;
    Some(format!("{file} changes, and cannot be judged"))
}

fn field_json(change: &FieldChange) -> Value {
    json!({
        "id": change.id,
        "field": change.field,
        "base": change.base,
        "head": change.head,
        "location": change.place.to_string(),
    })
}

fn group_json(pair: &Delta<i64>) -> Value {
    json!({"id": pair.name, "base": pair.base, "head": pair.head})
}

fn setting_json(pair: &Delta<String>) -> Value {
    json!({"name": pair.name, "base": pair.base, "head": pair.head})
}

fn pods_json(pair: &Delta<ForecastSummary>) -> Value {
    json!({
        "name": pair.name,
        "base": pair.base.as_ref().map(answer_json),
        "head": pair.head.as_ref().map(answer_json),
    })
}

fn answer_json(answer: &ForecastSummary) -> Value {
    json!({
        "first_choice": answer.first_choice,
        "markets": answer.first_choice_markets,
        "falls_back": answer.outcome.verdict,
        "seconds": fallback::times_json(&answer.outcome),
        "priorities_decide": answer.priorities_in_use,
    })
}
