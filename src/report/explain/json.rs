use serde_json::{Value, json};

use super::Shown;
use crate::analysis::explain::{Explanation, RankedGroup};
use crate::model::node_group::{NodeGroup, State};
use crate::model::resources::{MIB, UNIT};

pub fn write(ladder: &Explanation) -> Value {
    let ids = |groups: &[&NodeGroup]| {
        groups
            .iter()
            .map(|group| json!(group.id))
            .collect::<Vec<Value>>()
    };
    let reasons = |all: Vec<(&str, String)>| {
        Vec::from_iter(
            all.into_iter()
                .map(|(id, reason)| json!({"id": id, "reason": reason})),
        )
    };
    let setting = |Shown { name, value, from }: Shown| {
        let (layer, place) = from.unzip();
        let from = layer.map_or(json!("default"), |layer| json!(layer));
        (
            name.to_owned(),
            json!({"value": value, "from": from, "location": place.flatten().map(ToString::to_string)}),
        )
    };
    let idle = ladder
        .idle
        .iter()
        .map(|(priority, pattern)| json!({"pattern": pattern, "priority": priority}));
    json!({
        "groups": ladder.rungs.iter().map(group).collect::<Vec<Value>>(),
        "idle_patterns": Vec::from_iter(idle),
        "judged": ladder.subject.label,
        "not_in_use": ladder.subject.autoscaler.why_unused().map(|reason| reason.to_string()),
        "unregistered": ids(&ladder.unregistered),
        "pods": ladder.pods.iter().map(|forecast| json!({
            "name": forecast.kind.demand.name(),
            "groups": ids(&ladder.takers(forecast)),
            "misfits": reasons(ladder.misfits(forecast)),
            "unsure": reasons(ladder.unsure(forecast)),
        })).collect::<Vec<Value>>(),
        "settings": Value::from_iter(super::settings(ladder.subject.autoscaler).into_iter().map(setting)),
    })
}

fn group(RankedGroup { group, winner }: &RankedGroup) -> Value {
    let ((priority, pattern), machine) = (winner.unzip(), super::machine(group));
    json!({
        "id": group.id,
        "priority": priority,
        "pattern": pattern,
        "market": group.market(),
        "machine_types": group.nodes.map_or(&[][..], |nodes| &nodes.machine_types),
        "cpu": machine.map(|machine| machine.cpu / UNIT),
        "memory_mib": machine.map(|machine| machine.memory / MIB),
        "gpus": machine.map(|machine| machine.gpus / UNIT),
        "min_size": group.size.min,
        "max_size": group.size.max,
        "target_size": group.target,
        "backed_off": group.state.map(|state| *state != State::Ready),
        "taints": group.taints().iter().map(ToString::to_string).collect::<Vec<String>>(),
        "zones": group.zones,
        "architecture": group.architecture(),
    })
}
