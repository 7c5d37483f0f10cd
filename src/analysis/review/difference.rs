//! One cluster, before and after.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;

use super::State;
use super::effects::{self, Answer, Effects, Key};
use super::fields::{Comparer, FieldChange};
use crate::analysis::lint::{self, Finding};
use crate::analysis::pods::PodClass;
use crate::analysis::simulate::Verdict;
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::source::Source;

pub struct Difference {
    pub name: Option<String>,
    pub status: Status,
    pub is_worse: bool,
    /// Why the priorities no longer decide, if they did.
    pub out_of_use: Option<String>,
    pub fields: Vec<FieldChange>,
    /// The groups whose priority changes.
    pub groups: Vec<Pair<i64>>,
    /// The kinds of pod whose answer changes.
    pub pods: Vec<Pair<Answer>>,
    /// The autoscaler's settings that change.
    pub settings: Vec<Pair<String>>,
    pub new_findings: Vec<Finding>,
    pub fixed_findings: Vec<Finding>,
    pub patterns_change: bool,
    /// Has it no ConfigMap among its files any more?
    pub loses_configmap: bool,
    /// What the change newly ignores, excludes or allows.
    pub silenced: Vec<String>,
    /// The files that change and cannot be judged.
    pub unjudged: Vec<String>,
    /// Has it files that cannot be judged, changed or not?
    pub is_partial: bool,
    pub errors: Vec<Diagnostic>,
    /// Why the base could not be judged whole.
    pub base_error: Option<Diagnostic>,
    /// The names of the files of its manifests and ConfigMaps.
    pub(super) files: HashSet<String>,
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
    /// A pool that is gone altogether is taken to be retired. A workload that still needs it has an answer.
    pub fn loses_fallback(&self) -> bool {
        self.base.as_ref().is_some_and(|base| match &self.head {
            Some(head) => {
                base.prospect() <= Verdict::Sometimes && head.prospect() > base.prospect()
            }
            None => base.prospect() <= Verdict::Sometimes && base.demand == PodClass::Ordinary,
        })
    }
}

impl Difference {
    /// Each side holds only the findings that the other lacks. If the change `leaves_out` files, those that are gone
    /// may be among them.
    pub(super) fn new(
        name: Option<String>,
        base: Option<State>,
        head: Option<State>,
        fail_on: Severity,
        leaves_out: bool,
        comparer: &mut Comparer,
    ) -> Self {
        let (is_added, is_removed) = (base.is_none(), head.is_none());
        let (mut base, mut head) = (base.unwrap_or_default(), head.unwrap_or_default());
        // What is missing from a head that is broken is not known to be gone.
        if !head.errors.is_empty()
            && head
                .cluster
                .as_ref()
                .is_none_or(|cluster| cluster.has_broken_manifest())
        {
            base.cluster = None;
        }
        let (before, after) = (base.effects(), head.effects());
        let pods = pods(base.answers(&before, &after), head.answers(&after, &before));
        let fleets = [&base, &head].map(|state| {
            state
                .cluster
                .as_ref()
                .filter(|cluster| !cluster.has_broken_manifest())
                .and_then(|cluster| cluster.manifests.as_ref())
        });
        let fields = if let [Some(base), Some(head)] = fleets {
            comparer.changes(base, head)
        } else {
            Vec::new()
        };
        let mut unjudged = lacking(&after, &before);
        if unjudged.is_empty() && !leaves_out && !is_removed {
            unjudged = lacking(&before, &after);
        }
        let out_of_use = match (&before.in_use, &after.in_use) {
            (Some(Ok(())), Some(Err(reason))) => Some(reason.clone()),
            // An autoscaler that is left without its ConfigMap has nothing to judge.
            (Some(Ok(())), None)
                if head.cluster.as_ref().is_some_and(|cluster| {
                    !cluster.has_priorities() && cluster.unchecked_files.is_empty()
                }) =>
            {
                Some("the ConfigMap is gone".to_owned())
            }
            _ => None,
        };
        let has_grave_finding = head
            .findings
            .iter()
            .any(|finding| finding.diagnostic.severity >= fail_on);
        let mut difference = Self {
            name,
            status: Status::Changed,
            is_worse: has_grave_finding
                || out_of_use.is_some()
                || (!is_removed && pods.iter().any(Pair::loses_fallback)),
            out_of_use,
            fields,
            groups: groups(&before, &after),
            pods,
            settings: settings(&before, &after),
            files: head.files(),
            new_findings: lint::sort_and_truncate(head.findings),
            fixed_findings: if head.errors.is_empty() && !is_removed {
                lint::sort_and_truncate(base.findings)
            } else {
                Vec::new()
            },
            loses_configmap: !before.patterns.is_empty() && after.patterns.is_empty(),
            patterns_change: before.patterns != after.patterns,
            silenced: Vec::new(),
            unjudged,
            is_partial: !after.unjudged.is_empty(),
            errors: head.errors,
            base_error: base.errors.into_iter().next(),
        };
        let changes = [
            difference.fields.len(),
            difference.groups.len(),
            difference.pods.len(),
            difference.settings.len(),
            difference.new_findings.len(),
            difference.fixed_findings.len(),
        ];
        if !difference.errors.is_empty() || !difference.unjudged.is_empty() {
            difference.status = Status::Error;
        } else if is_added || is_removed {
            difference.status = if is_added {
                Status::Added
            } else {
                Status::Removed
            };
        } else if changes == [0; 6]
            && !difference.patterns_change
            && !difference.is_worse
            && difference.base_error.is_none()
        {
            difference.status = Status::Unchanged;
        }
        difference
    }
}

