use serde_json::{Value, json};

use crate::analysis::review::{Answer, Difference, Pair, Review};
use crate::report::check::json::findings;
use crate::report::fallback;

pub fn write(review: &Review) -> String {
    let clusters: Vec<Value> = review.clusters.iter().map(cluster).collect();
    crate::report::json(&json!({"worse": review.is_worse(), "clusters": clusters}))
}

fn cluster(difference: &Difference) -> Value {
    let group =
        |Pair { name, base, head }: &Pair<i64>| json!({"id": name, "base": base, "head": head});
    let pods = |Pair { name, base, head }: &Pair<Answer>| {
        json!({
            "name": name,
            "base": base.as_ref().map(answer),
            "head": head.as_ref().map(answer),
        })
    };
    let unjudged = difference
        .unjudged
        .first()
        .map(|file| format!("{file} changes, and cannot be judged"));
    json!({
        "cluster": difference.name,
        "status": difference.status.name(),
        "worse": difference.is_worse,
        "fields": Vec::from_iter(difference.fields.iter().map(|change| json!({
            "id": change.id,
            "field": change.field,
            "base": change.base,
            "head": change.head,
            "location": change.place.to_string(),
        }))),
        "silenced": difference.silenced,
        "out_of_use": difference.out_of_use,
        "groups": difference.groups.iter().map(group).collect::<Vec<Value>>(),
        "pods": difference.pods.iter().map(pods).collect::<Vec<Value>>(),
        "settings": difference.settings.iter().map(|pair| json!({
            "name": pair.name,
            "base": pair.base,
            "head": pair.head,
        })).collect::<Vec<Value>>(),
        "new_findings": findings(&difference.new_findings),
        "fixed_findings": findings(&difference.fixed_findings),
        "unjudged": difference.unjudged,
        "error": difference.errors.first().map(|error| error.located()).or(unjudged),
        "base_error": difference.base_error.as_ref().map(|error| error.located()),
    })
}

fn answer(answer: &Answer) -> Value {
    json!({
        "first_choice": answer.first_choice,
        "markets": answer.markets,
        "falls_back": answer.outcome.verdict,
        "seconds": fallback::times(&answer.outcome),
        "priorities_decide": answer.priorities_decide,
    })
}
