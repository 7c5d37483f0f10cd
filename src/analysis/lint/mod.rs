//! The rules. Each is a file with its metadata and one pure function.

mod cluster;
mod glob;
pub mod rules;
mod suppressions;

use std::cell::OnceCell;
use std::collections::BTreeMap;

pub use cluster::{CheckResult, check};
pub use suppressions::{Suppressions, allow_comments};

use self::rules::{
    balanced_across_tiers, duplicate_priority, expander_not_priority, group_not_registered,
    ignored_priority, invalid_expander, invalid_pattern, invalid_payload, misread_input,
    missing_priority, negative_priority, no_group_fits, no_patterns, overmatching_pattern,
    quoted_priority, shadowed_tier, slow_fallback, small_fallback, spot_min_size,
    spot_not_preferred, stale_configmap, surprising_scalar, template_mismatch, two_owners,
    unmatched_group, unmatched_pattern, wrong_location,
};
use super::pods::{Kinds, PodClass};
use super::simulate::{Forecast, Outage};
use crate::analysis::evaluation::Evaluation;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::model::cluster::Cluster;
use crate::model::manifests::ClusterManifests;
use crate::model::priorities::FlawKind;
use crate::model::ranking::Ranking;
use crate::text::bounded::Bounded;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::source::Place;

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
    &invalid_expander::RULE,
    &two_owners::RULE,
    &group_not_registered::RULE,
    &slow_fallback::RULE,
    &no_group_fits::RULE,
    &misread_input::RULE,
    &spot_not_preferred::RULE,
    &spot_min_size::RULE,
    &template_mismatch::RULE,
    &small_fallback::RULE,
    &missing_priority::RULE,
    &stale_configmap::RULE,
    &balanced_across_tiers::RULE,
];

/// The rules whose errors say why a payload does not load.
const LOADING: &[&Rule] = &[
    &invalid_payload::RULE,
    &quoted_priority::RULE,
    &invalid_pattern::RULE,
    &wrong_location::RULE,
];

/// The rules that say that an answer is not the one that the user is after. Every command runs them.
pub const ESSENTIAL: &[&Rule] = &[
    &wrong_location::RULE,
    &duplicate_priority::RULE,
    &ignored_priority::RULE,
    &expander_not_priority::RULE,
    &invalid_expander::RULE,
    &group_not_registered::RULE,
    &misread_input::RULE,
];

pub struct Rule {
    pub name: &'static str,
    /// Its findings' severity; a few cases are milder.
    pub severity: Severity,
    pub summary: &'static str,
    /// Its entry in `docs/rules.md`, as Markdown.
    pub about: &'static str,
    pub needs: Option<Need>,
    check: fn(&RuleContext) -> Vec<Diagnostic>,
}

/// What a rule cannot run without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Need {
    Groups,
    /// Which groups are Spot.
    Markets,
    /// The autoscaler's expanders.
    Settings,
    /// The autoscaler's status ConfigMap.
    Status,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub diagnostic: Diagnostic,
    /// `None` if it is about no one cluster.
    pub cluster: Option<String>,
    /// The key of that cluster's entry in the project file, which may allow the rule.
    pub entry: Option<String>,
}

