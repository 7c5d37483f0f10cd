//! Detects priorities that the autoscaler will not use, because it is off or because `priority` is
//! not its first expander.
//!
//! The ConfigMap is valid and applies cleanly in that case, so nothing else reveals that it has no
//! effect. With Helm it may not even exist: the chart writes the ConfigMap only if
//! `extraArgs.expander` includes `priority`.

use crate::analysis::lint::context::{CheckMode, RuleContext};
use crate::analysis::lint::rule::{AppliesTo, Need, Rule};
use crate::analysis::priority_config::Origin;
use crate::model::autoscaler::{ExpanderChain, Layer, Setting, WhyUnused};
use crate::model::configmap::Form;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Severity};

pub(crate) static RULE: Rule = Rule {
    name: "expander-not-priority",
    severity: Severity::Warning,
    summary: "priorities for an autoscaler that is off or uses another expander",
    description: "The priorities decide only if `priority` is the first expander. The rule goes by [the \
        autoscaler's settings](settings.md): a Deployment, Helm values, a kops Cluster or a \
        HostedCluster. It is a note where no priority is set anywhere, and for a values file that \
        holds nothing but the priorities. A kops addon that is enabled counts even if the input \
        installs another autoscaler.",
    needs: Some(Need::Settings),
    applies_to: AppliesTo::AnyCopy,
    check,
};

const HELM_HELP: &str =
    "set extraArgs.expander to priority, or to a chain such as priority,least-waste";

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    diagnostics.extend(check_helm_values(context));
    diagnostics.extend(check_settings(context));
    diagnostics.extend(check_addon(context));
    // Two checks can point at the same Helm value, and the first has the more specific message.
    diagnostics.dedup_by(|second, first| second.place == first.place);
    diagnostics
}

/// Reports Helm values from which the chart may not make both a ConfigMap and a Deployment.
pub(in crate::analysis::lint) fn check_helm_values(context: &RuleContext) -> Option<Diagnostic> {
    let configmap = context.config.configmap?;
    let Form::HelmValues(chart) = &configmap.form else {
        return None;
    };
    if let Some(place) = &chart.disabled_at {
        let message =
            "the chart is off unless other values turn it on, so only the priorities were checked";
        let note = Diagnostic::note(message).at(place.clone());
        return Some(note.help("to check its settings too, add the values that turn it on"));
    }
    let Some(writes_configmap) = &chart.writes_configmap else {
        let message = "the chart writes the ConfigMap only if other values put `priority` into \
                       extraArgs.expander";
        let note = Diagnostic::note(message).at(configmap.place.clone());
        return Some(note.help(helm_values_help(context)));
    };
    if !writes_configmap.value {
        let message = "the chart will not write the ConfigMap: extraArgs.expander does not \
                       include `priority`";
        let warning = Diagnostic::warning(message).at(writes_configmap.place.clone());
        return Some(warning.help(helm_values_help(context)));
    }

    let release = chart.release_without_groups.clone()?;
    let message = "this release makes no Deployment, as its values name no groups to scale";
    let note = Diagnostic::note(message).at(release);
    Some(note.help("set autoDiscovery.clusterName, or autoscalingGroups"))
}

fn helm_values_help(context: &RuleContext) -> String {
    match &context.config.autoscaler.expander_chain {
        Some(chain) if chain.value == ExpanderChain::Default => {
            format!("{HELM_HELP}; if another values file does, check that one release lists both")
        }
        _ => HELM_HELP.to_owned(),
    }
}

/// Reports settings with which the autoscaler does not use the priorities.
fn check_settings(context: &RuleContext) -> Option<Diagnostic> {
    // The autoscaler manages no group of this cluster, so its expander does not matter.
    if context.config.origin == Origin::Nothing && context.mode == CheckMode::InEffect {
        return None;
    }
    let reason = why_unused(context)?;
    let help = settings_help(&reason)?;
    let diagnostic = if are_priorities_expected(context, &reason) {
        Diagnostic::warning(format!("the priorities will not be used: {reason}"))
    } else {
        Diagnostic::note(format!(
            "no priority is set, and none would decide: {reason}"
        ))
    };
    Some(diagnostic.at(reason.place).help(help))
}

