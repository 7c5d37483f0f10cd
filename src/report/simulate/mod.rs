//! What `simulate` prints.

pub mod json;
pub mod text;

use super::fallback;
use crate::analysis::simulate::{Simulation, Verdict};
use crate::model::node_group::NodeGroup;
use crate::model::nodes::Market;
use crate::text::prose;

pub fn summary(simulation: &Simulation) -> String {
    let and_yet = if simulation.subject.is_in_use() {
        ""
    } else {
        ", but by no priority"
    };
    let others = worse_off(simulation)
        .map(|kinds| format!("; not sure for {kinds}"))
        .unwrap_or_default();
    format!(
        "fallback: {}{and_yet}{others}",
        fallback::brief(&simulation.main().outcome)
    )
}

/// The other kinds of pod that have no sure fallback, where the answer itself has one.
fn worse_off(simulation: &Simulation) -> Option<String> {
    let unsure = simulation
        .forecasts
        .iter()
        .filter(|forecast| forecast.outcome.verdict != Verdict::Always);
    let kinds = prose::list(
        unsure.map(|forecast| {
            forecast
                .kind
                .demand
                .describe()
                .trim_end_matches(',')
                .to_owned()
        }),
        2,
    );
    (simulation.main().outcome.verdict == Verdict::Always && !kinds.is_empty()).then_some(kinds)
}

/// What the model leaves out, or has to assume, for this cluster.
fn left_out(simulation: &Simulation) -> Vec<&'static str> {
    let main = simulation.main();
    let has_chain = simulation
        .subject
        .autoscaler
        .expanders()
        .is_some_and(|chain| {
            chain
                .iter()
                .any(|name| !["priority", "random"].contains(name))
        });
    let all = [
        (!main.kind.demand.is_given(), "CPU and memory (give --pod)"),
        (
            main.kind.demand.is_given(),
            "rules between pods, the zones of volumes",
        ),
        (true, "partial capacity"),
        (true, "nodes that are never Ready"),
        (
            main.fitting.iter().any(|group| group.nodes.is_none()),
            "the taints of groups known only by id",
        ),
        (
            main.working
                .iter()
                .any(|group| group.market() == Some(Market::Mixed)),
            "the Spot share of a mixed fallback",
        ),
        (has_chain, "how other expanders choose"),
        (
            simulation.subject.autoscaler.chain.is_none(),
            "the autoscaler's own settings",
        ),
        (
            simulation.groups.iter().any(NodeGroup::needs_newer_kops),
            "zones that kops registers only from 1.36",
        ),
    ];
    all.into_iter()
        .filter_map(|(applies, what)| applies.then_some(what))
        .collect()
}
