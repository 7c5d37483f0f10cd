//! Finds the clusters that a file could belong to, from its path and its patterns.
//!
//! A cluster is identified by its index in the plan. A *label* is the part of a name or of a path
//! component that can tell clusters apart: the label of `values-prod_eu.yaml` is `prod-eu`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::rc::Rc;
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;

use super::decisions::Reason;
use super::nearest::Nearest;
use crate::text::source::Source;

/// The words in a path that say nothing about which cluster a file is for.
const NEUTRAL_WORDS: [&str; 29] = [
    "app",
    "autoscaler",
    "ca",
    "cluster",
    "clusters",
    "cm",
    "config",
    "configmap",
    "deployment",
    "env",
    "expander",
    "gotmpl",
    "groups",
    "helm",
    "json",
    "k8s",
    "kops",
    "kustomization",
    "nodes",
    "overlay",
    "override",
    "overrides",
    "priorities",
    "priority",
    "release",
    "tf",
    "values",
    "yaml",
    "yml",
];

/// Maps a label or a word to the clusters that have it.
type Index = HashMap<String, BTreeSet<usize>>;

pub(super) struct Owners {
    names: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    /// Holds the labels of each cluster's name, of the name up to its first dot, and of the path
    /// of its first file.
    by_label: Index,
    /// Holds the words of those labels.
    by_word: Index,
    nearest: Nearest,
    /// Searches patterns for all the names at once. It is built on first use.
    name_finder: OnceLock<Option<AhoCorasick>>,
}

/// The result of looking for a file's clusters.
#[derive(Default)]
pub(super) struct Claims {
    /// The clusters with the best claim, in ascending order.
    pub clusters: Vec<usize>,
    pub reason: Reason,
    /// The clusters that had an equal claim before `reason` decided, in ascending order.
    pub candidates: Rc<[usize]>,
}

impl Claims {
    pub(super) fn new(clusters: Vec<usize>, reason: Reason) -> Self {
        Self {
            clusters,
            reason,
            candidates: Rc::default(),
        }
    }

    /// Returns whether the file belongs to one cluster, and that is not a guess.
    pub(super) fn is_certain(&self) -> bool {
        self.clusters.len() == 1 && self.reason != Reason::PartOfNameInPath
    }
}

/// The clusters that are still in the running, while one piece of evidence after another is tried.
struct Contest {
    leaders: Rc<[usize]>,
    reason: Reason,
    previous_leaders: Rc<[usize]>,
}

impl Contest {
    fn is_open(&self) -> bool {
        self.leaders.len() > 1
    }

    /// Keeps the leaders with the highest score, or all of them if none has a score.
    fn narrow(&mut self, mut scores: BTreeMap<usize, usize>, reason: Reason) {
        scores.retain(|cluster, _| self.leaders.binary_search(cluster).is_ok());
        let highest = scores.values().max().copied();
        scores.retain(|_, score| Some(*score) == highest);
        if scores.is_empty() || scores.len() == self.leaders.len() {
            return;
        }
        self.previous_leaders = Rc::clone(&self.leaders);
        self.leaders = scores.into_keys().collect();
        self.reason = reason;
    }
}

impl Owners {
    /// Takes each cluster's name and the files of its manifests.
    pub(super) fn new(clusters: &[(&str, Vec<Arc<Source>>)]) -> Self {
        let mut names = Vec::new();
        let mut by_name: HashMap<String, Vec<usize>> = HashMap::new();
        let mut by_label = Index::new();
        let mut by_word = Index::new();
        let mut files = Vec::new();
        for (index, &(name, ref sources)) in clusters.iter().enumerate() {
            for label in cluster_labels(name, sources) {
                for word in label.split('-') {
                    by_word.entry(word.to_owned()).or_default().insert(index);
                }
                by_label.entry(label).or_default().insert(index);
            }
            by_name.entry(name.to_owned()).or_default().push(index);
            names.push(name.to_owned());
            files.extend(sources.iter().map(|file| (index, &**file)));
        }
        Self {
            names,
            by_name,
            by_label,
            by_word,
            nearest: Nearest::new(files),
            name_finder: OnceLock::new(),
        }
    }

    /// Returns the clusters that a discovery tag may mean. A tag is often the name up to its first
    /// dot.
    pub(super) fn tagged(&self, tag: &str) -> Vec<usize> {
        if let Some(clusters) = self.by_name.get(tag) {
            return clusters.clone();
        }
        let with_label = self.by_label.get(&label(tag)).into_iter().flatten();
        with_label
            .copied()
            .filter(|&cluster| short_name(&self.names[cluster]) == tag)
            .collect()
    }

