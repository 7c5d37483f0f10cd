//! `--pod`, and `pods` in the project file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::rc::Rc;
use std::slice;
use std::sync::Arc;

use super::project::Project;
use crate::cli::arguments::Input;
use crate::formats::workloads::pod;
use crate::io::read;
use crate::io::read::File;
use crate::io::walk::{FileSystem, FoundFiles, Tree};
use crate::model::cluster::Cluster;
use crate::model::pod::Pod;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};

/// The pods, and a warning for each thing that may make some and is not read.
type Read = (Rc<[Pod]>, Vec<Diagnostic>);

/// Reads each path once, for all the clusters that have it.
pub struct Workloads<'a> {
    input: &'a Input,
    flag: &'a [PathBuf],
    walked: RefCell<HashMap<PathBuf, Rc<FoundFiles>>>,
    /// By the paths, and by whether they are read as they were before a change.
    read: RefCell<HashMap<(Vec<PathBuf>, bool), Read>>,
}

impl<'a> Workloads<'a> {
    /// A fault in what the flag gives is no one cluster's, so it comes at once.
    pub fn new(input: &'a Input, flag: &'a [PathBuf]) -> Result<Self> {
        let workloads = Self {
            input,
            flag,
            walked: RefCell::default(),
            read: RefCell::default(),
        };
        workloads.of(flag, None)?;
        Ok(workloads)
    }

    /// `project` is that of `Input::project`. Without it, the settings of the project file still apply.
    pub fn add_to(
        &self,
        cluster: &mut Cluster,
        project: Option<&Project>,
        past: Option<&dyn FileSystem>,
    ) -> Result<()> {
        self.add_from(project.or(self.input.project_file()), cluster, past)
    }

    /// Adds the flag's workloads, or else those of this project file. `past` has the files as they were before a change.
    pub fn add_from(
        &self,
        project: Option<&Project>,
        cluster: &mut Cluster,
        past: Option<&dyn FileSystem>,
    ) -> Result<()> {
        let paths = match project {
            // The files that the entries do not list are no cluster, so they run no workloads.
            Some(project) if project.lists_files && cluster.name.is_none() => self.flag,
            Some(project) if self.flag.is_empty() => &project.entry(cluster.entry.as_deref()).pods,
            _ => self.flag,
        };
        let (pods, warnings) = self.of(paths, past)?;
        cluster.pods = pods;
        cluster.unread_workloads = warnings
            .iter()
            .filter_map(|warning| Some(Arc::clone(&warning.place.as_ref()?.source)))
            .collect();
        cluster.notices.extend(warnings);
        Ok(())
    }

    fn of(&self, paths: &[PathBuf], past: Option<&dyn FileSystem>) -> Result<Read> {
        Ok(
            match self
                .read
                .borrow_mut()
                .entry((paths.to_vec(), past.is_some()))
            {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(self.load(paths, past)?).clone(),
            },
        )
    }

    fn walk(&self, path: &PathBuf) -> Result<Rc<FoundFiles>> {
        let of_project = self
            .input
            .project_file()
            .into_iter()
            .flat_map(|project| &project.exclude);
        let excludes = Vec::from_iter(of_project.chain(&self.input.exclude).cloned());
        Ok(match self.walked.borrow_mut().entry(path.clone()) {
            Entry::Occupied(known) => Rc::clone(known.get()),
            Entry::Vacant(new) => Rc::clone(
                new.insert(
                    Tree::new(PathBuf::new(), &excludes, pod::FILTER)?
                        .walk(slice::from_ref(path))?
                        .into(),
                ),
            ),
        })
    }

    fn load(&self, paths: &[PathBuf], past: Option<&dyn FileSystem>) -> Result<Read> {
        let (mut pods, mut warnings) = (Vec::new(), Vec::new());
        for path in paths {
            let walked = self.walk(path)?;
            // A path that the base lacks is tried on both sides as it is now.
            let old: Vec<File> = walked
                .files
                .iter()
                .filter_map(|file| past?.read(file.source.path()?))
                .collect();
            let (before, mut unread) = (pods.len(), walked.warnings.clone());
            for File { source, damage } in if old.is_empty() { &walked.files } else { &old } {
                match damage.clone().map_or_else(|| pod::read(source), Err) {
                    Ok((read, others)) => {
                        pods.extend(read);
                        unread.extend(others);
                    }
                    Err(_) if source.is_found() && !source.text.contains("ontainers") => {}
                    Err(error) if source.is_found() && error.kind == Kind::Template => {
                        unread.push(error.at_most(Severity::Warning))
                    }
                    Err(error) => return Err(error),
                }
            }
            if pods.len() == before && old.is_empty() {
                let none = Diagnostic::error(format!("{} holds no pod", read::name_of(path)))
                    .help("give a Pod, or a workload such as a Deployment or a CronJob");
                return Err(unread.pop().map_or(none, |warning| Diagnostic {
                    severity: Severity::Error,
                    ..warning
                }));
            }
            warnings.append(&mut unread);
        }
        // DaemonSets are overhead for the others, if there are others.
        if pods.iter().all(|pod| pod.is_daemon) {
            pods.iter_mut().for_each(|pod| pod.is_daemon = false);
        }
        Ok((pods.into(), warnings))
    }
}
