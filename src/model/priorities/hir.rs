//! Derives facts about a regular expression from its syntax tree, without compiling it.
//!
//! The tree is the high-level intermediate representation ([`Hir`]) of the `regex-syntax` crate.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// Returns the pieces of plain text that every match contains. It may miss some.
pub(super) fn required_literals(hir: &Hir) -> impl Iterator<Item = &str> {
    sequence(hir).iter().filter_map(|part| match part.kind() {
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok(),
        _ => None,
    })
}

/// Counts the parts that may be skipped or repeated, with counted repetitions written out. For
/// example, `a{2,5}` has three. The regex engine may have to track all of them at once.
pub(super) fn count_optional_parts(hir: &Hir) -> usize {
    match hir.kind() {
        HirKind::Concat(parts) => parts.iter().map(count_optional_parts).sum(),
        HirKind::Alternation(branches) => branches.iter().map(count_optional_parts_in_branch).sum(),
        HirKind::Repetition(repetition) => {
            // An unbounded repetition is its required copies, followed by one that loops.
            let copies = repetition.max.unwrap_or(repetition.min + 1) as usize;
            let optional_copies = copies - repetition.min as usize;
            copies * count_optional_parts(&repetition.sub) + optional_copies
        }
        _ => 0,
    }
}

fn count_optional_parts_in_branch(branch: &Hir) -> usize {
    // A `.*` at each end is not counted, so that a long list like `.*a.*|.*b.*` is accepted.
    const FREE_PARTS: usize = 2;
    let can_be_empty = branch.properties().minimum_len() == Some(0);
    count_optional_parts(branch).saturating_sub(FREE_PARTS) + usize::from(can_be_empty)
}

/// Returns whether the expression surely matches every id, given that no id is empty.
pub(super) fn is_catch_all(hir: &Hir) -> bool {
    if let HirKind::Alternation(branches) = hir.kind() {
        return branches.iter().any(is_catch_all);
    }
    // Without anchors, an expression that matches the empty string matches inside any text.
    let properties = hir.properties();
    if properties.minimum_len() == Some(0) && properties.look_set().is_empty() {
        return true;
    }
    match without_anchors(sequence(hir)) {
        [only] => is_any_text(only),
        _ => false,
    }
}

/// Returns the parts of a concatenation, or else the expression as its only part.
fn sequence(hir: &Hir) -> &[Hir] {
    match hir.kind() {
        HirKind::Concat(parts) => parts,
        _ => std::slice::from_ref(hir),
    }
}

/// Removes a leading `^` and a trailing `$`.
fn without_anchors(mut parts: &[Hir]) -> &[Hir] {
    if let [first, rest @ ..] = parts
        && *first.kind() == HirKind::Look(Look::Start)
    {
        parts = rest;
    }
    if let [rest @ .., last] = parts
        && *last.kind() == HirKind::Look(Look::End)
    {
        parts = rest;
    }
    parts
}

/// Returns whether the expression is `.*` or `.+`.
fn is_any_text(hir: &Hir) -> bool {
    let HirKind::Repetition(repetition) = hir.kind() else {
        return false;
    };
    repetition.min <= 1 && repetition.max.is_none() && is_any_character(&repetition.sub)
}

/// Returns whether the expression is a class of every character from the space upward, as `.` is.
fn is_any_character(hir: &Hir) -> bool {
    let HirKind::Class(Class::Unicode(class)) = hir.kind() else {
        return false;
    };
    class
        .iter()
        .any(|range| range.start() <= ' ' && range.end() == char::MAX)
}
