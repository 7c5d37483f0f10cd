//! What a change does to each cluster, and whether that is worse.

mod findings;
mod state;

use std::collections::{BTreeMap, BTreeSet, HashSet};

pub use self::state::{Answer, Effects, State};
use super::lint::Finding;
use super::pods::ORDINARY;
use super::simulate::Verdict;
use crate::text::diagnostic::{Diagnostic, Severity};

pub struct Review {
    /// By name.
    pub clusters: Vec<Difference>,
}

/// One cluster, before and after.
pub struct Difference {
    pub name: Option<String>,
    pub status: Status,
    pub is_worse: bool,
    /// The groups whose priority changes.
    pub groups: Vec<Pair<i64>>,
    /// The kinds of pod whose answer changes.
    pub pods: Vec<Pair<Answer>>,
    /// The autoscaler's settings that change.
    pub settings: Vec<Pair<String>>,
    pub new_findings: Vec<Finding>,
    pub fixed_findings: Vec<Finding>,
    pub patterns_change: bool,
    /// The files that change and cannot be judged.
    pub unjudged: Vec<String>,
    pub errors: Vec<Diagnostic>,
    /// Why the base could not be judged whole.
    pub base_error: Option<Diagnostic>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Unchanged,
    Changed,
    Added,
    Removed,
    Error,
}

pub struct Pair<T> {
    pub name: String,
    pub base: Option<T>,
    pub head: Option<T>,
}

impl Pair<Answer> {
    /// A special kind of pod whose groups are all gone is taken to be retired.
    pub fn loses_fallback(&self) -> bool {
        let is_sure = |answer: &Answer| answer.outcome.verdict == Verdict::Always;
        self.base.as_ref().is_some_and(is_sure) && !self.head.as_ref().map_or(self.name != ORDINARY, is_sure)
    }
}

impl Review {
    pub fn new(mut base: Vec<State>, mut head: Vec<State>, fail_on: Severity) -> Self {
        findings::drop_common(&mut base, &mut head);
        // A broken file that names no cluster may be that of any cluster that seems to be missing.
        let stray_errors = |side: &[State]| {
            side.iter().filter(|state| state.name.is_none()).flat_map(|state| state.errors.clone()).collect::<Vec<_>>()
        };
        let strays = [stray_errors(&base), stray_errors(&head)];
        let mut pairs: BTreeMap<_, [Option<State>; 2]> = BTreeMap::new();
        for (side, states) in [base, head].into_iter().enumerate() {
            let mut namesakes: BTreeMap<Option<String>, usize> = BTreeMap::new();
            for state in states {
                let turn = *namesakes.entry(state.name.clone()).and_modify(|count| *count += 1).or_default();
                let pair = pairs.entry((state.name.is_none(), state.name.clone(), turn)).or_default();
                pair[side] = Some(state);
            }
        }
        let compare = |((_, name, _), [base, head]): ((bool, Option<String>, usize), [Option<State>; 2])| {
            let is_mended = name.is_none() && head.is_none() && !strays[0].is_empty();
            let unread = |errors: &Vec<Diagnostic>| {
                (!errors.is_empty()).then(|| State { errors: errors.clone(), ..State::default() })
            };
            let (base, head) = (base.or_else(|| unread(&strays[0])), head.or_else(|| unread(&strays[1])));
            (!is_mended).then(|| Difference::new(name, base, head, fail_on))
        };
        Self { clusters: pairs.into_iter().filter_map(compare).collect() }
    }

    pub fn is_worse(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.is_worse)
    }

    pub fn count(&self, status: Status) -> usize {
        self.clusters.iter().filter(|cluster| cluster.status == status).count()
    }
}

