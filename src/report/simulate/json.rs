use std::time::Duration;

use serde_json::{Value, json};

use super::Report;

pub fn write(Report { label, loads, scenario, timing, outcome, .. }: &Report) -> Value {
    json!({
        "falls_back": outcome.verdict,
        "seconds": outcome.times.map(|times| json!({"min": seconds(times.min), "median": seconds(times.median), "max": seconds(times.max)})),
        "fails_after_seconds": seconds(timing.fails_after),
        "failing": scenario.failing().map(|group| group.id).collect::<Vec<_>>(),
        "fallback": scenario.working().iter().map(|group| group.id).collect::<Vec<_>>(),
        "judged": label,
        "loads": loads,
    })
}

fn seconds(duration: Duration) -> Value {
    if duration.subsec_nanos() == 0 { duration.as_secs().into() } else { duration.as_secs_f64().into() }
}
