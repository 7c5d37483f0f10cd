//! A copy of some paths as they were at a git revision. The repository is only read.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use anyhow::{Context, Result, bail};
use tempfile::TempDir;

use super::read;
use super::walk::IGNORE_FILE;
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
    scratch: TempDir,
}

impl Revision {
    /// `name` in the repository that holds `path`.
    pub fn open(name: &str, path: &Path) -> Result<Self> {
        let directory = path.ancestors().find(|own| own.is_dir()).unwrap_or(path);
        let top = run(git(directory).args(["rev-parse", "--show-toplevel"])).map_err(|error| {
            let (message, help) = match error.downcast_ref::<io::Error>() {
                Some(error) => (format!("cannot run git: {error}"), "install git"),
                None => (format!("--base needs a git repository: {error}"), "run this in a checkout"),
            };
            Diagnostic::error(message).help(format!("{help}, {WITHOUT_GIT}"))
        })?;
        let top = PathBuf::from(OsStr::from_bytes(top.strip_suffix(b"\n").unwrap_or(&top)));
        let tree = tree_of(name, &top)?;
        let path = |name: &[u8]| top.join(OsStr::from_bytes(name));

        let listing = run(git(&top).args(["ls-tree", "-r", "-z", &tree]))?;
        let entries = listing.split(|&byte| byte == 0).filter_map(|line| {
            let tab = line.iter().position(|&byte| byte == b'\t')?;
            Some((path(&line[tab + 1..]), line[..tab].to_vec()))
        });
        let (mut changed, mut renamed) = (HashSet::new(), Vec::new());
        let differences = run(git(&top).args(["diff-index", "-z", "--name-status", "--find-renames", &tree, "--"]))?;
        let mut fields = differences.split(|&byte| byte == 0);
        while let Some((status, then)) = fields.next().zip(fields.next().map(path)) {
            changed.insert(then.clone());
            renamed.extend(status.starts_with(b"R").then(|| fields.next()).flatten().map(|now| (path(now), then)));
        }
        let scratch = TempDir::new().context("cannot make a temporary directory")?;
        Ok(Self { entries: entries.collect(), changed, renamed, submodules: Vec::new(), scratch, top })
    }

    /// Where a path lies in the copy, which has the layout of the whole disk so that `..` works.
    pub fn location(&self, path: &Path) -> PathBuf {
        self.scratch.path().join("files").join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Copies what is under `paths`, with the ignore files and the targets of links. Files that are `unrelated`
    /// now and have not changed are left out, as they are most of a large repository. Returns any warnings.
    pub fn copy(&mut self, paths: &[PathBuf], unrelated: &HashSet<PathBuf>) -> Result<Vec<Diagnostic>> {
        if let Some(outside) = paths.iter().find(|path| !path.starts_with(&self.top)) {
            let message = format!("{} is outside the repository", read::relative(outside).display());
            bail!(Diagnostic::error(message).help(format!("give paths of one repository, {WITHOUT_GIT}")));
        }
        self.follow_renames(paths);
        fs::create_dir_all(self.location(&read::absolute(Path::new("."))))?;

        let (mut paths, mut warnings) = (paths.to_vec(), Vec::new());
        while !paths.is_empty() {
            let is_needed = |file: &PathBuf, entry: &[u8]| {
                let is_link = entry.starts_with(LINK);
                let may_be_ours = is_link || self.changed.contains(file) || !unrelated.contains(file);
                may_be_ours && is_under(file, &paths)
                    || is_link && paths.iter().any(|path| path.starts_with(file))
                    || file.ends_with(IGNORE_FILE)
            };
            let needed = self.entries.extract_if(|file, entry| is_needed(file, entry));
            let (submodules, files): (Vec<_>, Vec<_>) = needed.partition(|(_, entry)| entry.starts_with(SUBMODULE));
            self.check_out(files.iter().map(|(file, entry)| (file.as_path(), entry.as_slice())))?;
            for (submodule, entry) in submodules {
                warnings.extend(self.link_submodule(&submodule, &entry, unrelated)?);
            }
            let links = files.iter().filter(|(_, entry)| entry.starts_with(LINK));
            paths = links.map(|(link, _)| self.point_into_copy(link)).collect::<Result<_>>()?;
        }
        Ok(warnings)
    }

    /// What was moved into the paths is not new, so it gets its new name in the copy.
    fn follow_renames(&mut self, paths: &[PathBuf]) {
        let mut moved: Vec<(PathBuf, PathBuf)> =
            self.renamed.iter().filter(|(now, then)| is_under(now, paths) && !is_under(then, paths)).cloned().collect();
        // Git pairs only files, and a directory that has moved may have lost some on the way.
        for path in paths.iter().filter(|path| path.is_dir()) {
            let former = moved.iter().find_map(|(now, then)| {
                let rest = now.strip_prefix(path).ok().filter(|rest| then.ends_with(rest))?;
                then.ancestors().nth(rest.iter().count()).filter(|directory| !directory.exists()).map(Path::to_owned)
            });
            let Some(former) = former else { continue };
            let pair = |then: &PathBuf| Some((path.join(then.strip_prefix(&former).ok()?), then.clone()));
            moved.extend(self.entries.keys().filter_map(pair));
        }
        for (now, then) in moved {
            self.entries.extend(self.entries.get(&then).cloned().map(|entry| (now.clone(), entry)));
            self.changed.insert(now);
        }
    }

    /// Gives a copied link's target. An absolute one would lead back into the work tree.
    fn point_into_copy(&self, link: &Path) -> Result<PathBuf> {
        let location = self.location(link);
        // With `core.symlinks` off, git writes a plain file.
        let Ok(target) = fs::read_link(&location) else { return Ok(link.to_owned()) };
        if target.starts_with(&self.top) {
            fs::remove_file(&location)?;
            symlink(self.location(&target), &location)?;
        }
        Ok(source::normalised(&link.with_file_name(target)))
    }

    /// Copies one more file, if the revision has it.
    pub fn copy_file(&self, file: &Path) -> Result<()> {
        self.entries.get(file).map_or(Ok(()), |entry| self.check_out([(file, entry.as_slice())]))
    }

    /// Through an index of our own, so that filters such as git-crypt apply as in any checkout.
    fn check_out<'a>(&self, files: impl IntoIterator<Item = (&'a Path, &'a [u8])>) -> Result<()> {
        let (list, index) = (self.scratch.path().join("list"), self.scratch.path().join("index"));
        let line = |(file, entry): (&Path, &[u8])| {
            [entry, b"\t", file.strip_prefix(&self.top).unwrap_or(file).as_os_str().as_bytes(), b"\0"].concat()
        };
        fs::write(&list, files.into_iter().flat_map(line).collect::<Vec<u8>>())?;
        let with_index = |arguments: &[&str]| {
            let mut command = git(&self.top);
            command.env("GIT_INDEX_FILE", &index).args(arguments);
            command
        };
        run(with_index(&["update-index", "-z", "--index-info"]).stdin(fs::File::open(&list)?))?;
        run(with_index(&["checkout-index", "--all", "--force", "--prefix"]).arg(self.location(&self.top).join("")))?;
        Ok(fs::remove_file(&index).or_else(|error| if index.exists() { Err(error) } else { Ok(()) })?)
    }

