//! Warns about keys that appear twice in a map, where YAML silently keeps the last value.

use super::document;
use super::installs::helm;
use super::manifests::{hypershift, kops};
use crate::model::unchecked::Scope;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind};
use crate::text::yaml::Field;

/// The keys under which manifests hold priorities.
const PRIORITY_KEYS: [&str; 3] = [
    kops::PRIORITY,
    kops::CUSTOM_CONFIG,
    hypershift::PRIORITY_ANNOTATION,
];

/// Returns a warning for each duplicate key at any depth of an object of the given scope.
pub(super) fn find(root: Field, scope: Scope) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    collect_warnings(root, scope, &mut warnings);
    warnings
}

fn collect_warnings(field: Field, scope: Scope, warnings: &mut Vec<Diagnostic>) {
    for (overridden, effective) in field.overridden_entries() {
        if is_reported_by_lint_rule(field, overridden.name, scope) {
            continue;
        }
        let mut warning = document::duplicate_key_warning(overridden, effective);
        if contains_priority(overridden) {
            warning = warning.with_kind(DiagnosticKind::LostPriority);
        }
        warnings.push(warning);
    }
    for child in field.entries().chain(field.items()) {
        if child.is_collection() {
            collect_warnings(child, scope, warnings);
        }
    }
}

fn is_reported_by_lint_rule(map: Field, key: &str, scope: Scope) -> bool {
    map.name == helm::PRIORITIES_KEY
        || (scope == Scope::Manifests && kops::reports_duplicate_key(map, key))
}

fn contains_priority(field: Field) -> bool {
    field
        .descendants()
        .any(|descendant| PRIORITY_KEYS.contains(&descendant.name))
}
