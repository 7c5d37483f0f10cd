//! Parses kustomize patches and replacements.
//!
//! A patch is never applied. It is only reduced to the fields that it writes, so that
//! `patch_effects` can tell whether it may change anything that is checked.

mod fields;

use std::path::PathBuf;

pub(crate) use self::fields::PatchedField;
use self::fields::Target;
use crate::formats::keywords;
use crate::model::unchecked::{self, Scope, UncheckedCause, UncheckedFile};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::Place;
use crate::text::yaml::{Excerpt, Field};

/// A strategic merge patch, a JSON patch, or one target of a replacement.
#[derive(Clone)]
pub(crate) struct Patch {
    /// Where the kustomization lists it.
    pub place: Place,
    target: Target,
    pub body: PatchBody,
}

/// What a patch does, or where that is written.
#[derive(Clone)]
pub(crate) enum PatchBody {
    /// The patch is written inline.
    Text(Excerpt),
    /// The patch is in a file of its own.
    File(PathBuf),
    /// A replacement writes to the fields with these dotted paths.
    Fields(Vec<String>),
}

impl Patch {
    /// Parses an entry of `patches`, `patchesStrategicMerge` or `patchesJson6902`.
    pub(super) fn parse(entry: Field) -> Self {
        // An entry of `patchesStrategicMerge` is a string: a path, or a whole patch on many lines.
        let single_line = entry.text().filter(|text| !text.contains('\n'));
        let body = match entry.get("path").text().or(single_line) {
            Some(path) => PatchBody::File(entry.source.resolve_path(path)),
            None => {
                let text = entry.get("patch").excerpt().or_else(|| entry.excerpt());
                PatchBody::Text(text.unwrap_or_default())
            }
        };
        Self {
            place: entry.place(),
            target: Target::from_selector(entry.get("target")),
            body,
        }
    }

    /// Parses an entry of `replacements` into one patch for each of its targets.
    pub(super) fn from_replacement(entry: Field) -> Vec<Self> {
        if let Some(path) = entry.get("path").text() {
            return vec![Self {
                place: entry.place(),
                target: Target::from_selector(entry.get("select")),
                body: PatchBody::File(entry.source.resolve_path(path)),
            }];
        }
        let mut patches = Vec::new();
        for target in entry.get("targets").items() {
            let paths = target.get("fieldPaths").items().filter_map(Field::text);
            patches.push(Self {
                place: target.place(),
                target: Target::from_selector(target.get("select")),
                body: PatchBody::Fields(paths.map(str::to_owned).collect()),
            });
        }
        patches
    }

    /// Returns the fields that the patch writes or removes.
    ///
    /// For a patch in a file of its own, the caller passes the text of that file. A patch that is
    /// missing or does not parse counts as writing the whole object.
    pub(crate) fn patched_fields(&self, file_text: Option<&Excerpt>) -> Vec<PatchedField> {
        let text = match &self.body {
            PatchBody::Fields(paths) => return fields::from_dotted_paths(paths, &self.target),
            PatchBody::Text(text) => Some(text),
            PatchBody::File(_) => file_text,
        };
        let Some(Ok(documents)) = text.map(Excerpt::parse) else {
            return vec![PatchedField::whole_object(&self.target)];
        };

        let mut patched = Vec::new();
        for document in &documents {
            let root = Field::root(&self.place.source, document);
            let target = self.target.completed_from(root);
            // Only the shape of a document shows which kind of patch it is, so all three parsers
            // run. Each returns nothing for the other two kinds.
            patched.extend(fields_from_replacements(root));
            patched.extend(fields::from_json_patch(root, &target));
            patched.extend(fields::from_merge_patch(root, &target));
        }
        patched
    }

    /// Reports the patch if the kustomization itself shows that it changes a manifest.
    pub(in crate::formats) fn unchecked_manifest(&self) -> Option<UncheckedFile> {
        let inline_text = match &self.body {
            PatchBody::Text(excerpt) => excerpt.text.as_str(),
            PatchBody::File(_) | PatchBody::Fields(_) => "",
        };
        let changes_manifest = self.target.kind.as_deref() == Some("InstanceGroup")
            || keywords::mentions_manifest(inline_text)
            || inline_text.contains("clusterAutoscaler");
        changes_manifest.then(|| unchecked_manifest_patch(&self.place))
    }
}

/// Returns the fields for a file of replacements, which holds either one or a list of them.
fn fields_from_replacements(root: Field) -> Vec<PatchedField> {
    let mut patched = Vec::new();
    for entry in root.items().chain([root]) {
        if entry.get("targets").has_key() {
            for patch in Patch::from_replacement(entry) {
                patched.extend(patch.patched_fields(None));
            }
        }
    }
    patched
}

/// Reports that a manifest cannot be checked, because the patch at `place` changes it.
pub(crate) fn unchecked_manifest_patch(place: &Place) -> UncheckedFile {
    let error = Diagnostic::error("this is a kustomize patch, which cannot be judged by itself")
        .at(place.clone())
        .help(unchecked::suggest_pipe("kustomize build"));
    UncheckedFile::new(
        &place.source,
        error,
        UncheckedCause::Unfinished,
        Scope::Manifests,
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::object;
    use crate::text::source::Source;

    fn patched_paths(entry: &str) -> Vec<String> {
        let source = Source::remote("test", entry);
        let document = object::documents(&source).next().unwrap().unwrap();
        let fields = Patch::parse(document.root()).patched_fields(None);
        fields.into_iter().map(|field| field.path).collect()
    }

    #[test]
    fn a_merge_patch_descends_into_lists_of_named_items() {
        let entry = "
patch: |
  kind: Deployment
  spec:
    containers: [{name: a, args: [--v=4]}]
";
        assert_eq!(
            patched_paths(entry),
            ["spec/containers/name/", "spec/containers/args/"]
        );
    }

    #[test]
    fn a_json_patch_may_append_an_untracked_flag() {
        let entry = "
patch: |
  - {op: add, path: /a/0/args/-, value: --v=4}
  - {op: add, path: /b/0/args/-, value: --expander=random}
  - {op: test, path: /c}
  - {op: move, path: /d, from: /e}
";
        assert_eq!(patched_paths(entry), ["b/args/", "d/", "e/"]);
    }

    #[test]
    fn a_missing_patch_file_may_write_the_whole_object() {
        assert_eq!(patched_paths("path: missing.yaml"), [""]);
    }
}
