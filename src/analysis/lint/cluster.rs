//! Every rule on every copy of one cluster.

use std::collections::{BTreeSet, HashSet};

use super::rules::{ignored_priority, misread_input};
use super::{CheckMode, Finding, Need, RULES, RuleContext, Suppressions};
use crate::analysis::evaluation::Evaluation;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::formats::manifests::{edits, kops};
use crate::model::cluster::Cluster;
use crate::model::manifests::Scaler;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::source::Located;
use crate::text::yaml::is_typo;

#[derive(Default)]
pub struct CheckResult {
    pub findings: Vec<Finding>,
    /// The copy that is taken for what the cluster gets.
    pub judged: Option<String>,
    pub also_checked: Vec<String>,
    /// The rules that could not run.
    pub skipped: BTreeSet<(Need, &'static str)>,
    /// The name of each file that is not judged, and why.
    pub unjudged: BTreeSet<(String, String)>,
    /// What had to be assumed.
    pub notes: Vec<Diagnostic>,
}

impl CheckResult {
    pub fn is_idle(&self) -> bool {
        self.judged.is_none() && self.also_checked.is_empty()
    }
}

pub fn check(cluster: &Cluster, suppressions: &Suppressions) -> Result<CheckResult> {
    // With a group missing, the rules would raise alarms about the rest.
    let groups = if cluster.has_broken_manifest() {
        Vec::new()
    } else {
        cluster.node_groups()?
    };
    let mut checked = CheckResult {
        findings: misread_input::findings(cluster),
        ..CheckResult::default()
    };
    checked.unjudged = cluster
        .unchecked_files
        .iter()
        .map(|gap| (gap.source.name.clone(), gap.diagnostic.message.clone()))
        .collect();
    let of_manifests = cluster
        .unchecked_files
        .iter()
        .filter(|gap| gap.scope == Scope::Manifests);
    let mut unread: Vec<Finding> = of_manifests
        .map(|gap| misread_input::RULE.finding(gap.diagnostic.clone(), cluster))
        .collect();
    checked.notes = suppressions.apply(&mut unread);
    let mut run = |subject: &PriorityConfig, role: CheckMode| -> Result<Option<String>> {
        let groups = if subject.origin == Origin::Nothing {
            Vec::new()
        } else {
            groups.clone()
        };
        let evaluation = Evaluation::with_groups(cluster, subject.clone(), groups)?;
        let case = RuleContext {
            may_lack_groups: !unread.is_empty(),
            ..RuleContext::new(&evaluation, role)
        };
        checked.findings.extend(case.findings(RULES));
        checked.skipped.extend(
            RULES
                .iter()
                .filter_map(|rule| Some((case.lacks(rule)?, rule.name))),
        );
        let template = subject
            .payload
            .placeholder()
            .and_then(|flaw| flaw.place.as_ref());
        checked.unjudged.extend(template.map(|place| {
            (
                place.source.name.clone(),
                "this is an unrendered template".to_owned(),
            )
        }));
        Ok((template.is_none() || !case.ranking.matches.is_empty()).then(|| subject.label.clone()))
    };
    let judged = PriorityConfig::in_effect(cluster)?.or_else(|| without_payload(cluster));
    let label = judged
        .as_ref()
        .map(|subject| run(subject, CheckMode::InEffect))
        .transpose()?
        .flatten();
    let in_effect = judged.as_ref().and_then(|subject| subject.configmap);
    let others = cluster.configmaps.iter().filter(|other| {
        !in_effect.is_some_and(|judged_copy| std::ptr::eq(judged_copy, &other.configmap))
    });
    let mut labels: Vec<Option<String>> = others
        .map(|other| run(&PriorityConfig::of_input(other)?, CheckMode::Other))
        .collect::<Result<_>>()?;
    // The first is the cluster's own, unless a ConfigMap has brought one.
    let autoscalers_without_configmap =
        cluster
            .autoscalers_without_configmap
            .iter()
            .skip(usize::from(
                judged.is_some() && cluster.configmaps.is_empty(),
            ));
    for Located { value, place } in autoscalers_without_configmap
        .filter(|settings| settings.value.chain.is_some() && cluster.live.is_none())
    {
        labels.push(run(
            &PriorityConfig::without_payload(
                format!("the autoscaler's settings in {}", place.source.name),
                value,
            ),
            CheckMode::Other,
        )?);
    }
    let mut seen: HashSet<String> = label.iter().cloned().collect();
    checked.also_checked = labels
        .into_iter()
        .flatten()
        .filter(|label| seen.insert(label.clone()))
        .collect();
    checked.notes.extend(
        judged
            .as_ref()
            .and_then(|subject| subject.note_on_choice(cluster)),
    );
    checked.notes.extend(cluster.autoscaler.note_on_age());
    checked.judged = label;
    edits::withhold_shared(
        checked
            .findings
            .iter_mut()
            .map(|finding| &mut finding.diagnostic)
            .collect(),
    );
    withhold_autoscale_fixes(cluster, &mut checked.findings);
    checked
        .notes
        .extend(suppressions.apply(&mut checked.findings));
    super::sort(&mut checked.findings);
    Ok(checked)
}

/// Removes the fix that adds `autoscale: true` where a misspelled key may mean that the group should not have it.
fn withhold_autoscale_fixes(cluster: &Cluster, findings: &mut [Finding]) {
    let mut is_cluster_in_doubt = false;
    let mut groups_in_doubt = HashSet::new();
    for notice in &cluster.notices {
        match notice.subjects.as_slice() {
            [key] if is_typo(kops::CREATE, key) || is_typo(kops::CUSTOM, key) => {
                is_cluster_in_doubt = true
            }
            [key, group] if kops::SCALER_FIELDS.iter().any(|name| is_typo(name, key)) => {
                groups_in_doubt.insert(group);
            }
            _ => {}
        }
    }
    for Finding {
        rule, diagnostic, ..
    } in findings
    {
        // The rule's other fix renames a misspelled priority.
        if rule.name != ignored_priority::RULE.name || diagnostic.kind == Kind::LostPriority {
            continue;
        }
        if is_cluster_in_doubt
            || diagnostic
                .subjects
                .iter()
                .any(|group| groups_in_doubt.contains(group))
        {
            diagnostic.fix.clear();
        }
    }
}

/// Groups that are all Karpenter's or turned off make no payload, but may still ask for a priority.
fn without_payload(cluster: &Cluster) -> Option<PriorityConfig<'_>> {
    let fleet = cluster.manifests.as_ref()?;
    let has_nodes = fleet
        .groups
        .iter()
        .any(|group| group.scaler != Scaler::NotNodes || group.priority.is_some());
    let label = format!(
        "the manifests of {}, where the autoscaler manages no group",
        fleet.name
    );
    has_nodes.then(|| PriorityConfig::without_payload(label, &cluster.autoscaler))
}
