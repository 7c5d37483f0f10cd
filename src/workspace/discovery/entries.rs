//! The layouts that the entries of a project file state. One walk serves them all.

mod configmaps;
mod unlisted;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

pub(crate) use self::configmaps::{ConfigMapFiles, has_configmap_source};
use super::inputs::ClusterInputs;
use super::layout::Layout;
use super::{Assembly, Options, Stopped};
use crate::io::read::{self, InputFile};
use crate::io::walk::{FileSystem, FoundFiles};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;
use crate::text::source::{Provenance, Source};

/// The name that a cluster's manifests give it.
#[derive(Clone)]
pub(crate) struct ClusterId {
    pub name: String,
    /// With the namespace of a hosted cluster, if that is known.
    pub full_name: String,
}

pub(crate) struct EntryPaths<'a> {
    pub files: &'a [PathBuf],
    pub pods: &'a [PathBuf],
    /// Absolute.
    pub output: Option<&'a Path>,
    /// An excluded output is not read while something else provides the cluster's ConfigMap.
    pub is_output_excluded: bool,
}

pub(crate) struct Entries<'a> {
    found: BTreeMap<PathBuf, InputFile>,
    file_system: &'a dyn FileSystem,
    /// The files in some entry's `files` or `output`.
    listed: HashSet<PathBuf>,
    /// The files that entries read as workloads, or through an overlay or a release.
    referenced: HashSet<PathBuf>,
    clusters: Vec<ListedCluster>,
    /// The clusters in an entry's files other than that entry's own.
    passed_over: BTreeMap<String, ClusterInputs>,
    warnings: Vec<Diagnostic>,
}

/// The cluster of one entry.
struct ListedCluster {
    key: String,
    id: ClusterId,
    manifests: Vec<PathBuf>,
}

impl ClusterId {
    pub(crate) fn of(share: &ClusterInputs) -> Option<Self> {
        Some(Self {
            name: share.name.clone()?,
            full_name: share.full_name.clone(),
        })
    }

    /// From `NAME` or `NAMESPACE/NAME`.
    pub(crate) fn named(full_name: &str) -> Self {
        let name = full_name
            .rsplit_once('/')
            .map_or(full_name, |(_, name)| name);
        Self {
            name: name.to_owned(),
            full_name: full_name.to_owned(),
        }
    }

    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.full_name == name
    }

    /// A namespace counts only if both have one.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.is_called(&other.full_name) || other.is_called(&self.full_name)
    }
}

impl<'a> Entries<'a> {
    pub(crate) fn new(walked: FoundFiles, file_system: &'a dyn FileSystem) -> Self {
        Self {
            found: walked
                .files
                .into_iter()
                .filter_map(|file| Some((file.source.path()?.to_owned(), file)))
                .collect(),
            file_system,
            listed: HashSet::new(),
            referenced: HashSet::new(),
            clusters: Vec::new(),
            passed_over: BTreeMap::new(),
            warnings: walked.warnings,
        }
    }

