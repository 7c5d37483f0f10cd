//! The files before and after a change, each side with its own project file.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::discovery::{Assembly, Stopped};
use super::git::Revision;
use super::loader::Loader;
use super::project;
use super::project::{Location, Project, Walk};
use super::workloads::Workloads;
use crate::analysis::lint;
use crate::analysis::lint::Suppressions;
use crate::analysis::review::Silencer;
use crate::cli::arguments::Input;
use crate::formats::contents::Contents;
use crate::formats::{guess, template};
use crate::io::read;
use crate::io::read::{File, STDIN};
use crate::io::walk::{FileSystem, FoundFiles, Tree};
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Source;
use crate::text::words;

pub struct Sides {
    /// It may be an error, since the change may be its fix.
    pub base: Result<Files, Diagnostic>,
    pub head: Files,
    /// The changes that we cannot see.
    pub hidden: Vec<Diagnostic>,
}

pub struct Files {
    pub assembly: Assembly,
    pub suppressions: Suppressions,
    pub silencers: Vec<Silencer>,
}

/// The files at a revision. Those that have not changed are read from the work tree.
struct Base<'a> {
    revision: &'a Revision,
    copy: Tree,
    work_tree: &'a Tree,
}

impl FileSystem for Base<'_> {
    fn read(&self, path: &Path) -> Option<File> {
        if self.revision.is_unchanged(path) {
            return self.work_tree.read(path);
        }
        self.revision
            .copy_file(path)
            .ok()
            .and_then(|()| self.copy.read(path))
    }

    fn has(&self, path: &Path) -> bool {
        self.revision.has(path) || self.copy.has(path) || path.is_dir()
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        let gone = self
            .revision
            .changed()
            .filter(|file| file.parent() == Some(directory) && !file.exists())
            .cloned();
        let kept = self
            .work_tree
            .list(directory)
            .into_iter()
            .filter(|path| self.has(path));
        kept.chain(gone).chain(self.copy.list(directory)).collect()
    }
}

impl Base<'_> {
    /// The files that were under some paths, which need not be among those that were copied.
    fn walk(&self, paths: &[PathBuf]) -> Result<FoundFiles, Diagnostic> {
        let existing: Vec<PathBuf> = paths.iter().filter(|path| path.exists()).cloned().collect();
        let now = project::walk_work_tree(&existing)?;
        let absolute: Vec<PathBuf> = paths.iter().map(|path| read::absolute(path)).collect();
        let mut candidates: BTreeSet<&Path> = now
            .files
            .iter()
            .filter_map(|file| file.source.path())
            .collect();
        let changed = self.revision.changed_under(&absolute).map(PathBuf::as_path);
        candidates.extend(changed.filter(|path| guess::is_named_like_data(path)));
        let files = candidates
            .into_iter()
            .filter_map(|path| self.read(path))
            .collect();
        Ok(FoundFiles {
            files,
            directories: now.directories,
            ..FoundFiles::default()
        })
    }
}

impl Sides {
    /// For `--base-path`.
    pub fn beside(paths: &[PathBuf], input: &Input, workloads: &Workloads) -> Result<Self> {
        let on_disk = |paths: &[PathBuf], project: Option<&Project>| {
            let tree = input.tree(PathBuf::new(), project)?;
            let roots = project
                .filter(|project| project.lists_files)
                .map_or(paths.to_vec(), Project::roots);
            let files = Files::new(
                input,
                tree.walk(&roots)?,
                &tree,
                &project::walk_work_tree,
                project,
            );
            Ok::<_, Diagnostic>(files.map(|files| files.with_pods(workloads, project, None)))
        };
        let base = match project_of_copy(paths, input) {
            Ok(project) => on_disk(paths, project.as_ref())?,
            Err(error) => Err(error),
        };
        Ok(Self {
            base,
            head: on_disk(&input.paths, input.project_file())??,
            hidden: Vec::new(),
        })
    }

