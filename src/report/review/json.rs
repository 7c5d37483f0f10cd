use serde_json::{Value, json};

use crate::analysis::review::{Answer, Difference, Pair, Review};
use crate::report::check::json::findings;
use crate::report::fallback;

pub fn write(review: &Review) -> String {
    let clusters: Vec<Value> = review.clusters.iter().map(cluster).collect();
    crate::report::json(&json!({"worse": review.is_worse(), "clusters": clusters}))
}

fn cluster(own: &Difference) -> Value {
    let group = |Pair { name, base, head }: &Pair<i64>| json!({"id": name, "base": base, "head": head});
    let pods = |Pair { name, base, head }: &Pair<Answer>| json!({"name": name, "base": base.as_ref().map(answer), "head": head.as_ref().map(answer)});
    json!({
        "cluster": own.name,
        "status": own.status.name(),
        "worse": own.is_worse,
        "fields": Vec::from_iter(own.fields.iter().map(|own| json!({"id": own.id, "field": own.field, "base": own.base, "head": own.head, "location": own.place.to_string()}))),
        "silenced": own.silenced,
        "out_of_use": own.out_of_use,
        "groups": own.groups.iter().map(group).collect::<Vec<Value>>(),
        "pods": own.pods.iter().map(pods).collect::<Vec<Value>>(),
        "settings": own.settings.iter().map(|own| json!({"name": own.name, "base": own.base, "head": own.head})).collect::<Vec<Value>>(),
        "new_findings": findings(&own.new_findings),
        "fixed_findings": findings(&own.fixed_findings),
        "unjudged": own.unjudged,
        "error": own.errors.first().map(|error| error.located()).or(own.unjudged.first().map(|file| format!("{file} changes, and cannot be judged"))),
        "base_error": own.base_error.as_ref().map(|error| error.located()),
    })
}

fn answer(own: &Answer) -> Value {
    json!({
        "first_choice": own.first_choice,
        "markets": own.markets,
        "falls_back": own.outcome.verdict,
        "seconds": fallback::times(&own.outcome),
        "priorities_decide": own.priorities_decide,
    })
}
