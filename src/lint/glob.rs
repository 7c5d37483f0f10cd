//! Shell globs, where a regexp is meant.

use crate::priorities::Pattern;

/// Advice for a pattern that uses `*` or `?` as a shell does.
pub(super) fn help(pattern: &str) -> Option<String> {
    let mut regexp = String::new();
    for character in pattern.chars() {
        match character {
            '*' if regexp.ends_with(".*") => {}
            '*' if !regexp.ends_with(['.', ']', ')', '\\']) => regexp.push_str(".*"),
            '?' if regexp.is_empty() => regexp.push('.'),
            other => regexp.push(other),
        }
    }
    (regexp != pattern && Pattern::new(&regexp).is_ok())
        .then(|| format!("patterns are regexps, not shell globs: write {regexp}"))
}
