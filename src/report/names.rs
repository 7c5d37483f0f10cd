//! Short names for groups, without the part that all their ids share.

use super::terminal::escape;
use crate::model::node_group::NodeGroup;
use crate::text::prose;

pub struct Names {
    prefix: String,
    suffix: String,
}

impl Names {
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a str>, cluster: Option<&str>) -> Self {
        let ids: Vec<&str> = ids.into_iter().map(after_url).collect();
        let first = ids.first().copied().unwrap_or_default();
        let prefix = first.rfind('/').map(|at| &first[..=at]).filter(|prefix| {
            ids.iter()
                .all(|id| id.len() > prefix.len() && id.starts_with(prefix))
        });
        // Without the cluster's name, it takes two ids to tell which part that is.
        let of_cluster = cluster.map(|name| format!(".{name}"));
        let of_ids = first
            .match_indices('.')
            .map(|(at, _)| first[at..].to_owned())
            .filter(|_| ids.len() > 1);
        let is_shared = |suffix: &String| {
            ids.iter().all(|id| {
                id.len() > suffix.len() + prefix.map_or(0, str::len) && id.ends_with(suffix)
            })
        };
        Self {
            prefix: prefix.unwrap_or_default().to_owned(),
            suffix: of_cluster
                .into_iter()
                .chain(of_ids)
                .find(is_shared)
                .unwrap_or_default(),
        }
    }

    /// Printable.
    pub fn of(&self, id: &str) -> String {
        escape(self.raw(id)).into_owned()
    }

    pub fn raw<'a>(&self, id: &'a str) -> &'a str {
        let name = after_url(id);
        let name = name.strip_prefix(&self.prefix).unwrap_or(name);
        name.strip_suffix(&self.suffix).unwrap_or(name)
    }

    pub fn list<'a>(
        &self,
        groups: impl IntoIterator<Item = &'a &'a NodeGroup<'a>>,
        most: usize,
    ) -> String {
        prose::list(groups.into_iter().map(|group| self.of(group.id)), most)
    }

    /// How to get from a name to its id, if they differ.
    pub fn legend(&self) -> Option<String> {
        let Self { prefix, suffix } = self;
        (!prefix.is_empty() || !suffix.is_empty())
            .then(|| escape(&format!("A group's id is {prefix}<name>{suffix}.")).into_owned())
    }
}

/// Every id on GCE starts with a long URL.
pub fn is_on_gce(id: &str) -> bool {
    after_url(id) != id
}

fn after_url(id: &str) -> &str {
    id.split_once("/instanceGroups/")
        .map_or(id, |(_, name)| name)
}
