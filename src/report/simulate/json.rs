//! The output of `simulate --format json`.

use serde_json::{Value, json};

use super::{limitations, verdict};
use crate::analysis::simulate::{FallbackOutcome, Forecast, Simulation};
use crate::report::fallback::{seconds_json, times_json};
use crate::report::json::group_ids;

/// The top-level fields describe the forecast that decides the verdict, and `pods` has a forecast
/// for each class of pods.
pub(crate) fn to_json(simulation: &Simulation) -> Value {
    let deciding = simulation.deciding_forecast();
    let config = simulation.config;
    let pods: Value = simulation.forecasts.iter().map(forecast_json).collect();
    json!({
        "falls_back": deciding.outcome.verdict,
        "seconds": times_json(&deciding.outcome),
        "fails_after_seconds": seconds_json(simulation.timing.fails_after),
        "not_sure_because": deciding.risk.map(|risk| risk.to_string()),
        "failing": group_ids(&deciding.failing),
        "fallback": group_ids(&deciding.fallback),
        "judged": config.label,
        "loads": config.payload.loads(),
        "not_in_use": config.autoscaler.why_unused().map(|reason| reason.to_string()),
        "assumes": config.why_use_is_assumed().map(|_| verdict::ASSUMED_AUTOSCALER),
        "pods": pods,
        "with_many_pods": simulation.with_many_pods.as_ref().map(outcome_json),
        "after_reclaim": {
            "falls_back": simulation.after_reclaim.verdict,
            "reason": simulation.after_reclaim.risk.map(|risk| risk.to_string()),
        },
        "left_out": limitations::list(simulation),
    })
}

fn forecast_json(forecast: &Forecast) -> Value {
    json!({
        "name": forecast.class_fit.class.name(),
        "groups": group_ids(&forecast.fitting),
        "falls_back": forecast.outcome.verdict,
        "seconds": times_json(&forecast.outcome),
    })
}

fn outcome_json(outcome: &FallbackOutcome) -> Value {
    json!({"falls_back": outcome.verdict, "seconds": times_json(outcome)})
}
