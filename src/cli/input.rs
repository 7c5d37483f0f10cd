//! From the arguments to clusters.

use std::path::{Path, PathBuf};

use super::arguments::{Input, SettingFlags, StyleName};
use super::project::{self, Entry, FILE_NAME, Project};
use crate::analysis::lint::Allowances;
use crate::assemble;
use crate::assemble::entries::Entries;
use crate::assemble::layout::Layout;
use crate::assemble::{Assembly, Options, Selection, Stopped};
use crate::formats::guess;
use crate::io::read;
use crate::io::read::STDIN;
use crate::io::walk::{Shelf, Tree, Walked};
use crate::model::autoscaler::{Autoscaler, Chain, Layer, Setting, Timer};
use crate::model::generate::PatternStyle;
use crate::text::diagnostic::{Diagnostic, Result, Severity};

pub fn refuse_stdin_twice<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if paths.into_iter().filter(|path| *path == Path::new(STDIN)).count() > 1 {
        return Err(Diagnostic::error("standard input (-) can be read only once")
            .help("give the other one as a file, or as <(command)"));
    }
    Ok(())
}

impl Input {
    pub fn selection(&self) -> Selection {
        match &self.cluster_name {
            Some(name) => Selection::Named(name.clone()),
            None if self.all_clusters => Selection::All,
            None => Selection::Only { takes_all: true },
        }
    }

    /// For the commands that take several clusters without being asked to.
    pub fn selection_or_all(&self) -> Selection {
        self.cluster_name.clone().map_or(Selection::All, Selection::Named)
    }

    /// Reads the project file, if one is to be used. Without one, there must be paths.
    pub fn require(&self, command: &str) -> Result<()> {
        if self.open_project()?.is_none() && self.paths.is_empty() {
            let help = format!(
                "give files, directories or -, as in: kops-priority {command} cluster.yaml groups/; or write \
                 {FILE_NAME} with `kops-priority init`"
            );
            return Err(Diagnostic::error("no input").help(help));
        }
        Ok(())
    }

    pub fn open_project(&self) -> Result<Option<&Project>> {
        if self.project.get().is_none() {
            let project = self.project_in(&self.paths, self.config.as_deref(), &self.tree(PathBuf::new(), None)?)?;
            self.project.get_or_init(|| project);
        }
        Ok(self.project())
    }

    pub fn project(&self) -> Option<&Project> {
        self.project.get()?.as_ref()
    }

    pub fn project_in(&self, paths: &[PathBuf], config: Option<&Path>, shelf: &dyn Shelf) -> Result<Option<Project>> {
        let path = config.map(read::absolute).or_else(|| project::find(paths, shelf));
        path.filter(|_| !self.no_config).map(|path| Project::read(&path, shelf)).transpose()
    }

    pub fn entry(&self, cluster: Option<&str>) -> Option<&Entry> {
        self.project()?.clusters.get(cluster?)
    }

    pub fn allowances(&self, project: Option<&Project>) -> Allowances {
        let entries = project.iter().flat_map(|project| &project.clusters);
        Allowances::new(&self.allow, entries.map(|(name, entry)| (name.clone(), entry.allow.clone())).collect())
    }

    /// The flags win over an entry.
    fn options(&self, selection: Selection, settings: Option<&SettingFlags>, entry: Option<&Entry>) -> Options {
        let style = match self.style.or(entry.and_then(|entry| entry.style)) {
            None | Some(StyleName::Auto) => PatternStyle::Auto,
            Some(StyleName::Anchored) => PatternStyle::Anchored,
            Some(StyleName::Kops) => PatternStyle::Kops,
        };
        let flags = Autoscaler {
            namespace: self.namespace.clone().or(entry.and_then(|entry| entry.namespace.clone())).map(flag),
            version: self
                .autoscaler_version
                .or(entry.and_then(|entry| entry.autoscaler_version.as_ref()?.parse().ok()))
                .map(flag),
            ..settings.map(SettingFlags::autoscaler).unwrap_or_default()
        };
        Options { selection, style, flags }
    }

