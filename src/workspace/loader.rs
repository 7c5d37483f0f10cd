//! Turns the files that were read into clusters, each with its settings from the command line and
//! the project file.
//!
//! There are three cases. Without a project file, discovery infers the clusters. If the project
//! file lists the files, each entry is a cluster. If the command line gives paths too, discovery
//! infers the clusters and each is then matched with an entry.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;

use super::all_clusters;
use super::discovery::entries::{self, ClusterId, Entries, EntryPaths, is_called};
use super::discovery::inputs::ClusterInputs;
use super::discovery::layout::Layout;
use super::discovery::{self, Assembly, Options, Selection, Stopped};
use super::options::InputOptions;
use super::project::{Entry, Lookup, Project, Walk};
use crate::io::walk::{FileSystem, FoundFiles};
use crate::io::{read, write};
use crate::model::autoscaler::Setting;
use crate::model::cluster::PatternStyle;
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result, Severity};
use crate::text::prose::quote;

pub(crate) struct Loader<'a> {
    pub options: &'a InputOptions,
    pub selection: Selection,
    pub file_system: &'a dyn FileSystem,
    /// Reads the files that entries list, which may lie outside the command line's paths.
    pub walk: Walk<'a>,
}

impl Loader<'_> {
    pub(crate) fn load(&self, found: FoundFiles, project: Option<&Project>) -> Result<Assembly> {
        match project {
            Some(project) if project.lists_files => self.load_entries(found, project),
            Some(project) => self.load_paths(found, project),
            None => {
                let layout = Layout::infer(found, self.file_system, self.selection.name());
                discovery::assemble(
                    layout,
                    &self.discovery_options(self.selection.clone(), &Entry::default()),
                )
            }
        }
    }

    /// Loads one cluster for each entry, from the files that the entry lists.
    fn load_entries(&self, found: FoundFiles, project: &Project) -> Result<Assembly> {
        let mut keys: Vec<&str> = project.clusters.keys().map(String::as_str).collect();
        self.selection.check(
            &keys,
            keys.iter().filter(|key| self.is_selected(key)).count(),
        )?;
        keys.sort_unstable();

        let mut entries = Entries::new(found, self.file_system);
        let mut assembly = Assembly {
            clusters: Vec::new(),
            warnings: Vec::new(),
        };
        for key in keys {
            match self.load_entry(key, project, &mut entries) {
                Ok(None) => {}
                Ok(Some(loaded)) => {
                    assembly.clusters.extend(loaded.clusters);
                    assembly.warnings.extend(loaded.warnings);
                }
                Err(error) => assembly.clusters.push(Err(Stopped {
                    name: Some(key.to_owned()),
                    errors: vec![error],
                })),
            }
        }
        self.add_unlisted_files(&mut assembly, entries, project)?;
        let outputs: Vec<PathBuf> = project
            .clusters
            .values()
            .filter_map(|entry| entry.output.clone())
            .collect();
        forget_empty_outputs(&mut assembly, &outputs);
        Ok(assembly)
    }

    /// Loads the cluster of the entry `key`, or returns `None` if the entry is not selected.
    fn load_entry(
        &self,
        key: &str,
        project: &Project,
        entries: &mut Entries,
    ) -> Result<Option<Assembly>> {
        let entry = &project.clusters[key];
        let output = entry.output.as_deref().map(read::absolute);
        let paths = EntryPaths {
            files: &entry.files,
            pods: &entry.pods,
            output: output.as_deref(),
            is_output_excluded: output
                .as_ref()
                .is_some_and(|path| project.excludes.covers(path)),
        };
        // Even an entry that is not selected decides which files count as listed.
        let layout = entries.layout(key, &paths);
        if !self.is_selected(key) {
            return Ok(None);
        }
        let options = self.discovery_options(Selection::Named(key.to_owned()), entry);
        let mut assembly = discovery::assemble(layout?, &options)?;
        for cluster in assembly.clusters.iter_mut().flatten() {
            cluster.project_entry = Some(key.to_owned());
            cluster.output.clone_from(&output);
        }
        Ok(Some(assembly))
    }

    /// An unlisted manifest becomes an unchecked file of its cluster. Other unlisted files are
    /// reported on their own.
    fn add_unlisted_files(
        &self,
        assembly: &mut Assembly,
        entries: Entries,
        project: &Project,
    ) -> Result<()> {
        let listed_names = entries.cluster_names();
        let mut unlisted = entries.unlisted(&project.path);
        for cluster in assembly.clusters.iter_mut().flatten() {
            // A group's label that names another listed cluster is not a typo.
            cluster.notices.retain(|notice| {
                notice.kind != DiagnosticKind::LostPriority
                    || !notice
                        .subjects
                        .iter()
                        .any(|name| listed_names.contains(name))
            });
            if let Some(files) = cluster
                .project_entry
                .as_ref()
                .and_then(|key| unlisted.by_entry.remove(key))
            {
                cluster.unchecked_files.extend(files);
            }
        }

        let rest = discovery::assemble(
            unlisted.rest,
            &self.discovery_options(Selection::All, &Entry::default()),
        )?;
        assembly.warnings.extend(rest.warnings);
        for leftover in rest
            .clusters
            .into_iter()
            .flatten()
            .filter(|leftover| !leftover.unchecked_files.is_empty())
        {
            if matches!(self.selection, Selection::All) {
                assembly.clusters.push(Ok(leftover));
            } else {
                let warnings = leftover
                    .unchecked_files
                    .into_iter()
                    .map(|file| file.diagnostic.cap_severity(Severity::Warning));
                assembly.warnings.extend(warnings);
            }
        }
        Ok(())
    }

    fn is_selected(&self, key: &str) -> bool {
        self.selection.name().is_none_or(|selected| selected == key)
    }

    /// Loads the clusters in the command line's paths. A cluster that has an entry gets the entry's
    /// settings.
    fn load_paths(&self, mut found: FoundFiles, project: &Project) -> Result<Assembly> {
        project.excludes.apply(&mut found);
        let file_system = project.excludes.filter(self.file_system);
        let mut lookup = Lookup::new(project, &file_system, self.walk);
        let mut assembly = match self.selection.name() {
            Some(key) if project.clusters.contains_key(key) => {
                let layout = layout_for_key(key, found, &file_system, &mut lookup)?;
                discovery::assemble(
                    layout,
                    &self.discovery_options(self.selection.clone(), project.entry(Some(key))),
                )?
            }
            name => {
                let layout = Layout::infer(found, &file_system, name);
                if matches!(self.selection, Selection::All) && layout.clusters.len() > 1 {
                    self.assemble_several(layout, project, &mut lookup)
                } else {
                    self.assemble_one(layout, project, &mut lookup)?
                }
            }
        };
        assembly.warnings.append(&mut lookup.warnings);
        for cluster in assembly.clusters.iter_mut().flatten() {
            cluster.project_entry = cluster
                .name
                .clone()
                .filter(|key| project.clusters.contains_key(key));
            // Adding a project file must not change what `{cluster}` stands for on an existing
            // command line.
            if let Some(manifests) = cluster
                .manifests
                .as_ref()
                .filter(|_| cluster.name.as_deref() != self.selection.name())
            {
                cluster.name = Some(manifests.name.clone());
            }
        }
        assembly.clusters.sort_by_key(|cluster| {
            let name = all_clusters::name_of(cluster);
            (name.is_none(), name)
        });
        Ok(assembly)
    }

    fn assemble_one(
        &self,
        mut layout: Layout,
        project: &Project,
        lookup: &mut Lookup,
    ) -> Result<Assembly> {
        select(&mut layout, &self.selection)?;
        let name = match (layout.clusters.first_mut(), self.selection.name()) {
            (Some(inputs), _) => {
                name_after_entry(inputs, project, lookup)?;
                inputs.name.clone()
            }
            (None, Some(name)) => Some(
                lookup
                    .key_for(&ClusterId::named(name))?
                    .unwrap_or(name)
                    .to_owned(),
            ),
            (None, None) => None,
        };
        let selection = match (&self.selection, &name) {
            (Selection::Named(_), Some(name)) => Selection::Named(name.clone()),
            (selection, _) => selection.clone(),
        };
        discovery::assemble(
            layout,
            &self.discovery_options(selection, project.entry(name.as_deref())),
        )
    }

    /// Assembles every cluster in `layout`. If the entry of one cannot be determined, only that
    /// cluster fails.
    fn assemble_several(
        &self,
        mut layout: Layout,
        project: &Project,
        lookup: &mut Lookup,
    ) -> Assembly {
        let mut errors = HashMap::new();
        for inputs in &mut layout.clusters {
            if let Err(error) = name_after_entry(inputs, project, lookup) {
                errors.insert(inputs.full_name.clone(), error);
            }
        }
        layout.clusters.sort_by(|a, b| a.name.cmp(&b.name));
        entries::assemble_each(layout, |inputs| match errors.remove(&inputs.full_name) {
            Some(error) => Err(error),
            None => {
                Ok(self.discovery_options(Selection::All, project.entry(inputs.name.as_deref())))
            }
        })
    }

    /// Merges the settings of the command line and of `entry`. The command line takes precedence.
    fn discovery_options(&self, selection: Selection, entry: &Entry) -> Options {
        let mut flags = self.options.autoscaler.clone();
        flags.namespace = flags
            .namespace
            .or(entry.namespace.clone().map(Setting::from_flag));
        flags.version = flags
            .version
            .or(entry.autoscaler_version.map(Setting::from_flag));
        let style = self
            .options
            .style
            .or(entry.style)
            .unwrap_or(PatternStyle::Auto);
        Options {
            selection,
            style,
            flags,
        }
    }
}

