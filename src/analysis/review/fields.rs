//! The fields that a change sets otherwise, which are the causes of its effects.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::Value;

use crate::formats::manifests::fields;
use crate::formats::manifests::fields::Fields;
use crate::model::manifests::ClusterManifests;
use crate::text::source::{Place, Source, Span};

/// The field that stands for a whole group that comes or goes.
pub const NAME: &str = "metadata.name";

pub struct FieldChange {
    /// Of the group, or the name of the cluster.
    pub id: String,
    pub field: &'static str,
    pub base: Option<Value>,
    pub head: Option<Value>,
    pub place: Place,
}

/// Parses each file when it is first needed, and once for all the clusters in it.
#[derive(Default)]
pub struct Comparer {
    files: HashMap<*const Source, HashMap<Span, Fields>>,
    is_same: HashMap<[*const Source; 2], bool>,
    /// Keeps those addresses from being used again.
    seen: Vec<Arc<Source>>,
}

impl Comparer {
    pub fn changes(
        &mut self,
        base: &ClusterManifests,
        head: &ClusterManifests,
    ) -> Vec<FieldChange> {
        let (base, head, mut changes) = (manifests(base), manifests(head), Vec::new());
        for name in BTreeSet::from_iter(base.keys().chain(head.keys())) {
            match (base.get(name), head.get(name)) {
                (Some((_, then)), Some((id, now))) => changes.extend(self.between(id, then, now)),
                (then, now) => changes.extend(then.or(now).map(|&(id, place)| {
                    let [base, head] =
                        [then, now].map(|place| place.map(|_| name.unwrap_or(id).into()));
                    FieldChange {
                        id: id.to_owned(),
                        field: NAME,
                        base,
                        head,
                        place: place.clone(),
                    }
                })),
            }
        }
        changes
    }

    fn between(&mut self, id: &str, then: &Place, now: &Place) -> Vec<FieldChange> {
        let is_same = self
            .is_same
            .entry([then, now].map(|place| Arc::as_ptr(&place.source)))
            .or_insert_with(|| {
                self.seen
                    .extend([then, now].map(|place| Arc::clone(&place.source)));
                then.source.text == now.source.text
            });
        if *is_same {
            return Vec::new();
        }
        let [before, after] = [then, now].map(|Place { source, span }| {
            self.files
                .entry(Arc::as_ptr(source))
                .or_insert_with(|| fields::read(source))
                .get(span)
                .cloned()
                .unwrap_or_default()
        });
        let change = |&field: &&'static str| {
            let [base, head] =
                [&before, &after].map(|fields| fields.get(field).map(|entry| entry.value.clone()));
            let place = after.get(field).map_or(now, |entry| &entry.place).clone();
            (base != head).then(|| FieldChange {
                id: id.to_owned(),
                field,
                base,
                head,
                place,
            })
        };
        BTreeSet::from_iter(before.keys().chain(after.keys()))
            .into_iter()
            .filter_map(change)
            .collect()
    }
}

/// The id and the place of each group, by its name. The Cluster has no such name.
fn manifests(fleet: &ClusterManifests) -> BTreeMap<Option<&str>, (&str, &Place)> {
    let groups = fleet.groups.iter().map(|group| {
        (
            Some(group.name.as_str()),
            (group.ids().next().unwrap_or(&group.name), &group.place),
        )
    });
    // Without a document of its own, a cluster has the place of a group.
    let has_own = fleet.groups.iter().all(|group| group.place != fleet.place);
    groups
        .chain(has_own.then_some((None, (fleet.name.as_str(), &fleet.place))))
        .collect()
}
