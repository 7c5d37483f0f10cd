//! Whose file is this? Clusters are known by their number in a list.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

use super::nearest::Nearest;
use crate::text::source::Source;

/// Words in a path that tell no cluster from another.
const NEUTRAL: &str = "yaml yml json tf gotmpl cluster clusters kops k8s config configmap cm groups nodes autoscaler \
    ca values priority priorities expander helm release deployment env overlay override overrides app kustomization";

pub(super) struct Owners {
    names: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    /// By their names, the first labels of those, and each step in the paths of their first files.
    by_label: HashMap<String, BTreeSet<usize>>,
    /// By the words in all of those.
    by_word: HashMap<String, BTreeSet<usize>>,
    nearest: Nearest,
    finder: OnceLock<Option<AhoCorasick>>,
}

/// The clusters with an equal claim to a file.
#[derive(Default)]
pub(super) struct Claims {
    pub clusters: Vec<usize>,
    /// If only a part of a name decided, as in `non-prod/`: all the clusters whose it may be.
    pub guessed_among: Vec<usize>,
}

impl Owners {
    /// From each cluster's name and files.
    pub(crate) fn new(clusters: &[(&str, Vec<&Source>)]) -> Self {
        let (mut by_name, mut by_label, mut by_word) = (
            HashMap::<_, Vec<_>>::new(),
            HashMap::<_, BTreeSet<_>>::new(),
            HashMap::<_, BTreeSet<_>>::new(),
        );
        for (index, (name, sources)) in clusters.iter().enumerate() {
            by_name.entry((*name).to_owned()).or_default().push(index);
            let path = sources
                .first()
                .and_then(|source| source.path())
                .unwrap_or(Path::new(""));
            for label in
                labels(path).chain([*name, name.split('.').next().unwrap_or(name)].map(label))
            {
                for word in label.split('-') {
                    by_word.entry(word.to_owned()).or_default().insert(index);
                }
                by_label.entry(label).or_default().insert(index);
            }
        }
        let files = clusters
            .iter()
            .enumerate()
            .flat_map(|(index, (_, sources))| sources.iter().map(move |&source| (index, source)));
        let names = clusters
            .iter()
            .map(|(name, _)| (*name).to_owned())
            .collect();
        Self {
            names,
            by_name,
            by_label,
            by_word,
            nearest: Nearest::new(files),
            finder: OnceLock::new(),
        }
    }

    fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The clusters that a tag may mean: it is often the first label of the name.
    pub(crate) fn tagged(&self, tag: &str) -> Vec<usize> {
        let sharing = self
            .by_label
            .get(&label(tag))
            .into_iter()
            .flatten()
            .copied();
        let shortened = sharing.filter(|&index| self.names[index].split('.').next() == Some(tag));
        if self.named(tag).is_empty() {
            shortened.collect()
        } else {
            self.named(tag).to_vec()
        }
    }

    pub(crate) fn of_file(&self, source: &Source) -> Vec<usize> {
        self.of(&[source], None).clusters
    }

    /// The claims, strongest first: the first file or its directory has the cluster's name; the cluster is nearest to
    /// it; a step in some file's path is the cluster's label; the `patterns` spell out its name; a word agrees.
    pub(crate) fn of(&self, sources: &[&Source], patterns: Option<&str>) -> Claims {
        let sure = |clusters: Vec<usize>| Claims {
            clusters,
            guessed_among: Vec::new(),
        };
        let Some((nearest, common)) = sources
            .first()
            .and_then(|source| self.nearest.around(source))
        else {
            return Claims::default();
        };
        let paths: Vec<&Path> = sources
            .iter()
            .filter_map(|source| source.path())
            .map(|path| path.strip_prefix(common).unwrap_or(path))
            .collect();
        let names = [
            paths[0].file_stem(),
            paths[0].parent().and_then(Path::file_name),
        ];
        if let Some(namesakes) = names
            .iter()
            .flatten()
            .map(|name| self.named(&name.to_string_lossy()))
            .find(|found| !found.is_empty())
        {
            return sure(namesakes.to_vec());
        }
        let mut left = nearest.to_vec();
        for path in paths
            .iter()
            .take(if left.len() > 1 { paths.len() } else { 0 })
        {
            left = best(count(labels(path), &self.by_label), &left);
        }
        if let Some(patterns) = patterns
            && left.len() > 1
            && let Some(finder) = self
                .finder
                .get_or_init(|| AhoCorasick::new(&self.names).ok())
        {
            let patterns = patterns.replace('\\', "");
            left = best(
                finder
                    .find_overlapping_iter(&patterns)
                    .map(|found| (found.pattern().as_usize(), found.len()))
                    .collect(),
                &left,
            );
        }
        let words = labels(paths[0])
            .flat_map(|label| label.split('-').map(str::to_owned).collect::<Vec<_>>());
        let alike = if left.len() > 1 {
            best(count(words, &self.by_word), &left)
        } else {
            left.clone()
        };
        if alike == left {
            sure(left)
        } else {
            Claims {
                clusters: alike,
                guessed_among: left,
            }
        }
    }
}

/// For each cluster, how many of the keys lead to it.
fn count(
    keys: impl Iterator<Item = String>,
    index: &HashMap<String, BTreeSet<usize>>,
) -> BTreeMap<usize, usize> {
    let mut counts: BTreeMap<usize, usize> = BTreeMap::new();
    for clusters in keys
        .collect::<BTreeSet<String>>()
        .iter()
        .filter_map(|key| index.get(key))
    {
        clusters
            .iter()
            .for_each(|&cluster| *counts.entry(cluster).or_default() += 1);
    }
    counts
}

/// Those of the sorted `candidates` with the highest score; all of them if none has a score.
fn best(mut scores: BTreeMap<usize, usize>, candidates: &[usize]) -> Vec<usize> {
    scores.retain(|index, _| candidates.binary_search(index).is_ok());
    match scores.values().max() {
        Some(highest) => scores
            .iter()
            .filter(|&(_, score)| score == highest)
            .map(|(&index, _)| index)
            .collect(),
        None => candidates.to_vec(),
    }
}

fn labels(path: &Path) -> impl Iterator<Item = String> {
    path.iter()
        .map(|step| label(&step.to_string_lossy()))
        .filter(|label| !label.is_empty())
}

/// The words of a name that may tell clusters apart: `values-prod_eu.yaml` gives `prod-eu`.
fn label(name: &str) -> String {
    let name = name.to_lowercase();
    let words = name.split(|character: char| !character.is_alphanumeric());
    words
        .filter(|word| !word.is_empty() && !NEUTRAL.split(' ').any(|neutral| neutral == *word))
        .collect::<Vec<_>>()
        .join("-")
}