    /// For `--base`. A path may be missing on one side, as the change may add or delete it.
    pub fn since(revision: &str, input: &Input, workloads: &Workloads) -> Result<Self> {
        if input.paths.iter().any(|path| path == Path::new(STDIN)) {
            bail!(
                Diagnostic::error("standard input has no git revision")
                    .help("give the old version with --base-path")
            );
        }
        let given = input.project().map_or(input.paths.clone(), Project::roots);
        // Git knows its work tree by the real path, which the working directory is too.
        let real = |path: &PathBuf| {
            path.canonicalize()
                .ok()
                .filter(|_| path.is_absolute())
                .unwrap_or_else(|| read::absolute(path))
        };
        let paths: Vec<PathBuf> = given.iter().map(real).collect();
        let work_tree = input.tree(PathBuf::new(), input.project())?;
        let (revision, walked) = std::thread::scope(|scope| {
            let revision = scope.spawn(|| Revision::open(revision, &paths[0]));
            let walked = work_tree.walk(&Vec::from_iter(
                given.iter().filter(|path| path.exists()).cloned(),
            ));
            (revision.join().expect("running git does not panic"), walked)
        });
        let (mut revision, walked, here) = (revision?, walked?, read::absolute(Path::new(".")));

        let unrelated: HashSet<PathBuf> = walked
            .unrelated
            .iter()
            .map(|path| here.join(path))
            .collect();
        let may_be_ours = |path: &Path| {
            !work_tree.excludes(path) && (path.is_dir() || guess::is_named_like_data(path))
        };
        let hidden = revision
            .copy(&paths, &unrelated)?
            .into_iter()
            .filter(|(path, _)| may_be_ours(path));
        let mut hidden: Vec<Diagnostic> = hidden.map(|(_, error)| error).collect();
        if let Some(path) = paths
            .iter()
            .find(|path| !path.exists() && !revision.location(path).exists())
        {
            bail!(read::unreadable(
                &read::relative(path),
                &"it is neither in the work tree nor in the base"
            ));
        }
        let at_revision = |project| {
            Ok::<_, Diagnostic>(Base {
                revision: &revision,
                copy: input.tree(revision.location(&here), project)?,
                work_tree: &work_tree,
            })
        };
        let file_system = at_revision(None)?;
        hidden.extend(deleted_beside(&paths, &file_system));
        let project = project_at_revision(input, &paths[0], &file_system);
        let base = project.as_ref().map_err(Clone::clone).and_then(|project| {
            let old = paths
                .iter()
                .filter(|path| revision.location(path).exists())
                .map(|path| Path::new(".").join(read::relative(path)));
            let file_system = at_revision(project.as_ref())?;
            let walked = file_system.copy.walk(&Vec::from_iter(old))?;
            let files = Files::new(
                input,
                walked,
                &file_system,
                &|paths| file_system.walk(paths),
                project.as_ref(),
            )?;
            Ok(files.with_pods(workloads, project.as_ref(), Some(&file_system)))
        });
        let head = Files::new(
            input,
            walked,
            &work_tree,
            &project::walk_work_tree,
            input.project_file(),
        )?;
        let mut head = head.with_pods(workloads, input.project_file(), None);
        head.note_dropped_pods(
            project.as_ref().ok().and_then(Option::as_ref),
            input.project_file(),
        );
        head.add_variables(
            revision
                .changed_under(&paths)
                .filter(|file| may_be_ours(file)),
            &file_system,
        );
        Ok(Self { base, head, hidden })
    }
}