    /// The layout of one entry, which has at most one cluster, named after the entry's key.
    pub(crate) fn layout(&mut self, key: &str, paths: &EntryPaths) -> Result<Layout> {
        for path in paths.pods {
            let workloads: Vec<PathBuf> = self
                .under(&read::absolute(path))
                .map(|(path, _)| path.clone())
                .collect();
            self.referenced.extend(workloads);
        }
        self.listed.extend(paths.output.map(Path::to_owned));
        let mut layout = self.infer(
            key,
            paths.files,
            paths.output.filter(|_| !paths.is_output_excluded),
        );
        if paths.is_output_excluded && !own_share(&layout, key).is_some_and(has_configmap_source) {
            layout = self.infer(key, paths.files, paths.output);
        }
        self.referenced.extend(layout.used.drain());

        let is_only = layout.clusters.len() == 1;
        let others: Vec<ClusterInputs> = layout
            .clusters
            .extract_if(.., |share| !is_only && !is_called(share, key))
            .collect();
        if layout.clusters.is_empty() && !others.is_empty() {
            let names = prose::list(
                others.iter().map(|share| prose::quote(&share.full_name)),
                10,
            );
            let message = format!(
                "the files of the entry {} hold several clusters: {names}",
                prose::quote(key)
            );
            return Err(Diagnostic::error(message)
                .help("name the entry like one of them, or list only that one's files"));
        }
        self.passed_over.extend(
            others
                .into_iter()
                .map(|share| (share.full_name.clone(), share)),
        );
        if layout.clusters.is_empty() {
            self.clusters.push(ListedCluster {
                key: key.to_owned(),
                id: ClusterId::named(key),
                manifests: Vec::new(),
            });
        }
        for share in &mut layout.clusters {
            let manifests = unlisted::manifests(share)
                .filter_map(|source| source.path())
                .map(Path::to_owned)
                .collect();
            let id = ClusterId::of(share).unwrap_or_else(|| ClusterId::named(key));
            self.clusters.push(ListedCluster {
                key: key.to_owned(),
                id,
                manifests,
            });
            share.name = Some(key.to_owned());
        }
        Ok(layout)
    }

    fn infer(&mut self, key: &str, files: &[PathBuf], output: Option<&Path>) -> Layout {
        let mut listed = BTreeMap::new();
        let mut directories = Vec::new();
        // The output is checked too, but it does not count as named, so a damaged one cannot stop `render`.
        listed
            .extend(output.and_then(|path| Some((path.to_owned(), self.file_system.read(path)?))));
        for (position, path) in files.iter().map(|path| read::absolute(path)).enumerate() {
            if let Some(InputFile {
                source,
                read_error: damage,
            }) = self
                .found
                .get(&path)
                .cloned()
                .or_else(|| self.file_system.read(&path))
            {
                let source = Source::new(
                    &source.name,
                    &source.text,
                    Provenance::Argument {
                        path: path.clone(),
                        position,
                    },
                );
                listed.insert(
                    path,
                    InputFile {
                        source,
                        read_error: damage,
                    },
                );
            } else {
                for (path, file) in self.under(&path) {
                    listed.entry(path.clone()).or_insert_with(|| file.clone());
                }
                directories.push(path);
            }
        }
        self.listed.extend(listed.keys().cloned());
        let walked = FoundFiles {
            files: listed.into_values().collect(),
            directories,
            ..FoundFiles::default()
        };
        Layout::infer(walked, self.file_system, Some(key))
    }

    fn under(&self, path: &Path) -> impl Iterator<Item = (&PathBuf, &InputFile)> {
        self.found
            .range(path.to_owned()..)
            .take_while(move |(found, _)| found.starts_with(path))
    }
}

/// Whether `--cluster` picks the share by this name.
pub(crate) fn is_called(share: &ClusterInputs, name: &str) -> bool {
    share.name.as_deref() == Some(name) || share.full_name == name
}

fn own_share<'a>(layout: &'a Layout, key: &str) -> Option<&'a ClusterInputs> {
    match &layout.clusters[..] {
        [only] => Some(only),
        shares => shares.iter().find(|share| is_called(share, key)),
    }
}

/// Assembles all of several clusters, each with its own options. An error stops only that cluster.
pub(crate) fn assemble_each(
    layout: Layout,
    mut options_for: impl FnMut(&ClusterInputs) -> Result<Options>,
) -> Assembly {
    let strays = [layout.unclaimed, layout.foreign]
        .into_iter()
        .filter(|share| !share.is_empty());
    let mut clusters = Vec::new();
    for mut share in layout.clusters.into_iter().chain(strays) {
        clusters.push(match options_for(&share) {
            Ok(options) => super::cluster(&mut share, true, &options),
            Err(error) => Err(Stopped {
                name: share.name,
                errors: vec![error],
            }),
        });
    }
    Assembly {
        clusters,
        warnings: layout.warnings,
    }
}
