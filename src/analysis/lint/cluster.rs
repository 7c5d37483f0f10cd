//! Every rule on every copy of one cluster.

use std::collections::BTreeSet;

use super::{Case, Finding, Need, RULES, Role, ignored_priority, invalid_expander, misread_input, no_patterns};
use crate::model::cluster::{Cluster, Subject};
use crate::model::fleet::{Fleet, Scaler};
use crate::text::diagnostic::{Diagnostic, Result};

#[derive(Default)]
pub struct Checked {
    pub findings: Vec<Finding>,
    /// The copy that is taken for what the cluster gets.
    pub judged: Option<String>,
    pub also_checked: Vec<String>,
    /// The rules that could not run.
    pub skipped: BTreeSet<(Need, &'static str)>,
    /// What had to be assumed.
    pub notes: Vec<Diagnostic>,
}

impl Checked {
    pub fn is_idle(&self) -> bool {
        self.judged.is_none() && self.also_checked.is_empty()
    }
}

pub fn check(cluster: &Cluster) -> Result<Checked> {
    // With a group missing, the rules would raise alarms about the rest.
    let groups = if cluster.lacks_manifests() { Vec::new() } else { cluster.groups()? };
    let mut checked = Checked { findings: misread_input::findings(cluster), ..Checked::default() };
    let mut run = |subject: &Subject, role: Role| -> Result<String> {
        let case = Case::new(cluster, subject, &groups, role)?;
        checked.findings.extend(case.findings(RULES));
        checked.skipped.extend(RULES.iter().filter_map(|rule| Some((case.lacks(rule)?, rule.name))));
        Ok(subject.label.clone())
    };

    let judged = cluster.in_effect()?;
    let label = judged.as_ref().map(|subject| run(subject, Role::InEffect)).transpose()?;
    let own = judged.as_ref().and_then(|subject| subject.configmap);
    let others = cluster.written.iter().filter(|other| !own.is_some_and(|own| std::ptr::eq(own, &other.configmap)));
    checked.also_checked = others.map(|other| run(&other.subject()?, Role::Other)).collect::<Result<_>>()?;
    checked.also_checked.dedup();
    checked.notes.extend(judged.as_ref().and_then(|subject| cluster.note_on_choice(subject)));
    checked.notes.extend(cluster.autoscaler.note_on_age());
    checked.judged = label;
    if judged.is_none() {
        without_payload(cluster, &mut checked);
    }
    Ok(checked)
}

fn without_payload(cluster: &Cluster, checked: &mut Checked) {
    // Groups that are all Karpenter's or turned off make no payload, but may still ask for a priority.
    let has_nodes =
        |fleet: &&Fleet| fleet.groups.iter().any(|group| group.scaler != Scaler::NotNodes || group.priority.is_some());
    if let Some(fleet) = cluster.fleet.as_ref().filter(has_nodes) {
        let lost = ignored_priority::in_manifests(fleet, ignored_priority::Pools::Unweighted);
        checked.findings.extend(lost.into_iter().map(|diagnostic| ignored_priority::RULE.finding(diagnostic, cluster)));
        checked.judged = Some(format!("the manifests of {}, where the autoscaler manages no group", fleet.name));
    } else if checked.is_idle() && cluster.gaps.is_empty() {
        let found = [
            (&invalid_expander::RULE, invalid_expander::of(&cluster.autoscaler)),
            (&no_patterns::RULE, no_patterns::without_configmap(&cluster.autoscaler)),
        ];
        for (rule, diagnostic) in found {
            checked.judged =
                diagnostic.as_ref().map(|_| "the autoscaler's settings".to_owned()).or(checked.judged.take());
            checked.findings.extend(diagnostic.map(|diagnostic| rule.finding(diagnostic, cluster)));
        }
    }
}
