//! Reads the workloads that the user asks about, from `--pod` or from `pods` in the project file.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::open::Workspace;
use crate::formats::workloads::pod;
use crate::io::read::{self, InputFile};
use crate::io::walk::{FileSystem, FileTree, FoundFiles};
use crate::model::cluster::Cluster;
use crate::model::pod::Pod;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result, Severity};

/// Reads and caches workloads. Many clusters may share their workloads, and standard input can be
/// read only once.
pub(crate) struct Workloads {
    /// The values of `--pod`, which win over the project file.
    flag_paths: Vec<PathBuf>,
    excludes: Vec<String>,
    walks: RefCell<HashMap<PathBuf, Rc<FoundFiles>>>,
    results: RefCell<HashMap<Request, PodSet>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Request {
    paths: Vec<PathBuf>,
    is_before_change: bool,
}

#[derive(Clone)]
struct PodSet {
    pods: Rc<[Pod]>,
    /// One for each file or object that may make pods, and that we could not read.
    warnings: Vec<Diagnostic>,
}

impl Workloads {
    /// Reads `--pod` at once, because an error in it is not about any one cluster.
    pub(crate) fn new(workspace: &Workspace, flag_paths: &[PathBuf]) -> Result<Self> {
        let mut excludes = workspace
            .project
            .as_ref()
            .map(|project| project.exclude.clone())
            .unwrap_or_default();
        excludes.extend_from_slice(&workspace.options.exclude);
        let workloads = Self {
            flag_paths: flag_paths.to_vec(),
            excludes,
            walks: RefCell::default(),
            results: RefCell::default(),
        };
        workloads.pods_in(flag_paths, None)?;
        Ok(workloads)
    }

    /// Gives a cluster its workloads. If `before_change` is set, the files are read from there.
    pub(crate) fn add_to(
        &self,
        cluster: &mut Cluster,
        workspace: &Workspace,
        before_change: Option<&dyn FileSystem>,
    ) -> Result<()> {
        // The files that no entry lists are gathered in an unnamed cluster. It is not a real
        // cluster, so the project file's defaults do not apply to it.
        let is_unlisted = workspace.project_with_file_list().is_some() && cluster.name.is_none();
        let paths = if self.flag_paths.is_empty() && !is_unlisted {
            &workspace.entry(cluster).pods
        } else {
            &self.flag_paths
        };
        let PodSet { pods, warnings } = self.pods_in(paths, before_change)?;
        cluster.pods = pods;
        cluster.unread_workloads = warnings
            .iter()
            .filter_map(|warning| warning.place.as_ref())
            .map(|place| Arc::clone(&place.source))
            .collect();
        cluster.notices.extend(warnings);
        Ok(())
    }

    fn pods_in(&self, paths: &[PathBuf], before_change: Option<&dyn FileSystem>) -> Result<PodSet> {
        let request = Request {
            paths: paths.to_vec(),
            is_before_change: before_change.is_some(),
        };
        if let Some(known) = self.results.borrow().get(&request) {
            return Ok(known.clone());
        }
        let mut pods = Vec::new();
        let mut warnings = Vec::new();
        for path in paths {
            self.read_path(path, before_change, &mut pods, &mut warnings)?;
        }
        // A DaemonSet is overhead for the other workloads. If there are no others, it is what the
        // user asks about.
        if pods.iter().all(|pod| pod.is_daemon) {
            for pod in &mut pods {
                pod.is_daemon = false;
            }
        }
        let set = PodSet {
            pods: pods.into(),
            warnings,
        };
        self.results.borrow_mut().insert(request, set.clone());
        Ok(set)
    }

    fn read_path(
        &self,
        path: &Path,
        before_change: Option<&dyn FileSystem>,
        pods: &mut Vec<Pod>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<()> {
        let found = self.walk(path)?;
        let old_files: Vec<InputFile> = found
            .files
            .iter()
            .filter_map(|file| before_change?.read(file.source.path()?))
            .collect();
        // A path that the change adds has no old files, so its current workloads are used for both
        // sides of the comparison.
        let files = if old_files.is_empty() {
            &found.files
        } else {
            &old_files
        };

        let earlier_count = pods.len();
        let mut unread = found.warnings.clone();
        for file in files {
            read_file(file, pods, &mut unread)?;
        }
        if pods.len() == earlier_count && old_files.is_empty() {
            return Err(match unread.pop() {
                Some(warning) => Diagnostic {
                    severity: Severity::Error,
                    ..warning
                },
                None => Diagnostic::error(format!("{} holds no pod", read::display_name(path)))
                    .help("give a Pod, or a workload such as a Deployment or a CronJob"),
            });
        }
        warnings.append(&mut unread);
        Ok(())
    }

    fn walk(&self, path: &Path) -> Result<Rc<FoundFiles>> {
        if let Some(known) = self.walks.borrow().get(path) {
            return Ok(Rc::clone(known));
        }
        let tree = FileTree::new(PathBuf::new(), &self.excludes, pod::FILTER)?;
        let found = Rc::new(tree.walk(&[path.to_owned()])?);
        self.walks
            .borrow_mut()
            .insert(path.to_owned(), Rc::clone(&found));
        Ok(found)
    }
}

fn read_file(file: &InputFile, pods: &mut Vec<Pod>, warnings: &mut Vec<Diagnostic>) -> Result<()> {
    let source = &file.source;
    let result = match &file.read_error {
        Some(error) => Err(error.clone()),
        None => pod::read(source),
    };
    match result {
        Ok((read, unread)) => {
            pods.extend(read);
            warnings.extend(unread);
        }
        // A broken file in a directory matters only if it has `containers` or `initContainers`.
        // Leaving out the first letter matches both.
        Err(_) if source.is_discovered() && !source.text.contains("ontainers") => {}
        Err(error) if source.is_discovered() && error.kind == DiagnosticKind::Template => {
            warnings.push(error.cap_severity(Severity::Warning))
        }
        Err(error) => return Err(error),
    }
    Ok(())
}