    /// The work tree's files stand for a submodule that has not changed, or that lacks its old commit.
    fn link_submodule(&mut self, path: &Path, entry: &[u8], unrelated: &HashSet<PathBuf>) -> Result<Vec<Diagnostic>> {
        let commit = String::from_utf8_lossy(entry.rsplit(|&byte| byte == b' ').next().unwrap_or_default());
        let (target, warnings) = match self.changed.contains(path).then(|| Self::open(&commit, path)) {
            None => (path.to_owned(), Vec::new()),
            Some(Ok(mut old)) => {
                let copied = (old.location(path), old.copy(&[path.to_owned()], unrelated)?);
                self.submodules.push(old);
                copied
            }
            Some(Err(error)) => {
                let name = read::relative(path);
                let warning = format!("changes in the submodule {} are not reviewed: {error}", name.display());
                (path.to_owned(), vec![Diagnostic::warning(warning).help("run `git fetch` inside it")])
            }
        };
        let location = self.location(path);
        fs::create_dir_all(location.parent().unwrap_or(&location))?;
        symlink(target, location)?;
        Ok(warnings)
    }
}

fn is_under(file: &Path, paths: &[PathBuf]) -> bool {
    paths.iter().any(|path| file.starts_with(path))
}

/// The id of a revision's tree.
fn tree_of(name: &str, top: &Path) -> Result<String> {
    let resolve = |name: &str| {
        let id = run(git(top).args(["rev-parse", "--verify", "--quiet", "--end-of-options", name]))?;
        Ok(String::from_utf8_lossy(&id).trim().to_owned())
    };
    resolve(name).and_then(|id| resolve(&format!("{id}^{{tree}}"))).or_else(|_: anyhow::Error| {
        let name = prose::quote(name);
        bail!(if run(git(top).args(["rev-parse", "--is-shallow-repository"]))?.starts_with(b"true") {
            Diagnostic::error(format!("this shallow clone lacks the revision {name}")).help(
                "fetch it with `git fetch origin BRANCH`; on GitHub set `fetch-depth: 0`, on GitLab `GIT_DEPTH: 0`",
            )
        } else {
            Diagnostic::error(format!("git knows no revision {name}"))
                .help("give a branch, a tag or a commit; `git branch --all` lists the branches, and `git fetch` gets new ones")
        })
    })
}

/// With everything off that would write to the repository or run its hooks.
fn git(directory: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(directory).env("GIT_OPTIONAL_LOCKS", "0").stdin(Stdio::null());
    for setting in ["core.splitIndex=false", "core.sparseCheckout=false", "core.fsmonitor=", "core.hooksPath=/dev/null"]
    {
        command.args(["-c", setting]);
    }
    command
}

fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output()?;
    if !output.status.success() {
        bail!("git says: {}", String::from_utf8_lossy(&output.stderr).trim().replace('\n', " "));
    }
    Ok(output.stdout)
}