/// Stops treating the empty files among `outputs` as unchecked. An empty file or a broken link
/// normally suggests a missing node group, but not if we are about to write to it.
pub(crate) fn forget_empty_outputs(assembly: &mut Assembly, outputs: &[PathBuf]) {
    for cluster in assembly.clusters.iter_mut().flatten() {
        cluster
            .unchecked_files
            .retain(|file| !is_empty_output(file, outputs));
    }
}

fn is_empty_output(file: &UncheckedFile, outputs: &[PathBuf]) -> bool {
    if !file.source.text.is_empty() {
        return false;
    }
    let Some(Ok(identity)) = file.source.path().map(write::identity) else {
        return false;
    };
    outputs
        .iter()
        .any(|output| write::identity(output).is_ok_and(|other| other == identity))
}

/// Leaves only the selected cluster in the layout, if it has any.
fn select(layout: &mut Layout, selection: &Selection) -> Result<()> {
    if layout.clusters.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = layout
        .clusters
        .iter()
        .map(|inputs| inputs.full_name.clone())
        .collect();
    if let Some(name) = selection.name() {
        layout.clusters.retain(|inputs| is_called(inputs, name));
    }
    selection.check(
        &Vec::from_iter(names.iter().map(String::as_str)),
        layout.clusters.len(),
    )
}

