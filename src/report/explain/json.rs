use serde::Serialize;
use serde_json::json;

use crate::analysis::explain::{Ladder, Rung};
use crate::model::fleet::Market;

#[derive(Serialize)]
struct Explanation<'a> {
    groups: Vec<Group<'a>>,
    idle_patterns: Vec<Idle<'a>>,
    judged: &'a str,
}

#[derive(Serialize)]
struct Group<'a> {
    id: &'a str,
    priority: Option<i64>,
    pattern: Option<&'a str>,
    market: Option<Market>,
    machine_types: &'a [String],
    min_size: Option<i32>,
    max_size: Option<i32>,
}

#[derive(Serialize)]
struct Idle<'a> {
    pattern: &'a str,
    priority: i64,
}

pub fn write(ladder: &Ladder) -> serde_json::Value {
    json!(Explanation {
        groups: ladder.rungs.iter().map(group).collect(),
        idle_patterns: ladder.idle.iter().map(|&(priority, pattern)| Idle { pattern, priority }).collect(),
        judged: ladder.label,
    })
}

fn group<'a>(Rung { group: candidate, winner }: &Rung<'a>) -> Group<'a> {
    let (priority, pattern) = winner.unzip();
    Group {
        id: candidate.id,
        priority,
        pattern,
        market: candidate.group.map(|group| group.market),
        machine_types: candidate.group.map_or(&[], |group| &group.machine_types),
        min_size: candidate.group.and_then(|group| group.min_size),
        max_size: candidate.max_size,
    }
}
