use crate::analysis::lint::{CheckMode, Need, Rule, RuleContext};
use crate::analysis::priority_config::Origin;
use crate::model::autoscaler::{Chain, Layer, WhyUnused};
use crate::model::configmap::Form;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::source::Located;

pub static RULE: Rule = Rule {
    name: "expander-not-priority",
    severity: Severity::Warning,
    summary: "priorities for an autoscaler that is off or uses another expander",
    about: "The priorities decide only if `priority` is the first expander. The rule goes by [the autoscaler's \
        settings](settings.md): a Deployment, Helm values, a kops Cluster or a HostedCluster. It is a note where no \
        priority is set anywhere, and for a values file that holds nothing but the priorities.",
    needs: Some(Need::Settings),
    check,
};

const HELM_HELP: &str =
    "set extraArgs.expander to priority, or to a chain such as priority,least-waste";

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let (of_chart, of_autoscaler) = (in_values(case), in_settings(case));
    let of_autoscaler = of_autoscaler.filter(|first| {
        of_chart
            .as_ref()
            .is_none_or(|other| other.place != first.place)
    });
    of_chart.into_iter().chain(of_autoscaler).collect()
}

pub fn in_values(case: &RuleContext) -> Option<Diagnostic> {
    let configmap = case.config.configmap?;
    let Form::HelmValues(chart) = &configmap.form else {
        return None;
    };
    let diagnostic = match &chart.writes {
        Some(Located { value: true, .. }) => {
            let note = Diagnostic::note("this release makes no Deployment, as its values name no groups to scale");
            return Some(
                note.at(chart.lacks_groups.clone()?).help("set autoDiscovery.clusterName, or autoscalingGroups"),
            );
        }
        Some(Located { place, .. }) => Diagnostic::warning(
            "the chart will not write the ConfigMap: extraArgs.expander does not include `priority`",
        )
        .at(place.clone()),
        None => Diagnostic::note(
            "the chart writes the ConfigMap only if other values put `priority` into extraArgs.expander",
        )
        .at(configmap.place.clone()),
    };
    let is_unset = case
        .config
        .autoscaler
        .chain
        .as_ref()
        .is_some_and(|chain| chain.value == Chain::Default);
    let or_list = if is_unset {
        "; if another values file does, check that one release lists both"
    } else {
        ""
    };
    Some(diagnostic.help(format!("{HELM_HELP}{or_list}")))
}

fn in_settings(case: &RuleContext) -> Option<Diagnostic> {
    // With the addon off, a file that is not judged may hold the autoscaler.
    let autoscaler = case.config.autoscaler;
    let has_gap = case
        .cluster
        .unchecked_files
        .iter()
        .any(|gap| gap.scope == Scope::Configuration);
    let reason = if has_gap {
        autoscaler.why_surely_unused()
    } else {
        autoscaler.why_unused()
    }?;
    let help = match (&reason.value, reason.layer) {
        (WhyUnused::Invalid(_), _) => return None,
        (WhyUnused::NoProvider(_), _) => {
            "size these groups by hand, or move them to a cloud that the autoscaler supports under kops"
        }
        (WhyUnused::Off, Layer::HostedCluster) => "remove this annotation",
        (WhyUnused::Off, Layer::Deployment | Layer::Running | Layer::Helm) => {
            "install it, with one replica at least"
        }
        (_, Layer::Cluster) => {
            "set `enabled: true` and `expander: priority` in spec.clusterAutoscaler; if you run the autoscaler \
             yourself, give its Deployment or Helm values too"
        }
        (_, Layer::HostedCluster) => "put `Priority` first in spec.autoscaling.expanders",
        (_, Layer::Helm) => HELM_HELP,
        _ => "pass --expander=priority, or a chain such as priority,least-waste",
    };
    let (cluster, is_alone) = (case.cluster, case.config.origin == Origin::Nothing);
    if is_alone && case.role == CheckMode::InEffect {
        return None;
    }
    // With another expander the chart writes no ConfigMap, so in its output the Deployment is all that shows it.
    let is_given = reason.layer == Layer::Deployment
        && reason
            .place
            .as_ref()
            .is_some_and(|place| !place.source.is_found());
    let is_all_there_is = cluster.manifests.is_none() && cluster.configmaps.is_empty();
    let has_priorities = if is_alone {
        cluster.manifests_set_priorities()
    } else {
        cluster.has_priorities()
    };
    let diagnostic =
        if case.role == CheckMode::Rendering || has_priorities || is_given || is_all_there_is {
            Diagnostic::warning(format!("the priorities will not be used: {reason}"))
        } else {
            Diagnostic::note(format!(
                "no priority is set, and none would decide: {reason}"
            ))
        };
    Some(diagnostic.at(reason.place).help(help))
}
