use std::collections::HashSet;

use crate::analysis::lint::{Finding, Need, Rule, RuleContext, Suppressions};
use crate::model::autoscaler::Autoscaler;
use crate::model::cluster::Cluster;
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "spot-min-size",
    severity: Severity::Note,
    summary: "a Spot group whose minimum size can block the fallback",
    about: "Before autoscaler 1.36, reclaimed nodes that cannot be removed below `minSize` count as coming, so their \
        pods get no fallback. kops's default is 2. Unless this rule is allowed, `simulate` says `sometimes` for such \
        a cluster; `slow-fallback` and `review` judge as if it were.",
    needs: Some(Need::Markets),
    check: |case: &RuleContext| {
        if case.wants_advice() {
            of(case.config.autoscaler, &case.ranking.groups)
        } else {
            Vec::new()
        }
    },
};

fn of(autoscaler: &Autoscaler, groups: &[NodeGroup]) -> Vec<Diagnostic> {
    if autoscaler.version().minor() >= Some(36) {
        return Vec::new();
    }
    let finding = |group: &NodeGroup| {
        let min = group
            .size
            .min
            .filter(|&min| i64::from(min) > group.nodes.map_or(0, |nodes| nodes.on_demand_base))?;
        let message = format!(
            "{} has a minimum size of {min}: if its Spot nodes are reclaimed, their pods get no fallback",
            quote(group.id)
        );
        let place = group
            .group
            .map(|manifest| &manifest.min_size_place)
            .or(group.place)
            .cloned();
        Some(
            Diagnostic::note(message)
                .at(place)
                .about(group.id)
                .help("set it to 0, or move to autoscaler 1.36"),
        )
    };
    groups
        .iter()
        .filter(|group| group.is_spot() && group.is_registered())
        .filter_map(finding)
        .collect()
}

/// The ids of the groups for which this rule has a finding that is not allowed.
pub fn unallowed(
    cluster: &Cluster,
    autoscaler: &Autoscaler,
    groups: &[NodeGroup],
    suppressions: &Suppressions,
) -> HashSet<String> {
    let mut findings: Vec<Finding> = of(autoscaler, groups)
        .into_iter()
        .map(|diagnostic| RULE.finding(diagnostic, cluster))
        .collect();
    suppressions.apply(&mut findings);
    findings
        .into_iter()
        .flat_map(|finding| finding.diagnostic.subjects)
        .collect()
}