    pub(super) fn of_file(&self, source: &Source) -> Vec<usize> {
        self.of(&[source], None).clusters
    }

    /// Returns the claims to something that is made from `sources`, the most telling first.
    ///
    /// The evidence is tried in this order, until one cluster is left:
    ///
    /// 1. The first file or its directory has the cluster's exact name.
    /// 2. The cluster's manifests are nearest to the first file.
    /// 3. A component of some file's path has one of the cluster's labels.
    /// 4. `patterns` contain the cluster's name.
    /// 5. The first file's path has a word of one of the cluster's labels.
    pub(super) fn of(&self, sources: &[&Source], patterns: Option<&str>) -> Claims {
        let Some((nearest, common_directory)) = sources
            .first()
            .and_then(|source| self.nearest.around(source))
        else {
            return Claims::default();
        };
        let paths: Vec<&Path> = sources
            .iter()
            .filter_map(|source| source.path())
            .map(|path| path.strip_prefix(common_directory).unwrap_or(path))
            .collect();
        if let Some(clusters) = self.named_like(paths[0]) {
            return Claims::new(clusters.to_vec(), Reason::NamedInPath);
        }

        let mut contest = Contest {
            leaders: Rc::clone(nearest),
            reason: Reason::Nearest,
            previous_leaders: Rc::default(),
        };
        for path in &paths {
            if contest.is_open() {
                let scores = count_matches(labels(path).collect(), &self.by_label);
                contest.narrow(scores, Reason::NamedInPath);
            }
        }
        if let Some(patterns) = patterns.filter(|_| contest.is_open()) {
            contest.narrow(self.name_lengths_in(patterns), Reason::NamedInPatterns);
        }
        if contest.is_open() {
            let scores = count_matches(words(paths[0]), &self.by_word);
            contest.narrow(scores, Reason::PartOfNameInPath);
        }
        Claims {
            clusters: contest.leaders.to_vec(),
            reason: contest.reason,
            candidates: contest.previous_leaders,
        }
    }

    /// Returns the clusters whose exact name is that of the file or of its directory.
    fn named_like(&self, path: &Path) -> Option<&[usize]> {
        let names = [path.file_stem(), path.parent().and_then(Path::file_name)];
        let mut names = names.into_iter().flatten();
        let clusters = names.find_map(|name| self.by_name.get(name.to_str()?))?;
        Some(clusters)
    }

    /// Scores each cluster whose name is in `patterns` with that name's length, since one name may
    /// be a suffix of another.
    fn name_lengths_in(&self, patterns: &str) -> BTreeMap<usize, usize> {
        let finder = self
            .name_finder
            .get_or_init(|| AhoCorasick::new(&self.names).ok());
        let Some(finder) = finder else {
            return BTreeMap::new();
        };
        finder
            .find_overlapping_iter(&patterns.replace('\\', ""))
            .map(|found| (found.pattern().as_usize(), found.len()))
            .collect()
    }
}

/// Counts, for each cluster, how many of `keys` lead to it.
fn count_matches(keys: BTreeSet<String>, index: &Index) -> BTreeMap<usize, usize> {
    let mut counts = BTreeMap::new();
    for key in keys {
        for &cluster in index.get(&key).into_iter().flatten() {
            *counts.entry(cluster).or_default() += 1;
        }
    }
    counts
}

fn cluster_labels(name: &str, sources: &[Arc<Source>]) -> Vec<String> {
    let mut all = vec![label(name), label(short_name(name))];
    if let Some(path) = sources.first().and_then(|file| file.path()) {
        all.extend(labels(path));
    }
    all
}

fn short_name(name: &str) -> &str {
    name.split_once('.').map_or(name, |(first, _)| first)
}

fn words(path: &Path) -> BTreeSet<String> {
    let mut words = BTreeSet::new();
    for label in labels(path) {
        words.extend(label.split('-').map(str::to_owned));
    }
    words
}

fn labels(path: &Path) -> impl Iterator<Item = String> {
    path.iter()
        .map(|component| label(&component.to_string_lossy()))
        .filter(|label| !label.is_empty())
}

fn label(name: &str) -> String {
    let name = name.to_lowercase();
    let words: Vec<&str> = name
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty() && !NEUTRAL_WORDS.contains(word))
        .collect();
    words.join("-")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_keeps_only_the_words_that_can_name_a_cluster() {
        assert_eq!(label("values-Prod_eu.yaml"), "prod-eu");
        assert_eq!(label("cluster-autoscaler"), "");
    }
}
