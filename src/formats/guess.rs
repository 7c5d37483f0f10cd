//! What a file may be, told from its name and its words, before it is parsed or after that has failed.

use std::collections::BTreeSet;
use std::mem;
use std::path::Path;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::contents::FORMATS;
use super::installs::overlay;
use super::locked_file;
use super::manifests::kops;
use crate::io::read::Interest;
use crate::io::walk::Filter;
use crate::text::words;

/// Which files of a directory are worth parsing.
pub const FILTER: Filter = Filter {
    by_name,
    by_text,
    is_named_like_data,
    may_hold_groups,
};

fn by_name(path: &Path) -> Interest {
    if is_no_data(path) || is_output_of_kops(path) {
        Interest::Never
    } else if is_named_like_a_payload(path) || overlay::is_named_like_one(path) {
        Interest::Wanted
    } else {
        Interest::NotSoFar
    }
}

/// A program such as kops itself holds all our marks, so only the start of a binary file counts.
fn by_text(path: &Path, text: &str) -> Interest {
    if locked_file::is_one(text) {
        return if is_named_like_data(path) {
            Interest::Wanted
        } else {
            Interest::Never
        };
    }
    let head = &text[..text.floor_char_boundary(1024)];
    match head.contains('\0') {
        true if has_mark(&head.replace('\0', "")) => Interest::Wanted,
        true => Interest::Never,
        false if head.starts_with("#!/") => Interest::Never,
        false if has_mark(text) => Interest::Wanted,
        false => Interest::NotSoFar,
    }
}

/// `kops update cluster --target=terraform` writes completed specs and addons into `data/`, each named after its
/// resource.
fn is_output_of_kops(path: &Path) -> bool {
    const PROVIDERS: [&str; 6] = [
        "aws_",
        "google_",
        "azurerm_",
        "hcloud_",
        "digitalocean_",
        "scaleway_",
    ];
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    path.parent().is_some_and(|parent| parent.ends_with("data"))
        && PROVIDERS.iter().any(|start| name.starts_with(start))
}

/// Prose and programs may quote a manifest, or name the ConfigMap, without being either. A backup is no longer in use.
fn is_no_data(path: &Path) -> bool {
    const ENDINGS: &str = ".md .markdown .rst .adoc .html .log .sh .bash .mk Makefile .go .py .rs .ts .js .java .rb \
        .jsonnet .libsonnet .cue .patch .diff .bak .orig ~";
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = [".gotmpl", ".tmpl", ".tpl", ".j2"]
        .iter()
        .find_map(|end| name.strip_suffix(end))
        .unwrap_or(&name);
    ENDINGS.split(' ').any(|end| name.ends_with(end))
}

/// By its name alone, may it be a manifest or configuration? Those of a state store have no ending.
pub fn is_named_like_data(path: &Path) -> bool {
    const ENDINGS: [&str; 5] = ["yaml", "yml", "json", "tf", "tofu"];
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    name.split('.')
        .skip(1)
        .any(|ending| ENDINGS.contains(&ending))
        || path
            .parent()
            .is_some_and(|parent| parent.ends_with("instancegroup"))
}

/// By its name alone, may it be a group's manifest or a directory of them?
fn may_hold_groups(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let is_directory_of_groups = !name.contains('.')
        && (["group", "pool", "nodes"]
            .iter()
            .any(|word| name.contains(word))
            || ["ig", "igs"].contains(&&*name));
    is_directory_of_groups
        || (is_named_like_data(path)
            && !is_no_data(path)
            && !super::installs::terraform::is_named_like_one(path))
}

/// Many files have numbers for keys, so in a directory only the name makes one a payload.
pub fn is_named_like_a_payload(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.to_string_lossy().to_lowercase().contains("priorit"))
}

/// Every file of ours has one of these words. Looking for them spares us parsing most of a large repository.
pub fn marks() -> BTreeSet<&'static str> {
    FORMATS
        .iter()
        .flat_map(|format| format.marks)
        .copied()
        .collect()
}

pub fn has_mark(text: &str) -> bool {
    static FINDER: LazyLock<AhoCorasick> =
        LazyLock::new(|| AhoCorasick::new(marks()).expect("the marks are few"));
    FINDER.is_match(text)
}

/// The lines to go by in a file that does not parse; none if it has no mark.
/// UTF-16 without its mark has a NUL beside each letter.
pub fn lines(text: &str) -> impl Iterator<Item = String> {
    let text = if has_mark(&text.replace('\0', "")) {
        text
    } else {
        ""
    };
    words::content_lines(text).map(|line| line.replace('\0', ""))
}

pub fn mentions_manifest(text: &str) -> bool {
    const MARKS: [&str; 4] = [
        "kops.k8s.io/v1",
        "kops/v1alpha",
        "hypershift.openshift.io/v1",
        "kind: InstanceGroup",
    ];
    lines(text).any(|line| MARKS.iter().any(|mark| line.contains(mark)))
}

/// The clusters that a file names. A last line without a line break may be cut off, and does not count.
pub fn cluster_names(text: &str) -> Vec<String> {
    let (mut names, mut awaits_name) = (BTreeSet::new(), false);
    for line in lines(
        text.rsplit_once('\n')
            .map_or("", |(whole_lines, _)| whole_lines),
    ) {
        let after = |key: &str| {
            line.split_once(key)?
                .1
                .trim_start_matches(['"', '\''])
                .strip_prefix(':')
        };
        awaits_name |= after("kind").is_some_and(|kind| {
            ["Cluster", "HostedCluster"].contains(&kind.trim_matches([' ', '"', '\'', ',']))
        });
        let own_name = after("name").filter(|_| mem::take(&mut awaits_name));
        let value = own_name
            .or_else(|| after(kops::CLUSTER_LABEL))
            .and_then(|value| value.split([',', '}']).next());
        let is_name = |name: &&str| {
            !name.is_empty()
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
        };
        names.extend(
            value
                .map(|value| value.trim_matches([' ', '"', '\'']))
                .filter(is_name)
                .map(str::to_owned),
        );
    }
    names.into_iter().collect()
}
