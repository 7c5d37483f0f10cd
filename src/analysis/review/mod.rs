//! What a change does to each cluster, and whether that is worse.

mod difference;
mod effects;
pub mod fields;
mod findings;

use std::collections::{BTreeMap, HashMap};

pub use self::difference::{Difference, Pair, Status};
pub use self::effects::Answer;
use super::lint::Finding;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::{Diagnostic, Severity};

pub struct Review {
    /// By name.
    pub clusters: Vec<Difference>,
}

/// The repository before or after the change.
#[derive(Default)]
pub struct Side {
    pub states: Vec<State>,
    pub silencers: Vec<Silencer>,
}

/// One cluster on one side.
#[derive(Default)]
pub struct State {
    pub name: Option<String>,
    pub cluster: Option<Cluster>,
    pub findings: Vec<Finding>,
    /// What kept it from being judged whole.
    pub errors: Vec<Diagnostic>,
}

/// A line that keeps something from being read or reported.
pub struct Silencer {
    /// The same wherever the line stands.
    pub what: String,
    pub file: String,
    /// Set if the line names one.
    pub cluster: Option<String>,
}

impl Review {
    pub fn new(
        Side {
            states: mut base,
            silencers: old,
        }: Side,
        Side {
            states: mut head,
            mut silencers,
        }: Side,
        fail_on: Severity,
    ) -> Self {
        let mut known: HashMap<String, Vec<Silencer>> = HashMap::new();
        old.into_iter().for_each(|silencer| {
            known
                .entry(silencer.what.clone())
                .or_default()
                .push(silencer)
        });
        silencers.retain(|silencer| known.get_mut(&silencer.what).and_then(Vec::pop).is_none());
        follow_renames(&mut base, &head);
        findings::drop_common(&mut base, &mut head);
        // A broken file that names no cluster may be that of any cluster that seems to be missing.
        let stray_errors = |side: &[State]| {
            side.iter()
                .filter(|state| state.name.is_none())
                .flat_map(|state| state.errors.clone())
                .collect::<Vec<_>>()
        };
        let strays = [stray_errors(&base), stray_errors(&head)];
        let mut pairs: BTreeMap<_, [Option<State>; 2]> = BTreeMap::new();
        for (side, states) in [base, head].into_iter().enumerate() {
            let mut namesakes: BTreeMap<Option<String>, usize> = BTreeMap::new();
            for state in states {
                let turn = *namesakes
                    .entry(state.name.clone())
                    .and_modify(|count| *count += 1)
                    .or_default();
                let pair = pairs
                    .entry((state.name.is_none(), state.name.clone(), turn))
                    .or_default();
                pair[side] = Some(state);
            }
        }
        let mut comparer = fields::Comparer::default();
        let compare =
            |((_, name, _), [base, head]): ((bool, Option<String>, usize), [Option<State>; 2])| {
                let is_mended = name.is_none() && head.is_none() && !strays[0].is_empty();
                let unread = |errors: &Vec<Diagnostic>| {
                    (!errors.is_empty()).then(|| State {
                        errors: errors.clone(),
                        ..State::default()
                    })
                };
                let (base, head) = (
                    base.or_else(|| unread(&strays[0])),
                    head.or_else(|| unread(&strays[1])),
                );
                (!is_mended).then(|| {
                    Difference::new(
                        name,
                        base,
                        head,
                        fail_on,
                        !silencers.is_empty(),
                        &mut comparer,
                    )
                })
            };
        let mut review = Self {
            clusters: pairs.into_iter().filter_map(compare).collect(),
        };
        review.list(&silencers);
        review
    }

    /// Each under the clusters whose line it is, else under those that change, else under all.
    fn list(&mut self, silencers: &[Silencer]) {
        let changed: Vec<bool> = self
            .clusters
            .iter()
            .map(|difference| difference.status != Status::Unchanged)
            .collect();
        for Silencer {
            what,
            file,
            cluster,
        } in silencers
        {
            let owns: Vec<bool> = self
                .clusters
                .iter()
                .map(|difference| {
                    difference.files.contains(file)
                        || (cluster.is_some() && difference.name == *cluster)
                })
                .collect();
            let chosen = [&owns, &changed]
                .into_iter()
                .find(|chosen| chosen.contains(&true));
            for (_, difference) in self
                .clusters
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| chosen.is_none_or(|chosen| chosen[*index]))
            {
                difference.silenced.push(format!("{file} now {what}"));
                difference.status = if difference.status == Status::Unchanged {
                    Status::Changed
                } else {
                    difference.status
                };
            }
        }
    }

    pub fn is_worse(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.is_worse)
    }

    pub fn count(&self, status: Status) -> usize {
        self.clusters
            .iter()
            .filter(|cluster| cluster.status == status)
            .count()
    }
}

/// A cluster whose entry in the project file gets another name is the same cluster.
fn follow_renames(base: &mut [State], head: &[State]) {
    let fleet = |state: &State| Some(state.cluster.as_ref()?.manifests.as_ref()?.name.clone());
    let mut added: Vec<&State> = head
        .iter()
        .filter(|now| base.iter().all(|then| then.name != now.name))
        .collect();
    for then in base
        .iter_mut()
        .filter(|then| head.iter().all(|now| now.name != then.name))
    {
        if let Some(at) = added
            .iter()
            .position(|now| fleet(now) == fleet(then) && (fleet(now).is_some() || head.len() == 1))
        {
            then.name = added.remove(at).name.clone();
        }
    }
}
