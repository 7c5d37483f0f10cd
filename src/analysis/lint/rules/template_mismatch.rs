use indexmap::IndexMap;

use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::analysis::pods;
use crate::analysis::pods::PodClass;
use crate::model::fit::{Fit, Reason};
use crate::model::node_group::NodeGroup;
use crate::model::nodes::{TEMPLATE_TAGS, Taint};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "template-mismatch",
    severity: Severity::Note,
    summary: "an empty group that looks to the autoscaler unlike its nodes",
    about: "The autoscaler tries pods on a [template](fit.md) of a group that is empty. The finding is for a taint \
        that the template lacks, a requirement of 0, and later zones whose pods lose their fallback. Any other \
        difference counts only for a workload of `--pod`.",
    needs: Some(Need::Groups),
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    if !case.wants_advice() {
        return Vec::new();
    }
    let (groups, kinds) = (&case.ranking.groups, case.kinds());
    let mut found: Vec<Diagnostic> = groups
        .iter()
        .filter(|group| group.can_be_empty() && group.can_grow())
        .flat_map(in_itself)
        .collect();
    let (mut zones, mut workloads) = (
        IndexMap::<usize, Vec<&str>>::new(),
        IndexMap::<(usize, String), Vec<&PodClass>>::new(),
    );
    for forecast in case.forecasts() {
        if let demand @ PodClass::Zone(zone) = &forecast.kind.demand
            && forecast.working.is_empty()
            && !forecast.failing.is_empty()
        {
            let is_hidden = |group: &NodeGroup| {
                !group.is_spot() && group.can_grow() && !pods::has_zero_requirement(group)
            };
            kinds
                .suited(demand)
                .iter()
                .filter(|&&index| is_hidden(&groups[index]))
                .for_each(|&index| zones.entry(index).or_default().push(zone));
        }
        for (index, fits) in &forecast.kind.fits {
            let is_told = matches!(fits.node, Fit::No(Reason::Taint(_)))
                || pods::has_zero_requirement(&groups[*index]);
            if fits.template.is_no() != fits.node.is_no() && !is_told {
                workloads
                    .entry((*index, fits.doubt().unwrap_or_default()))
                    .or_default()
                    .push(&forecast.kind.demand);
            }
        }
    }
    for (index, zones) in zones {
        let first = groups[index]
            .nodes
            .and_then(|nodes| nodes.template.zone.as_deref())
            .unwrap_or_default();
        let effect = format!(
            "sees only its first zone, {first} if AWS keeps their order, so pods that need {} have no fallback",
            prose::list(zones, 5)
        );
        found.push(finding(&groups[index], "zones", &effect).help("make one group for each zone"));
    }
    for ((index, doubt), all) in workloads {
        let names = prose::list(all.iter().map(|demand| quote(&demand.name())), 5);
        let note = Diagnostic::note(format!(
            "for {names}, the template of {} differs from its nodes: {doubt}",
            quote(groups[index].id)
        ));
        let subjects = all
            .iter()
            .map(|demand| format!("{} {}", groups[index].id, demand.name()))
            .collect();
        let help = format!(
            "keep a node in it with `minSize`, or describe its nodes in `cloudLabels` that start with {TEMPLATE_TAGS}"
        );
        found.push(Diagnostic {
            subjects,
            ..note.at(groups[index].place.cloned()).help(help)
        });
    }
    found
}

fn in_itself(group: &NodeGroup) -> Vec<Diagnostic> {
    let of_taint = |taint @ Taint { key, value, effect }: &Taint| {
        let consequence = format!(
            "does not see its taint {}, and grows it for pods that cannot run there",
            quote(&taint.to_string())
        );
        finding(group, key, &consequence).help(format!(
            "write it in spec.taints as `{key}={value}:{effect}`, which kops makes a tag of"
        ))
    };
    let zero = pods::has_zero_requirement(group).then(|| {
        let note = finding(
            group,
            "instanceRequirements",
            "takes it to have no CPU or no memory, so no pod that asks for them fits",
        );
        note.help("give both `cpu.min` and `memory.min` under instanceRequirements")
    });
    group
        .nodes
        .iter()
        .flat_map(|nodes| &nodes.template.missing_taints)
        .map(of_taint)
        .chain(zero)
        .collect()
}

fn finding(group: &NodeGroup, what: &str, effect: &str) -> Diagnostic {
    let note = Diagnostic::note(format!(
        "while {} is empty, the autoscaler {effect}",
        quote(group.id)
    ));
    note.at(group.place.cloned())
        .about(format!("{} {what}", group.id))
}
