//! Detects a ConfigMap that the user applies although kops writes the same one.
//!
//! kops force-applies its own version whenever the autoscaler addon changes. The user's priorities
//! work until then, and disappear with some later cluster update.

use crate::analysis::lint::context::{CheckMode, RuleContext};
use crate::analysis::lint::rule::{AppliesTo, Rule};
use crate::analysis::priority_config::Origin;
use crate::text::diagnostic::{Diagnostic, Severity};

pub(crate) static RULE: Rule = Rule {
    name: "two-owners",
    severity: Severity::Warning,
    summary: "a ConfigMap that kops writes too",
    description: "Unless `createPriorityExpanderConfig` is false, kops applies its own ConfigMap with \
        force whenever the addon changes, and yours is gone. See [moving over from \
        kops](migrating.md).",
    needs: None,
    applies_to: AppliesTo::AnyCopy,
    check,
};

fn check(context: &RuleContext) -> Vec<Diagnostic> {
    let Some(manifests) = &context.cluster.manifests else {
        return Vec::new();
    };
    let Some(kops_setting) = manifests.kops_writes_configmap() else {
        return Vec::new();
    };
    let Some(label) = user_copy_label(context) else {
        return Vec::new();
    };
    let message = format!("kops writes the ConfigMap too, and will overwrite {label}");
    let warning = Diagnostic::warning(message)
        .at(kops_setting.clone())
        .help("set createPriorityExpanderConfig: false in spec.clusterAutoscaler");
    vec![warning]
}

/// Names the copy that is being checked, if it is one that the user applies.
fn user_copy_label<'a>(context: &RuleContext<'a>) -> Option<&'a str> {
    if context.mode == CheckMode::Rendering {
        Some("this rendering")
    } else if context.config.origin == Origin::Input {
        Some(&context.config.label)
    } else {
        None
    }
}
