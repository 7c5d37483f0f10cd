use super::stale_configmap;
use crate::analysis::lint::{Rule, RuleContext};
use crate::analysis::priority_config::Origin;
use crate::formats::manifests::edits;
use crate::formats::manifests::edits::ManifestChange;
use crate::model::cluster::Cluster;
use crate::model::manifests::{Group, Platform, Scaler};
use crate::text::diagnostic::{Diagnostic, Kind, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "ignored-priority",
    severity: Severity::Warning,
    summary: "a priority in a manifest that has no effect",
    about: "A priority is lost under a misspelt or repeated key, beside a `customPriorityExpanderConfig`, and on a \
        group that the autoscaler does not manage. Where kops writes the ConfigMap, it is also lost on a group \
        without the field `autoscale`, and on one whose id the pattern of kops misses. For a group that Karpenter \
        manages, see [Karpenter](karpenter.md). Where the judged ConfigMap gives a group another priority than its \
        manifest asks for, the finding is a note.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let Some(fleet) = case.governed_fleet() else {
        return Vec::new();
    };
    let mut found = in_manifests(case.cluster, Pools::Unweighted);
    let is_by_kops = case.config.origin == Origin::Kops;
    if fleet.custom().is_some() {
        return found;
    }
    if !(is_by_kops || (case.config.origin == Origin::Live && case.cluster.kops_writes())) {
        found.extend(overruled(case));
        return found;
    }
    let (unlisted, listed): (Vec<_>, Vec<_>) = case
        .ranking
        .iter()
        .filter_map(|(candidate, priority)| Some((candidate.group?, priority)))
        .partition(|(group, _)| !group.listed_by_kops);
    let wishes = Vec::from_iter(unlisted.iter().map(|(group, _)| {
        (
            &group.place,
            ManifestChange::Group {
                priority: None,
                needs_autoscale: true,
            },
        )
    }));
    for ((group, _), edits) in unlisted.iter().zip(edits::grant(&wishes)) {
        let help = if edits.is_ok() {
            "add `autoscale: true`"
        } else {
            "add `autoscale: true` by hand, as an alias shares its spec with others"
        };
        let finding = ignored(
            group,
            "kops lists only groups that have the field `autoscale`",
            help,
        );
        found.extend(finding.map(|diagnostic| diagnostic.fixed_by(edits.unwrap_or_default())));
    }
    for (group, priority) in listed {
        if is_by_kops && case.config.payload.is_whole() && priority < Some(group.priority()) {
            found.extend(ignored(
                group,
                "kops's pattern does not match this group's id",
                "set createPriorityExpanderConfig: false, and apply our rendering",
            ));
        }
    }
    found
}

/// The first group to which a ConfigMap gives another priority than its own, unless `stale-configmap` tells of that.
fn overruled(case: &RuleContext) -> Option<Diagnostic> {
    case.config
        .configmap
        .filter(|_| case.config.payload.loads() && case.config.payload.is_whole())?;
    stale_configmap::of(case).is_none().then_some(())?;
    case.ranking.iter().find_map(|(candidate, priority)| {
        let group = candidate
            .group
            .filter(|group| priority != Some(group.priority()))?;
        let given = priority.map_or("none".to_owned(), |priority| priority.to_string());
        let cause = format!("{} gives it {given}", case.config.label);
        Some(
            ignored(
                group,
                &cause,
                "if the manifests are right, render that copy again",
            )?
            .at_most(Severity::Note),
        )
    })
}

/// Whether Karpenter's pools get their weights from us.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pools {
    Weighted,
    Unweighted,
}

/// The priorities that are lost whoever writes the ConfigMap.
pub fn in_manifests(cluster: &Cluster, pools: Pools) -> Vec<Diagnostic> {
    let Some(fleet) = &cluster.manifests else {
        return Vec::new();
    };
    let lost = fleet.groups.iter().filter_map(|group| {
        let (cause, help) = match (group.scaler, fleet.platform()) {
            (Scaler::Karpenter, _) if group.size.min > Some(0) => (
                "with `minSize` above 0 it is a static Karpenter pool",
                "remove the priority, or set `minSize: 0`",
            ),
            (Scaler::Karpenter, _) if pools == Pools::Weighted => return None,
            (Scaler::Karpenter, _) => (
                "Karpenter manages it, and kops gives its NodePool no weight",
                "apply `kops-priority render --format karpenter`, then allow this rule here",
            ),
            (Scaler::NotNodes, _) => ("its role is not Node", "remove the priority"),
            (Scaler::TurnedOff, Platform::Kops) => (
                "`autoscale` is false",
                "set `autoscale: true`, or remove the priority",
            ),
            (Scaler::TurnedOff, Platform::HyperShift) => (
                "it is not autoscaled",
                "add `spec.autoScaling`, or remove the priority",
            ),
            (Scaler::Autoscaler, _) if fleet.custom().is_some() => (
                "the Cluster's customPriorityExpanderConfig replaces every autoscalePriority",
                "remove one of the two",
            ),
            (Scaler::Autoscaler, _) => return None,
        };
        ignored(group, cause, help)
    });
    cluster.notices_of(Kind::LostPriority).chain(lost).collect()
}

fn ignored(group: &Group, cause: &str, help: &str) -> Option<Diagnostic> {
    let priority = group.priority.as_ref()?;
    let message = format!(
        "priority {} of {} has no effect: {cause}",
        priority.value,
        quote(&group.name)
    );
    Some(
        Diagnostic::warning(message)
            .at(priority.place.clone())
            .about(&group.name)
            .help(help),
    )
}
