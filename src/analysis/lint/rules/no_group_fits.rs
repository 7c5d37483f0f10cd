use indexmap::IndexMap;

use crate::analysis::lint::{CheckMode, Rule, RuleContext};
use crate::analysis::pods::PodClass;
use crate::model::fit::{Host, Reason};
use crate::model::manifests::Scaler;
use crate::model::node_group::NodeGroup;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "no-group-fits",
    severity: Severity::Warning,
    summary: "a workload of `--pod` that fits no group",
    about: "Its pods stay pending, whatever the priorities. Groups that the autoscaler does not manage count too. \
        Workloads that fail for the same reason share a finding.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let (cluster, groups) = (case.cluster, &case.ranking.groups);
    if case.role != CheckMode::InEffect
        || cluster.pods.is_empty()
        || case.may_lack_groups
        || groups.is_empty()
    {
        return Vec::new();
    }
    let others = cluster
        .manifests
        .iter()
        .flat_map(|fleet| &fleet.groups)
        .filter(|group| group.scaler != Scaler::Autoscaler);
    let others: Vec<NodeGroup> = others.map(NodeGroup::unmanaged).collect();
    let others: Vec<Host> = others
        .iter()
        .map(|group| Host::new(group, case.config.autoscaler, &cluster.pods))
        .collect();
    let mut by_reason: IndexMap<String, Vec<&PodClass>> = IndexMap::new();
    for kind in case
        .forecasts()
        .iter()
        .map(|forecast| &forecast.kind)
        .filter(|kind| kind.groups.is_empty())
    {
        let PodClass::Given(position, _) = kind.demand else {
            continue;
        };
        if others
            .iter()
            .all(|host| host.fits(&cluster.pods[position]).node.is_no())
        {
            // The most telling group is one that the pod was meant for.
            let reasons = kind
                .fits
                .iter()
                .filter_map(|(index, fits)| Some((groups[*index].id, fits.seen.reason()?)));
            let nearest = reasons.min_by_key(|(_, reason)| {
                (
                    matches!(reason, Reason::Taint(_)),
                    matches!(reason, Reason::Label(_)),
                )
            });
            let first = nearest.map(|(id, reason)| format!("on {}, the pod {reason}", quote(id)));
            by_reason
                .entry(first.unwrap_or_default())
                .or_default()
                .push(&kind.demand);
        }
    }
    let finding = |(reason, all): (String, Vec<&PodClass>)| {
        let subjects: Vec<String> = all.iter().map(|demand| demand.name()).collect();
        let warning = Diagnostic::warning(format!(
            "no group fits {}: {reason}",
            prose::list(subjects.iter().map(|name| quote(name)), 10)
        ));
        Diagnostic {
            subjects,
            ..warning
                .at(case.place_of(all[0]))
                .help("`kops-priority explain --pod` gives the reason for each group")
        }
    };
    by_reason.into_iter().map(finding).collect()
}
