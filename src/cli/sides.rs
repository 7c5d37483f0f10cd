//! The files before and after a change, each side with its own project file.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};

use super::arguments::Input;
use super::project::Project;
use super::workloads::Workloads;
use crate::analysis::lint::{self, Allowances};
use crate::analysis::review::Silencer;
use crate::assemble::{Assembly, Stopped};
use crate::formats::contents::Contents;
use crate::formats::{guess, template};
use crate::io::git::Revision;
use crate::io::read::{self, File, STDIN};
use crate::io::walk::{Shelf, Tree, Walked};
use crate::model::gap::Gap;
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
    pub allowances: Allowances,
    pub silencers: Vec<Silencer>,
}

/// The files at a revision. Those that have not changed are read from the work tree.
struct Base<'a> {
    revision: &'a Revision,
    copy: Tree,
    work_tree: &'a Tree,
}

impl Shelf for Base<'_> {
    fn read(&self, path: &Path) -> Option<File> {
        if self.revision.is_unchanged(path) {
            return self.work_tree.read(path);
        }
        self.revision.copy_file(path).ok().and_then(|()| self.copy.read(path))
    }

    fn has(&self, path: &Path) -> bool {
        self.revision.has(path) || self.copy.has(path) || path.is_dir()
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        let gone = self.revision.changed().filter(|file| file.parent() == Some(directory) && !file.exists()).cloned();
        let kept = self.work_tree.list(directory).into_iter().filter(|path| self.has(path));
        kept.chain(gone).chain(self.copy.list(directory)).collect()
    }
}

impl Sides {
    /// For `--base-path`.
    pub fn beside(paths: &[PathBuf], input: &Input, workloads: &Workloads) -> Result<Self> {
        let on_disk = |paths: &[PathBuf], project: Option<&Project>| {
            let tree = input.tree(PathBuf::new(), project)?;
            let walked = tree.walk(&project.map_or(paths.to_vec(), Project::roots))?;
            Ok::<_, Diagnostic>(
                Files::new(input, walked, &tree, project).map(|files| files.with_pods(workloads, project, None)),
            )
        };
        let base = match input.project_in(paths, None, &input.tree(PathBuf::new(), None)?) {
            Ok(project) => on_disk(paths, project.as_ref())?,
            Err(error) => Err(error),
        };
        Ok(Self { base, head: on_disk(&input.paths, input.project())??, hidden: Vec::new() })
    }

    /// For `--base`. A path may be missing on one side, as the change may add or delete it.
    pub fn since(revision: &str, input: &Input, workloads: &Workloads) -> Result<Self> {
        if input.paths.iter().any(|path| path == Path::new(STDIN)) {
            bail!(
                Diagnostic::error("standard input has no git revision").help("give the old version with --base-path")
            );
        }
        let given = input.project().map_or(input.paths.clone(), Project::roots);
        // Git knows its work tree by the real path, which the working directory is too.
        let real = |path: &PathBuf| {
            path.canonicalize().ok().filter(|_| path.is_absolute()).unwrap_or_else(|| read::absolute(path))
        };
        let paths: Vec<PathBuf> = given.iter().map(real).collect();
        let work_tree = input.tree(PathBuf::new(), input.project())?;
        let (revision, walked) = std::thread::scope(|scope| {
            let revision = scope.spawn(|| Revision::open(revision, &paths[0]));
            let walked = work_tree.walk(&Vec::from_iter(given.iter().filter(|path| path.exists()).cloned()));
            (revision.join().expect("running git does not panic"), walked)
        });
        let (mut revision, walked, here) = (revision?, walked?, read::absolute(Path::new(".")));

        let unrelated: HashSet<PathBuf> = walked.unrelated.iter().map(|path| here.join(path)).collect();
        let may_be_ours = |path: &Path| !work_tree.excludes(path) && (path.is_dir() || guess::is_named_like_data(path));
        let hidden = revision.copy(&paths, &unrelated)?.into_iter().filter(|(path, _)| may_be_ours(path));
        let mut hidden: Vec<Diagnostic> = hidden.map(|(_, error)| error).collect();
        if let Some(path) = paths.iter().find(|path| !path.exists() && !revision.location(path).exists()) {
            bail!(read::unreadable(&read::relative(path), &"it is neither in the work tree nor in the base"));
        }
        let at_revision = |project| {
            Ok::<_, Diagnostic>(Base {
                revision: &revision,
                copy: input.tree(revision.location(&here), project)?,
                work_tree: &work_tree,
            })
        };
        let shelf = at_revision(None)?;
        hidden.extend(deleted_beside(&paths, &shelf));
        let config = input.config.as_deref().filter(|path| shelf.has(&read::absolute(path)));
        let project = input.project_in(&input.paths, config, &shelf);
        let base = project.as_ref().map_err(Clone::clone).and_then(|project| {
            let old = paths
                .iter()
                .filter(|path| revision.location(path).exists())
                .map(|path| Path::new(".").join(read::relative(path)));
            let shelf = at_revision(project.as_ref())?;
            let files = Files::new(input, shelf.copy.walk(&Vec::from_iter(old))?, &shelf, project.as_ref())?;
            Ok(files.with_pods(workloads, project.as_ref(), Some(&shelf)))
        });
        let mut head =
            Files::new(input, walked, &work_tree, input.project())?.with_pods(workloads, input.project(), None);
        head.note_dropped_pods(project.as_ref().ok().and_then(Option::as_ref), input.project());
        head.add_variables(revision.changed_under(&paths).filter(|file| may_be_ours(file)), &shelf);
        Ok(Self { base, head, hidden })
    }
}

