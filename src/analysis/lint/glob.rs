//! Shell globs, where a regexp is meant.

use crate::model::priorities::Pattern;

/// Advice for a pattern that uses `*` or `?` as a shell does.
pub(super) fn help(pattern: &str) -> Option<String> {
    as_regexp(pattern).map(|regexp| {
        format!(
            "patterns are regexps, not shell globs: write {}",
            regexp.text()
        )
    })
}

/// What such a pattern is meant to be.
pub(super) fn as_regexp(pattern: &str) -> Option<Pattern> {
    if !pattern.contains(['*', '?']) {
        return None;
    }
    let mut regexp = String::new();
    // `*.` at the end is `.*` the wrong way round.
    for character in pattern
        .strip_suffix("*.")
        .map_or(pattern, |_| &pattern[..pattern.len() - 1])
        .chars()
    {
        match character {
            '*' if regexp.ends_with(".*") => {}
            '*' if !regexp.ends_with(['.', ']', ')', '\\']) => regexp.push_str(".*"),
            '?' if regexp.is_empty() => regexp.push('.'),
            other => regexp.push(other),
        }
    }
    (regexp != pattern).then(|| Pattern::new(&regexp).ok())?
}