/// The project file for the paths of `--base-path`.
fn project_of_copy(paths: &[PathBuf], input: &Input) -> Result<Option<Project>, Diagnostic> {
    if input.no_config {
        return Ok(None);
    }
    let file_system = input.tree(PathBuf::new(), None)?;
    if let Some(location) = project::in_only_path(paths, &file_system)? {
        return Project::read(location, &file_system).map(Some);
    }
    let Some(head) = input.project_file() else {
        return Ok(None);
    };
    let own = if input.config.is_some() {
        None
    } else {
        project::find_above(&read::absolute(&paths[0]), &file_system)?
    };
    // Loose copies of some files have no project file, and different settings would show up as changes.
    let path = own.or_else(|| (!head.lists_files).then(|| head.path.clone()));
    path.map(|path| {
        Project::read(
            Location {
                path,
                lists_files: false,
            },
            &file_system,
        )
    })
    .transpose()
}

/// The project file as it was at the revision of the repository that holds `path`.
fn project_at_revision(
    input: &Input,
    path: &Path,
    base: &Base,
) -> Result<Option<Project>, Diagnostic> {
    // A project file outside the repository is the same on both sides.
    if let Some(head) = input.project_file()
        && !head.lists_files
        && project::repository_root(path).is_some_and(|root| {
            head.path
                .parent()
                .and_then(|parent| parent.canonicalize().ok())
                .is_some_and(|real| !real.starts_with(root))
        })
    {
        return input.project_in(input.config.as_deref(), base.work_tree);
    }
    input.project_in(
        input
            .config
            .as_deref()
            .filter(|config| base.has(&read::absolute(config))),
        base,
    )
}

/// A shell's `groups/*.yaml` no longer names a file that the change has deleted.
fn deleted_beside(paths: &[PathBuf], base: &Base) -> Vec<Diagnostic> {
    // The shapes that a glob for these paths may have had: `*.yaml` in one directory, or `*/name`.
    let shapes = |path: &Path| {
        [
            (
                path.parent().map(Path::to_owned),
                path.extension().map(ToOwned::to_owned),
            ),
            (
                path.ancestors().nth(2).map(Path::to_owned),
                path.file_name().map(ToOwned::to_owned),
            ),
        ]
    };
    let given: HashSet<_> = paths
        .iter()
        .flat_map(|path| {
            shapes(path)
                .into_iter()
                .take(if paths.len() > 1 { 2 } else { 1 })
        })
        .collect();
    let is_missed = |file: &&PathBuf| {
        let mut gone = file.ancestors().take_while(|path| !path.exists());
        !base.revision.has_moved_into(file, paths)
            && !base.work_tree.excludes(file)
            && gone.any(|path| shapes(path).iter().any(|shape| given.contains(shape)))
    };
    let missed: BTreeSet<&PathBuf> = base.revision.changed().filter(is_missed).collect();
    let ours = missed
        .into_iter()
        .filter_map(|file| base.read(file))
        .map(Contents::read)
        .filter(|file| file.scope().is_some());
    let error = |file: Contents| {
        let error = Diagnostic::error(format!(
            "the change deletes or moves {}, which is not among the paths",
            file.source.name
        ));
        error.help("name directories, not a shell's glob; or name this file too, or leave it out with --exclude")
    };
    ours.map(error).collect()
}

/// The keys of the entries that concern the review, each with its cluster's name. With paths, those are the entries of
/// the clusters in the paths.
fn entries_in_use<'a>(
    project: &'a Project,
    assembly: &'a Assembly,
) -> Vec<(&'a String, &'a String)> {
    if project.lists_files {
        return project.clusters.keys().map(|key| (key, key)).collect();
    }
    assembly
        .clusters
        .iter()
        .flatten()
        .filter_map(|cluster| cluster.entry.as_ref().zip(cluster.name.as_ref()))
        .collect()
}

