//! Paths to the files in them that may be ours.

use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::{fs, io};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use ignore::{DirEntry, WalkBuilder, WalkState};

use super::read::{self, File, Interest, STDIN, Text, unreadable};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;
use crate::text::source::{Provenance, Source};

pub const IGNORE_FILE: &str = ".kops-priorityignore";

/// Where files are read from, and which of those in a directory are wanted.
pub struct Tree {
    /// What stands for the working directory: itself, or its place in a copy of a revision.
    root: PathBuf,
    excludes: Gitignore,
    filter: Filter,
    bytes: AtomicUsize,
}

#[derive(Clone, Copy)]
pub struct Filter {
    pub by_name: fn(&Path) -> Interest,
    pub by_text: fn(&Path, &str) -> Interest,
    /// Whether a file that cannot be opened would be missed.
    pub is_named_like_data: fn(&Path) -> bool,
    /// Whether an empty file or a broken link of this name may stand for groups.
    pub may_hold_groups: fn(&Path) -> bool,
}

#[derive(Default)]
pub struct FoundFiles {
    /// Each once, in an order that does not depend on that of the paths.
    pub files: Vec<File>,
    /// The files that were looked at and are not wanted.
    pub unrelated: Vec<PathBuf>,
    /// The ignore files that were heeded, where they really lie.
    pub ignore_files: Vec<PathBuf>,
    /// Those that were looked through, by their absolute paths.
    pub directories: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

/// The files that others may point to. All paths are absolute.
pub trait FileSystem {
    fn read(&self, path: &Path) -> Option<File>;
    fn has(&self, path: &Path) -> bool;
    /// What is in a directory, but for what the user has left out.
    fn list(&self, directory: &Path) -> Vec<PathBuf>;
}

impl FileSystem for Tree {
    fn read(&self, path: &Path) -> Option<File> {
        let path = &read::relative(path);
        let location = self.root.join(path);
        let provenance = Provenance::Found {
            path: read::absolute(path),
            exclude: glob(path, Path::new("")),
        };
        let file = location
            .is_file()
            .then(|| read::whole(path, &location, provenance).ok())??;
        self.count(file.source.text.len()).ok().map(|()| file)
    }

    fn has(&self, path: &Path) -> bool {
        self.root.join(".").join(read::relative(path)).exists()
    }

    fn list(&self, directory: &Path) -> Vec<PathBuf> {
        let (relative, mut paths) = (Path::new(".").join(read::relative(directory)), Vec::new());
        if directory
            .ancestors()
            .filter_map(ignore_file)
            .any(|file| file.is_err())
        {
            return paths;
        }
        for entry in walker(&self.root.join(&relative))
            .max_depth(Some(1))
            .build()
            .flatten()
            .skip(1)
        {
            if !self.is_excluded(
                &relative.join(entry.file_name()),
                Path::new("."),
                entry.path().is_dir(),
            ) {
                paths.push(directory.join(entry.file_name()));
            }
        }
        paths
    }
}

fn walker(directory: &Path) -> WalkBuilder {
    let mut walker = WalkBuilder::new(directory);
    walker
        .standard_filters(false)
        .hidden(true)
        .parents(true)
        .add_custom_ignore_filename(IGNORE_FILE);
    walker
}

/// What a path in a directory turned out to be.
enum Seen {
    Wanted(Text),
    Unrelated,
    Link,
    IgnoreFile,
}

impl Tree {
    pub fn new(root: PathBuf, excludes: &[String], filter: Filter) -> Result<Self> {
        let invalid = |error| {
            Diagnostic::error(format!("--exclude: {error}"))
                .help("write it as a line of .gitignore")
        };
        let mut builder = GitignoreBuilder::new(".");
        for glob in excludes {
            builder.add_line(None, glob).map_err(invalid)?;
        }
        Ok(Self {
            root,
            excludes: builder.build().map_err(invalid)?,
            filter,
            bytes: AtomicUsize::new(0),
        })
    }

