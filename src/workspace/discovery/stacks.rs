//! Works out which values files are given to Helm together, where no release lists them.
//!
//! A *stack* is a list of values files in the order in which Helm merges them. A stack either
//! stands for a whole release, or is a *fragment* that belongs to the nearest releases.

mod names;
mod search;
mod stack;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use self::stack::Stack;
use super::files::Files;
use super::nearest::Nearest;
use super::resource::Resource;
use crate::text::source::Source;

/// Returns one resource for each release that the files which are not consumed seem to make up.
pub(super) fn resources(
    files: &Files,
    consumed: &BTreeSet<PathBuf>,
    is_of_one_cluster: &dyn Fn(&Source) -> bool,
) -> Vec<Resource> {
    let mut consumed = consumed.clone();
    let mut stacks = Stacks::default();
    let mut argument_paths = Vec::new();
    if let Some(arguments) = search::arguments(files, &consumed) {
        let paths = arguments.files.iter().filter_map(|file| file.path());
        argument_paths.extend(paths.map(Path::to_owned));
        consumed.extend(argument_paths.iter().cloned());
        stacks.releases.push(arguments);
    }
    Candidates::find(files, &consumed, is_of_one_cluster).sort_into(&mut stacks, &consumed);
    stacks.promote_fragments();

    let mut resources = Vec::new();
    for stack in stacks.attach_fragments() {
        let mut resource = stack.into_resource(files);
        // The arguments are the first release. Any other file here is only assumed to be a layer.
        resource.values_files = std::mem::take(&mut argument_paths);
        resources.push(resource);
    }
    resources
}

/// The values files that were found in directories.
struct Candidates<'a> {
    files: &'a Files<'a>,
    is_of_one_cluster: &'a dyn Fn(&Source) -> bool,
    by_path: BTreeMap<PathBuf, Stack>,
    /// The directories in which the file of some environment identifies its cluster.
    directories_with_clusters: HashSet<PathBuf>,
}

impl<'a> Candidates<'a> {
    fn find(
        files: &'a Files<'a>,
        consumed: &BTreeSet<PathBuf>,
        is_of_one_cluster: &'a dyn Fn(&Source) -> bool,
    ) -> Self {
        let mut candidates = Self {
            files,
            is_of_one_cluster,
            by_path: search::candidates(files, consumed),
            directories_with_clusters: HashSet::new(),
        };
        for (path, file) in &candidates.by_path {
            if names::is_environment(path) && candidates.identifies_cluster(file) {
                let directory = path.parent().map(Path::to_owned);
                candidates.directories_with_clusters.extend(directory);
            }
        }
        candidates
    }

    fn identifies_cluster(&self, stack: &Stack) -> bool {
        stack.values.selects_groups() || (self.is_of_one_cluster)(stack.top())
    }

    /// Layers each file on its bases, and decides whether the result is a release or a fragment.
    fn sort_into(&self, stacks: &mut Stacks, consumed: &BTreeSet<PathBuf>) {
        // The deepest files come first, so that it is known of each base whether it has layers.
        let mut paths: Vec<&PathBuf> = self.by_path.keys().collect();
        paths.sort_by_key(|path| (Reverse(path.iter().count()), names::is_base(path)));

        let mut used_bases = HashSet::new();
        for path in paths {
            if consumed.contains(path) || used_bases.contains(path) {
                continue;
            }
            let file = &self.by_path[path];
            let bases = search::bases(path, self.files);
            let has_base_beside = bases
                .last()
                .is_some_and(|base| base.parent() == path.parent());
            if names::is_environment(path) && has_base_beside {
                self.add_environment(path, self.on_bases(file, &bases), stacks);
            } else if names::is_base(path)
                || (!names::is_shared(path) && self.identifies_cluster(file))
            {
                let stack = self.on_bases(file, &bases);
                if self.identifies_cluster(&stack) {
                    stacks.releases.push(stack);
                } else {
                    stacks.fragments.push(stack);
                }
            } else {
                stacks.fragments.push(file.clone());
                continue;
            }
            used_bases.extend(bases);
        }
    }

    fn on_bases(&self, file: &Stack, bases: &[PathBuf]) -> Stack {
        let mut layers = Vec::new();
        for base in bases {
            layers.extend(self.files.get(base).map(|base| Stack::from_file(&base)));
        }
        // Merging starts at the bottom, because a null removes only what is already there.
        match layers.into_iter().reduce(|all, next| all.under(&next)) {
            Some(merged) => merged.under(file),
            None => file.clone(),
        }
    }

    /// Adds the stack for a file such as `values-prod.yaml`, which may turn out not to be a release.
    fn add_environment(&self, path: &Path, mut stack: Stack, stacks: &mut Stacks) {
        // Among files that identify their clusters, one that does not may be shared by them.
        let may_be_shared = !self.identifies_cluster(&stack)
            && path
                .parent()
                .is_some_and(|directory| self.directories_with_clusters.contains(directory));
        let has_settings = !self.by_path[path].values.settings().is_empty();
        if has_settings && (may_be_shared || self.has_more_specific_file(path)) {
            stack.mark_unordered();
            stacks.fragments.push(stack);
        } else if !may_be_shared || stack.is_complete() {
            stacks.releases.push(stack);
        }
    }

    /// Returns whether there is a file such as `values-prod-eu.yaml` for `values-prod.yaml`.
    fn has_more_specific_file(&self, path: &Path) -> bool {
        let prefix = path.with_file_name(format!("{}-", names::stem(path)));
        let Some((next, _)) = self.by_path.range(prefix.clone()..).next() else {
            return false;
        };
        next.to_string_lossy()
            .starts_with(&*prefix.to_string_lossy())
    }
}

#[derive(Default)]
struct Stacks {
    releases: Vec<Stack>,
    fragments: Vec<Stack>,
}

impl Stacks {
    /// If there is no release, treats the most complete fragments as releases.
    fn promote_fragments(&mut self) {
        self.promote_if_no_release(Stack::is_complete);
        self.promote_if_no_release(|stack| stack.values.has_priorities());
        self.promote_if_no_release(|_| true);
    }

    fn promote_if_no_release(&mut self, is_release: fn(&Stack) -> bool) {
        if self.releases.is_empty() {
            let promoted = self.fragments.extract_if(.., |stack| is_release(stack));
            self.releases.extend(promoted);
        }
    }

    /// Merges each fragment into the nearest releases, and returns the releases.
    fn attach_fragments(self) -> Vec<Stack> {
        let mut releases = self.releases;
        let nearest = Nearest::new(releases.iter().map(Stack::top).enumerate());
        let mut by_targets: BTreeMap<&[usize], Vec<Stack>> = BTreeMap::new();
        for fragment in self.fragments {
            let targets = nearest.to(fragment.top());
            by_targets.entry(targets).or_default().push(fragment);
        }
        for (targets, mut fragments) in by_targets {
            // A complete fragment next to complete releases is one more release.
            if targets.iter().all(|&target| releases[target].is_complete()) {
                releases.extend(fragments.extract_if(.., |fragment| {
                    fragment.is_complete() && fragment.values.unknown_reason.is_none()
                }));
            }
            let Some(merged) = fragments.into_iter().reduce(|all, next| all.beside(&next)) else {
                continue;
            };
            for &target in targets {
                releases[target] = merged.clone().beside(&releases[target]);
            }
        }
        releases
    }
}
