//! Runs rules on one copy of the priorities.

use std::collections::HashSet;

use super::context::{CheckMode, RuleContext};
use super::finding::{Finding, sort, sort_and_truncate};
use super::kops_versions;
use super::rule::{Need, Rule};
use super::rules::{LOADING, expander_not_priority, group_not_registered, spot_min_size};
use super::suppressions::Suppressions;
use crate::analysis::evaluation::Evaluation;
use crate::model::cluster::Cluster;
use crate::model::kops_version::KopsRange;
use crate::model::ranking::Ranking;
use crate::text::diagnostic::{Diagnostic, Severity};

/// The result of [`run`].
pub(crate) struct RunResult {
    /// The findings that are not allowed, sorted.
    pub findings: Vec<Finding>,
    /// Warnings about allow comments that name an unknown rule.
    pub warnings: Vec<Diagnostic>,
}

/// Runs `rules` on one copy of the priorities.
pub(crate) fn run(
    evaluation: &Evaluation,
    rules: &[&'static Rule],
    mode: CheckMode,
    suppressions: &Suppressions,
) -> RunResult {
    let context = RuleContext::new(evaluation, mode);
    let mut findings = collect_findings(&context, rules);
    let warnings = suppressions.apply(&mut findings);
    sort(&mut findings);
    RunResult { findings, warnings }
}

/// Returns the sorted errors that keep the autoscaler from loading a payload, or nothing if it
/// loads. They cannot be suppressed, since allowing a rule does not make the payload load.
pub(crate) fn load_errors(evaluation: &Evaluation) -> Vec<Finding> {
    if evaluation.config.payload.loads() {
        return Vec::new();
    }
    let context = RuleContext::new(evaluation, CheckMode::OtherCopy);
    let mut errors = collect_findings(&context, LOADING);
    errors.retain(|finding| finding.diagnostic.severity == Severity::Error);
    sort_and_truncate(errors)
}

/// Returns the ids of the groups that `spot-min-size` reports and for which the user has not
/// allowed it. `simulate` assumes that these groups can block the fallback.
pub(crate) fn groups_with_spot_min_size(
    evaluation: &Evaluation,
    suppressions: &Suppressions,
) -> HashSet<String> {
    let diagnostics =
        spot_min_size::check_groups(evaluation.config.autoscaler, evaluation.groups());
    let mut findings = spot_min_size::RULE.findings(diagnostics, evaluation.cluster);
    suppressions.apply(&mut findings);
    findings
        .into_iter()
        .flat_map(|finding| finding.diagnostic.subjects)
        .collect()
}

/// Counts a group as registered, whatever the autoscaler's flags say, if the user has allowed
/// `group-not-registered` for it. Returns warnings about allow comments.
pub(crate) fn assume_allowed_groups_are_registered(
    cluster: &mut Cluster,
    suppressions: &Suppressions,
) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    let of_configmaps = cluster.configmaps.iter().map(|input| &input.autoscaler);
    for autoscaler in of_configmaps.chain([&cluster.autoscaler]) {
        // An error comes up again when the priorities are evaluated, and is reported there.
        if autoscaler.selection().is_some()
            && let Ok(groups) = cluster.node_groups_for(autoscaler)
        {
            diagnostics.extend(group_not_registered::check_groups(autoscaler, &groups));
        }
    }
    let mut findings = group_not_registered::RULE.findings(diagnostics, cluster);
    let reported = subjects(&findings);
    let warnings = suppressions.apply(&mut findings);
    cluster
        .assumed_registered
        .extend(&reported - &subjects(&findings));
    warnings
}

fn subjects(findings: &[Finding]) -> HashSet<String> {
    findings
        .iter()
        .flat_map(|finding| finding.diagnostic.subjects.clone())
        .collect()
}

/// Runs each rule that applies and has what it needs. The result is neither suppressed nor sorted.
/// If the version of kops is not known, a finding that depends on it is a note.
pub(super) fn collect_findings(context: &RuleContext, rules: &[&'static Rule]) -> Vec<Finding> {
    let findings = run_each(context, rules);
    if let Some(range) = context.cluster.guessed_kops_range()
        && !context.ranking.groups.is_empty()
        && let Some(ranking) = ranking_with_kops(context, range.other())
    {
        let other_findings = run_each(&context.with_ranking(&ranking), rules);
        return kops_versions::combine(range, &findings, &other_findings);
    }
    findings
}

/// Both ranges have the same ids, so the limits that the context's ranking passed hold here too.
fn ranking_with_kops<'a>(context: &RuleContext<'a>, range: KopsRange) -> Option<Ranking<'a>> {
    let groups = context
        .cluster
        .node_groups_made_by(range, context.config.autoscaler)
        .ok()?;
    Ranking::new(&context.config.payload.priorities, groups).ok()
}

fn run_each(context: &RuleContext, rules: &[&'static Rule]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for &rule in rules {
        if rule.applies_to.includes(context) && unmet_need(context, rule).is_none() {
            let diagnostics = (rule.check)(context);
            findings.extend(rule.findings(diagnostics, context.cluster));
        }
    }
    findings
}

/// Returns what the user would have to supply for `rule` to run, if anything is missing.
pub(super) fn unmet_need(context: &RuleContext, rule: &Rule) -> Option<Need> {
    let need = rule.needs?;
    if is_met(context, need) {
        return None;
    }
    // A market is a property of a group, so the groups are the first thing to ask for.
    if need == Need::Markets && !is_met(context, Need::Groups) {
        return Some(Need::Groups);
    }
    Some(need)
}

fn is_met(context: &RuleContext, need: Need) -> bool {
    let groups = &context.ranking.groups;
    match need {
        Need::Groups => !groups.is_empty(),
        Need::Markets => context.knows_markets(),
        // Helm values can be worth a finding even if they leave the expanders unknown.
        Need::Settings => {
            context.config.autoscaler.expander_chain.is_some()
                || expander_not_priority::check_helm_values(context).is_some()
        }
        // The flags that select groups stand in for the status.
        Need::Status => {
            groups.iter().any(|group| group.state.is_some())
                || context.config.autoscaler.selection().is_some()
        }
    }
}