fn why_unused(context: &RuleContext) -> Option<Setting<WhyUnused>> {
    let autoscaler = context.config.autoscaler;
    // Even if the kops addon is off, a file that could not be checked may install the autoscaler.
    let files = &context.cluster.unchecked_files;
    if files.iter().any(|file| file.scope == Scope::Configuration) {
        autoscaler.why_surely_unused()
    } else {
        autoscaler.why_unused()
    }
}

/// Returns the remedy in terms of the file that holds the setting. Returns `None` for an invalid
/// list of expanders, which `invalid-expander` reports.
fn settings_help(reason: &Setting<WhyUnused>) -> Option<&'static str> {
    let help = match (&reason.value, reason.layer) {
        (WhyUnused::InvalidExpanders(_), _) => return None,
        (WhyUnused::NoProvider(_), _) => {
            "size these groups by hand, or move them to a cloud that the autoscaler supports \
             under kops"
        }
        (WhyUnused::Disabled, Layer::HostedCluster) => "remove this annotation",
        (WhyUnused::Disabled, Layer::Deployment | Layer::Running | Layer::Helm) => {
            "install it, with one replica at least"
        }
        (_, Layer::Cluster) => {
            "set `enabled: true` and `expander: priority` in spec.clusterAutoscaler; if you run \
             the autoscaler yourself, give its Deployment or Helm values too"
        }
        (_, Layer::HostedCluster) => "put `Priority` first in spec.autoscaling.expanders",
        (_, Layer::Helm) => HELM_HELP,
        _ => "pass --expander=priority, or a chain such as priority,least-waste",
    };
    Some(help)
}

/// Returns whether the user seems to rely on priorities. If not, another expander is no mistake.
fn are_priorities_expected(context: &RuleContext, reason: &Setting<WhyUnused>) -> bool {
    let cluster = context.cluster;
    // An autoscaler without a payload gets none of the ConfigMaps in the input.
    let has_priorities = if context.config.origin == Origin::Nothing {
        cluster.manifests_set_priorities()
    } else {
        cluster.has_priorities()
    };
    // With another expander the chart writes no ConfigMap. If the user passes us the chart's
    // output, its Deployment is therefore the only trace of the priorities.
    let is_deployment_passed_explicitly = match (&reason.place, reason.layer) {
        (Some(place), Layer::Deployment) => cluster.is_named_on_command_line(&place.source),
        _ => false,
    };
    context.mode == CheckMode::Rendering || has_priorities || is_deployment_passed_explicitly
}

/// Reports a kops addon that ignores the priorities, although the input has another autoscaler that
/// would use them. Either both run or only the addon does, so its expander makes choices.
fn check_addon(context: &RuleContext) -> Option<Diagnostic> {
    let autoscaler = context.config.autoscaler;
    let other = autoscaler.expander_chain.as_ref()?;
    let is_in_input = matches!(other.layer, Layer::Helm | Layer::Deployment);
    if context.mode == CheckMode::OtherCopy || !is_in_input || !autoscaler.uses_priorities() {
        return None;
    }

    let addon = &context.cluster.manifests.as_ref()?.autoscaler;
    let enabled = addon.enabled.as_ref()?;
    if !enabled.value || enabled.layer != Layer::Cluster {
        return None;
    }
    let reason = addon.why_unused()?;
    let severity = if are_priorities_expected(context, &reason) {
        Severity::Warning
    } else {
        Severity::Note
    };
    let message = format!(
        "this Cluster enables kops's own autoscaler, which does not follow the priorities: {reason}"
    );
    let help = format!(
        "set `expander: priority` in spec.clusterAutoscaler, or `enabled: false` if only the \
         autoscaler from {} should run",
        other.layer.name()
    );
    Some(
        Diagnostic::new(severity, message)
            .at(reason.place)
            .help(help),
    )
}