fn name_after_entry(
    inputs: &mut ClusterInputs,
    project: &Project,
    lookup: &mut Lookup,
) -> Result<()> {
    let Some(cluster) = ClusterId::of(inputs) else {
        return Ok(());
    };
    if let Some(key) = lookup.key_for(&cluster)? {
        inputs.name = Some(key.to_owned());
    } else if project.clusters.contains_key(&cluster.name) {
        // That key belongs to a hosted cluster of the same name in another namespace.
        inputs.name = Some(cluster.full_name);
    }
    Ok(())
}

/// Infers the layout for `--cluster KEY`, in which the entry's cluster is named after the key.
fn layout_for_key(
    key: &str,
    mut found: FoundFiles,
    file_system: &dyn FileSystem,
    lookup: &mut Lookup,
) -> Result<Layout> {
    let warnings = mem::take(&mut found.warnings);
    let copy = FoundFiles {
        files: found.files.clone(),
        directories: found.directories.clone(),
        ..FoundFiles::default()
    };
    let mut layout = Layout::infer(copy, file_system, None);
    if !layout.clusters.iter().any(|inputs| is_called(inputs, key)) {
        let cluster = lookup.cluster_of(key).ok().flatten();
        if layout.clusters.is_empty() {
            // Groups without a cluster label need the Cluster's name in their patterns, not the
            // key.
            layout = Layout::infer(
                found,
                file_system,
                Some(cluster.as_ref().map_or(key, |cluster| &cluster.name)),
            );
        }
        match cluster {
            Some(cluster) => keep_cluster(&mut layout, &cluster, key)?,
            None => select(
                &mut layout,
                &Selection::Only {
                    suggests_all: false,
                },
            )
            .map_err(|error| {
                error.help(format!(
                    "the entry {} does not say which is its own; give only that one's files",
                    quote(key)
                ))
            })?,
        }
        for inputs in &mut layout.clusters {
            inputs.name = Some(key.to_owned());
        }
    }
    layout.warnings.extend(warnings);
    Ok(layout)
}

/// Removes every cluster but `cluster` from the layout. Fails if the layout has only other
/// clusters, since they must not get this entry's settings.
fn keep_cluster(layout: &mut Layout, cluster: &ClusterId, key: &str) -> Result<()> {
    let had_clusters = !layout.clusters.is_empty();
    layout
        .clusters
        .retain(|inputs| ClusterId::of(inputs).is_some_and(|other| other.is_same(cluster)));
    if had_clusters && layout.clusters.is_empty() {
        let message = format!(
            "the entry {} is for the cluster {}, which is not in the input",
            quote(key),
            quote(&cluster.full_name)
        );
        return Err(Diagnostic::error(message)
            .help("give that cluster's files, or pick another entry with --cluster"));
    }
    Ok(())
}