    pub fn walk(&self, paths: &[PathBuf]) -> Result<FoundFiles> {
        let mut walked = FoundFiles::default();
        let mut directories = Vec::new();
        for (position, path) in paths.iter().enumerate() {
            if path != Path::new(STDIN) && self.root.join(path).is_dir() {
                directories.push(path);
                continue;
            }
            let provenance = Provenance::Named {
                path: read::absolute(path),
                position,
            };
            let file = read::whole(path, &self.root.join(path), provenance)?;
            self.count(file.source.text.len())?;
            walked.files.push(file);
        }
        directories.sort();
        for directory in directories {
            self.enter(directory, directory, &mut Vec::new(), &mut walked)?;
            walked.directories.push(read::absolute(directory));
        }
        // In `render . > FILE`, the shell has emptied the file before we start.
        walked.files.retain(|file| {
            !file.source.text.is_empty() || !file.source.path().is_some_and(is_own_stream)
        });
        // A file that is both named and found counts as named.
        walked.files.sort_by(|a, b| {
            (a.source.path(), a.source.is_found()).cmp(&(b.source.path(), b.source.is_found()))
        });
        walked
            .files
            .dedup_by(|a, b| a.source.path() == b.source.path());
        Ok(walked)
    }

    /// Walks a directory under the named one, `top`. Links are followed last and in order, so no result depends on
    /// the threads. `entered` has the real paths of `top` and of what has been entered since a link led out of it.
    fn enter(
        &self,
        directory: &Path,
        top: &Path,
        entered: &mut Vec<PathBuf>,
        walked: &mut FoundFiles,
    ) -> Result<()> {
        let real = |path: &Path| {
            fs::canonicalize(self.root.join(path)).map_err(|error| unreadable(path, &error))
        };
        let target = real(directory)?;
        if let Some((real_top, linked)) = entered.split_first() {
            let leads_back = target.starts_with(real_top)
                && real(directory.parent().unwrap_or(top))?.starts_with(&target);
            if leads_back || linked.iter().any(|other| target.starts_with(other)) {
                return Ok(());
            }
        }
        walked.ignore_files.extend(
            target
                .ancestors()
                .filter_map(ignore_file)
                .collect::<Result<Vec<_>>>()?,
        );
        entered.push(target);
        let mut links = Vec::new();
        for (path, seen) in self.look_through(directory, top)? {
            match seen {
                Seen::Link => links.push(path),
                seen => self.keep(path, top, seen, walked),
            }
        }
        links.sort();
        for link in links {
            // Two clusters may link to one directory, and each must get it. Links beyond that one are followed once.
            if directory == top {
                entered.truncate(1);
            }
            match fs::metadata(self.root.join(&link)) {
                Ok(kind) if kind.is_dir() => self.enter(&link, top, entered, walked)?,
                Ok(kind) if kind.is_file() => {
                    let seen = self.look_at(&link, &mut Vec::new())?;
                    self.keep(link, top, seen, walked);
                }
                Ok(_) => {}
                Err(error) => self.keep_broken_link(&link, top, &error, walked),
            }
        }
        Ok(())
    }

    /// A link that may have led to manifests becomes a file without text, since its neighbors decide whether it matters.
    fn keep_broken_link(
        &self,
        link: &Path,
        top: &Path,
        error: &io::Error,
        walked: &mut FoundFiles,
    ) {
        let target = fs::read_link(self.root.join(link)).unwrap_or_default();
        let message = format!(
            "cannot follow the broken link {} to {}: {error}",
            read::name_of(link),
            target.display()
        );
        if !(self.filter.may_hold_groups)(link) && !(self.filter.may_hold_groups)(&target) {
            walked.warnings.push(Diagnostic::warning(message));
            return;
        }
        let provenance = Provenance::Found {
            path: read::absolute(link),
            exclude: glob(link, top),
        };
        walked.files.push(File {
            source: Source::new(read::name_of(link), "", provenance),
            damage: Some(Diagnostic::error(message).help("restore its target, or delete the link")),
        });
    }

