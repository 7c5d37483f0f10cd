//! Lists the fields that an overlay may have, and finds those that are not on the list.
//!
//! A field is *known* if it is followed, if it is examined for what it may change, or if it cannot
//! change anything that is checked. Any other field makes the overlay's objects unchecked, so that
//! a feature we have never heard of cannot cause a false all-clear. `docs/input.md` has these lists
//! for users.

use crate::formats::installs::chart;
use crate::formats::installs::keys::AnyCase;
use crate::formats::installs::patch::LOCAL_CONFIG_ANNOTATION;
use crate::text::source::Place;
use crate::text::yaml::Field;

/// A field of an overlay whose effect is not known.
pub(crate) struct UnknownField {
    pub place: Place,
    /// Whether its value names the autoscaler, so that it may add objects as well as change them.
    pub names_autoscaler: bool,
}

impl UnknownField {
    pub(super) fn new(field: Field) -> Self {
        let mut texts = field.descendants().filter_map(Field::text);
        Self {
            place: field.key_place(),
            names_autoscaler: texts.any(chart::is_autoscaler_chart),
        }
    }
}

/// The known top-level fields of one kind of overlay.
pub(super) struct KnownFields {
    /// The fields that the parser reads, apart from [`READ_BY_ALL`].
    read: &'static [&'static str],
    harmless: &'static [&'static str],
    ignores_case: bool,
}

const READ_BY_ALL: [&str; 5] = [
    "components",
    "images",
    "namePrefix",
    "nameSuffix",
    "patches",
];

pub(super) const KUSTOMIZATION: KnownFields = KnownFields {
    read: &[
        "bases",
        "configMapGenerator",
        "generatorOptions",
        "generators",
        "helmCharts",
        "namespace",
        "patchesJson6902",
        "patchesStrategicMerge",
        "replacements",
        "replicas",
        "resources",
        "transformers",
    ],
    harmless: &[
        "apiVersion",
        "buildMetadata",
        "commonAnnotations",
        "commonLabels",
        "helmGlobals",
        "kind",
        "labels",
        "metadata",
        "secretGenerator",
        "sortOptions",
        "validators",
    ],
    ignores_case: true,
};

/// The `spec` of Flux's Kustomization object.
pub(super) const FLUX: KnownFields = KnownFields {
    read: &["path", "targetNamespace"],
    harmless: &[
        "commonMetadata",
        "decryption",
        "deletionPolicy",
        "dependsOn",
        "force",
        "healthCheckExprs",
        "healthChecks",
        "ignoreMissingComponents",
        "interval",
        "kubeConfig",
        // This only fills in variables, and the parsers treat those as unresolved.
        "postBuild",
        "prune",
        "retryInterval",
        "serviceAccountName",
        "sourceRef",
        "suspend",
        "timeout",
        "validation",
        "wait",
    ],
    ignores_case: false,
};

/// The `kustomize` field of an Argo CD source.
pub(super) const ARGO: KnownFields = KnownFields {
    read: &["namespace", "replicas"],
    harmless: &[
        "apiVersions",
        "commonAnnotations",
        "commonAnnotationsEnvsubst",
        "commonLabels",
        "forceCommonAnnotations",
        "forceCommonLabels",
        "ignoreMissingComponents",
        "kubeVersion",
        "labelIncludeTemplates",
        "labelWithoutSelector",
        "version",
    ],
    ignores_case: false,
};

/// The known keys of the entries in each of these lists.
const ENTRY_KEYS: [(&str, &[&str]); 5] = [
    ("images", &["name", "newName", "newTag", "digest"]),
    ("labels", &["pairs", "includeSelectors", "includeTemplates"]),
    ("patches", &["path", "patch", "target", "options"]),
    ("patchesJson6902", &["path", "patch", "target", "options"]),
    ("replicas", &["name", "count"]),
];

impl KnownFields {
    /// Returns the fields of an overlay, and of the entries in its lists, that are not known.
    pub(super) fn find_unknown(&self, root: Field) -> Vec<UnknownField> {
        let known = [&READ_BY_ALL, self.read, self.harmless].concat();
        let mut unknown = if self.ignores_case {
            unknown_keys(root, &known)
        } else {
            root.entries()
                .filter(|field| !is_empty(*field) && !known.contains(&field.name))
                .collect()
        };
        for (list, keys) in ENTRY_KEYS {
            for entry in root.get_any_case(list).items() {
                unknown.extend(unknown_keys(entry, keys));
            }
        }
        let annotations = root.get_any_case("commonAnnotations").entries();
        unknown.extend(annotations.filter(|field| field.name == LOCAL_CONFIG_ANNOTATION));
        unknown.into_iter().map(UnknownField::new).collect()
    }
}

/// Returns the entries of a map that have a value and whose key is not `known` in any letter case.
///
/// A key that is repeated in another case is returned too, because kustomize combines the values.
pub(in crate::formats::installs) fn unknown_keys<'a>(
    map: Field<'a>,
    known: &[&str],
) -> Vec<Field<'a>> {
    let mut unknown = Vec::new();
    for field in map.entries().filter(|field| !is_empty(*field)) {
        let is_known = known.iter().any(|key| key.eq_ignore_ascii_case(field.name));
        if !is_known || map.get_any_case(field.name).name != field.name {
            unknown.push(field);
        }
    }
    unknown
}

fn is_empty(field: Field) -> bool {
    field.text().is_none() && field.entries().chain(field.items()).next().is_none()
}
