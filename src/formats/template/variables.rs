//! Lists the variables that a file defines or uses, to tell whether a change to one file can affect
//! a template in another.
//!
//! Both lists are found by scanning the text, and they err on the side of including too much.

use std::collections::HashSet;

use crate::text::heuristics;

/// The strings that start a reference in a Go template or in Terraform.
const REFERENCE_PREFIXES: [&str; 3] = ["{{", "var.", "local."];

/// Returns the variables whose values may differ between two versions of a file of variables.
///
/// Those are the keys at the top level of the new version, and the keys on its new lines.
pub(crate) fn variables_changed<'a>(old: &str, new: &'a str) -> HashSet<&'a str> {
    let mut names = HashSet::new();
    if old == new || is_kubernetes_object(new) {
        return names;
    }
    let old_lines: HashSet<&str> = old.lines().collect();
    for line in heuristics::content_lines(new) {
        let is_top_level = !line.starts_with([' ', '\t']);
        if is_top_level || !old_lines.contains(line) {
            let key = line.split([':', '=']).next().unwrap_or_default();
            names.extend(identifiers(key));
        }
    }
    names
}

/// Returns the names that a Go template or a Terraform file refers to.
pub(crate) fn variables_used(text: &str) -> HashSet<&str> {
    let mut names = HashSet::new();
    for prefix in REFERENCE_PREFIXES {
        for after_prefix in text.split(prefix).skip(1) {
            let reference = after_prefix.split(['}', '\n']).next().unwrap_or_default();
            names.extend(identifiers(reference));
        }
    }
    names
}

fn is_kubernetes_object(text: &str) -> bool {
    text.lines().any(|line| line.starts_with("kind:"))
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_level_keys_and_keys_on_new_lines_may_have_changed() {
        let old = "spot:\n  min: 1\n  max: 2\n";
        let new = "spot:\n  min: 1\n  max: 3\n";
        assert_eq!(variables_changed(old, new), HashSet::from(["spot", "max"]));
    }

    #[test]
    fn references_are_found_in_both_languages() {
        assert_eq!(
            variables_used("a: {{ .spot.max }}\nb = var.region\n"),
            HashSet::from(["spot", "max", "region"])
        );
    }
}