    fn look_through(&self, directory: &Path, top: &Path) -> Result<Vec<(PathBuf, Seen)>> {
        let location = self.root.join(directory);
        let mut walker = walker(&location);
        let (sender, receiver) = mpsc::channel();
        // The walker opens a directory's ignore file before it shows us the directory.
        let odd = sender.clone();
        walker.filter_entry(move |entry| {
            let file = entry
                .file_type()
                .is_some_and(|kind| kind.is_dir())
                .then(|| ignore_file(entry.path()))
                .flatten();
            let is_odd = matches!(file, Some(Err(_)));
            file.is_none_or(|file| {
                odd.send(file.map(|path| (path, Seen::IgnoreFile))).is_ok() && !is_odd
            })
        });
        walker.build_parallel().run(|| {
            let (sender, location, mut buffer) = (sender.clone(), &location, Vec::new());
            Box::new(move |entry: Result<DirEntry, ignore::Error>| {
                let (path, seen) = match entry {
                    Ok(entry) if entry.depth() == 0 => return WalkState::Continue,
                    Ok(entry) => {
                        let path = directory
                            .join(entry.path().strip_prefix(location).unwrap_or(entry.path()));
                        let kind = entry.file_type().expect("only standard input has no type");
                        let seen = if self.is_excluded(&path, top, kind.is_dir()) {
                            return WalkState::Skip;
                        } else if entry.depth() > limits::DIRECTORY_DEPTH + 1 {
                            Err(too_deep(&path))
                        } else if kind.is_symlink() {
                            Ok(Seen::Link)
                        } else if kind.is_file() {
                            self.look_at(&path, &mut buffer)
                        } else {
                            // Opening a pipe or a device could wait for ever.
                            return WalkState::Continue;
                        };
                        (path, seen)
                    }
                    Err(error) => (
                        PathBuf::new(),
                        Err(unreadable(directory, &error)
                            .help("let us read it, or leave it out with --exclude")),
                    ),
                };
                let state = if seen.is_ok() {
                    WalkState::Continue
                } else {
                    WalkState::Quit
                };
                sender
                    .send(seen.map(|seen| (path, seen)))
                    .map_or(WalkState::Quit, |()| state)
            })
        });
        receiver.try_iter().collect()
    }

    /// Does `--exclude` cover this absolute path, or a directory above it?
    pub fn excludes(&self, path: &Path) -> bool {
        let path = read::relative(path);
        path.ancestors()
            .any(|above| self.is_excluded(above, Path::new(""), above != path || above.is_dir()))
    }

    /// A glob may start at the working directory or at the named directory.
    fn is_excluded(&self, path: &Path, top: &Path, is_directory: bool) -> bool {
        !self.excludes.is_empty()
            && [path, path.strip_prefix(top).unwrap_or(path)]
                .iter()
                .any(|path| self.excludes.matched(path, is_directory).is_ignore())
    }

    fn look_at(&self, path: &Path, buffer: &mut Vec<u8>) -> Result<Seen> {
        let by_name = (self.filter.by_name)(path);
        if by_name == Interest::Never {
            return Ok(Seen::Unrelated);
        }
        let interest = |text: &str| {
            let is_wanted = by_name == Interest::Wanted
                || (text.is_empty() && (self.filter.may_hold_groups)(path));
            if is_wanted {
                Interest::Wanted
            } else {
                (self.filter.by_text)(path, text)
            }
        };
        match fs::File::open(self.root.join(path))
            .and_then(|file| read::text(file, buffer, interest))
        {
            Ok(Some(text)) => self.count(text.len()).map(|()| Seen::Wanted(text)),
            Err(error) if by_name == Interest::Wanted || (self.filter.is_named_like_data)(path) => {
                Err(unreadable(path, &error).help("let us read it, or leave it out with --exclude"))
            }
            Ok(None) | Err(_) => Ok(Seen::Unrelated),
        }
    }

