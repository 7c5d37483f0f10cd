//! The one place where users' files are edited, for `import` and `check --fix`.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::formats::contents::Contents;
use crate::io::read::{File, STDIN};
use crate::io::walk::{FileSystem, Tree};
use crate::io::{read, rewrite, write};
use crate::report::patch;
use crate::report::terminal::Terminal;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::edit::Edit;
use crate::text::source::{Source, Span};
use crate::text::{edit, prose};

/// New contents that are yet to be written, by each file's real path.
pub struct Changes(BTreeMap<PathBuf, Change>);

struct Change {
    old: Arc<Source>,
    edits: Vec<Edit>,
    new: String,
}

/// When a file is written, relative to the others.
///
/// `import` removes `customPriorityExpanderConfig` from a Cluster. Until every group has its priority, that is the
/// only copy of the priorities, and a second run needs it to finish an interrupted job.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum WriteOrder {
    NoCluster,
    /// The file holds a Cluster, and also groups whose own Cluster is in another file.
    ClusterAndOtherGroups,
    Cluster,
}

impl Change {
    fn is_valid(&self) -> bool {
        let before = parse(&self.old);
        let after = parse(&Source::new(
            &self.old.name,
            &self.new,
            self.old.provenance.clone(),
        ));
        after.unchecked.len() <= before.unchecked.len()
            && after.resource_count() >= before.resource_count()
    }

    fn write_order(&self) -> WriteOrder {
        let manifests = parse(&self.old).kops;
        if manifests.clusters.is_empty() {
            return WriteOrder::NoCluster;
        }
        let clusters: HashSet<&String> = manifests
            .clusters
            .iter()
            .map(|cluster| &cluster.name)
            .collect();
        let mut owners = manifests
            .groups
            .iter()
            .filter_map(|group| group.body.cluster.as_ref());
        if owners.all(|owner| clusters.contains(owner)) {
            WriteOrder::Cluster
        } else {
            WriteOrder::ClusterAndOtherGroups
        }
    }
}

fn parse(source: &Arc<Source>) -> Contents {
    Contents::read(File {
        source: Arc::clone(source),
        damage: None,
    })
}

/// The files as they would be.
pub struct Preview<'a>(pub &'a Tree, pub &'a Changes);

pub fn real_path(source: &Source) -> PathBuf {
    let path = source.path().unwrap_or(Path::new(STDIN));
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

impl Changes {
    pub fn new(edits: impl IntoIterator<Item = Edit>) -> Result<Self> {
        let mut by_name: BTreeMap<String, Vec<Edit>> = BTreeMap::new();
        edits.into_iter().for_each(|edit| {
            by_name
                .entry(edit.place.source.name.clone())
                .or_default()
                .push(edit)
        });
        // Links may give one file several names.
        let mut by_file: BTreeMap<PathBuf, Vec<Edit>> = BTreeMap::new();
        by_name.into_values().for_each(|edits| {
            by_file
                .entry(real_path(&edits[0].place.source))
                .or_default()
                .extend(edits)
        });
        let change = |(path, mut edits): (PathBuf, Vec<Edit>)| {
            edit::reconcile(&mut edits)?;
            let old = Arc::clone(&edits[0].place.source);
            let new = edit::apply(&old.text, Span::of(&old.text, &old.text), &edits);
            Ok((path, Change { old, edits, new }))
        };
        by_file
            .into_iter()
            .map(change)
            .collect::<Result<_>>()
            .map(Self)
    }

    pub fn names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.values().map(|change| change.old.name.as_str())
    }

    /// A file as it would be.
    pub fn on(&self, file: File) -> File {
        let Some(Change { new, .. }) = self.0.get(&real_path(&file.source)) else {
            return file;
        };
        File {
            source: Source::new(&file.source.name, new, file.source.provenance.clone()),
            ..file
        }
    }

    pub fn diff(&self, paint: Terminal) -> String {
        self.0
            .values()
            .map(|change| patch::unified(&change.edits, paint))
            .collect()
    }

    /// Parses each new text, and tells whether all that could be read before can still be read.
    pub fn are_valid(&self) -> bool {
        self.0.values().all(Change::is_valid)
    }

    fn in_write_order(&self) -> Vec<(&PathBuf, &Change)> {
        let mut files = Vec::from_iter(&self.0);
        files.sort_by_cached_key(|(_, change)| change.write_order());
        files
    }

    /// No file is replaced until the new contents of all lie ready beside them.
    pub fn write(&self) -> Result<()> {
        let files = self.in_write_order();
        let names: Vec<&str> = files
            .iter()
            .map(|(_, change)| change.old.name.as_str())
            .collect();
        let failure = |name: &str, written: usize, error: io::Error| {
            let [written, left] = [&names[..written], &names[written..]].map(|listed| {
                if listed.is_empty() {
                    "none".to_owned()
                } else {
                    prose::list(listed, usize::MAX)
                }
            });
            Diagnostic::error(format!("cannot write {name}: {error}"))
                .help(format!("written: {written}; not written: {left}"))
        };
        let stage = |(path, Change { old, new, .. }): (&PathBuf, &Change)| {
            let bytes = if *path == read::absolute(Path::new(STDIN)) {
                Err(io::Error::other("standard input is never edited"))
            } else {
                rewrite::bytes(path, &old.text, new)
            };
            bytes
                .and_then(|bytes| write::stage(path, &bytes))
                .map_err(|error| failure(&old.name, 0, error))
        };
        let staged: Vec<write::Staged> = files.into_iter().map(stage).collect::<Result<_>>()?;
        staged
            .into_iter()
            .enumerate()
            .try_for_each(|(index, staged)| {
                staged
                    .commit()
                    .map_err(|error| failure(names[index], index, error))
            })
    }
}

impl FileSystem for Preview<'_> {
    fn read(&self, path: &Path) -> Option<File> {
        self.0.read(path).map(|file| self.1.on(file))
    }

    fn has(&self, path: &Path) -> bool {
        self.0.has(path)
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        self.0.list(directory)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::source::Provenance;

    fn cluster(name: &str) -> String {
        format!(
            "---\napiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {{name: {name}}}\n"
        )
    }

    fn group_of(cluster: &str) -> String {
        format!(
            "---\napiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\n\
             metadata: {{name: nodes, labels: {{kops.k8s.io/cluster: {cluster}}}}}\nspec: {{role: Node}}\n"
        )
    }

    fn edit_of(name: &str, text: &str) -> Edit {
        let source = Source::new(
            name,
            text,
            Provenance::Named {
                path: name.into(),
                position: 0,
            },
        );
        Edit::new(source.place(Span::at(0)), "# edited\n")
    }

    #[test]
    fn each_cluster_is_written_after_its_groups() {
        let changes = Changes::new([
            edit_of("a.yaml", &cluster("one")),
            edit_of("b.yaml", &group_of("one")),
            edit_of("c.yaml", &(cluster("two") + &group_of("two"))),
            edit_of("d.yaml", &(cluster("three") + &group_of("one"))),
            edit_of("e.yaml", &group_of("three")),
        ])
        .unwrap();
        let names = Vec::from_iter(
            changes
                .in_write_order()
                .into_iter()
                .map(|(_, change)| change.old.name.as_str()),
        );
        assert_eq!(names, ["b.yaml", "e.yaml", "d.yaml", "a.yaml", "c.yaml"]);
    }
}
