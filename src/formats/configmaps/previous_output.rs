//! The file that `render -o` is about to replace: the priorities in it, and the additions that users made to it and
//! that the new file keeps (labels, annotations and a leading comment).

use std::sync::Arc;

use indexmap::IndexMap;

use super::{bare, configmap, rendered};
use crate::formats::installs::helm::Values;
use crate::formats::object;
use crate::formats::object::Object;
use crate::model::configmap::{ConfigMap, ExtraMetadata};
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::source::{Place, Source};
use crate::text::yaml::Field;

/// kubectl's record of the previous `apply`. It would be out of date in the new file.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub struct PreviousOutput {
    pub source: Arc<Source>,
    /// The same text without merge conflict markers, so that a conflict hides neither a tier nor a label.
    parseable: Arc<Source>,
}

impl PreviousOutput {
    pub fn new(source: Arc<Source>) -> Self {
        // Markers become blank lines, which keeps the line numbers right.
        let mut text = String::new();
        for line in source.text.split_inclusive('\n') {
            text += if rendered::is_conflict_marker(line) {
                "\n"
            } else {
                line
            };
        }
        let parseable = Source::new(&source.name, text, source.provenance.clone());
        Self { source, parseable }
    }

    /// The priority ConfigMap in the file, whether it is an object, a bare payload or Helm values.
    pub fn configmap(&self) -> Option<ConfigMap> {
        if let Some(payload) = bare::read(&self.parseable) {
            return Some(payload);
        }
        object::read_all(&self.parseable, configmap_of).ok()?.pop()
    }

    /// The labels and annotations to keep, in the order of the file.
    pub fn metadata(&self) -> ExtraMetadata {
        let mut kept = ExtraMetadata::default();
        for document in object::documents(&self.parseable).map_while(Result::ok) {
            for object in Object::all_in(document.root()).unwrap_or_default() {
                let metadata = object.root.get("metadata");
                kept.labels
                    .extend(without_kops_ownership(string_map(metadata.get("labels"))));
                kept.annotations
                    .extend(string_map(metadata.get("annotations")));
            }
        }
        kept.annotations.shift_remove(LAST_APPLIED);
        kept
    }

    /// The comment above the first line of content, with any blank lines and `---` around it.
    pub fn leading_comment(&self) -> Option<Place> {
        let text = &self.parseable.text;
        let header = &text[..header_length(text)];
        header
            .contains('#')
            .then(|| self.parseable.place_of(header))
    }

    /// A warning if the file has a comment further down, which the new file has no place for.
    pub fn dropped_comment(&self) -> Option<Diagnostic> {
        let body = &self.parseable.text[header_length(&self.parseable.text)..];
        let comment = body
            .lines()
            .find(|line| line.trim_start().starts_with('#'))?;
        let warning = Diagnostic::warning(
            "this comment is dropped, because only a comment at the top of the file is kept",
        );
        Some(
            warning
                .at(self.parseable.place_of(comment))
                .help("move it to the top of the file, or into the manifests"),
        )
    }

    /// Whether `text` has the same content in the same format, whatever the order and the quoting of its keys.
    pub fn has_same_data(&self, text: &str) -> bool {
        let is_same_format = self.source.text.starts_with('{') == text.starts_with('{');
        match (
            documents_as_json(&self.source),
            documents_as_json(&Source::remote("", text)),
        ) {
            (Ok(old), Ok(new)) => is_same_format && old == new,
            _ => false,
        }
    }
}

fn configmap_of(object: Object) -> Result<Option<ConfigMap>> {
    if object.kind == "ConfigMap" {
        return Ok(Some(configmap::of_object(object)));
    }
    if Values::are_in(object.root) {
        let (_, configmap) = Values::read(object.root)?.install(None)?;
        return Ok(configmap);
    }
    Ok(None)
}

fn documents_as_json(source: &Arc<Source>) -> Result<Vec<serde_json::Value>> {
    object::documents(source)
        .map(|document| Ok(document?.root().to_json()))
        .collect()
}

fn string_map(map: Field) -> IndexMap<String, String> {
    map.entries()
        .map(|entry| {
            (
                entry.name.to_owned(),
                entry.text().unwrap_or_default().to_owned(),
            )
        })
        .collect()
}

/// The number of bytes before the first line that is not blank, a comment or `---`.
fn header_length(text: &str) -> usize {
    text.split_inclusive('\n')
        .take_while(|line| is_header_line(line))
        .map(str::len)
        .sum()
}

fn is_header_line(line: &str) -> bool {
    let rest = line.strip_prefix("---").unwrap_or(line).trim();
    line.ends_with('\n') && (rest.is_empty() || rest.starts_with('#'))
}

/// Removes the labels by which kops claims an object, since kops may prune an object that has them.
///
/// Users also set `app.kubernetes.io/name` and `k8s-app` themselves, so those two count as kops's only next to a label
/// that names kops.
fn without_kops_ownership(mut labels: IndexMap<String, String>) -> IndexMap<String, String> {
    let count = labels.len();
    labels.retain(|key, value| !names_kops(key, value));
    if labels.len() < count {
        labels.retain(|key, _| key != "app.kubernetes.io/name" && key != "k8s-app");
    }
    labels
}

fn names_kops(key: &str, value: &str) -> bool {
    match key {
        "app.kubernetes.io/managed-by" => value == "kops",
        "k8s-addon" => value.ends_with(".addons.k8s.io"),
        _ => key.starts_with("addon.kops.k8s.io/"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn leading_comment(text: &str) -> Option<String> {
        PreviousOutput::new(Source::remote("old", text))
            .leading_comment()
            .map(|place| place.text().to_owned())
    }

    #[test]
    fn the_leading_comment_ends_at_the_first_line_of_content() {
        assert_eq!(
            leading_comment("# a\n\n---\n# b\nkind: x\n# c\n").as_deref(),
            Some("# a\n\n---\n# b\n")
        );
        assert_eq!(leading_comment("---\nkind: x\n# c\n"), None);
    }
}
