//! What a file may be, told from its name and its words, before it is parsed or after that has failed.

use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::formats::helm;
use crate::model::configmap;
use crate::text::words;

/// Prose and programs may quote a manifest, or name the ConfigMap, without being either.
pub fn is_no_data(path: &Path) -> bool {
    const ENDINGS: &[&str] = &[
        ".md",
        ".markdown",
        ".rst",
        ".adoc",
        ".html",
        ".log",
        ".sh",
        ".bash",
        ".mk",
        "Makefile",
        ".go",
        ".py",
        ".rs",
        ".ts",
        ".js",
        ".java",
        ".rb",
        ".patch",
        ".diff",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = [".gotmpl", ".tmpl", ".tpl", ".j2"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(&name);
    ENDINGS.iter().any(|end| name.ends_with(end))
}

/// Many files have numbers for keys, so in a directory only the name makes one a payload.
pub fn is_named_like_a_payload(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.to_string_lossy().to_lowercase().contains("priorit"))
}

/// A quick look, which spares us parsing most of a large repository.
pub fn may_be_ours(text: &str) -> bool {
    const MARKS: &[&str] = &["kops", "hypershift", "riorit", "InstanceGroup", "clusterAutoscaler"];
    static FINDER: LazyLock<AhoCorasick> = LazyLock::new(|| AhoCorasick::new(MARKS).expect("the marks are few"));
    FINDER.is_match(text)
}

/// The lines to go by in a file that does not parse. UTF-16 without its mark has a NUL beside each letter.
fn lines(text: &str) -> impl Iterator<Item = String> {
    words::content_lines(text).map(|line| line.replace('\0', ""))
}

pub fn mentions_manifest(text: &str) -> bool {
    const MARKS: [&str; 4] = ["kops.k8s.io/v1", "kops/v1alpha", "hypershift.openshift.io/v1", "kind: InstanceGroup"];
    lines(text).any(|line| MARKS.iter().any(|mark| line.contains(mark)))
}

/// Does it have the key of a priority ConfigMap or of Helm values, or the ConfigMap's name as a name?
pub fn mentions_priorities(text: &str) -> bool {
    let has_key = |line: &str, key: &str| [":", "\":", "\" :"].iter().any(|end| line.contains(&[key, end].concat()));
    let is_cut_off = |line: &str| line.trim_start().starts_with("priorities: |");
    lines(text).any(|line| {
        has_key(&line, helm::KEY)
            || line.contains(".Values.expanderPriorities")
            || is_cut_off(&line)
            || (line.contains(configmap::NAME_PART) && has_key(&line, "name"))
    })
}

pub fn is_template(text: &str) -> bool {
    words::content_lines(text).any(|line| line.contains("{{"))
}
