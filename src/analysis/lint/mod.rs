//! The rules. Each is a file with its metadata and one pure function.

mod allow;
mod glob;

mod balanced_across_tiers;
mod duplicate_priority;
mod expander_not_priority;
mod ignored_priority;
mod invalid_pattern;
mod invalid_payload;
pub mod misread_input;
mod negative_priority;
mod no_patterns;
mod overmatching_pattern;
mod quoted_priority;
mod shadowed_tier;
mod slow_fallback;
mod surprising_scalar;
mod two_owners;
mod unmatched_group;
mod unmatched_pattern;
mod wrong_location;

use std::collections::BTreeMap;

pub use allow::Allowances;

use crate::model::cluster::{Cluster, Origin, Subject};
use crate::model::fleet::{Candidate, Fleet};
use crate::model::priorities::FlawKind;
use crate::model::ranking::Ranking;
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Result, Severity};

pub const RULES: &[&Rule] = &[
    &invalid_payload::RULE,
    &quoted_priority::RULE,
    &invalid_pattern::RULE,
    &wrong_location::RULE,
    &duplicate_priority::RULE,
    &no_patterns::RULE,
    &surprising_scalar::RULE,
    &unmatched_pattern::RULE,
    &unmatched_group::RULE,
    &overmatching_pattern::RULE,
    &shadowed_tier::RULE,
    &negative_priority::RULE,
    &ignored_priority::RULE,
    &expander_not_priority::RULE,
    &two_owners::RULE,
    &slow_fallback::RULE,
    &misread_input::RULE,
    &balanced_across_tiers::RULE,
];

/// The rules whose errors say why a payload does not load.
const LOADING: &[&Rule] =
    &[&invalid_payload::RULE, &quoted_priority::RULE, &invalid_pattern::RULE, &wrong_location::RULE];

/// The rules that say that an answer is not the one that the user is after. Every command runs them.
pub const ESSENTIAL: &[&Rule] = &[
    &wrong_location::RULE,
    &duplicate_priority::RULE,
    &ignored_priority::RULE,
    &expander_not_priority::RULE,
    &misread_input::RULE,
];

pub struct Rule {
    pub name: &'static str,
    /// Its findings' severity; a few cases are milder.
    pub severity: Severity,
    pub summary: &'static str,
    /// Its entry in `docs/rules.md`, as Markdown.
    pub about: &'static str,
    pub needs_groups: bool,
    check: fn(&Case) -> Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub diagnostic: Diagnostic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// What the cluster gets. Rules about the cluster as a whole run on this one only.
    InEffect,
    /// The same, about to be written by `render`.
    Rendering,
    /// One more copy.
    Other,
}

/// What a rule looks at.
pub struct Case<'a> {
    pub cluster: &'a Cluster,
    pub subject: &'a Subject<'a>,
    pub role: Role,
    pub ranking: Ranking<'a>,
}

impl<'a> Case<'a> {
    pub fn new(
        cluster: &'a Cluster,
        subject: &'a Subject<'a>,
        groups: &'a [Candidate<'a>],
        role: Role,
    ) -> Result<Self> {
        Ok(Self { cluster, subject, role, ranking: Ranking::new(&subject.payload.priorities, groups)? })
    }

    pub fn findings(&self, rules: &[&'static Rule]) -> Vec<Finding> {
        let can_run = |rule: &&&Rule| !rule.needs_groups || !self.ranking.groups.is_empty();
        rules
            .iter()
            .filter(can_run)
            .flat_map(|&rule| (rule.check)(self).into_iter().map(move |diagnostic| Finding { rule, diagnostic }))
            .collect()
    }

    /// The manifests, if the subject is what their cluster gets.
    fn governed_fleet(&self) -> Option<&'a Fleet> {
        self.cluster.fleet.as_ref().filter(|_| self.role != Role::Other)
    }

    /// The manifests, if the subject's patterns were made from their groups.
    fn generating_fleet(&self) -> Option<&'a Fleet> {
        let is_rendered = matches!(self.subject.origin, Origin::Kops | Origin::Ours);
        self.cluster.fleet.as_ref().filter(|fleet| is_rendered && fleet.autoscaler.custom.is_none())
    }

    /// A diagnostic at the place of each flaw that `describe` has words for.
    fn flaws(&self, describe: impl Fn(&FlawKind) -> Option<Diagnostic>) -> Vec<Diagnostic> {
        self.subject
            .payload
            .flaws
            .iter()
            .filter_map(|flaw| Some(describe(&flaw.kind)?.at(flaw.place.clone())))
            .collect()
    }

    /// An error that voids the payload.
    fn voids(&self, cause: &str) -> Diagnostic {
        Diagnostic::error(format!("{} will ignore this whole ConfigMap: {cause}", self.cluster.version))
    }

    /// `help`, unless it is about quoting and kops takes the quotes away again.
    fn quoting_help(&self, help: impl Into<String>) -> String {
        match self.subject.origin {
            Origin::Kops => "kops writes each pattern without quotes: wrap it as (?:...), or set createPriorityExpanderConfig: false and apply our rendering".into(),
            _ => help.into(),
        }
    }
}

/// Why a payload does not load; nothing if it does. `--allow` has no say in that.
pub fn load_errors(cluster: &Cluster, subject: &Subject) -> Result<Vec<Finding>> {
    if subject.payload.loads() {
        return Ok(Vec::new());
    }
    let mut errors = Case::new(cluster, subject, &[], Role::Other)?.findings(LOADING);
    errors.retain(|finding| finding.diagnostic.severity == Severity::Error);
    Ok(bound(errors))
}

/// The findings on a fleet that has no payload: those about its own priorities.
pub fn without_payload(fleet: &Fleet, karpenter_is_served: bool) -> Vec<Finding> {
    let found = ignored_priority::in_manifests(fleet, karpenter_is_served);
    found.into_iter().map(|diagnostic| Finding { rule: &ignored_priority::RULE, diagnostic }).collect()
}

/// Sorted, and no more for each rule and file than a person would read.
pub fn bound(mut findings: Vec<Finding>) -> Vec<Finding> {
    sort(&mut findings);
    let mut by_rule: BTreeMap<&str, (&'static Rule, Bounded)> = BTreeMap::new();
    for Finding { rule, diagnostic } in findings {
        by_rule.entry(rule.name).or_insert_with(|| (rule, Bounded::default())).1.extend([diagnostic]);
    }
    let of_rule = |(rule, own): (&'static Rule, Bounded)| {
        own.into_vec().into_iter().map(move |diagnostic| Finding { rule, diagnostic })
    };
    let mut findings = by_rule.into_values().flat_map(of_rule).collect();
    sort(&mut findings);
    findings
}

/// Into the order of the files, without repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    fn key(finding: &Finding) -> impl Ord {
        let Diagnostic { place, severity, message, .. } = &finding.diagnostic;
        (place, std::cmp::Reverse(severity), finding.rule.name, message)
    }
    findings.sort_by(|a, b| key(a).cmp(&key(b)));
    findings.dedup_by(|a, b| a.rule.name == b.rule.name && a.diagnostic == b.diagnostic);
}