impl Rule {
    pub fn finding(&'static self, diagnostic: Diagnostic, cluster: &Cluster) -> Finding {
        Finding {
            rule: self,
            diagnostic,
            cluster: cluster.name.clone(),
            entry: cluster.entry.clone(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckMode {
    /// What the cluster gets. Rules about the cluster as a whole run on this one only.
    InEffect,
    /// The same, about to be written by `render`.
    Rendering,
    /// One more copy.
    Other,
}

/// What a rule looks at.
pub struct RuleContext<'a> {
    pub cluster: &'a Cluster,
    pub config: &'a PriorityConfig<'a>,
    pub role: CheckMode,
    pub ranking: &'a Ranking<'a>,
    /// A file that is not judged may hold more groups.
    may_lack_groups: bool,
    /// Several rules need these, and they are costly.
    forecasts: OnceCell<Vec<Forecast<'a>>>,
}

impl<'a> RuleContext<'a> {
    fn new(evaluation: &'a Evaluation<'a>, role: CheckMode) -> Self {
        Self {
            cluster: evaluation.cluster,
            config: &evaluation.config,
            role,
            ranking: evaluation.ranking_as_written(),
            may_lack_groups: false,
            forecasts: OnceCell::new(),
        }
    }

    fn findings(&self, rules: &[&'static Rule]) -> Vec<Finding> {
        let of_rule = |&rule: &&'static Rule| {
            (rule.check)(self)
                .into_iter()
                .map(move |diagnostic| rule.finding(diagnostic, self.cluster))
        };
        rules
            .iter()
            .filter(|rule| self.lacks(rule).is_none())
            .flat_map(of_rule)
            .collect()
    }

    /// What keeps a rule from running.
    fn lacks(&self, rule: &Rule) -> Option<Need> {
        let groups = &self.ranking.groups;
        let is_met = match rule.needs? {
            Need::Groups | Need::Markets if groups.is_empty() => return Some(Need::Groups),
            Need::Groups => true,
            Need::Markets => groups.iter().any(|group| group.market().is_some()),
            Need::Settings => {
                self.config.autoscaler.chain.is_some()
                    || expander_not_priority::in_values(self).is_some()
            }
            Need::Status => groups.iter().any(|group| group.state.is_some()),
        };
        if is_met { None } else { rule.needs }
    }

    /// Is the subject what the cluster gets, all known, and what its autoscaler goes by?
    fn priorities_decide(&self) -> bool {
        let PriorityConfig {
            payload,
            autoscaler,
            ..
        } = self.config;
        self.role != CheckMode::Other
            && (autoscaler.uses_priorities() || self.cluster.has_priorities())
            && payload.is_whole()
            && !self.may_lack_groups
            && !autoscaler.is_in_doubt
            && !self.priorities_may_be_elsewhere()
            && self.config.is_in_use()
    }

    /// Advice on the groups themselves is for `check`: it is no reason to look again at what `render` wrote.
    fn wants_advice(&self) -> bool {
        self.role == CheckMode::InEffect && self.priorities_decide()
    }

    fn kinds(&self) -> Kinds<'a> {
        Kinds::new(self.ranking, self.config.autoscaler, &self.cluster.pods)
    }

    /// If Spot runs dry: for the usual kinds of pod, and then for the given workloads.
    fn forecasts(&self) -> &[Forecast<'a>] {
        self.forecasts.get_or_init(|| {
            let kinds = self.kinds();
            let all = kinds.with_full(&[kinds.usual(), kinds.given()].concat());
            Outage::of_spot(self.config.autoscaler).forecasts(all, self.ranking, self.config)
        })
    }

    /// Where a given workload is written.
    fn place_of(&self, demand: &PodClass) -> Option<Place> {
        if let PodClass::Given(position, _) = demand.pods() {
            Some(self.cluster.pods[*position].place.clone())
        } else {
            None
        }
    }

    /// Do we go by the manifests only for want of a ConfigMap that we could judge?
    fn priorities_may_be_elsewhere(&self) -> bool {
        !self.cluster.has_priorities()
            && !self.cluster.kops_writes()
            && !self.cluster.unchecked_files.is_empty()
    }

    /// The manifests, if the subject is what their cluster gets.
    fn governed_fleet(&self) -> Option<&'a ClusterManifests> {
        if self.role != CheckMode::Other {
            self.cluster.manifests.as_ref()
        } else {
            None
        }
    }

    /// The manifests, if the subject's patterns were made from their groups.
    fn generating_fleet(&self) -> Option<&'a ClusterManifests> {
        let is_rendered = matches!(self.config.origin, Origin::Kops | Origin::Rendered);
        self.cluster
            .manifests
            .as_ref()
            .filter(|fleet| is_rendered && fleet.custom().is_none())
    }

    /// A diagnostic at the place of each flaw that `describe` has words for.
    fn flaws(&self, describe: impl Fn(&FlawKind) -> Option<Diagnostic>) -> Vec<Diagnostic> {
        self.config
            .payload
            .flaws
            .iter()
            .filter_map(|flaw| {
                let diagnostic = describe(&flaw.kind)?.at(flaw.place.clone());
                Some(if diagnostic.subjects.is_empty() {
                    diagnostic.about(flaw.kind.subject())
                } else {
                    diagnostic
                })
            })
            .collect()
    }

