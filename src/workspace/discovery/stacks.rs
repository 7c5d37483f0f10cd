//! Which values files go to Helm together, where no release lists them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::{self, Files};
use super::nearest::Nearest;
use super::parts::Resource;
use crate::formats::installs::helm::{self, Values};
use crate::model::unchecked::UncheckedFile;
use crate::text::heuristics;
use crate::text::source::{Provenance, Source};

const COMMAND: &str = "helm template RELEASE CHART -f FILE...";
const BASES: [&str; 2] = ["values.yaml", "values.yml"];
/// A file of such a name is no environment, even if it names a cluster.
const SHARED: [&str; 6] = ["common", "base", "default", "defaults", "shared", "global"];
const NO_ORDER: &str = "nothing tells which values files go with this one, or in which order; `kops-priority init` helps to say so";

/// Files in Helm's order, and what they come to.
#[derive(Clone)]
struct Stack {
    files: Vec<Arc<Source>>,
    values: Values,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Chart {
    /// A copy of the autoscaler's.
    Vendored,
    /// One that depends on it.
    Umbrella,
}

pub(super) fn chart_in(directory: &Path, files: &Files) -> Option<Chart> {
    let file = files
        .get(&directory.join("Chart.yaml"))
        .filter(|file| helm::is_autoscaler_chart(&file.source.text))?;
    let (_, dependencies) = file
        .source
        .text
        .split_once("dependencies:")
        .unwrap_or_default();
    Some(if helm::is_autoscaler_chart(dependencies) {
        Chart::Umbrella
    } else {
        Chart::Vendored
    })
}

/// Takes the values files that may be layers of what a gap stands for, so that nothing is claimed of them.
pub(super) fn take_beneath(gap: &mut UncheckedFile, files: &Files) {
    let mut taken = Vec::new();
    for source in [&gap.source]
        .into_iter()
        .chain(&gap.affected_files)
        .filter(|source| source.is_discovered())
    {
        let is_release = Arc::ptr_eq(source, &gap.source)
            && heuristics::content_lines(&source.text)
                .any(|line| line.to_lowercase().contains("chart"));
        let directory = source.resolve_path("");
        let under = files
            .given
            .range(directory.clone()..)
            .take_while(|(path, _)| path.starts_with(&directory));
        for (path, file) in under.filter(|(path, file)| {
            !file.values.is_empty() && file.source.is_discovered() && files.is_loose(path)
        }) {
            if is_release || source.text.contains(name(path)) {
                taken.extend(files.take(path).map(|_| Arc::clone(&file.source)));
            }
        }
    }
    gap.affected_files.extend(taken);
}

pub(super) fn parts(files: &Files, is_of_one_cluster: &dyn Fn(&Source) -> bool) -> Vec<Resource> {
    let (mut releases, mut layers): (Vec<Stack>, Vec<Stack>) =
        (named(files).into_iter().collect(), Vec::new());
    let found = found(files);
    let is_own = |path: &Path, candidate: &Stack| {
        !SHARED.contains(&stem(path))
            && (candidate.values.selects_groups || is_of_one_cluster(candidate.top()))
    };
    let names_differ: HashSet<&Path> = found
        .iter()
        .filter(|(path, candidate)| environment(path).is_some() && is_own(path, candidate))
        .filter_map(|(path, _)| path.parent())
        .collect();
    let mut covered = HashSet::new();
    // The deepest come first, so it is known of each `values.yaml` whether others lie on it.
    let mut order: Vec<(&PathBuf, &Stack)> = found.iter().collect();
    order.sort_by_key(|(path, _)| (std::cmp::Reverse(path.iter().count()), is_base(path)));
    for (path, candidate) in order.into_iter().filter(|(path, _)| files.is_loose(path)) {
        let bases = bases(path, files);
        let is_environment = environment(path).is_some()
            && bases
                .last()
                .is_some_and(|base| base.parent() == path.parent());
        if covered.contains(path) {
            continue;
        } else if !is_base(path) && !is_environment && !is_own(path, candidate) {
            layers.push(candidate.clone());
            continue;
        }
        let mut stack = bases
            .iter()
            .rev()
            .filter_map(|base| Stack::of(base, files))
            .fold(candidate.clone(), |top, base| base.under(&top));
        covered.extend(bases);
        let is_whole = stack.values.selects_groups || is_of_one_cluster(candidate.top());
        // `values-prod.yaml` may be an environment, or lie under `values-prod-eu.yaml`.
        let start = path.with_file_name(format!("{}-", stem(path)));
        let is_middle = found
            .range(start.clone()..)
            .next()
            .is_some_and(|(next, _)| {
                next.to_string_lossy()
                    .starts_with(&*start.to_string_lossy())
            });
        let stands_out = !is_whole
            && path
                .parent()
                .is_some_and(|parent| names_differ.contains(parent));
        if is_environment && (is_middle || stands_out) && !candidate.values.settings().is_empty() {
            stack.values = stack
                .values
                .merged_with(&Values::unknown(candidate.values.place.clone(), NO_ORDER));
            layers.push(stack);
        } else if is_whole || (is_environment && (!stands_out || stack.is_enough())) {
            releases.push(stack);
        } else if !is_environment {
            layers.push(stack);
        }
    }
    for is_release in [
        Stack::is_enough,
        |candidate: &Stack| candidate.values.has_priorities(),
        |_: &Stack| true,
    ] {
        if releases.is_empty() {
            (releases, layers) = layers.into_iter().partition(is_release);
        }
    }
    attach(layers, releases)
        .into_iter()
        .map(|stack| stack.into_part(files))
        .collect()
}

/// Puts each layer under the nearest releases. Without an order, that is sound only if they agree.
fn attach(layers: Vec<Stack>, mut releases: Vec<Stack>) -> Vec<Stack> {
    let nearest = Nearest::new(releases.iter().map(Stack::top).enumerate());
    let mut by_targets: BTreeMap<&[usize], Vec<Stack>> = BTreeMap::new();
    layers.into_iter().for_each(|layer| {
        by_targets
            .entry(nearest.to(layer.top()))
            .or_default()
            .push(layer)
    });
    for (targets, mut layers) in by_targets {
        if targets.iter().all(|&target| releases[target].is_enough()) {
            releases.extend(layers.extract_if(.., |layer| {
                layer.is_enough() && layer.values.unknown_reason.is_none()
            }));
        }
        let Some(layer) = layers.into_iter().reduce(|all, next| all.beside(&next)) else {
            continue;
        };
        targets
            .iter()
            .for_each(|&target| releases[target] = layer.clone().beside(&releases[target]));
    }
    releases
}

/// The files on the command line, in its order, if one shows that they are the chart's.
fn named(files: &Files) -> Option<Stack> {
    let mut all = BTreeMap::new();
    for (path, file) in files.given.iter().filter(|(path, _)| files.is_loose(path)) {
        if let Provenance::Argument { position, .. } = file.source.provenance
            && (!file.values.is_empty() || file.is_named_but_unrecognized())
        {
            all.insert(position, (path, !file.values.is_empty()));
        }
    }
    all.values().any(|(_, is_ours)| *is_ours).then_some(())?;
    let is_layer = |stack: &Stack| {
        stack
            .top()
            .path()
            .is_some_and(|path| !files.given[path].values.is_empty())
            || !stack.values.settings().is_empty()
    };
    let stacks = all
        .values()
        .filter_map(|(path, _)| Stack::of(path, files))
        .filter(is_layer);
    let stack = stacks.reduce(|all, next| all.under(&next))?;
    files.used.borrow_mut().extend(
        stack
            .files
            .iter()
            .filter_map(|file| file.path())
            .map(Path::to_owned),
    );
    Some(stack)
}

/// The values files in directories, and the environments beside them that override nothing that would show it.
fn found(files: &Files) -> BTreeMap<PathBuf, Stack> {
    let is_default = |path: &Path, values: &[Values]| {
        is_base(path)
            && values.iter().all(|document| document.is_nested.is_none())
            && path.parent().and_then(|parent| chart_in(parent, files)) == Some(Chart::Vendored)
    };
    let shown = files.given.iter().filter(|(path, file)| {
        !file.values.is_empty() && files.is_loose(path) && !is_default(path, &file.values)
    });
    let mut paths: BTreeSet<PathBuf> = shown.map(|(path, _)| path.clone()).collect();
    let with_base = paths
        .iter()
        .filter(|path| is_base(path) && !bases(path, files).is_empty());
    let mut patterns: BTreeSet<PathBuf> = with_base
        .filter_map(|path| Some(path.parent()?.with_file_name("${name}").join(name(path))))
        .collect();
    for base in paths.iter().filter(|path| is_base(path)) {
        patterns.extend(
            [
                "values-${name}.yaml",
                "values-${name}.yml",
                "values.${name}.yaml",
            ]
            .map(|name| base.with_file_name(name)),
        );
    }
    paths.extend(
        patterns
            .iter()
            .flat_map(|pattern| files.environments(pattern).into_values())
            .filter(|path| !files.is_excluded(path)),
    );
    paths
        .into_iter()
        .filter_map(|path| Some((path.clone(), Stack::of(&path, files)?)))
        .collect()
}

/// The `values.yaml` beside a file and in each directory above it, the outermost first.
fn bases(path: &Path, files: &Files) -> Vec<PathBuf> {
    let is_layer = |base: &PathBuf| {
        let is_ours = files.given.get(base).is_some_and(|file| {
            file.source.is_discovered() && file.values.len() + file.unchecked.len() > 0
        });
        let is_beside = base.parent() == path.parent() && environment(path).is_some();
        base != path
            && (is_ours
                || (is_beside
                    && base
                        .parent()
                        .is_some_and(|parent| files.list(parent).contains(base))))
    };
    let mut all: Vec<PathBuf> = path
        .ancestors()
        .skip(1)
        .flat_map(|above| BASES.map(|base| above.join(base)))
        .filter(is_layer)
        .collect();
    all.reverse();
    all
}

fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

fn stem(path: &Path) -> &str {
    name(path)
        .rsplit_once('.')
        .map_or(name(path), |(stem, _)| stem)
}

fn is_base(path: &Path) -> bool {
    BASES.contains(&name(path))
}

/// The `prod` of `values-prod.yaml`.
fn environment(path: &Path) -> Option<&str> {
    let name = stem(path)
        .strip_prefix("values")
        .and_then(|rest| rest.strip_prefix(['-', '.', '_']));
    name.or(stem(path).strip_suffix("-values"))
        .filter(|name| !SHARED.contains(name))
}

impl Stack {
    fn of(path: &Path, files: &Files) -> Option<Self> {
        let file = files.get(path)?;
        let unread = |gap: Box<UncheckedFile>| {
            Values::unknown(
                gap.diagnostic
                    .place
                    .unwrap_or(file.source.place(Default::default())),
                "these values cannot be read as they stand",
            )
        };
        Some(Self {
            values: files::values_in(&file).unwrap_or_else(unread),
            files: vec![Arc::clone(&file.source)],
        })
    }

