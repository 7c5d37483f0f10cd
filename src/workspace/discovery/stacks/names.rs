//! What the name of a values file says about its role.

use std::path::Path;

/// The names of a *base* file, on which the other files in its directory and below are layered.
pub(super) const BASES: [&str; 2] = ["values.yaml", "values.yml"];

/// A file with such a name is not an environment, even if it names a cluster.
const SHARED: [&str; 6] = ["common", "base", "default", "defaults", "shared", "global"];

pub(super) fn file_name(path: &Path) -> &str {
    let name = path.file_name().and_then(|name| name.to_str());
    name.unwrap_or_default()
}

pub(super) fn stem(path: &Path) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

pub(super) fn is_base(path: &Path) -> bool {
    BASES.contains(&file_name(path))
}

pub(super) fn is_shared(path: &Path) -> bool {
    SHARED.contains(&stem(path))
}

/// Returns whether a file is named like `values-prod.yaml` or `prod-values.yaml`.
pub(super) fn is_environment(path: &Path) -> bool {
    let after_values = stem(path).strip_prefix("values");
    let suffix = after_values.and_then(|rest| rest.strip_prefix(['-', '.', '_']));
    let name = suffix.or(stem(path).strip_suffix("-values"));
    name.is_some_and(|name| !SHARED.contains(&name))
}

/// Returns whether the name alone is enough to treat a file beside a base as a layer on it.
pub(super) fn is_conventional_layer(path: &Path) -> bool {
    let name = file_name(path);
    match name.strip_suffix(".yaml") {
        Some(stem) => stem.starts_with("values-") || stem.starts_with("values."),
        None => name.starts_with("values-") && name.ends_with(".yml"),
    }
}
