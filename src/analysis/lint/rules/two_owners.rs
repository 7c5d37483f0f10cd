use crate::analysis::lint::{CheckMode, Rule, RuleContext};
use crate::analysis::priority_config::Origin;
use crate::text::diagnostic::{Diagnostic, Severity};

pub static RULE: Rule = Rule {
    name: "two-owners",
    severity: Severity::Warning,
    summary: "a ConfigMap that kops writes too",
    about: "Unless `createPriorityExpanderConfig` is false, kops applies its own ConfigMap with force whenever the \
        addon changes, and yours is gone. See [moving over from kops](migrating.md).",
    needs: None,
    check,
};

fn check(case: &RuleContext) -> Vec<Diagnostic> {
    let kops_writes = case
        .cluster
        .manifests
        .as_ref()
        .and_then(|fleet| fleet.kops_writes().cloned());
    let rival = match case.config.origin {
        _ if case.role == CheckMode::Rendering => "this rendering",
        Origin::Input => &case.config.label,
        _ => return Vec::new(),
    };
    let finding = |place| {
        Diagnostic::warning(format!(
            "kops writes the ConfigMap too, and will overwrite {rival}"
        ))
        .at(place)
        .help("set createPriorityExpanderConfig: false in spec.clusterAutoscaler")
    };
    kops_writes.map(finding).into_iter().collect()
}