    fn top(&self) -> &Source {
        &self.files[self.files.len() - 1]
    }

    /// Does it need no other file?
    fn is_enough(&self) -> bool {
        self.values.has_expander() && self.values.has_priorities()
    }

    fn under(mut self, top: &Self) -> Self {
        self.files
            .retain(|file| !top.files.iter().any(|other| Arc::ptr_eq(file, other)));
        self.files.extend(top.files.iter().cloned());
        Self {
            values: self.values.merged_with(&top.values),
            ..self
        }
    }

    /// The same, where either may be on top.
    fn beside(mut self, other: &Self) -> Self {
        let theirs = other.values.settings();
        if self
            .values
            .settings()
            .iter()
            .any(|(key, value)| theirs.get(key).is_some_and(|other| other != value))
        {
            self.values = self
                .values
                .clone()
                .merged_with(&Values::unknown(self.values.place.clone(), NO_ORDER));
        }
        self.under(other)
    }

    fn into_part(mut self, files: &Files) -> Resource {
        if self.values.is_nested == Some(false)
            && chart_in(&self.top().resolve_path(""), files) == Some(Chart::Umbrella)
        {
            let reason = "in an umbrella chart, the autoscaler's values belong under its name";
            self.values = self
                .values
                .clone()
                .merged_with(&Values::unknown(self.values.place.clone(), reason));
        }
        Resource::of_values(&self.values, None, &self.files, COMMAND)
    }
}
