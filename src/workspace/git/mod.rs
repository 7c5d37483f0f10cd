//! A copy of some paths as they were at a git revision. The repository is only read.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs, io, thread};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use crate::io::read;
use crate::io::walk::IGNORE_FILE;
use crate::text::diagnostic::Diagnostic;
use crate::text::{prose, source};

const LINK: &[u8] = b"120000";
const SUBMODULE: &[u8] = b"160000";
const WITHOUT_GIT: &str = "or give a copy of the old files with --base-path";

/// All paths here are absolute, and say where a file lies in the work tree.
pub struct Revision {
    top: PathBuf,
    /// Each file, with git's line for it: mode, type and id.
    entries: HashMap<PathBuf, Vec<u8>>,
    /// The files that may differ in the work tree.
    changed: HashSet<PathBuf>,
    /// For a file that has been renamed since, its name now and its name then.
    renamed: Vec<(PathBuf, PathBuf)>,
    /// Those that have changed, each at its old commit.
    submodules: Vec<Revision>,
    /// The files that a sparse checkout lacks. They are left out of the copy too.
    not_checked_out: HashSet<PathBuf>,
    git: Git,
    scratch: TempDir,
}

impl Revision {
    /// `name` in the repository that holds `path`.
    pub fn open(name: &str, path: &Path) -> Result<Self> {
        Self::open_with(Git::of_environment(), name, path)
    }