    pub fn tree(&self, root: PathBuf, project: Option<&Project>) -> Result<Tree> {
        let of_project = project.iter().flat_map(|project| &project.exclude);
        Tree::new(root, &Vec::from_iter(of_project.chain(&self.exclude).cloned()), guess::FILTER)
    }

    /// The clusters in the paths or the project file, as they are on disk.
    pub fn load(&self, selection: Selection, settings: Option<&SettingFlags>) -> Result<Assembly> {
        let tree = self.tree(PathBuf::new(), self.project())?;
        let walked = tree.walk(&self.project().map_or(self.paths.clone(), Project::roots))?;
        self.assemble(walked, &tree, self.project(), selection, settings)
    }

    pub fn assemble(
        &self,
        walked: Walked,
        shelf: &dyn Shelf,
        project: Option<&Project>,
        selection: Selection,
        settings: Option<&SettingFlags>,
    ) -> Result<Assembly> {
        let Some(project) = project else {
            let layout = Layout::infer(walked, shelf, selection.name());
            return assemble::assemble(layout, &self.options(selection, settings, None));
        };
        let names: Vec<&str> = project.clusters.keys().map(String::as_str).collect();
        let is_chosen = |name: &str| selection.name().is_none_or(|chosen| chosen == name);
        selection.check(&names, names.iter().filter(|name| is_chosen(name)).count())?;
        let (mut entries, mut clusters, mut warnings) = (Entries::new(walked, shelf), Vec::new(), Vec::new());
        let mut sorted = Vec::from_iter(&project.clusters);
        sorted.sort_by_key(|(name, _)| *name);
        for (name, entry) in sorted {
            let layout = entries.layout(name, &entry.files, &entry.pods, entry.output.as_deref());
            if is_chosen(name) {
                let options = self.options(Selection::Named(name.clone()), settings, Some(entry));
                match layout.and_then(|layout| assemble::assemble(layout, &options)) {
                    Ok(mut assembly) => {
                        assembly
                            .clusters
                            .iter_mut()
                            .flatten()
                            .for_each(|cluster| cluster.output = entry.output.as_deref().map(read::absolute));
                        clusters.append(&mut assembly.clusters);
                        warnings.append(&mut assembly.warnings);
                    }
                    Err(error) => clusters.push(Err(Stopped { name: Some(name.clone()), errors: vec![error] })),
                }
            }
        }
        let rest = assemble::assemble(entries.unlisted(), &self.options(Selection::All, None, None))?;
        warnings.extend(rest.warnings);
        for rest in rest.clusters.into_iter().flatten().filter(|rest| !rest.gaps.is_empty()) {
            match selection {
                Selection::All => clusters.push(Ok(rest)),
                _ => warnings.extend(rest.gaps.into_iter().map(|gap| gap.diagnostic.at_most(Severity::Warning))),
            }
        }
        Ok(Assembly { clusters, warnings })
    }
}

impl SettingFlags {
    fn autoscaler(&self) -> Autoscaler {
        let timers = [
            (Timer::ProvisionTime, self.max_node_provision_time),
            (Timer::ScanInterval, self.scan_interval),
            (Timer::InitialBackoff, self.initial_node_group_backoff_duration),
            (Timer::MaxBackoff, self.max_node_group_backoff_duration),
            (Timer::BackoffReset, self.node_group_backoff_reset_timeout),
        ];
        Autoscaler {
            chain: self.expander.as_deref().map(Chain::parse).map(flag),
            balances: self.balance_similar_node_groups.map(flag),
            status_name: self.status_config_map_name.clone().map(flag),
            timers: timers.into_iter().filter_map(|(timer, time)| Some((timer, flag(time?)))).collect(),
            ..Autoscaler::default()
        }
    }
}

fn flag<T>(value: T) -> Setting<T> {
    Setting { value, layer: Layer::Flag, place: None }
}
