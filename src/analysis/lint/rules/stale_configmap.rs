use crate::analysis::evaluation::Evaluation;
use crate::analysis::lint::{Need, Rule, RuleContext};
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::model::ranking;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;

pub static RULE: Rule = Rule {
    name: "stale-configmap",
    severity: Severity::Note,
    summary: "a ConfigMap that ranks groups otherwise than their manifests do",
    about: "Someone changed a priority, and nobody rendered. Only the order counts, not the numbers. For the \
        `output` of a project file it is a warning.",
    needs: Some(Need::Groups),
    check: |case: &RuleContext| Vec::from_iter(of(case)),
};

pub fn of(case: &RuleContext) -> Option<Diagnostic> {
    let (cluster, subject) = (case.cluster, case.config);
    let configmap = subject.configmap?;
    if subject.origin != Origin::Input || !subject.payload.is_whole() {
        return None;
    }
    if !cluster.manifests_set_priorities() || case.may_lack_groups {
        return None;
    }
    let desired = PriorityConfig::rendered(cluster).ok()?;
    let desired = Evaluation::with_groups(cluster, desired, case.ranking.groups.clone()).ok()?;
    let is_in_manifests = |index: &usize| case.ranking.groups[*index].group.is_some();
    let places = |ranked: &Ranking| {
        ranking::places(
            (0..ranked.groups.len())
                .filter(is_in_manifests)
                .map(|index| ranked.rank(index)),
        )
    };
    if places(desired.loaded_ranking()) == places(case.ranking) {
        return None;
    }
    let source = &configmap.place.source;
    let is_output = cluster
        .output
        .as_deref()
        .is_some_and(|output| source.path() == Some(output));
    let command = if is_output {
        "-A".to_owned()
    } else {
        format!("PATH... -o {}", prose::shell_word(&source.name))
    };
    let message = format!(
        "{} ranks the groups otherwise than their manifests do",
        subject.label
    );
    let diagnostic = Diagnostic::new(
        if is_output {
            Severity::Warning
        } else {
            Severity::Note
        },
        message,
    );
    Some(diagnostic.at(configmap.place.clone()).help(format!(
        "if the manifests are right, run `kops-priority render {command}`"
    )))
}
