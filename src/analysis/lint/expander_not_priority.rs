use super::{Case, Role, Rule};
use crate::model::configmap::Form;
use crate::model::fleet::{Expander, Platform};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "expander-not-priority",
    severity: Severity::Warning,
    summary: "priorities for an autoscaler that is off or uses another expander",
    about: "The ConfigMap counts only if `priority` is among the expanders. The rule reads \
        `spec.clusterAutoscaler` of a kops Cluster, `spec.autoscaling.expanders` of a HostedCluster, and \
        `extraArgs.expander` of Helm values, but not the flags of a Deployment. A values file that holds nothing but the priorities gets a note.",
    needs_groups: false,
    check,
};

const HELM_HELP: &str = "set extraArgs.expander to priority, or to a chain such as priority,least-waste";

fn check(case: &Case) -> Vec<Diagnostic> {
    in_values(case).into_iter().chain(in_manifests(case)).collect()
}

fn in_values(case: &Case) -> Option<Diagnostic> {
    let configmap = case.subject.configmap?;
    let diagnostic = match &configmap.form {
        Form::HelmValues(Expander::Other(other)) => Diagnostic::warning(
            "the chart will not write the ConfigMap: extraArgs.expander does not include `priority`",
        )
        .at(other.place.clone()),
        Form::HelmValues(Expander::Unknown) => Diagnostic::note(
            "the chart writes the ConfigMap only if other values put `priority` into extraArgs.expander",
        )
        .at(configmap.place.clone()),
        _ => return None,
    };
    Some(diagnostic.help(HELM_HELP))
}

fn in_manifests(case: &Case) -> Option<Diagnostic> {
    let fleet = case.governed_fleet()?;
    let has_priorities = case.role == Role::Rendering || case.subject.configmap.is_some() || fleet.sets_priorities();
    let mut copies = case.cluster.configmaps.iter().chain(case.subject.configmap);
    let (cause, place) = match &fleet.autoscaler.expander {
        _ if !has_priorities => return None,
        // With the chart in the input, kops's own autoscaler is off for a reason.
        Expander::Off(_) if copies.any(|copy| matches!(copy.form, Form::HelmValues(_))) => return None,
        Expander::Off(place) => ("this Cluster does not enable cluster-autoscaler".to_owned(), place),
        Expander::Other(other) => (format!("the expander is {}", quote(&other.value)), &other.place),
        Expander::Priority | Expander::Unknown => return None,
    };
    Some(Diagnostic::warning(format!("the priorities will not be used: {cause}")).at(place.clone()).help(
        match fleet.platform {
            Platform::Kops => "set `enabled: true` and `expander: priority` in spec.clusterAutoscaler",
            Platform::HyperShift => "put `Priority` first in spec.autoscaling.expanders",
        },
    ))
}
