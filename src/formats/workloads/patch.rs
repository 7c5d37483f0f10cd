//! Tells which workloads a kustomize patch or replacement may move to other nodes.
//!
//! A patch is never applied. One that only sets an image, a replica count or the like cannot change
//! where pods fit, and has no targets here.

use std::path::PathBuf;
use std::sync::Arc;

use super::validation::SCHEDULING_FIELDS;
use super::workload::Workload;
use crate::text::source::{Place, Source};
use crate::text::yaml::{Excerpt, Field};

/// The fields that decide how much room a pod needs.
const SIZE_FIELDS: [&str; 3] = ["resources", "overhead", "runtimeClassName"];

/// The fields that contain those that decide where a pod fits.
const ENCLOSING_FIELDS: [&str; 5] = [
    "spec",
    "template",
    "jobTemplate",
    "containers",
    "initContainers",
];

/// An entry in a kustomization's list of patches or replacements.
pub(crate) struct Patch {
    pub place: Place,
    /// The file that holds the patch, unless it is written inline.
    pub path: Option<PathBuf>,
    inline_text: Option<Excerpt>,
    selector: Option<Target>,
    /// The targets of a replacement that is written inline.
    replaced: Vec<Target>,
}

/// The objects that a patch applies to. A missing kind or name matches every object.
#[derive(Clone, Default)]
pub(crate) struct Target {
    kind: Option<String>,
    name: Option<String>,
}

impl Patch {
    pub(super) fn parse(entry: Field) -> Self {
        // An entry of `patchesStrategicMerge` is a string that holds a path or a whole patch.
        let bare_path = entry.text().filter(|text| !text.contains(['\n', '{']));
        let path = entry.get("path").text().or(bare_path);
        let selector = entry.get("target");
        Self {
            place: entry.place(),
            path: path.map(|path| entry.source.resolve_path(path)),
            inline_text: entry.get("patch").excerpt().or_else(|| entry.excerpt()),
            selector: selector.has_key().then(|| Target::from_selector(selector)),
            replaced: replacement_targets(entry),
        }
    }

    /// Returns the objects whose pods may fit elsewhere after this patch. `file` is the file at
    /// `self.path`. A patch that is missing or does not parse may change anything that it selects.
    pub(crate) fn targets(&self, file: Option<&Arc<Source>>) -> Vec<Target> {
        let text = match (&self.path, &self.inline_text) {
            (Some(_), _) => file.map(Excerpt::from_source),
            (None, Some(text)) => Some(text.clone()),
            (None, None) => return self.replaced.clone(),
        };
        let Some(Ok(documents)) = text.as_ref().map(Excerpt::parse) else {
            return vec![self.selector.clone().unwrap_or_default()];
        };

        let mut targets = Vec::new();
        for document in &documents {
            let root = Field::root(&self.place.source, document);
            for replacement in root.items().chain([root]) {
                targets.extend(replacement_targets(replacement));
            }
            if writes_relevant_field(root) || root.items().any(is_relevant_operation) {
                let selector = self.selector.clone();
                targets.push(selector.unwrap_or_else(|| Target::from_object(root)));
            }
        }
        targets
    }
}

impl Target {
    fn from_selector(selector: Field) -> Self {
        Self {
            kind: literal(selector.get("kind")),
            name: literal(selector.get("name")),
        }
    }

    fn from_object(root: Field) -> Self {
        Self {
            kind: literal(root.get("kind")),
            name: literal(root.get("metadata").get("name")),
        }
    }

    /// Returns whether the target may include a workload. If `may_be_renamed` is set, the target
    /// may spell the workload's name with a prefix or a suffix.
    pub(crate) fn may_match(&self, workload: &Workload, may_be_renamed: bool) -> bool {
        if self
            .kind
            .as_ref()
            .is_some_and(|kind| *kind != workload.kind)
        {
            return false;
        }
        match &self.name {
            Some(name) if may_be_renamed => name.contains(&workload.pod.name),
            Some(name) => *name == workload.pod.name,
            None => true,
        }
    }
}

/// Returns a kind or a name, unless it is a regular expression, which is assumed to match.
fn literal(field: Field) -> Option<String> {
    let text = field.text()?;
    let is_regex = text.contains(['*', '+', '|', '[', '(', '?', '^', '$', '\\']);
    (!is_regex && !text.is_empty()).then(|| text.to_owned())
}

fn replacement_targets(replacement: Field) -> Vec<Target> {
    let mut targets = Vec::new();
    for target in replacement.get("targets").items() {
        let mut paths = target.get("fieldPaths").items().filter_map(Field::text);
        if paths.any(|path| is_relevant_path(path, '.')) {
            targets.push(Target::from_selector(target.get("select")));
        }
    }
    targets
}

fn is_relevant_field(name: &str) -> bool {
    SCHEDULING_FIELDS.contains(&name) || SIZE_FIELDS.contains(&name)
}

/// Returns whether a value has a relevant field at any depth. The directive `$patch` counts too,
/// because it deletes or replaces whatever surrounds it.
fn writes_relevant_field(value: Field) -> bool {
    value
        .descendants()
        .any(|field| is_relevant_field(field.name) || field.name == "$patch")
}

/// Returns whether an operation of a JSON patch writes or removes a relevant field.
fn is_relevant_operation(operation: Field) -> bool {
    ["path", "from"]
        .into_iter()
        .filter_map(|key| operation.get(key).text())
        .any(|path| is_relevant_path(path, '/'))
}

/// Returns whether a path leads into a relevant field, or ends at something that contains one.
fn is_relevant_path(path: &str, separator: char) -> bool {
    if path.split(separator).any(is_relevant_field) {
        return true;
    }
    let last_key = path.rsplit(separator).find(|key| !is_list_position(key));
    last_key.is_none_or(|key| ENCLOSING_FIELDS.contains(&key))
}

/// Recognizes `0`, `*` and `[name=x]`. The position `-` is left out, because appending to a list
/// changes none of its items.
fn is_list_position(segment: &str) -> bool {
    segment.starts_with(['[', '*']) || segment.bytes().all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relevant_if_it_enters_or_encloses_a_relevant_field() {
        for path in ["/spec/tolerations/-", "/spec/containers/1", "/spec", ""] {
            assert!(is_relevant_path(path, '/'), "{path}");
        }
        for path in [
            "/spec/replicas",
            "/spec/containers/0/image",
            "/spec/containers/-",
        ] {
            assert!(!is_relevant_path(path, '/'), "{path}");
        }
    }
}
