//! Detects priorities that are not where the autoscaler looks for them.
//!
//! The autoscaler reads one key of one ConfigMap with a fixed name, in its own namespace. A
//! ConfigMap with any other name, namespace or key applies cleanly and is never read.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::flaws;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::autoscaler::Autoscaler;
use crate::model::configmap::{ConfigMap, KEY, NAME};
use crate::model::priorities::FlawKind;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "wrong-location",
    severity: Severity::Error,
    summary: "a name, namespace or data key that the autoscaler won't look at",
    description: "The autoscaler reads the key `priorities` of `cluster-autoscaler-priority-expander` in \
        its own namespace, and nothing else. A kustomize hash or a Helm release prefix hides the \
        ConfigMap. With `--live` or `--fetch`, a cluster that has no such ConfigMap gets this \
        finding too.",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let mut diagnostics = flaws::diagnose(context, |flaw| describe_flaw(context, flaw));
    if let Some(configmap) = context.config.configmap {
        diagnostics.extend(check_name(configmap));
        diagnostics.extend(check_namespace(configmap, context.config.autoscaler));
    }
    diagnostics
}

fn describe_flaw(context: &RuleContext, flaw: &FlawKind) -> Option<Diagnostic> {
    let error = match flaw {
        FlawKind::NoConfigMap => describe_missing_configmap(context.config.autoscaler),
        FlawKind::NoKey { found: Some(key) } => {
            let cause = format!("it reads the key `{KEY}`, not {}", quote(key));
            flaws::rejection(context, &cause).help(format!("rename it to {KEY}"))
        }
        FlawKind::NoKey { found: None } => {
            let cause = format!("it has no key `{KEY}`");
            flaws::rejection(context, &cause).help(format!("put the payload under data.{KEY}"))
        }
        _ => return None,
    };
    Some(error)
}

fn describe_missing_configmap(autoscaler: &Autoscaler) -> Diagnostic {
    let namespace = autoscaler.namespace();
    let effect = if autoscaler.version().stops_without_payload() {
        "scales up nothing at all"
    } else {
        "has no priorities"
    };
    let message = format!("there is no ConfigMap {namespace}/{NAME}, so the autoscaler {effect}");
    Diagnostic::error(message).help("apply it, or pass the autoscaler's --namespace")
}

fn check_name(configmap: &ConfigMap) -> Option<Diagnostic> {
    let metadata = configmap.metadata()?;
    if metadata.name.value != NAME {
        let name = quote(&metadata.name.value);
        let message = format!("the autoscaler will never see a ConfigMap named {name}");
        let help = format!("name it {NAME}; in kustomize, set disableNameSuffixHash");
        let error = Diagnostic::error(message).at(metadata.name.place.clone());
        return Some(error.help(help));
    }

    // The name is right as written, but a kustomize generator may still append a hash to it.
    let generator = metadata.hash_suffix.clone()?;
    let message =
        "the autoscaler will never see this ConfigMap: the generator adds a hash to its name";
    let error = Diagnostic::error(message).at(generator);
    Some(error.help("add `options: {disableNameSuffixHash: true}` to this entry"))
}

fn check_namespace(configmap: &ConfigMap, autoscaler: &Autoscaler) -> Option<Diagnostic> {
    let expected = autoscaler.namespace();
    let actual = configmap.namespace()?;
    if actual.value == expected {
        return None;
    }
    let message = format!(
        "the autoscaler looks in the namespace {expected}, so it will never see a ConfigMap in {}",
        quote(actual.value.as_str())
    );
    let help = format!(
        "move it to {expected}; if the autoscaler runs here, pass --namespace {}",
        actual.value
    );
    let error = Diagnostic::error(message).at(actual.place.clone());
    Some(error.with_subject("namespace").help(help))
}
