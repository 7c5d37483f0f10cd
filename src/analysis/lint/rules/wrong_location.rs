use crate::analysis::lint::{Rule, RuleContext};
use crate::model::configmap::{KEY, NAME};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub static RULE: Rule = Rule {
    name: "wrong-location",
    severity: Severity::Error,
    summary: "a name, namespace or data key that the autoscaler won't look at",
    about: "The autoscaler reads the key `priorities` of `cluster-autoscaler-priority-expander` in its own namespace, \
        and nothing else. A kustomize hash or a Helm release prefix hides the ConfigMap. With `--live` or `--fetch`, \
        a cluster that has no such ConfigMap gets this finding too.",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let namespace = case.config.autoscaler.namespace();
    let effect = if case.config.autoscaler.version().stops_without_payload() {
        "scales up nothing at all"
    } else {
        "has no priorities"
    };
    let mut found = case.flaws(|flaw| match flaw {
        FlawKind::NoConfigMap => Some(
            Diagnostic::error(format!(
                "there is no ConfigMap {namespace}/{NAME}, so the autoscaler {effect}"
            ))
            .help("apply it, or pass the autoscaler's --namespace"),
        ),
        FlawKind::NoKey { found: Some(key) } => Some(
            case.voids(&format!("it reads the key `{KEY}`, not {}", quote(key)))
                .help(format!("rename it to {KEY}")),
        ),
        FlawKind::NoKey { found: None } => Some(
            case.voids(&format!("it has no key `{KEY}`"))
                .help(format!("put the payload under data.{KEY}")),
        ),
        _ => None,
    });

    let Some(configmap) = case.config.configmap else {
        return found;
    };
    found.extend(configmap.metadata().and_then(|metadata| {
        match &metadata.hashed {
            _ if metadata.name.value != NAME => Some(
                Diagnostic::error(format!(
                    "the autoscaler will never see a ConfigMap named {}",
                    quote(&metadata.name.value)
                ))
                .at(metadata.name.place.clone())
                .help(format!("name it {NAME}; in kustomize, set disableNameSuffixHash")),
            ),
            hashed => hashed.clone().map(|place| {
                Diagnostic::error("the autoscaler will never see this ConfigMap: the generator adds a hash to its name")
                    .at(place)
                    .help("add `options: {disableNameSuffixHash: true}` to this entry")
            }),
        }
    }));
    found.extend(configmap.namespace().filter(|actual| actual.value != namespace).map(|actual| {
        Diagnostic::error(format!(
            "the autoscaler looks in the namespace {namespace}, so it will never see a ConfigMap in {}",
            quote(&actual.value)
        ))
        .at(actual.place.clone())
        .about("namespace")
        .help(format!("move it to {namespace}; if the autoscaler runs here, pass --namespace {}", actual.value))
    }));
    found
}