impl Files {
    fn new(
        input: &Input,
        walked: FoundFiles,
        file_system: &dyn FileSystem,
        walk: Walk,
        project: Option<&Project>,
    ) -> Result<Self, Diagnostic> {
        let mut silencers = Vec::new();
        let mut add = |what: String, file: &str, cluster: Option<&String>| {
            silencers.push(Silencer {
                what,
                file: file.to_owned(),
                cluster: cluster.cloned(),
            })
        };
        for path in BTreeSet::from_iter(walked.ignore_files.iter().map(|path| read::absolute(path)))
        {
            for line in words::content_lines(&fs::read_to_string(&path).unwrap_or_default())
                .filter(|line| !line.starts_with('!'))
            {
                add(
                    format!("ignores {}", line.trim()),
                    &read::name_of(&read::relative(&path)),
                    None,
                );
            }
        }
        for File { source, .. } in &walked.files {
            lint::allow_comments(source).for_each(|(rule, line)| {
                add(format!("allows {rule} at `{line}`"), &source.name, None)
            });
        }
        let loader = Loader {
            input,
            selection: input.selection_or_all(),
            settings: None,
            file_system,
            walk,
        };
        let assembly = loader.load(walked, project)?;
        if let Some(project) = project {
            let file = project.name();
            project
                .exclude
                .iter()
                .for_each(|glob| add(format!("excludes {glob}"), &file, None));
            for rule in &project.defaults.allow {
                add(format!("allows {rule} for every cluster"), &file, None);
            }
            for (key, name) in entries_in_use(project, &assembly) {
                for rule in project.clusters[key]
                    .allow
                    .iter()
                    .filter(|rule| !project.defaults.allow.contains(rule))
                {
                    add(format!("allows {rule} for {key}"), &file, Some(name));
                }
            }
        }
        Ok(Self {
            assembly,
            suppressions: input.allowances_in(project),
            silencers,
        })
    }

    /// To take workloads out of an entry hides what the change does to them.
    fn note_dropped_pods(&mut self, old: Option<&Project>, new: Option<&Project>) {
        let Some((old, new)) = old.zip(new) else {
            return;
        };
        for cluster in self.assembly.clusters.iter().flatten() {
            let Some(name) = &cluster.name else { continue };
            let key = cluster.entry.as_ref().unwrap_or(name);
            let kept = &new.entry(Some(key)).pods;
            let dropped = old
                .entry(Some(key))
                .pods
                .iter()
                .filter(|path| !kept.contains(path));
            self.silencers.extend(dropped.map(|path| Silencer {
                what: format!("leaves out the workloads in {}", path.display()),
                file: new.name(),
                cluster: Some(name.clone()),
            }));
        }
    }

    /// A template changes with the files that set its variables, so those count as lying beneath it.
    fn add_variables<'a>(&mut self, changed: impl Iterator<Item = &'a PathBuf>, base: &Base) {
        let gaps: Vec<&mut UncheckedFile> = self
            .assembly
            .clusters
            .iter_mut()
            .flatten()
            .flat_map(|cluster| &mut cluster.unchecked_files)
            .collect();
        if gaps.is_empty() {
            return;
        }
        let files: Vec<(Arc<Source>, Option<File>)> = changed
            .filter_map(|path| Some((base.work_tree.read(path)?.source, base.read(path))))
            .collect();
        let mut touched = Vec::new();
        for (new, old) in &files {
            let old = old.as_ref().map_or("", |file| &file.source.text);
            touched.push((new, template::variables_touched(old, &new.text)));
        }
        for gap in gaps {
            let used = template::variables_used(&gap.source.text);
            let feeding = touched
                .iter()
                .filter(|(_, names)| !names.is_disjoint(&used));
            gap.affected_files
                .extend(feeding.map(|(source, _)| Arc::clone(source)));
        }
    }

    fn with_pods(
        mut self,
        workloads: &Workloads,
        project: Option<&Project>,
        past: Option<&dyn FileSystem>,
    ) -> Self {
        for slot in &mut self.assembly.clusters {
            if let Ok(cluster) = slot
                && let Err(error) = workloads.add_from(project, cluster, past)
            {
                *slot = Err(Stopped {
                    name: cluster.name.clone(),
                    errors: vec![error],
                });
            }
        }
        self
    }
}
