//! Detects a Spot group whose minimum size can keep the autoscaler from falling back.
//!
//! When Spot nodes are reclaimed and cannot be replaced, an autoscaler before 1.36 cannot shrink
//! the group below `minSize`. It keeps counting the missing nodes as upcoming, so it starts no
//! other group for their pods.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::model::autoscaler::Autoscaler;
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "spot-min-size",
    severity: Severity::Note,
    summary: "a Spot group whose minimum size can block the fallback",
    description: "Before autoscaler 1.36, reclaimed nodes that cannot be removed below `minSize` count \
        as coming, so their pods get no fallback. kops's default is 2. Unless this rule is \
        allowed, `simulate` says `sometimes` for such a cluster; `slow-fallback` and `review` \
        judge as if it were.",
    needs: Some(Need::Markets),
    applies_to: AppliesTo::DecidingCopyUnlessRendering,
    check,
};

/// The first minor version of the autoscaler that does not have this problem.
const FIXED_IN_MINOR: u32 = 36;

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    check_groups(context.config.autoscaler, &context.ranking.groups)
}

pub(crate) fn check_groups(autoscaler: &Autoscaler, groups: &[NodeGroup]) -> Vec<Diagnostic> {
    if autoscaler.version().minor() >= Some(FIXED_IN_MINOR) {
        return Vec::new();
    }
    groups.iter().filter_map(check_group).collect()
}

fn check_group(group: &NodeGroup) -> Option<Diagnostic> {
    if !group.is_spot() || !group.is_registered() {
        return None;
    }
    // The nodes of a mixed group's On-Demand base are never reclaimed.
    let min_size = group.size.min?;
    let on_demand_base = group.nodes.map_or(0, |nodes| nodes.on_demand_base);
    if i64::from(min_size) <= on_demand_base {
        return None;
    }

    let message = format!(
        "{} has a minimum size of {min_size}: if its Spot nodes are reclaimed, their pods get no \
         fallback",
        quote(group.id)
    );
    let place = match group.manifest {
        Some(manifest) => Some(&manifest.min_size_place),
        None => group.place,
    };
    let note = Diagnostic::note(message)
        .at(place.cloned())
        .with_subject(group.id);
    Some(note.help("set it to 0, or move to autoscaler 1.36"))
}