    /// An error that voids the payload.
    fn voids(&self, cause: &str) -> Diagnostic {
        let version = self.config.autoscaler.version();
        let and_stop = if version.stops_without_payload() {
            ", and scale up nothing at all"
        } else {
            ""
        };
        Diagnostic::error(format!(
            "{version} will ignore this whole ConfigMap{and_stop}: {cause}"
        ))
    }

    /// `help`, unless it is about quoting and kops takes the quotes away again.
    fn quoting_help(&self, help: impl Into<String>) -> String {
        match self.config.origin {
            Origin::Kops => "kops writes each pattern without quotes: wrap it as (?:...), or set \
                createPriorityExpanderConfig: false and apply our rendering"
                .into(),
            _ => help.into(),
        }
    }
}

/// Why a payload does not load; nothing if it does. `--allow` has no say in that.
pub fn load_errors(evaluation: &Evaluation) -> Vec<Finding> {
    if evaluation.config.payload.loads() {
        return Vec::new();
    }
    let mut errors = RuleContext::new(evaluation, CheckMode::Other).findings(LOADING);
    errors.retain(|finding| finding.diagnostic.severity == Severity::Error);
    sort_and_truncate(errors)
}

/// What the rules found.
pub struct Outcome {
    /// Sorted, and without those that are allowed.
    pub findings: Vec<Finding>,
    /// About `allow` comments that name no rule.
    pub warnings: Vec<Diagnostic>,
}

/// Runs some rules on one copy of the priorities.
pub fn run(
    evaluation: &Evaluation,
    rules: &[&'static Rule],
    mode: CheckMode,
    suppressions: &Suppressions,
) -> Outcome {
    let mut findings = RuleContext::new(evaluation, mode).findings(rules);
    let warnings = suppressions.apply(&mut findings);
    sort(&mut findings);
    Outcome { findings, warnings }
}

/// The priorities that are lost although Karpenter's pools get their weights.
pub fn beside_karpenter(cluster: &Cluster) -> Vec<Finding> {
    let found = ignored_priority::in_manifests(cluster, ignored_priority::Pools::Weighted);
    found
        .into_iter()
        .map(|diagnostic| ignored_priority::RULE.finding(diagnostic, cluster))
        .collect()
}

/// Sorted, without repeats, and no more for each rule and file than a person would read.
pub fn sort_and_truncate(mut findings: Vec<Finding>) -> Vec<Finding> {
    sort(&mut findings);
    let (mut kept, mut by_rule) = (
        Vec::new(),
        BTreeMap::<&str, (&'static Rule, Bounded)>::new(),
    );
    for finding in findings {
        let (_, bounded) = by_rule
            .entry(finding.rule.name)
            .or_insert_with(|| (finding.rule, Bounded::default()));
        if bounded.has_room_for(&finding.diagnostic) {
            kept.push(finding);
        }
    }
    for (rule, bounded) in by_rule.into_values() {
        kept.extend(bounded.counts().map(|diagnostic| Finding {
            rule,
            diagnostic,
            cluster: None,
            entry: None,
        }));
    }
    sort(&mut kept);
    kept
}

/// Into the order of the files, without repeats.
pub fn sort(findings: &mut Vec<Finding>) {
    fn key(finding: &Finding) -> impl Ord {
        let Diagnostic {
            place,
            severity,
            message,
            ..
        } = &finding.diagnostic;
        (
            place,
            std::cmp::Reverse(severity),
            finding.rule.name,
            message,
        )
    }
    findings.sort_by(|a, b| key(a).cmp(&key(b)));
    findings.dedup_by(|repeat, first| {
        let is_same = repeat.rule.name == first.rule.name && repeat.diagnostic == first.diagnostic;
        first
            .cluster
            .take_if(|name| is_same && repeat.cluster.as_ref() != Some(name));
        is_same
    });
}