    fn keep(&self, path: PathBuf, top: &Path, seen: Seen, walked: &mut FoundFiles) {
        match seen {
            Seen::Wanted(text) if !self.repeats_state_store(&path, top) => {
                let provenance = Provenance::Found {
                    path: read::absolute(&path),
                    exclude: glob(&path, top),
                };
                walked.files.push(text.into_file(&path, provenance));
            }
            Seen::IgnoreFile => walked.ignore_files.push(path),
            Seen::Unrelated => walked.unrelated.push(path),
            _ => {}
        }
    }

    /// Beside the manifests, a state store holds completed specs, backups and addons, which repeat them.
    fn repeats_state_store(&self, path: &Path, top: &Path) -> bool {
        path.ancestors()
            .zip(path.ancestors().skip(1))
            .take_while(|(_, parent)| parent.starts_with(top))
            .any(|(entry, parent)| {
                let store = self.root.join(parent);
                !["config", "instancegroup"]
                    .iter()
                    .any(|name| entry.ends_with(name))
                    && store.join("config").is_file()
                    && ["instancegroup", "cluster-completed.spec"]
                        .iter()
                        .any(|name| store.join(name).exists())
            })
    }

    fn count(&self, bytes: usize) -> Result<()> {
        if self.bytes.fetch_add(bytes, Ordering::Relaxed) + bytes <= limits::INPUT_BYTES {
            return Ok(());
        }
        let message = format!(
            "the input is larger than the limit of {} MiB",
            limits::INPUT_BYTES / limits::MIB
        );
        Err(Diagnostic::error(message)
            .help("name only the directories that hold the manifests, or use --exclude"))
    }
}

/// Whether standard output or standard error is redirected to this file.
fn is_own_stream(path: &Path) -> bool {
    let Ok(file) = fs::metadata(path) else {
        return false;
    };
    let streams = [
        io::stdout().as_fd().try_clone_to_owned(),
        io::stderr().as_fd().try_clone_to_owned(),
    ];
    let mut streams = streams
        .into_iter()
        .flatten()
        .filter_map(|stream| fs::File::from(stream).metadata().ok());
    streams.any(|stream| stream.dev() == file.dev() && stream.ino() == file.ino())
}

/// A pipe or a device is an error, as opening it could wait for ever.
fn ignore_file(directory: &Path) -> Option<Result<PathBuf>> {
    let path = directory.join(IGNORE_FILE);
    let is_file = fs::metadata(&path)
        .ok()
        .filter(|kind| !kind.is_dir())?
        .is_file();
    let error = || {
        Diagnostic::error(format!(
            "{} is not a regular file",
            read::relative(&path).display()
        ))
    };
    Some(if is_file {
        Ok(path)
    } else {
        Err(error().help("remove it, or put a file in its place"))
    })
}

fn too_deep(path: &Path) -> Diagnostic {
    let message = format!(
        "{} is deeper than the limit of {} directories",
        path.display(),
        limits::DIRECTORY_DEPTH
    );
    Diagnostic::error(message).help("name the directory that holds the manifests")
}

/// What `--exclude` takes to leave out this one file.
fn glob(path: &Path, top: &Path) -> String {
    let is_below_us = path.is_relative() && !path.starts_with("..");
    let name = read::name_of(if is_below_us {
        path
    } else {
        path.strip_prefix(top).unwrap_or(path)
    });
    let escape = |character: char| {
        "*?[]{}\\!#"
            .contains(character)
            .then_some('\\')
            .into_iter()
            .chain([character])
    };
    // Without a slash, a glob would match that name in every directory.
    (!name.contains('/'))
        .then_some('/')
        .into_iter()
        .chain(name.chars().flat_map(escape))
        .collect()
}
