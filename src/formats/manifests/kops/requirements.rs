//! Reads the `instanceRequirements` of a mixed instances policy, as kops passes them to AWS.

use crate::model::machines::{self, Machine};
use crate::model::resources::{self, CPU, MEMORY, MIB, UNIT};
use crate::text::yaml::Field;

const MEGABYTE: u64 = 1_000_000 * UNIT;

/// Returns the smallest machine that satisfies the requirements, if there are any.
pub(super) fn minimum_machine(requirements: Field) -> Option<Machine> {
    if !requirements.has_key() {
        return None;
    }
    Some(read_bound(requirements, "min", 0))
}

/// Returns whether there are requirements that no known machine type meets.
pub(super) fn are_unmet(requirements: Field) -> bool {
    let Some(minimum) = minimum_machine(requirements) else {
        return false;
    };
    let maximum = read_bound(requirements, "max", u64::MAX);
    !machines::has_type_between(minimum, maximum)
}

fn read_bound(requirements: Field, bound: &str, default: u64) -> Machine {
    let cpu = quantity(requirements.get(CPU).get(bound));
    let memory = quantity(requirements.get(MEMORY).get(bound));
    Machine {
        cpu: cpu.unwrap_or(default),
        memory: memory.map_or(default, memory_sent_to_aws),
        gpus: 0,
    }
}

fn quantity(field: Field) -> Option<u64> {
    field.text().and_then(resources::parse_quantity)
}

/// kops counts the memory in megabytes, and AWS takes that number as mebibytes.
fn memory_sent_to_aws(amount: u64) -> u64 {
    amount.div_ceil(MEGABYTE).saturating_mul(MIB)
}
