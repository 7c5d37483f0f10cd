//! Findings, and the order and number in which users see them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::rule::Rule;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::Diagnostic;
use crate::text::diagnostic_limit::BoundedDiagnostics;

/// One mistake that a rule reports.
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub diagnostic: Diagnostic,
    /// The cluster's name, or `None` if the finding is not about one particular cluster.
    pub cluster: Option<String>,
    /// The other clusters that have this finding, because they share the file.
    pub other_clusters: Vec<Option<String>>,
    /// The key of the cluster's entry in the project file, which may allow the rule.
    pub project_entry: Option<String>,
}

impl Finding {
    /// Returns every cluster that has this finding. `None` stands for the files of no cluster.
    pub(crate) fn clusters(&self) -> BTreeSet<Option<&str>> {
        let all = self.other_clusters.iter().chain([&self.cluster]);
        all.map(Option::as_deref).collect()
    }
}

impl Rule {
    /// Attributes a diagnostic to this rule and to `cluster`.
    pub fn finding(&'static self, diagnostic: Diagnostic, cluster: &Cluster) -> Finding {
        Finding {
            rule: self,
            diagnostic,
            cluster: cluster.name.clone(),
            other_clusters: Vec::new(),
            project_entry: cluster.project_entry.clone(),
        }
    }

    /// Attributes each diagnostic to this rule and to `cluster`.
    pub(super) fn findings(
        &'static self,
        diagnostics: Vec<Diagnostic>,
        cluster: &Cluster,
    ) -> Vec<Finding> {
        diagnostics
            .into_iter()
            .map(|diagnostic| self.finding(diagnostic, cluster))
            .collect()
    }
}

/// Sorts findings by file and position, the most severe first, and removes duplicates.
pub(crate) fn sort(findings: &mut Vec<Finding>) {
    findings.sort_by(|left, right| sort_key(left).cmp(&sort_key(right)));
    findings.dedup_by(merge_if_duplicate);
}

fn sort_key(finding: &Finding) -> impl Ord {
    let diagnostic = &finding.diagnostic;
    (
        &diagnostic.place,
        Reverse(diagnostic.severity),
        finding.rule.name,
        &diagnostic.message,
    )
}

/// Returns whether `next` repeats `kept`. Clusters that share a file each report its mistakes, and
/// the merged finding keeps all their names.
fn merge_if_duplicate(next: &mut Finding, kept: &mut Finding) -> bool {
    if next.rule.name != kept.rule.name || next.diagnostic != kept.diagnostic {
        return false;
    }
    kept.other_clusters.push(next.cluster.take());
    kept.other_clusters.append(&mut next.other_clusters);
    true
}

/// Sorts findings like [`sort`], and keeps only as many for each rule and file as a person would
/// read. One more finding says how many were left out.
pub(crate) fn sort_and_truncate(mut findings: Vec<Finding>) -> Vec<Finding> {
    sort(&mut findings);

    let mut quotas: BTreeMap<&str, Quota> = BTreeMap::new();
    findings.retain(|finding| {
        let quota = quotas.entry(finding.rule.name).or_insert_with(|| Quota {
            rule: finding.rule,
            counter: BoundedDiagnostics::default(),
        });
        quota.counter.admit(&finding.diagnostic)
    });

    for quota in quotas.into_values() {
        for diagnostic in quota.counter.into_summaries() {
            findings.push(Finding {
                rule: quota.rule,
                diagnostic,
                cluster: None,
                other_clusters: Vec::new(),
                project_entry: None,
            });
        }
    }
    sort(&mut findings);
    findings
}

/// Counts the findings of one rule in each file.
struct Quota {
    rule: &'static Rule,
    counter: BoundedDiagnostics,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::lint::rule::AppliesTo;
    use crate::text::diagnostic::Severity;

    static RULE: Rule = Rule {
        name: "example",
        severity: Severity::Warning,
        summary: "",
        description: "",
        needs: None,
        applies_to: AppliesTo::AnyCopy,
        check: |_| Vec::new(),
    };

    fn finding(diagnostic: Diagnostic, cluster: &str) -> Finding {
        Finding {
            rule: &RULE,
            diagnostic,
            cluster: Some(cluster.to_owned()),
            other_clusters: Vec::new(),
            project_entry: None,
        }
    }

    #[test]
    fn a_merged_finding_keeps_every_cluster() {
        let mut findings = vec![
            finding(Diagnostic::note("only in prod"), "prod"),
            finding(Diagnostic::error("in both"), "prod"),
            finding(Diagnostic::note("only in prod"), "prod"),
            finding(Diagnostic::error("in both"), "staging"),
        ];
        sort(&mut findings);
        let sorted: Vec<_> = findings
            .iter()
            .map(|finding| {
                (
                    &*finding.diagnostic.message,
                    Vec::from_iter(finding.clusters()),
                )
            })
            .collect();
        assert_eq!(
            sorted,
            [
                ("in both", vec![Some("prod"), Some("staging")]),
                ("only in prod", vec![Some("prod")])
            ]
        );
    }
}
