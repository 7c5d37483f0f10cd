//! Detects a group for which the autoscaler cannot build a *template*, the model of a new node on
//! which it tries pending pods.

use crate::analysis::lint::context::RuleContext;
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::model::manifests::{Group, Scaler};
use crate::model::version::Version;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose::quote;

pub(crate) static RULE: Rule = Rule {
    name: "no-template",
    severity: Severity::Error,
    summary: "a group for which the autoscaler can build no node template",
    description: "kops's addon passes `--nodes` for a Karpenter group too, unless the group has \
        `autoscale: false`. The group has no Auto Scaling group, so the autoscaler cannot build a \
        node template for it. Nor can it for an empty group whose `instanceRequirements` no \
        machine type meets. Up to 1.34 that stops every scale-up. From 1.35 only that group is \
        skipped, and the finding is a note. If the version could be either, it is a warning.",
    needs: None,
    applies_to: AppliesTo::CopyInEffect,
    check,
};

const KARPENTER_REMEDY: &str = "set `autoscale: false` in this group, and update the cluster";
const REQUIREMENTS_REMEDY: &str =
    "widen the ranges; kops sends megabytes as MiB, so 16 GiB must be written as `16384M`";

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let autoscaler = context.config.autoscaler;
    let mut diagnostics = Vec::new();
    for group in context.cluster.groups_without_template(autoscaler) {
        let diagnostic = describe(group, autoscaler.version());
        diagnostics.push(diagnostic.at(group.place.clone()).with_subject(&group.name));
    }
    diagnostics
}

fn describe(group: &Group, version: Version) -> Diagnostic {
    let name = quote(&group.name);
    let (problem, remedy) = if group.scaler == Scaler::Karpenter {
        let problem = format!(
            "the Karpenter group {name} is registered with the autoscaler but has no Auto Scaling \
             group"
        );
        (problem, KARPENTER_REMEDY)
    } else {
        let problem = format!("no machine type meets the instanceRequirements of {name}");
        (problem, REQUIREMENTS_REMEDY)
    };
    match version.stops_without_template() {
        Some(true) => {
            Diagnostic::error(format!("{problem}, so {version} scales up no group at all"))
                .help(remedy)
        }
        Some(false) => Diagnostic::note(format!("{problem}, so {version} skips it")).help(remedy),
        None => Diagnostic::warning(format!("{problem}, which stops every scale-up up to 1.34"))
            .help(format!(
                "{remedy}; if the autoscaler is 1.35 or later, say so with --autoscaler-version"
            )),
    }
}
