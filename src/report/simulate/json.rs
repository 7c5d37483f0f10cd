use serde_json::{Value, json};

use crate::analysis::simulate::{Forecast, Simulation};
use crate::model::node_group::NodeGroup;
use crate::report::fallback::{seconds, times};

pub fn write(simulation: &Simulation) -> Value {
    let ids = |groups: &[&NodeGroup]| {
        groups
            .iter()
            .map(|group| json!(group.id))
            .collect::<Vec<Value>>()
    };
    let pod = |forecast: &Forecast| {
        json!({
            "name": forecast.kind.demand.name(),
            "groups": ids(&forecast.fitting),
            "falls_back": forecast.outcome.verdict,
            "seconds": times(&forecast.outcome),
        })
    };
    let (main, subject) = (simulation.main(), simulation.subject);
    json!({
        "falls_back": main.outcome.verdict,
        "seconds": times(&main.outcome),
        "fails_after_seconds": seconds(simulation.timing.fails_after),
        "not_sure_because": main.hazard.map(|hazard| hazard.to_string()),
        "failing": ids(&main.failing),
        "fallback": ids(&main.working),
        "judged": subject.label,
        "loads": subject.payload.loads(),
        "not_in_use": subject.autoscaler.why_unused().map(|reason| reason.to_string()),
        "pods": simulation.forecasts.iter().map(pod).collect::<Vec<Value>>(),
        "with_many_pods": simulation.with_many_pods.map(|outcome| json!({
            "falls_back": outcome.verdict,
            "seconds": times(&outcome),
        })),
        "left_out": super::left_out(simulation),
    })
}