    fn open_with(git: Git, name: &str, path: &Path) -> Result<Self> {
        let directory = path
            .ancestors()
            .find(|above| above.is_dir())
            .unwrap_or(path);
        let top =
            run(git.at(directory).args(["rev-parse", "--show-toplevel"])).map_err(|error| {
                let (message, help) = match error.downcast_ref::<io::Error>() {
                    Some(error) => (format!("cannot run git: {error}"), "install git"),
                    None => (
                        format!("--base needs a git repository: {error}"),
                        "run this in a checkout",
                    ),
                };
                Diagnostic::error(message).help(format!("{help}, {WITHOUT_GIT}"))
            })?;
        let top = PathBuf::from(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)));
        let tree = tree_of(&git, name, &top)?;
        let path = |name: &[u8]| top.join(OsStr::from_bytes(name));

        let questions: [&[&str]; 3] = [
            &["ls-tree", "-r", "-z", &tree],
            &[
                "diff-index",
                "-z",
                "--name-status",
                "--find-renames",
                "--ignore-submodules=none",
                &tree,
                "--",
            ],
            &["ls-files", "-v", "-z"],
        ];
        let [listing, differences, index] = thread::scope(|scope| {
            let asking =
                questions.map(|arguments| scope.spawn(|| run(git.at(&top).args(&*arguments))));
            asking.map(|answer| answer.join().expect("running git does not panic"))
        });
        let (listing, differences, index) = (listing?, differences?, index?);
        let entries = listing.split(|&byte| byte == 0).filter_map(|line| {
            let tab = line.iter().position(|&byte| byte == b'\t')?;
            Some((path(&line[tab + 1..]), line[..tab].to_vec()))
        });
        let (mut changed, mut renamed) = (HashSet::new(), Vec::new());
        let mut fields = differences.split(|&byte| byte == 0);
        while let Some((status, then)) = fields.next().zip(fields.next().map(path)) {
            changed.insert(then.clone());
            renamed.extend(
                status
                    .starts_with(b"R")
                    .then(|| fields.next())
                    .flatten()
                    .map(|now| (path(now), then)),
            );
        }
        // Git does not look at a file with any other tag: it is assumed unchanged, or outside a sparse checkout.
        let unwatched = index
            .split(|&byte| byte == 0)
            .filter(|line| line.len() > 2 && line[0] != b'H')
            .map(|line| path(&line[2..]));
        let (present, not_checked_out): (HashSet<PathBuf>, _) =
            unwatched.partition(|file| file.symlink_metadata().is_ok());
        changed.extend(present);
        let scratch = TempDir::new().context("cannot make a temporary directory")?;
        let entries = entries
            .filter(|(file, _)| !not_checked_out.contains(file))
            .collect();
        Ok(Self {
            entries,
            changed,
            renamed,
            submodules: Vec::new(),
            not_checked_out,
            git,
            scratch,
            top,
        })
    }

    /// Where a path lies in the copy, which has the layout of the whole disk so that `..` works.
    pub fn location(&self, path: &Path) -> PathBuf {
        self.scratch
            .path()
            .join("files")
            .join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Copies what is under `paths`, with the ignore files and the targets of links. Files that are `unrelated`
    /// now and have not changed are left out, as they are most of a large repository. Returns the
    /// changes that git keeps from us, each with its path.
    pub fn copy(
        &mut self,
        paths: &[PathBuf],
        unrelated: &HashSet<PathBuf>,
    ) -> Result<Vec<(PathBuf, Diagnostic)>> {
        if let Some(outside) = paths.iter().find(|path| !path.starts_with(&self.top)) {
            let message = format!(
                "{} is outside the repository",
                read::relative(outside).display()
            );
            bail!(
                Diagnostic::error(message)
                    .help(format!("give paths of one repository, {WITHOUT_GIT}"))
            );
        }
        self.follow_renames(paths);
        fs::create_dir_all(self.location(&read::absolute(Path::new("."))))?;

        let unseen = self
            .not_checked_out
            .iter()
            .filter(|file| self.changed.contains(*file) && is_under(file, paths));
        let error = |file: &PathBuf| {
            let error = Diagnostic::error(format!(
                "{} changes, but is not checked out",
                read::relative(file).display()
            ));
            (
                file.clone(),
                error.help("add it with `git sparse-checkout add`, or leave it out with --exclude"),
            )
        };
        let (mut paths, mut hidden): (_, Vec<_>) = (paths.to_vec(), unseen.map(error).collect());
        while !paths.is_empty() {
            let is_needed = |file: &PathBuf, entry: &[u8]| {
                let is_link = entry.starts_with(LINK);
                let may_be_ours =
                    is_link || self.changed.contains(file) || !unrelated.contains(file);
                may_be_ours && is_under(file, &paths)
                    || is_link && paths.iter().any(|path| path.starts_with(file))
                    || file.ends_with(IGNORE_FILE)
            };
            let needed = self
                .entries
                .extract_if(|file, entry| is_needed(file, entry));
            let (submodules, files): (Vec<_>, Vec<_>) =
                needed.partition(|(_, entry)| entry.starts_with(SUBMODULE));
            self.check_out(
                files
                    .iter()
                    .map(|(file, entry)| (file.as_path(), entry.as_slice())),
            )?;
            for (submodule, entry) in submodules {
                hidden.extend(self.link_submodule(&submodule, &entry, unrelated)?);
            }
            let links = files.iter().filter(|(_, entry)| entry.starts_with(LINK));
            paths = links
                .map(|(link, _)| self.point_into_copy(link))
                .collect::<Result<_>>()?;
        }
        Ok(hidden)
    }

    /// What was moved into the paths is not new, so it gets its new name in the copy.
    fn follow_renames(&mut self, paths: &[PathBuf]) {
        let mut moved: Vec<(PathBuf, PathBuf)> = self
            .renamed
            .iter()
            .filter(|(now, then)| is_under(now, paths) && !is_under(then, paths))
            .cloned()
            .collect();
        // Git pairs only files, and a directory that has moved may have lost some on the way.
        for path in paths.iter().filter(|path| path.is_dir()) {
            let former = moved.iter().find_map(|(now, then)| {
                let rest = now
                    .strip_prefix(path)
                    .ok()
                    .filter(|rest| then.ends_with(rest))?;
                then.ancestors()
                    .nth(rest.iter().count())
                    .filter(|directory| !directory.exists())
                    .map(Path::to_owned)
            });
            let Some(former) = former else { continue };
            let pair =
                |then: &PathBuf| Some((path.join(then.strip_prefix(&former).ok()?), then.clone()));
            moved.extend(self.entries.keys().filter_map(pair));
        }
        for (now, then) in moved {
            self.entries.extend(
                self.entries
                    .get(&then)
                    .cloned()
                    .map(|entry| (now.clone(), entry)),
            );
            self.changed.insert(now.clone());
            self.renamed.push((now, then));
        }
    }

    /// Gives a copied link's target. An absolute one would lead back into the work tree.
    fn point_into_copy(&self, link: &Path) -> Result<PathBuf> {
        let location = self.location(link);
        // With `core.symlinks` off, git writes a plain file.
        let Ok(target) = fs::read_link(&location) else {
            return Ok(link.to_owned());
        };
        if target.starts_with(&self.top) {
            fs::remove_file(&location)?;
            symlink(self.location(&target), &location)?;
        }
        Ok(source::normalized(&link.with_file_name(target)))
    }

    /// Has the revision this file, and is it yet to be copied?
    pub fn has(&self, file: &Path) -> bool {
        self.entries.contains_key(file)
    }

    /// Those of its files that are gone or differ now, and are yet to be copied.
    pub fn changed(&self) -> impl Iterator<Item = &PathBuf> {
        self.changed.iter().filter(|file| self.has(file))
    }

    /// The files under `paths` that differ now, whether they have been copied or not.
    pub fn changed_under<'a>(&'a self, paths: &'a [PathBuf]) -> impl Iterator<Item = &'a PathBuf> {
        self.changed.iter().filter(|file| is_under(file, paths))
    }

    pub fn is_unchanged(&self, file: &Path) -> bool {
        self.has(file) && !self.changed.contains(file) && !file.is_symlink()
    }

    pub fn has_moved_into(&self, file: &Path, paths: &[PathBuf]) -> bool {
        self.renamed
            .iter()
            .any(|(now, then)| then == file && is_under(now, paths))
    }

    /// Copies one more file, if the revision has it.
    pub fn copy_file(&self, file: &Path) -> Result<()> {
        self.entries
            .get(file)
            .map_or(Ok(()), |entry| self.check_out([(file, entry.as_slice())]))
    }

    /// Through an index of our own, so that filters such as git-crypt apply as in any checkout.
    fn check_out<'a>(&self, files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
        let (list, index) = (
            self.scratch.path().join("list"),
            self.scratch.path().join("index"),
        );
        let line = |(file, entry): (&Path, &[u8])| {
            [
                entry,
                b"\t",
                file.strip_prefix(&self.top)
                    .unwrap_or(file)
                    .as_os_str()
                    .as_bytes(),
                b"\0",
            ]
            .concat()
        };
        fs::write(&list, files.into_iter().flat_map(line).collect::<Vec<u8>>())?;
        let with_index = |arguments: &[&str]| {
            let mut command = self.git.at(&self.top);
            command.env("GIT_INDEX_FILE", &index).args(arguments);
            command
        };
        run(with_index(&["update-index", "-z", "--index-info"]).stdin(fs::File::open(&list)?))?;
        run(
            with_index(&["checkout-index", "--all", "--force", "--prefix"])
                .arg(self.location(&self.top).join("")),
        )?;
        Ok(fs::remove_file(&index)
            .or_else(|error| if index.exists() { Err(error) } else { Ok(()) })?)
    }

    /// The work tree's files stand for a submodule that has not changed, or that lacks its old commit.
    fn link_submodule(
        &mut self,
        path: &Path,
        entry: &[u8],
        unrelated: &HashSet<PathBuf>,
    ) -> Result<Vec<(PathBuf, Diagnostic)>> {
        let commit = String::from_utf8_lossy(
            entry
                .rsplit(|&byte| byte == b' ')
                .next()
                .unwrap_or_default(),
        );
        let (target, hidden) = match self
            .changed
            .contains(path)
            .then(|| Self::open_with(Git::default(), &commit, path))
        {
            None => (path.to_owned(), Vec::new()),
            Some(Ok(mut old)) => {
                let copied = (old.location(path), old.copy(&[path.to_owned()], unrelated)?);
                self.submodules.push(old);
                copied
            }
            Some(Err(error)) => {
                let name = read::relative(path);
                let error = Diagnostic::error(format!(
                    "the submodule {} changes, and its old files cannot be read: {error}",
                    name.display()
                ));
                (
                    path.to_owned(),
                    vec![(
                        path.to_owned(),
                        error.help("run `git fetch` inside it, or leave it out with --exclude"),
                    )],
                )
            }
        };
        let location = self.location(path);
        fs::create_dir_all(location.parent().unwrap_or(&location))?;
        symlink(target, location)?;
        Ok(hidden)
    }
}

