//! Parses the entries of a kustomization's `configMapGenerator` that make the priority ConfigMap,
//! from which the autoscaler's priority expander reads its configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::keys::AnyCase;
use super::overlay::known_fields;
use crate::model::configmap::{ConfigMap, Content, DataEntry, Form, KEY, Metadata, NAME_PART};
use crate::model::namespace::Namespace;
use crate::text::source::{Located, Place};
use crate::text::yaml::Field;

/// The keys of an entry that are followed.
const KNOWN_KEYS: [&str; 6] = [
    "behavior",
    "files",
    "literals",
    "name",
    "namespace",
    "options",
];

/// An entry of `configMapGenerator` that has the priority ConfigMap's name or its data key.
pub(crate) struct Generator {
    /// The ConfigMap with the data from `literals`. The caller adds the data from `files`, because
    /// a parser sees only one file.
    pub configmap: ConfigMap,
    pub files: Vec<GeneratorFile>,
    pub behavior: Behavior,
    /// The first key that is not followed, such as `envs`. With one, the data is not fully known.
    pub unknown_key: Option<Place>,
}

/// What a generator does to an earlier ConfigMap of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Behavior {
    Create,
    Merge,
    Replace,
}

/// A data key whose value is the content of a file.
pub(crate) struct GeneratorFile {
    pub key: Located<String>,
    pub path: PathBuf,
}

impl Generator {
    /// Parses an entry of `configMapGenerator`, or returns `None` if it makes an unrelated
    /// ConfigMap. The enclosing `kustomization` supplies the `generatorOptions`.
    pub(super) fn parse(entry: Field, kustomization: Field) -> Option<Self> {
        let name = entry.get_any_case("name").located_text()?;
        let literals = entry.get_any_case("literals").items();
        let data: Vec<DataEntry> = literals.filter_map(parse_literal).collect();
        let files: Vec<GeneratorFile> = entry
            .get_any_case("files")
            .items()
            .filter_map(parse_file)
            .collect();
        // Either the name or the key is enough, so that a mistake in the other can be reported.
        let is_relevant = name.value.contains(NAME_PART)
            || data.iter().any(|literal| literal.key.value == KEY)
            || files.iter().any(|file| file.key.value == KEY);
        if !is_relevant {
            return None;
        }

        let place = name.place.clone();
        let has_hash_suffix = !disables_hash_suffix(entry.get_any_case("options"))
            && !disables_hash_suffix(kustomization.get_any_case("generatorOptions"));
        let metadata = Metadata {
            name,
            hash_suffix: has_hash_suffix.then(|| place.clone()),
            namespace: entry
                .get_any_case("namespace")
                .scalar_text()
                .map(Namespace::parse),
            labels: BTreeMap::new(),
            annotations: BTreeMap::new(),
        };
        let behavior = match entry.get_any_case("behavior").text() {
            Some("merge") => Behavior::Merge,
            Some("replace") => Behavior::Replace,
            _ => Behavior::Create,
        };
        let unknown_keys = known_fields::unknown_keys(entry, &KNOWN_KEYS);
        Some(Self {
            configmap: ConfigMap {
                form: Form::Object(metadata),
                place,
                data,
            },
            files,
            behavior,
            unknown_key: unknown_keys.first().map(|key| key.key_place()),
        })
    }
}

fn disables_hash_suffix(options: Field) -> bool {
    options.get_any_case("disableNameSuffixHash").boolean() == Ok(Some(true))
}

/// Parses an item of `literals`, which has the form `key=value`.
fn parse_literal(item: Field) -> Option<DataEntry> {
    let excerpt = item.excerpt()?;
    let (key, value) = excerpt.text.split_once('=')?;
    Some(DataEntry {
        key: Located {
            value: key.to_owned(),
            place: item.place(),
        },
        content: Content::Text(excerpt.slice(unquote(value))),
    })
}

/// Removes one pair of quotes, as kustomize does.
fn unquote(value: &str) -> &str {
    ['"', '\'']
        .into_iter()
        .find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote))
        .unwrap_or(value)
}

/// Parses an item of `files`. It is either `key=path` or a path alone, in which case the key is the
/// name of the file.
fn parse_file(item: Field) -> Option<GeneratorFile> {
    let text = item.text()?;
    let file_name = text.rsplit('/').next()?;
    let (key, path) = text.split_once('=').unwrap_or((file_name, text));
    Some(GeneratorFile {
        key: Located {
            value: key.to_owned(),
            place: item.place(),
        },
        path: item.source.resolve_path(path),
    })
}
