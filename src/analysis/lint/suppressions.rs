//! `--allow RULE`, and `# kops-priority: allow RULE` comments.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::{Finding, RULES};
use crate::text::diagnostic::Diagnostic;
use crate::text::source::{Place, Source, Span};
use crate::text::words::is_content;
use crate::text::{limits, prose, words};

const MARKER: &str = "kops-priority:";

/// For each rule, the sorted, disjoint parts of a file where it is allowed.
type Scopes = HashMap<&'static str, Vec<Range<usize>>>;

pub struct Suppressions {
    everywhere: Vec<String>,
    by_cluster: HashMap<String, Vec<String>>,
    /// Each file is looked through once, for all its clusters.
    by_file: RefCell<HashMap<String, Scopes>>,
}

impl Suppressions {
    pub fn new(everywhere: &[String], by_cluster: HashMap<String, Vec<String>>) -> Self {
        Self {
            everywhere: everywhere.to_vec(),
            by_cluster,
            by_file: RefCell::default(),
        }
    }

    pub fn allows_everywhere(&self, rule: &str) -> bool {
        self.everywhere.iter().any(|name| name == rule)
    }

    /// Drops the findings that are allowed, and gives a warning for each comment that names no rule.
    pub fn apply(&self, findings: &mut Vec<Finding>) -> Vec<Diagnostic> {
        let (mut by_file, mut warnings) = (self.by_file.borrow_mut(), Vec::new());
        findings.retain(|Finding { rule, entry, .. }| {
            let of_cluster = entry
                .as_ref()
                .and_then(|key| self.by_cluster.get(key))
                .into_iter()
                .flatten();
            !self
                .everywhere
                .iter()
                .chain(of_cluster)
                .any(|name| name == rule.name)
        });
        findings.retain(
            |Finding {
                 rule, diagnostic, ..
             }| {
                let Some(place) = &diagnostic.place else {
                    return true;
                };
                let scopes = by_file
                    .entry(place.source.name.clone())
                    .or_insert_with(|| scopes(&place.source, &mut warnings));
                let (ranges, at) = (
                    scopes.get(rule.name).map_or(&[][..], Vec::as_slice),
                    place.span.start(),
                );
                ranges
                    .get(ranges.partition_point(|range| range.end < at))
                    .is_none_or(|range| range.start > at)
            },
        );
        warnings
    }
}

fn scopes(source: &Arc<Source>, warnings: &mut Vec<Diagnostic>) -> Scopes {
    let mut scopes = Scopes::new();
    if !source.text.contains(MARKER) {
        return scopes;
    }
    let lines: Vec<&str> = source.text.lines().collect();
    let content: Vec<usize> = (0..lines.len())
        .filter(|&at| is_content(lines[at]))
        .collect();
    let mut unknown = 0;
    for (index, line) in lines.iter().enumerate() {
        for name in names(line) {
            let Some(rule) = RULES.iter().find(|rule| rule.name == name) else {
                unknown += 1;
                if unknown <= limits::FINDINGS {
                    warnings.push(no_such_rule(source.place_of(name)));
                }
                continue;
            };
            // Scopes nest, so one that starts inside the last adds nothing.
            let (ranges, start) = (
                scopes.entry(rule.name).or_default(),
                Span::of(line, &source.text).start(),
            );
            if ranges.last().is_none_or(|last| last.end < start) {
                ranges.push(
                    start
                        ..Span::of(lines[last_covered(&lines, &content, index)], &source.text)
                            .end(),
                );
            }
        }
    }
    scopes
}

fn no_such_rule(name: Place) -> Diagnostic {
    Diagnostic::warning(format!(
        "there is no rule {} to allow",
        prose::quote(name.text())
    ))
    .at(name)
    .help(format!(
        "the rules are {}",
        prose::list(RULES.iter().map(|rule| rule.name), RULES.len())
    ))
}

/// The rules that a line's comment allows. A reason may follow them.
fn names(line: &str) -> impl Iterator<Item = &str> {
    let comment = line
        .split_once(MARKER)
        .filter(|(before, _)| before.trim_end().ends_with('#'));
    let list = comment.and_then(|(_, rest)| rest.trim_start().strip_prefix("allow "));
    let mut goes_on = true;
    list.into_iter()
        .flat_map(str::split_whitespace)
        .take_while(move |word| std::mem::replace(&mut goes_on, word.ends_with(',')))
        .flat_map(|word| word.split_terminator(','))
}

/// A comment covers its own line, or the next if it has one to itself, and all that is nested under
/// that. At the top of a file or of a document, it covers the whole of that.
fn last_covered(lines: &[&str], content: &[usize], comment: usize) -> usize {
    let is_separator = |at: usize| lines[at].starts_with("---");
    let indent = |at: usize| lines[at].len() - lines[at].trim_start().len();
    let is_item = |at: usize| lines[at].trim_start().starts_with("- ");

    let rest = &content[content.partition_point(|&at| at < comment)..];
    let Some((&target, following)) = rest.split_first() else {
        return comment;
    };
    let mut following = following.iter().copied();
    let covered = match content[..content.partition_point(|&at| at <= comment)]
        .last()
        .copied()
    {
        None => None,
        Some(previous) if is_separator(previous) => following.position(is_separator),
        // A key's list may stand in that key's own column.
        Some(_) => following.position(|at| {
            indent(at) < indent(target)
                || (indent(at) == indent(target) && (is_item(target) || !is_item(at)))
        }),
    };
    rest[covered.unwrap_or(rest.len() - 1)]
}

/// Each rule that a comment in this file allows, with the line that it stands on or above.
pub fn allow_comments(source: &Source) -> impl Iterator<Item = (&str, &str)> {
    let text = if source.text.contains(MARKER) {
        source.text.as_str()
    } else {
        ""
    };
    text.lines().flat_map(move |line| {
        let target = move || {
            words::content_lines(&text[Span::of(line, text).start()..])
                .next()
                .unwrap_or_default()
                .trim()
        };
        names(line).map(move |name| (name, target()))
    })
}
