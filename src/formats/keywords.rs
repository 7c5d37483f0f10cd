//! Searches unparsed text for signs that it is relevant.
//!
//! A *keyword* is a string that the files of some format contain. Searching for keywords avoids
//! parsing most of a large repository, and it still works on a file that does not parse.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::format::Format;
use crate::text::heuristics;

/// Strings that show a file to contain a kops or HyperShift manifest.
const MANIFEST_SIGNATURES: [&str; 4] = [
    "kops.k8s.io/v1",
    "kops/v1alpha",
    "hypershift.openshift.io/v1",
    "kind: InstanceGroup",
];

/// Returns the keywords of all formats.
pub fn all_keywords() -> BTreeSet<&'static str> {
    Format::ALL
        .into_iter()
        .flat_map(Format::keywords)
        .copied()
        .collect()
}

pub(super) fn contains_keyword(text: &str) -> bool {
    static SEARCHER: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(all_keywords()).expect("there are only a few keywords"));
    SEARCHER.is_match(text)
}

/// Returns the lines of a text without their comments, or no lines if the text has no keyword.
///
/// NUL bytes are removed, because UTF-16 without a byte order mark has one beside each letter.
pub(super) fn searchable_lines(text: &str) -> impl Iterator<Item = String> {
    let is_relevant = contains_keyword(&text.replace('\0', ""));
    let text = if is_relevant { text } else { "" };
    heuristics::content_lines(text).map(|line| line.replace('\0', ""))
}

/// Returns whether a text seems to contain a kops or HyperShift manifest outside its comments.
pub(crate) fn mentions_manifest(text: &str) -> bool {
    searchable_lines(text).any(|line| {
        MANIFEST_SIGNATURES
            .iter()
            .any(|signature| line.contains(signature))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_manifest_is_noticed_in_utf_16_but_not_in_a_comment() {
        assert!(mentions_manifest("k\0o\0p\0s\0/\0v\x001\0a\0l\0p\0h\0a\0"));
        assert!(!mentions_manifest("# kind: InstanceGroup\nkind: Pod\n"));
    }
}
