//! From the files that were read to clusters, each with its settings from the command line and the project file.

use std::collections::HashMap;
use std::mem;
use std::path::PathBuf;

use super::discovery;
use super::discovery::entries::{ClusterId, Entries, EntryPaths, is_called};
use super::discovery::layout::{ClusterInputs, Layout};
use super::discovery::{Assembly, Options, Selection, Stopped, entries};
use super::project::{Entry, Lookup, Project, Walk};
use crate::cli::arguments::{Input, SettingFlags, StyleName};
use crate::cli::each_cluster;
use crate::io::read;
use crate::io::walk::{FileSystem, FoundFiles};
use crate::model::autoscaler::{Autoscaler, Chain, Layer, Setting, Timer};
use crate::model::cluster::PatternStyle;
use crate::render::output_file;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};
use crate::text::prose::quote;

pub struct Loader<'a> {
    pub input: &'a Input,
    pub selection: Selection,
    pub settings: Option<&'a SettingFlags>,
    pub file_system: &'a dyn FileSystem,
    /// For the files of entries, if the command line does not name them.
    pub walk: Walk<'a>,
}

impl Loader<'_> {
    pub fn load(&self, walked: FoundFiles, project: Option<&Project>) -> Result<Assembly> {
        match project {
            Some(project) if project.lists_files => self.load_entries(walked, project),
            Some(project) => self.load_paths(walked, project),
            None => {
                let layout = Layout::infer(walked, self.file_system, self.selection.name());
                discovery::assemble(
                    layout,
                    &self.options(self.selection.clone(), &Entry::default()),
                )
            }
        }
    }

    /// One cluster for each entry, from the files that it lists.
    fn load_entries(&self, walked: FoundFiles, project: &Project) -> Result<Assembly> {
        let keys: Vec<&str> = project.clusters.keys().map(String::as_str).collect();
        self.selection.check(
            &keys,
            keys.iter().filter(|key| self.is_selected(key)).count(),
        )?;
        let mut sorted = Vec::from_iter(&project.clusters);
        sorted.sort_by_key(|(key, _)| *key);

        let mut entries = Entries::new(walked, self.file_system);
        let mut all = Assembly {
            clusters: Vec::new(),
            warnings: Vec::new(),
        };
        for (key, entry) in sorted {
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
                continue;
            }
            let options = self.options(Selection::Named(key.clone()), entry);
            match layout.and_then(|layout| discovery::assemble(layout, &options)) {
                Ok(mut assembly) => {
                    for cluster in assembly.clusters.iter_mut().flatten() {
                        cluster.entry = Some(key.clone());
                        cluster.output.clone_from(&output);
                    }
                    all.clusters.append(&mut assembly.clusters);
                    all.warnings.append(&mut assembly.warnings);
                }
                Err(error) => all.clusters.push(Err(Stopped {
                    name: Some(key.clone()),
                    errors: vec![error],
                })),
            }
        }

        let listed = entries.cluster_names();
        let mut unlisted = entries.unlisted(&project.path);
        for cluster in all.clusters.iter_mut().flatten() {
            // A group's label that names another listed cluster is no typo.
            cluster.notices.retain(|notice| {
                notice.kind != Kind::LostPriority
                    || !notice.subjects.iter().any(|name| listed.contains(name))
            });
            cluster.unchecked_files.extend(
                cluster
                    .name
                    .as_ref()
                    .and_then(|key| unlisted.by_entry.remove(key))
                    .unwrap_or_default(),
            );
        }
        let outputs: Vec<PathBuf> = project
            .clusters
            .values()
            .filter_map(|entry| entry.output.clone())
            .collect();
        output_file::forget_empty_outputs(&mut all, &outputs);
        let rest = discovery::assemble(
            unlisted.rest,
            &self.options(Selection::All, &Entry::default()),
        )?;
        all.warnings.extend(rest.warnings);
        for rest in rest
            .clusters
            .into_iter()
            .flatten()
            .filter(|rest| !rest.unchecked_files.is_empty())
        {
            match self.selection {
                Selection::All => all.clusters.push(Ok(rest)),
                _ => all.warnings.extend(
                    rest.unchecked_files
                        .into_iter()
                        .map(|gap| gap.diagnostic.at_most(Severity::Warning)),
                ),
            }
        }
        Ok(all)
    }

    fn is_selected(&self, key: &str) -> bool {
        self.selection.name().is_none_or(|selected| selected == key)
    }

    /// The clusters in the command line's paths. One that has an entry gets its settings.
    fn load_paths(&self, mut walked: FoundFiles, project: &Project) -> Result<Assembly> {
        project.excludes.apply(&mut walked);
        let file_system = project.excludes.filter(self.file_system);
        let mut lookup = Lookup::new(project, &file_system, self.walk);
        let mut assembly = match self.selection.name() {
            Some(key) if project.clusters.contains_key(key) => {
                let layout = layout_for_key(key, walked, &file_system, &mut lookup)?;
                discovery::assemble(
                    layout,
                    &self.options(self.selection.clone(), project.entry(Some(key))),
                )?
            }
            name => {
                let layout = Layout::infer(walked, &file_system, name);
                if matches!(self.selection, Selection::All) && layout.clusters.len() > 1 {
                    self.assemble_several(layout, project, &mut lookup)
                } else {
                    self.assemble_one(layout, project, &mut lookup)?
                }
            }
        };
        assembly.warnings.append(&mut lookup.warnings);
        for cluster in assembly.clusters.iter_mut().flatten() {
            cluster.entry = cluster
                .name
                .clone()
                .filter(|key| project.clusters.contains_key(key));
            // Adding a project file must not change what `{cluster}` stands for on an existing command line.
            if let Some(fleet) = cluster
                .manifests
                .as_ref()
                .filter(|_| cluster.name.as_deref() != self.selection.name())
            {
                cluster.name = Some(fleet.name.clone());
            }
        }
        assembly.clusters.sort_by_key(|cluster| {
            let name = each_cluster::name_of(cluster);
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
            (Some(share), _) => {
                name_after_entry(share, project, lookup)?;
                share.name.clone()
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
            &self.options(selection, project.entry(name.as_deref())),
        )
    }

    /// A cluster whose entry is in doubt stops no other.
    fn assemble_several(
        &self,
        mut layout: Layout,
        project: &Project,
        lookup: &mut Lookup,
    ) -> Assembly {
        let mut errors = HashMap::new();
        for share in &mut layout.clusters {
            if let Err(error) = name_after_entry(share, project, lookup) {
                errors.insert(share.full_name.clone(), error);
            }
        }
        layout.clusters.sort_by(|a, b| a.name.cmp(&b.name));
        entries::assemble_each(layout, |share| match errors.remove(&share.full_name) {
            Some(error) => Err(error),
            None => Ok(self.options(Selection::All, project.entry(share.name.as_deref()))),
        })
    }

    /// The flags win over an entry.
    fn options(&self, selection: Selection, entry: &Entry) -> Options {
        let style = match self.input.style.or(entry.style) {
            None | Some(StyleName::Auto) => PatternStyle::Auto,
            Some(StyleName::Anchored) => PatternStyle::Anchored,
            Some(StyleName::Kops) => PatternStyle::Kops,
        };
        let flags = Autoscaler {
            namespace: self
                .input
                .namespace
                .clone()
                .or(entry.namespace.clone())
                .map(flag),
            version: self
                .input
                .autoscaler_version
                .or(entry.autoscaler_version)
                .map(flag),
            ..self
                .settings
                .map(SettingFlags::autoscaler)
                .unwrap_or_default()
        };
        Options {
            selection,
            style,
            flags,
        }
    }
}

/// Leaves only the selected cluster in the layout, if it has any.
fn select(layout: &mut Layout, selection: &Selection) -> Result<()> {
    if layout.clusters.is_empty() {
        return Ok(());
    }
    let names: Vec<String> = layout
        .clusters
        .iter()
        .map(|share| share.full_name.clone())
        .collect();
    if let Some(name) = selection.name() {
        layout.clusters.retain(|share| is_called(share, name));
    }
    selection.check(
        &Vec::from_iter(names.iter().map(String::as_str)),
        layout.clusters.len(),
    )
}

fn name_after_entry(
    share: &mut ClusterInputs,
    project: &Project,
    lookup: &mut Lookup,
) -> Result<()> {
    let Some(cluster) = ClusterId::of(share) else {
        return Ok(());
    };
    if let Some(key) = lookup.key_for(&cluster)? {
        share.name = Some(key.to_owned());
    } else if project.clusters.contains_key(&cluster.name) {
        // That key belongs to a hosted cluster of the same name in another namespace.
        share.name = Some(cluster.full_name);
    }
    Ok(())
}

/// For `--cluster KEY`: a layout in which the entry's cluster goes by that key.
fn layout_for_key(
    key: &str,
    mut walked: FoundFiles,
    file_system: &dyn FileSystem,
    lookup: &mut Lookup,
) -> Result<Layout> {
    let warnings = mem::take(&mut walked.warnings);
    let copy = FoundFiles {
        files: walked.files.clone(),
        directories: walked.directories.clone(),
        ..FoundFiles::default()
    };
    let mut layout = Layout::infer(copy, file_system, None);
    if !layout.clusters.iter().any(|share| is_called(share, key)) {
        let cluster = lookup.cluster_of(key).ok().flatten();
        if layout.clusters.is_empty() {
            // Groups without a cluster label need the Cluster's name in their patterns, not the key.
            layout = Layout::infer(
                walked,
                file_system,
                Some(cluster.as_ref().map_or(key, |cluster| &cluster.name)),
            );
        }
        match cluster {
            Some(cluster) => keep_cluster(&mut layout, &cluster, key)?,
            None => {
                select(&mut layout, &Selection::Only { takes_all: false }).map_err(|error| {
                    error.help(format!(
                        "the entry {} does not say which is its own; give only that one's files",
                        quote(key)
                    ))
                })?
            }
        }
        for share in &mut layout.clusters {
            share.name = Some(key.to_owned());
        }
    }
    layout.warnings.extend(warnings);
    Ok(layout)
}

/// Refuses to give one cluster the settings of another.
fn keep_cluster(layout: &mut Layout, cluster: &ClusterId, key: &str) -> Result<()> {
    let had_clusters = !layout.clusters.is_empty();
    layout
        .clusters
        .retain(|share| ClusterId::of(share).is_some_and(|other| other.is_same(cluster)));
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

impl SettingFlags {
    fn autoscaler(&self) -> Autoscaler {
        let timers = [
            (Timer::ProvisionTime, self.max_node_provision_time),
            (Timer::ScanInterval, self.scan_interval),
            (
                Timer::InitialBackoff,
                self.initial_node_group_backoff_duration,
            ),
            (Timer::MaxBackoff, self.max_node_group_backoff_duration),
            (Timer::BackoffReset, self.node_group_backoff_reset_timeout),
        ];
        Autoscaler {
            chain: self.expander.as_deref().map(Chain::parse).map(flag),
            balances: self.balance_similar_node_groups.map(flag),
            status_name: self.status_config_map_name.clone().map(flag),
            timers: timers
                .into_iter()
                .filter_map(|(timer, time)| Some((timer, flag(time?))))
                .collect(),
            ..Autoscaler::default()
        }
    }
}

fn flag<T>(value: T) -> Setting<T> {
    Setting {
        value,
        layer: Layer::Flag,
        place: None,
    }
}