fn is_under(file: &Path, paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| file.starts_with(path))
}

/// The id of a revision's tree.
fn tree_of(git: &Git, name: &str, top: &Path) -> Result<String> {
    let resolve = |name: &str| {
        let id =
            run(git
                .at(top)
                .args(["rev-parse", "--verify", "--quiet", "--end-of-options", name]))?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    };
    resolve(name).and_then(|id| resolve(&format!("{id}^{{tree}}"))).or_else(|_: anyhow::Error| {
        let name = prose::quote(name);
        bail!(if run(git.at(top).args(["rev-parse", "--is-shallow-repository"]))?.starts_with(b"true") {
            Diagnostic::error(format!("this shallow clone lacks the revision {name}")).help(
                "fetch it with `git fetch origin BRANCH`; on GitHub set `fetch-depth: 0`, on GitLab `GIT_DEPTH: 0`",
            )
        } else {
            Diagnostic::error(format!("git knows no revision {name}")).help(
                "give a branch, a tag or a commit; `git branch --all` lists the branches, and `git fetch` gets new \
                 ones",
            )
        })
    })
}

/// The variables that tell git where its repository is.
#[derive(Default)]
struct Git(Vec<(&'static str, PathBuf)>);

impl Git {
    const VARIABLES: [&str; 3] = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"];

    /// A hook gets them as relative paths, and we run git in other directories. With `GIT_DIR` alone, the work tree
    /// is the directory that holds `.git`, or else the working directory.
    fn of_environment() -> Self {
        let top = |directory: PathBuf| {
            if directory.ends_with(".git") {
                directory.with_file_name("")
            } else {
                read::absolute(Path::new("."))
            }
        };
        let work_tree = env::var_os("GIT_DIR")
            .map(|directory| ("GIT_WORK_TREE", top(read::absolute(directory.as_ref()))));
        let given = Self::VARIABLES
            .into_iter()
            .filter_map(|name| Some((name, read::absolute(env::var_os(name)?.as_ref()))));
        Self(work_tree.into_iter().chain(given).collect())
    }

    /// With everything off that would write to the repository or run its hooks.
    fn at(&self, directory: &Path) -> Command {
        let mut command = Command::new("git");
        command
            .arg("-C")
            .arg(directory)
            .env("GIT_OPTIONAL_LOCKS", "0")
            .stdin(Stdio::null());
        for name in Self::VARIABLES {
            command.env_remove(name);
        }
        command.envs(self.0.iter().cloned());
        for setting in [
            "core.splitIndex=false",
            "core.sparseCheckout=false",
            "core.fsmonitor=",
            "core.hooksPath=/dev/null",
        ] {
            command.args(["-c", setting]);
        }
        command
    }
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    if !output.status.success() {
        bail!(
            "git says: {}",
            String::from_utf8_lossy(&output.stderr)
                .trim()
                .replace('\n', " ")
        );
    }
    Ok(output.stdout)
}
