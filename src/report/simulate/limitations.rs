//! Lists what the simulation does not model, so that nobody takes its result for a guarantee.

use crate::analysis::simulate::Simulation;
use crate::model::nodes::Market;

/// The expanders whose choices the simulation reproduces.
const MODELED_EXPANDERS: [&str; 2] = ["priority", "random"];

/// Returns what the model leaves out or has to assume for this cluster.
pub(crate) fn list(simulation: &Simulation) -> Vec<&'static str> {
    let deciding = simulation.deciding_forecast();
    let autoscaler = simulation.config.autoscaler;
    let mut limitations = Vec::new();
    if deciding.class_fit.class.is_workload() {
        limitations.push("rules between pods, the zones of volumes");
    } else {
        limitations.push("CPU and memory (give --pod)");
    }
    limitations.push("partial capacity");
    limitations.push("nodes that are never Ready");
    if deciding.fitting.iter().any(|group| group.nodes.is_none()) {
        limitations.push("the taints of groups known only by id");
    }
    if deciding
        .fallback
        .iter()
        .any(|group| group.market() == Some(Market::Mixed))
    {
        limitations.push("the Spot share of a mixed fallback");
    }
    let expanders = autoscaler.expanders().unwrap_or_default();
    if expanders
        .iter()
        .any(|name| !MODELED_EXPANDERS.contains(name))
    {
        limitations.push("how other expanders choose");
    }
    if autoscaler.expander_chain.is_none() {
        limitations.push("the autoscaler's own settings");
    }
    limitations
}
