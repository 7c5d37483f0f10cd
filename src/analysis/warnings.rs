//! What there is to say about a cluster beside the result. It goes to standard error.

use super::evaluation::Evaluation;
use super::lint;
use super::lint::rules::{ignored_priority, misread_input};
use super::lint::{Finding, Suppressions};
use super::priority_config::PriorityConfig;
use crate::model::cluster::Cluster;
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};

pub struct Warnings<'a> {
    pub suppressions: &'a Suppressions,
    /// Each with the name of its rule, if it has one.
    pub list: Vec<(Diagnostic, Option<&'static str>)>,
}

impl Extend<Diagnostic> for Warnings<'_> {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        self.list
            .extend(diagnostics.into_iter().map(|diagnostic| (diagnostic, None)));
    }
}

impl<'a> Warnings<'a> {
    pub fn new(suppressions: &'a Suppressions) -> Self {
        Self {
            suppressions,
            list: Vec::new(),
        }
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        self.extend([diagnostic]);
    }

    /// Findings that stop the command.
    pub fn errors(&mut self, findings: Vec<Finding>) {
        self.list.extend(
            findings
                .into_iter()
                .map(|finding| (finding.diagnostic, Some(finding.rule.name))),
        );
    }

    /// Findings that do not stop the command. Errors are shown as warnings.
    pub fn warnings(&mut self, mut findings: Vec<Finding>) {
        self.extend(self.suppressions.apply(&mut findings));
        for Finding {
            rule, diagnostic, ..
        } in lint::sort_and_truncate(findings)
        {
            self.list
                .push((diagnostic.at_most(Severity::Warning), Some(rule.name)));
        }
    }

    /// Says what is amiss in a cluster's files, and fails if one that could not be judged may change the answer.
    /// A ConfigMap or settings can only if the command `reads` them, and unless `misread-input` is allowed there.
    pub fn require_judged(&mut self, cluster: &Cluster, reads: Scope) -> Result<()> {
        let finding = |diagnostic: Diagnostic| misread_input::RULE.finding(diagnostic, cluster);
        let of = |topic: Scope| {
            cluster
                .unchecked_files
                .iter()
                .filter(move |gap| gap.scope == topic)
                .map(|gap| finding(gap.diagnostic.clone()))
        };
        let (mut stopping, mut others): (Vec<Finding>, Vec<Finding>) = (
            of(Scope::Manifests).collect(),
            of(Scope::Configuration).collect(),
        );
        self.extend(self.suppressions.apply(&mut others));
        if reads == Scope::Configuration {
            stopping.append(&mut others);
        }
        for skipped in &mut others {
            skipped
                .diagnostic
                .message
                .insert_str(0, "skipped this file: ");
        }
        self.warnings(cluster.misread().map(finding).chain(others).collect());

        let mut errors: Vec<Diagnostic> = lint::sort_and_truncate(stopping)
            .into_iter()
            .map(|finding| finding.diagnostic)
            .collect();
        let last = errors.pop();
        self.extend(errors);
        last.map_or(Ok(()), Err)
    }

    /// Fails if a priority is misspelled, misplaced or repeated, since we know that the result is not what was meant.
    pub fn require_readable_priorities(&mut self, cluster: &Cluster) -> Result<()> {
        let mut findings = Vec::new();
        for mut notice in cluster.notices_of(Kind::LostPriority) {
            let by_fix = if notice.fix.is_empty() {
                ""
            } else {
                " `kops-priority check --fix` corrects it."
            };
            let remedy = notice.help.take().unwrap_or_default();
            let stop = if remedy.ends_with('?') { "" } else { "." };
            let help = format!(
                "{remedy}{stop}{by_fix} To go on without this priority, pass --allow ignored-priority"
            );
            findings.push(ignored_priority::RULE.finding(notice.help(help), cluster));
        }
        self.stop_at(findings)
    }

    pub fn not_allowed(&mut self, mut findings: Vec<Finding>) -> Vec<Finding> {
        self.extend(self.suppressions.apply(&mut findings));
        findings
    }

    /// Shows the findings that are not allowed as errors, and fails if there is one.
    pub fn stop_at(&mut self, findings: Vec<Finding>) -> Result<()> {
        let mut findings = lint::sort_and_truncate(self.not_allowed(findings));
        if findings.is_empty() {
            return Ok(());
        }
        for finding in &mut findings {
            finding.diagnostic.severity = Severity::Error;
        }
        self.errors(findings);
        Err(Diagnostic::error(
            "stopped, because a group could lose its priority",
        ))
    }

    /// Stops unless a payload that we are to write or to compare with loads.
    pub fn insist_it_loads(&mut self, cluster: &Cluster, subject: &PriorityConfig) -> Result<()> {
        if subject.payload.loads() {
            return Ok(());
        }
        self.errors(load_errors(cluster, subject)?);
        Err(Diagnostic::error(format!(
            "{} would not load",
            subject.label
        )))
    }
}

pub fn run_rules(
    cluster: &Cluster,
    config: &PriorityConfig,
    groups: &[crate::model::node_group::NodeGroup],
    mode: lint::CheckMode,
    rules: &[&'static lint::Rule],
) -> Result<Vec<Finding>> {
    let evaluation = Evaluation::with_groups(cluster, config.clone(), groups.to_vec())?;
    Ok(lint::run(
        &evaluation,
        rules,
        mode,
        &Suppressions::new(&[], Default::default()),
    )
    .findings)
}

pub fn load_errors(cluster: &Cluster, config: &PriorityConfig) -> Result<Vec<Finding>> {
    Ok(lint::load_errors(&Evaluation::with_groups(
        cluster,
        config.clone(),
        Vec::new(),
    )?))
}
