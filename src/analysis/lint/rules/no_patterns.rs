use crate::analysis::lint::{Case, Role, Rule};
use crate::model::autoscaler::Layer;
use crate::model::cluster::Origin;
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "no-patterns",
    severity: Severity::Warning,
    summary: "a payload that loads but holds nothing",
    about: "A payload of comments or empty tiers loads, matches nothing, and leaves the choice to chance. The \
        finding is also for an autoscaler with the priority expander that gets no priorities from the input; for \
        that of kops, it is a note.",
    needs: None,
    check,
};

fn check(case: &Case) -> Vec<Diagnostic> {
    // Our rendering of manifests that set no priority stands for a ConfigMap that nobody writes.
    let is_unwritten = case.role == Role::InEffect
        && !case.cluster.has_priorities()
        && !case.cluster.kops_writes();
    if is_unwritten || case.subject.origin == Origin::Nothing {
        return Vec::from_iter(without_configmap(case));
    }
    let payload = &case.subject.payload;
    if !payload.is_whole() || payload.priorities.entries().next().is_some() {
        return Vec::new();
    }
    let first_tier = payload
        .priorities
        .tiers
        .values()
        .find_map(|tier| tier.place.clone());
    let place = first_tier.or_else(|| {
        case.subject
            .configmap?
            .data
            .first()
            .map(|datum| datum.key.place.clone())
    });
    vec![
        Diagnostic::warning("this payload has no patterns, so no group is preferred to another")
            .at(place)
            .help("add a tier, such as 10: with - .*spot.* under it"),
    ]
}

fn without_configmap(case: &Case) -> Option<Diagnostic> {
    let (cluster, autoscaler) = (case.cluster, case.subject.autoscaler);
    let chain = autoscaler.chain.as_ref()?;
    if !autoscaler.uses_priorities() || !cluster.gaps.is_empty() {
        return None;
    }
    let (effect, help) = match chain.layer {
        _ if cluster.manifests_set_priorities()
            || (case.role == Role::InEffect && case.subject.origin == Origin::Nothing) =>
        {
            return None;
        }
        Layer::Helm => (
            "so the chart writes no ConfigMap",
            "add `expanderPriorities` or the ConfigMap; if it is kept elsewhere, give that file too",
        ),
        Layer::Deployment => (
            "so no group is preferred to another",
            "add the ConfigMap; if it is kept elsewhere, give that file too",
        ),
        Layer::Cluster => (
            "so no group is preferred to another",
            "set `autoscalePriority` on the groups; if the ConfigMap is kept elsewhere, give that file too",
        ),
        _ => return None,
    };
    // Beside a cluster that has its ConfigMap, one more autoscaler is more likely a leftover.
    let is_mild =
        chain.layer == Layer::Cluster || (cluster.fleet.is_some() && cluster.has_priorities());
    let message =
        format!("the expander is `priority`, but the input has no priorities for it, {effect}");
    Some(
        Diagnostic::new(
            if is_mild {
                Severity::Note
            } else {
                Severity::Warning
            },
            message,
        )
        .at(chain.place.clone())
        .help(help),
    )
}