/// A shell's `groups/*.yaml` no longer names a file that the change has deleted.
fn deleted_beside(paths: &[PathBuf], base: &Base) -> Vec<Diagnostic> {
    // The shapes that a glob for these paths may have had: `*.yaml` in one directory, or `*/name`.
    let shapes = |path: &Path| {
        [
            (path.parent().map(Path::to_owned), path.extension().map(ToOwned::to_owned)),
            (path.ancestors().nth(2).map(Path::to_owned), path.file_name().map(ToOwned::to_owned)),
        ]
    };
    let given: HashSet<_> =
        paths.iter().flat_map(|path| shapes(path).into_iter().take(if paths.len() > 1 { 2 } else { 1 })).collect();
    let is_missed = |file: &&PathBuf| {
        let mut gone = file.ancestors().take_while(|path| !path.exists());
        !base.revision.has_moved_into(file, paths)
            && !base.work_tree.excludes(file)
            && gone.any(|path| shapes(path).iter().any(|shape| given.contains(shape)))
    };
    let missed: BTreeSet<&PathBuf> = base.revision.changed().filter(is_missed).collect();
    let ours =
        missed.into_iter().filter_map(|file| base.read(file)).map(Contents::read).filter(|file| file.topic().is_some());
    let error = |file: Contents| {
        let error = Diagnostic::error(format!(
            "the change deletes or moves {}, which is not among the paths",
            file.source.name
        ));
        error.help("name directories, not a shell's glob; or name this file too, or leave it out with --exclude")
    };
    ours.map(error).collect()
}

impl Files {
    fn new(input: &Input, walked: Walked, shelf: &dyn Shelf, project: Option<&Project>) -> Result<Self, Diagnostic> {
        let mut silencers = Vec::new();
        let mut add = |what: String, file: &str, cluster: Option<&String>| {
            silencers.push(Silencer { what, file: file.to_owned(), cluster: cluster.cloned() })
        };
        for path in BTreeSet::from_iter(walked.ignore_files.iter().map(|path| read::absolute(path))) {
            for line in words::content_lines(&fs::read_to_string(&path).unwrap_or_default())
                .filter(|line| !line.starts_with('!'))
            {
                add(format!("ignores {}", line.trim()), &read::name_of(&read::relative(&path)), None);
            }
        }
        for File { source, .. } in &walked.files {
            lint::allow_comments(source)
                .for_each(|(rule, line)| add(format!("allows {rule} at `{line}`"), &source.name, None));
        }
        if let Some(project) = project {
            let file = read::name_of(&read::relative(&project.path));
            project.exclude.iter().for_each(|glob| add(format!("excludes {glob}"), &file, None));
            for (name, entry) in &project.clusters {
                entry.allow.iter().for_each(|rule| add(format!("allows {rule} for {name}"), &file, Some(name)));
            }
        }
        let assembly = input.assemble(walked, shelf, project, input.selection_or_all(), None)?;
        Ok(Self { assembly, allowances: input.allowances(project), silencers })
    }

    /// To take workloads out of an entry hides what the change does to them.
    fn note_dropped_pods(&mut self, old: Option<&Project>, new: Option<&Project>) {
        let Some((old, new)) = old.zip(new) else { return };
        for (name, entry) in &new.clusters {
            let before = old.clusters.get(name).into_iter().flat_map(|entry| &entry.pods);
            self.silencers.extend(before.filter(|path| !entry.pods.contains(path)).map(|path| Silencer {
                what: format!("leaves out the workloads in {}", path.display()),
                file: read::name_of(&read::relative(&new.path)),
                cluster: Some(name.clone()),
            }));
        }
    }

    /// A template changes with the files that set its variables, so those count as lying beneath it.
    fn add_variables<'a>(&mut self, changed: impl Iterator<Item = &'a PathBuf>, base: &Base) {
        let gaps: Vec<&mut Gap> =
            self.assembly.clusters.iter_mut().flatten().flat_map(|cluster| &mut cluster.gaps).collect();
        if gaps.is_empty() {
            return;
        }
        let files: Vec<(Arc<Source>, Option<File>)> =
            changed.filter_map(|path| Some((base.work_tree.read(path)?.source, base.read(path)))).collect();
        let mut touched = Vec::new();
        for (new, old) in &files {
            let old = old.as_ref().map_or("", |file| &file.source.text);
            touched.push((new, template::variables_touched(old, &new.text)));
        }
        for gap in gaps {
            let used = template::variables_used(&gap.source.text);
            let feeding = touched.iter().filter(|(_, names)| !names.is_disjoint(&used));
            gap.beneath.extend(feeding.map(|(source, _)| Arc::clone(source)));
        }
    }

    fn with_pods(mut self, workloads: &Workloads, project: Option<&Project>, past: Option<&dyn Shelf>) -> Self {
        for slot in &mut self.assembly.clusters {
            if let Ok(cluster) = slot
                && let Err(error) = workloads.add_to(cluster, project, past)
            {
                *slot = Err(Stopped { name: cluster.name.clone(), errors: vec![error] });
            }
        }
        self
    }
}