impl Difference {
    /// Each side holds only the findings that the other lacks.
    fn new(name: Option<String>, base: Option<State>, head: Option<State>, fail_on: Severity) -> Self {
        let (is_added, is_removed) = (base.is_none(), head.is_none());
        let (mut base, head) = (base.unwrap_or_default(), head.unwrap_or_default());
        // What is missing from a head that is broken is not known to be gone.
        if !head.errors.is_empty() && head.effects.answers.is_empty() {
            base.effects = Effects::default();
        }
        let fixed_findings = if head.errors.is_empty() && !is_removed { base.findings } else { Vec::new() };
        let (before, after) = (&base.effects, &head.effects);
        let (groups, pods, unjudged) = (groups(before, after), pods(before, after), unjudged(before, after));
        let patterns_change = before.patterns != after.patterns;
        let settings = settings(before, after);
        let is_same =
            settings.is_empty() && groups.is_empty() && pods.is_empty() && unjudged.is_empty() && !patterns_change;
        let status = match () {
            () if !head.errors.is_empty() => Status::Error,
            () if is_added => Status::Added,
            () if is_removed => Status::Removed,
            () if is_same && head.findings.is_empty() && fixed_findings.is_empty() && base.errors.is_empty() => {
                Status::Unchanged
            }
            () => Status::Changed,
        };
        let fails = |finding: &Finding| finding.diagnostic.severity >= fail_on;
        Self {
            name,
            status,
            is_worse: head.findings.iter().any(fails) || (!is_removed && pods.iter().any(Pair::loses_fallback)),
            groups,
            pods,
            settings,
            new_findings: super::lint::bound(head.findings),
            fixed_findings: super::lint::bound(fixed_findings),
            patterns_change,
            unjudged,
            errors: head.errors,
            base_error: base.errors.into_iter().next(),
        }
    }
}

fn groups(base: &Effects, head: &Effects) -> Vec<Pair<i64>> {
    let ids: BTreeSet<&String> = base.priorities.keys().chain(head.priorities.keys()).collect();
    let pair = |id: &String| Pair {
        name: id.clone(),
        base: base.priorities.get(id).copied(),
        head: head.priorities.get(id).copied(),
    };
    ids.into_iter().map(pair).filter(|pair| pair.base != pair.head).collect()
}

/// Only those that both sides know.
fn settings(base: &Effects, head: &Effects) -> Vec<Pair<String>> {
    let pair = |(name, after): (&&str, &String)| {
        let before = base.settings.get(name).filter(|before| *before != after)?;
        Some(Pair { name: (*name).to_owned(), base: Some(before.clone()), head: Some(after.clone()) })
    };
    head.settings.iter().filter_map(pair).collect()
}

fn pods(base: &Effects, head: &Effects) -> Vec<Pair<Answer>> {
    let mut before: BTreeMap<String, Answer> = base.answers.iter().cloned().collect();
    let mut pairs: Vec<Pair<Answer>> = Vec::new();
    for (name, answer) in head.answers.iter().cloned() {
        pairs.push(Pair { base: before.remove(&name), head: Some(answer), name });
    }
    pairs.extend(before.into_iter().map(|(name, answer)| Pair { name, base: Some(answer), head: None }));
    pairs.retain(|Pair { base, head, .. }| {
        base.iter().chain(head).any(|answer| answer.is_distinct)
            && base.as_ref().zip(head.as_ref()).is_none_or(|(base, head)| !base.is_same(head))
    });
    pairs
}

/// A file that only moved is the same file.
fn unjudged(base: &Effects, head: &Effects) -> Vec<String> {
    let lacking = |own: &Effects, other: &Effects| {
        let known: HashSet<&str> = other.unjudged.iter().map(|source| source.text.as_str()).collect();
        let changed = own.unjudged.iter().filter(|source| !known.contains(source.text.as_str()));
        changed.map(|source| source.name.clone()).collect::<BTreeSet<String>>()
    };
    lacking(head, base).union(&lacking(base, head)).cloned().collect()
}

/// A line that keeps something from being read or reported.
pub struct Silencer {
    /// The same wherever the line stands.
    pub what: String,
    pub file: String,
    /// Set if the line names one.
    pub cluster: Option<String>,
}
