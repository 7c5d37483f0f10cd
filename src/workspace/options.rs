//! From the arguments to clusters.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::discovery::{Assembly, Selection};
use super::loader::Loader;
use super::project;
use super::project::{Entry, FILE_NAME, Project};
use crate::analysis::lint::Suppressions;
use crate::cli::arguments::{Input, SettingFlags};
use crate::formats::guess;
use crate::io::read::STDIN;
use crate::io::walk::{FileSystem, FoundFiles, Tree};
use crate::text::diagnostic::{Diagnostic, Result};

pub fn refuse_stdin_twice<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if paths
        .into_iter()
        .filter(|path| *path == Path::new(STDIN))
        .count()
        > 1
    {
        return Err(
            Diagnostic::error("standard input (-) can be read only once")
                .help("give the other one as a file, or as <(command)"),
        );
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
        self.cluster_name
            .clone()
            .map_or(Selection::All, Selection::Named)
    }

    /// Reads the project file, if one is to be used. Without one, there must be paths.
    pub fn require(&self, command: &str) -> Result<()> {
        if self.open_project()?.is_none() && self.paths.is_empty() {
            if let Some(project) = self.project_file() {
                let error =
                    Diagnostic::error(format!("no input: {} lists no cluster", project.name()));
                return Err(
                    error.help("give files, directories or -, or add entries under `clusters`")
                );
            }
            let help = format!(
                "give files, directories or -, as in: kops-priority {command} cluster.yaml groups/; or write \
                 {FILE_NAME} with `kops-priority init`"
            );
            return Err(Diagnostic::error("no input").help(help));
        }
        Ok(())
    }

    /// Reads the project file, if there is one, and returns the same as `project`.
    pub fn open_project(&self) -> Result<Option<&Project>> {
        if self.project.get().is_none() {
            let project =
                self.project_in(self.config.as_deref(), &self.tree(PathBuf::new(), None)?)?;
            self.project.get_or_init(|| project);
        }
        Ok(self.project())
    }

    /// The project file, if its entries say which files to read.
    pub fn project(&self) -> Option<&Project> {
        self.project_file().filter(|project| project.lists_files)
    }

    /// The project file, even if only its settings apply.
    pub fn project_file(&self) -> Option<&Project> {
        self.project.get()?.as_ref()
    }

    /// The project file for these arguments, in some version of the repository.
    pub fn project_in(
        &self,
        config: Option<&Path>,
        file_system: &dyn FileSystem,
    ) -> Result<Option<Project>> {
        if self.no_config {
            return Ok(None);
        }
        project::find(&self.paths, config, file_system)?
            .map(|location| Project::read(location, file_system))
            .transpose()
    }

    /// What the project file sets for a cluster, with the defaults. With paths, it has no `output` and no `format`.
    pub fn entry(&self, cluster: Option<&str>) -> Option<&Entry> {
        Some(self.project_file()?.entry(cluster))
    }

    /// `project` is that of `Self::project`. Without it, the settings of the project file still apply.
    pub fn suppressions(&self, project: Option<&Project>) -> Suppressions {
        self.allowances_in(project.or(self.project_file()))
    }

    /// The rules that `--allow` and this project file allow.
    pub fn allowances_in(&self, project: Option<&Project>) -> Suppressions {
        let Some(project) = project else {
            return Suppressions::new(&self.allow, HashMap::new());
        };
        let by_cluster = project
            .clusters
            .iter()
            .map(|(key, entry)| (key.clone(), entry.allow.clone()));
        Suppressions::new(
            &[&self.allow[..], &project.defaults.allow].concat(),
            by_cluster.collect(),
        )
    }

    /// The project file's `exclude` counts here only if the walk starts at that file's directory.
    pub fn tree(&self, root: PathBuf, project: Option<&Project>) -> Result<Tree> {
        let of_project = project
            .iter()
            .filter(|project| project.lists_files)
            .flat_map(|project| &project.exclude);
        Tree::new(
            root,
            &Vec::from_iter(of_project.chain(&self.exclude).cloned()),
            guess::FILTER,
        )
    }

    /// The clusters in the paths or the project file, as they are on disk.
    pub fn load(&self, selection: Selection, settings: Option<&SettingFlags>) -> Result<Assembly> {
        let tree = self.tree(PathBuf::new(), self.project())?;
        let walked = tree.walk(&self.project().map_or(self.paths.clone(), Project::roots))?;
        self.assemble(walked, &tree, self.project(), selection, settings)
    }

    /// `project` is that of `Self::project`. Without it, the settings of the project file still apply.
    pub fn assemble(
        &self,
        walked: FoundFiles,
        file_system: &dyn FileSystem,
        project: Option<&Project>,
        selection: Selection,
        settings: Option<&SettingFlags>,
    ) -> Result<Assembly> {
        let loader = Loader {
            input: self,
            selection,
            settings,
            file_system,
            walk: &project::walk_work_tree,
        };
        loader.load(walked, project.or(self.project_file()))
    }
}