impl State {
    fn effects(&mut self) -> Effects {
        self.cluster
            .as_ref()
            .and_then(|cluster| {
                Effects::of(cluster)
                    .map_err(|error| self.errors.push(error))
                    .ok()
            })
            .unwrap_or_default()
    }

    fn answers(&mut self, effects: &Effects, other: &Effects) -> IndexMap<Key, Answer> {
        let answers = self
            .cluster
            .as_ref()
            .map(|cluster| effects::answers(cluster, effects, other));
        answers
            .and_then(|answers| answers.map_err(|error| self.errors.push(error)).ok())
            .unwrap_or_default()
    }

    fn files(&self) -> HashSet<String> {
        let Some(cluster) = &self.cluster else {
            return HashSet::new();
        };
        let manifests = cluster.manifests.iter().flat_map(|fleet| {
            fleet
                .groups
                .iter()
                .map(|group| &group.place)
                .chain([&fleet.place])
        });
        manifests
            .chain(
                cluster
                    .configmaps
                    .iter()
                    .map(|written| &written.configmap.place),
            )
            .map(|place| place.source.name.clone())
            .collect()
    }
}

fn groups(base: &Effects, head: &Effects) -> Vec<Pair<i64>> {
    let ids: BTreeSet<&String> = base
        .priorities
        .keys()
        .chain(head.priorities.keys())
        .collect();
    let pair = |id: &String| Pair {
        name: id.clone(),
        base: base.priorities.get(id).copied(),
        head: head.priorities.get(id).copied(),
    };
    ids.into_iter()
        .map(pair)
        .filter(|pair| pair.base != pair.head)
        .collect()
}

/// Only those that both sides know.
fn settings(base: &Effects, head: &Effects) -> Vec<Pair<String>> {
    let pair = |(name, after): (&&str, &String)| {
        let before = base.settings.get(name).filter(|before| *before != after)?;
        Some(Pair {
            name: (*name).to_owned(),
            base: Some(before.clone()),
            head: Some(after.clone()),
        })
    };
    head.settings.iter().filter_map(pair).collect()
}

fn pods(mut base: IndexMap<Key, Answer>, head: IndexMap<Key, Answer>) -> Vec<Pair<Answer>> {
    let mut pairs: Vec<Pair<Answer>> = head
        .into_iter()
        .map(|(key, answer)| Pair {
            base: base.swap_remove(&key),
            head: Some(answer),
            name: key.0,
        })
        .collect();
    pairs.extend(base.into_iter().map(|((name, ..), answer)| Pair {
        name,
        base: Some(answer),
        head: None,
    }));
    pairs.retain(|Pair { base, head, .. }| {
        base.iter().chain(head).any(|answer| answer.is_distinct)
            && base
                .as_ref()
                .zip(head.as_ref())
                .is_none_or(|(base, head)| !base.is_same(head))
    });
    pairs
}

/// The names of the unjudged files whose text the other side lacks or, if there are none, of those beneath them. A file
/// that only moved is the same file.
fn lacking(one: &Effects, other: &Effects) -> Vec<String> {
    let known: HashSet<&str> = other
        .unjudged
        .iter()
        .chain(&other.beneath)
        .map(|source| source.text.as_str())
        .collect();
    let changed = |sources: &[Arc<Source>]| -> BTreeSet<String> {
        sources
            .iter()
            .filter(|source| !known.contains(source.text.as_str()))
            .map(|source| source.name.clone())
            .collect()
    };
    let on_top = changed(&one.unjudged);
    Vec::from_iter(if on_top.is_empty() {
        changed(&one.beneath)
    } else {
        on_top
    })
}
