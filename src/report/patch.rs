//! Edits as a unified diff. They tell where the text changes, so nothing has to be compared.

use std::fmt::Write;

use super::terminal::{DIM, GREEN, RED, Terminal, escape};
use crate::text::edit::{self, Edit};
use crate::text::source::Span;

const CONTEXT: usize = 3;
/// Stands for a line that may hold a secret.
const HIDDEN: &str = "(line hidden: it may hold environment variables)";

/// Whole lines that give way to others.
struct Block<'a> {
    /// The index of the first old line, or of the one that the new ones come before.
    start: usize,
    old: Vec<&'a str>,
    new: Vec<String>,
}

/// `edits` are reconciled, and of one file.
fn blocks(edits: &[Edit]) -> Vec<Block<'_>> {
    let last_line = |edit: &Edit| {
        edit.place
            .source
            .place(Span::at(edit.place.span.end()))
            .whole_line()
            .span
    };
    edits
        .chunk_by(|one, next| next.place.span.start() <= last_line(one).end())
        .map(|edits| {
            let (first, text) = (edits[0].place.whole_line(), &edits[0].place.source.text);
            let span = Span::new(first.span.start(), last_line(&edits[edits.len() - 1]).end());
            let mut old: Vec<&str> = text[span.range()].lines().collect();
            let mut new: Vec<String> = edit::apply(text, span, edits)
                .lines()
                .map(str::to_owned)
                .collect();
            let same = old
                .iter()
                .zip(&new)
                .take_while(|(old, new)| *old == new)
                .count();
            let (mut old, mut new) = (old.split_off(same), new.split_off(same));
            while !old.is_empty() && old.last().copied() == new.last().map(String::as_str) {
                old.pop();
                new.pop();
            }
            let start = first.position().line - 1 + same;
            if (start..start + old.len()).any(|index| first.source.is_secret_line(index)) {
                old.fill(HIDDEN);
                new.fill(HIDDEN.to_owned());
            }
            Block { start, old, new }
        })
        .collect()
}

impl Block<'_> {
    fn lines(&self, paint: Terminal) -> impl Iterator<Item = String> {
        let old = self
            .old
            .iter()
            .map(move |line| paint.with(RED, format_args!("-{}", shown(line))));
        old.chain(
            self.new
                .iter()
                .map(move |line| paint.with(GREEN, format_args!("+{}", shown(line)))),
        )
    }
}

/// A tab is harmless, and JSON may be indented with them.
fn shown(line: &str) -> String {
    line.split('\t').map(escape).collect::<Vec<_>>().join("\t")
}

/// Only the lines that change.
pub fn brief(edits: &[Edit], paint: Terminal) -> Vec<String> {
    blocks(edits)
        .iter()
        .flat_map(|block| block.lines(paint))
        .collect()
}

pub fn unified(edits: &[Edit], paint: Terminal) -> String {
    let source = &edits[0].place.source;
    let mut lines = Vec::new();
    for (index, line) in source.text.lines().enumerate() {
        lines.push(if source.is_secret_line(index) {
            HIDDEN
        } else {
            line
        });
    }
    let (mut out, mut growth) = (format!("--- {0}\n+++ {0}\n", escape(&source.name)), 0);
    let context = |from: usize, to: usize| {
        lines[from..to]
            .iter()
            .map(|line| format!(" {}", shown(line)))
    };
    for hunk in
        blocks(edits).chunk_by(|one, next| next.start <= one.start + one.old.len() + 2 * CONTEXT)
    {
        let start = hunk[0].start.saturating_sub(CONTEXT);
        let (mut body, mut done, mut added) = (Vec::new(), start, 0);
        for block in hunk {
            body.extend(context(done, block.start).chain(block.lines(paint)));
            done = block.start + block.old.len();
            added += block.new.len().cast_signed() - block.old.len().cast_signed();
        }
        let end = lines.len().min(done + CONTEXT);
        body.extend(context(done, end));
        let [new_start, new_length] = [
            (start + 1).saturating_add_signed(growth),
            (end - start).saturating_add_signed(added),
        ];
        let header = paint.with(
            DIM,
            format_args!(
                "@@ -{},{} +{new_start},{new_length} @@",
                start + 1,
                end - start
            ),
        );
        let _ = writeln!(out, "{header}\n{}", body.join("\n"));
        growth += added;
    }
    out
}
