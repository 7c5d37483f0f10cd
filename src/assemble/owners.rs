//! Whose file is this? Clusters are known by their number in a list.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

use super::nearest::Nearest;
use crate::text::source::Source;

/// Words in a path that tell no cluster from another.
const COMMON_WORDS: [&str; 12] =
    ["yaml", "yml", "json", "cluster", "clusters", "kops", "k8s", "config", "groups", "nodes", "autoscaler", "values"];

pub(super) struct Owners {
    names: Vec<String>,
    by_name: HashMap<String, Vec<usize>>,
    /// By the words in their names and in the paths of their first files.
    by_word: HashMap<String, BTreeSet<usize>>,
    nearest: Nearest,
    finder: OnceLock<Option<AhoCorasick>>,
}

impl Owners {
    /// From each cluster's name and files.
    pub fn new(clusters: &[(&str, Vec<&Source>)]) -> Self {
        let (mut by_name, mut by_word) =
            (HashMap::<String, Vec<usize>>::new(), HashMap::<String, BTreeSet<usize>>::new());
        for (index, (name, sources)) in clusters.iter().enumerate() {
            by_name.entry((*name).to_owned()).or_default().push(index);
            let path = sources.first().and_then(|source| source.path()).unwrap_or(Path::new(""));
            for word in words(path).chain(words(Path::new(name))) {
                by_word.entry(word).or_default().insert(index);
            }
        }
        let files = clusters
            .iter()
            .enumerate()
            .flat_map(|(index, (_, sources))| sources.iter().map(move |&source| (index, source)));
        let names = clusters.iter().map(|(name, _)| (*name).to_owned()).collect();
        Self { names, by_name, by_word, nearest: Nearest::new(files), finder: OnceLock::new() }
    }

    pub fn named(&self, name: &str) -> &[usize] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The clusters that a tag may mean: it is often the first label of the name.
    pub fn tagged(&self, tag: &str) -> Vec<usize> {
        let sharing =
            words(Path::new(tag)).next().and_then(|word| self.by_word.get(&word)).into_iter().flatten().copied();
        let shortened = sharing.filter(|&index| self.names[index].split('.').next() == Some(tag));
        if self.named(tag).is_empty() { shortened.collect() } else { self.named(tag).to_vec() }
    }

    /// The clusters with an equal claim to a file. The claims, strongest first: the file or its directory has the
    /// cluster's name; the cluster is nearest; more words of their paths agree; the `patterns` spell out its name.
    pub fn of(&self, source: &Source, patterns: Option<&str>) -> Vec<usize> {
        let (Some(path), Some((nearest, common))) = (source.path(), self.nearest.around(source)) else {
            return Vec::new();
        };
        let own_part = path.strip_prefix(common).unwrap_or(path);
        let names = [own_part.file_stem(), own_part.parent().and_then(Path::file_name)];
        if let Some(namesakes) =
            names.iter().flatten().map(|name| self.named(&name.to_string_lossy())).find(|found| !found.is_empty())
        {
            return namesakes.to_vec();
        }
        if nearest.len() == 1 {
            return nearest.to_vec();
        }

        let mut shared_words: BTreeMap<usize, usize> = BTreeMap::new();
        for clusters in words(own_part).collect::<BTreeSet<String>>().iter().filter_map(|word| self.by_word.get(word)) {
            clusters.iter().for_each(|&index| *shared_words.entry(index).or_default() += 1);
        }
        let alike = best(shared_words, nearest);
        let Some((patterns, finder)) =
            patterns.zip(self.finder.get_or_init(|| AhoCorasick::new(&self.names).ok()).as_ref())
        else {
            return alike;
        };
        let patterns = patterns.replace('\\', "");
        best(
            finder.find_overlapping_iter(&patterns).map(|found| (found.pattern().as_usize(), found.len())).collect(),
            &alike,
        )
    }
}

/// Those of the sorted `candidates` with the highest score; all of them if none has a score.
fn best(mut scores: BTreeMap<usize, usize>, candidates: &[usize]) -> Vec<usize> {
    scores.retain(|index, _| candidates.binary_search(index).is_ok());
    match scores.values().max() {
        Some(highest) => scores.iter().filter(|&(_, score)| score == highest).map(|(&index, _)| index).collect(),
        None => candidates.to_vec(),
    }
}

fn words(path: &Path) -> impl Iterator<Item = String> {
    let text = path.to_string_lossy().to_lowercase();
    let words = text
        .split(|character: char| !character.is_alphanumeric())
        .filter(|word| !word.is_empty() && !COMMON_WORDS.contains(word));
    words.map(str::to_owned).collect::<Vec<String>>().into_iter()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::text::source::Provenance;

    fn file(path: &str) -> Arc<Source> {
        Source::new(path, "", Provenance::Named { path: path.into(), position: 0 })
    }

    #[test]
    fn each_claim_yields_to_those_before_it() {
        let files = ["/r/kops/prod/cluster.yaml", "/r/kops/staging/cluster.yaml"].map(file);
        let owners = Owners::new(&[("p.io", vec![&files[0]]), ("s.io", vec![&files[1]])]);
        for (path, patterns, expected) in [
            ("/r/kops/prod/s.io.yaml", None, vec![1]),
            ("/r/kops/prod/staging.yaml", Some("a.s.io"), vec![0]),
            ("/r/gitops/staging/cm.yaml", Some("a.p.io"), vec![1]),
            ("/r/gitops/cm.yaml", Some(r"^a\.p\.io$"), vec![0]),
            ("/r/cluster/cm.yaml", Some(".*"), vec![0, 1]),
        ] {
            assert_eq!(owners.of(&file(path), patterns), expected, "{path}");
        }
    }
}
