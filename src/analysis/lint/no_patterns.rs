use super::{Case, Role, Rule};
use crate::model::autoscaler::{Autoscaler, Layer};
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "no-patterns",
    severity: Severity::Warning,
    summary: "a payload that loads but holds nothing",
    about: "A payload of comments or empty tiers loads, matches nothing, and leaves the choice to chance. The finding is also for \
        Helm values or a Deployment with the priority expander, where the input has no priorities at all.",
    needs: None,
    check,
};

fn check(case: &Case) -> Vec<Diagnostic> {
    // Our rendering of manifests that set no priority stands for a ConfigMap that nobody writes.
    if case.role == Role::InEffect
        && !case.cluster.has_priorities()
        && case.cluster.gaps.is_empty()
        && !case.cluster.kops_writes()
    {
        return without_configmap(case.subject.autoscaler).into_iter().collect();
    }
    let payload = &case.subject.payload;
    if !payload.is_whole() || payload.priorities.entries().next().is_some() {
        return Vec::new();
    }
    let first_tier = payload.priorities.tiers.values().find_map(|tier| tier.place.clone());
    let place = first_tier.or_else(|| case.subject.configmap?.data.first().map(|datum| datum.key.place.clone()));
    vec![
        Diagnostic::warning("this payload has no patterns, so no group is preferred to another")
            .at(place)
            .help("add a tier, such as 10: with - .*spot.* under it"),
    ]
}

/// For settings in an input that has no payload.
pub(super) fn without_configmap(autoscaler: &Autoscaler) -> Option<Diagnostic> {
    let chain = autoscaler
        .chain
        .as_ref()
        .filter(|chain| autoscaler.uses_priorities() && matches!(chain.layer, Layer::Helm | Layer::Deployment))?;
    let effect = if chain.layer == Layer::Helm {
        "so the chart writes no ConfigMap"
    } else {
        "so no group is preferred to another"
    };
    let warning = Diagnostic::warning(format!("the expander is `priority`, but the input has no priorities, {effect}"));
    Some(
        warning
            .at(chain.place.clone())
            .help("add `expanderPriorities` or the ConfigMap; if it is kept elsewhere, give that file too"),
    )
}
