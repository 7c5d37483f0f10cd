use crate::analysis::lint::{CheckMode, Rule, RuleContext};
use crate::analysis::priority_config::Origin;
use crate::model::autoscaler::Layer;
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

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    // Our rendering of manifests that set no priority stands for a ConfigMap that nobody writes.
    let is_unwritten = case.role == CheckMode::InEffect
        && !case.cluster.has_priorities()
        && !case.cluster.kops_writes();
    if is_unwritten || case.config.origin == Origin::Nothing {
        return Vec::from_iter(without_configmap(case));
    }
    let payload = &case.config.payload;
    if !payload.is_whole() || payload.priorities.entries().next().is_some() {
        return Vec::new();
    }
    let first_tier = payload
        .priorities
        .tiers
        .values()
        .find_map(|tier| tier.place.clone());
    let place = first_tier.or_else(|| {
        case.config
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

fn without_configmap(case: &RuleContext) -> Option<Diagnostic> {
    let (cluster, autoscaler) = (case.cluster, case.config.autoscaler);
    let chain = autoscaler.chain.as_ref()?;
    if !autoscaler.uses_priorities() || !cluster.unchecked_files.is_empty() {
        return None;
    }
    let (effect, help) = match chain.layer {
        _ if cluster.manifests_set_priorities()
            || (case.role == CheckMode::InEffect && case.config.origin == Origin::Nothing) =>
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
        chain.layer == Layer::Cluster || (cluster.manifests.is_some() && cluster.has_priorities());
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
