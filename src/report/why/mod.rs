//! The parts that the text and the Markdown of `why` share.

pub mod json;
pub mod markdown;
pub mod text;

use std::cmp::Reverse;
use std::iter;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use jiff::Timestamp;

use super::fallback::{self, Installer};
use super::names::Names;
use super::terminal::{Terminal, escape};
use super::timeline::{Mark, Stretch, Timeline};
use crate::analysis::why::{Attempt, Cause, Diagnosis, Kind, Outcome, Remedies, between};
use crate::model::observation::{Evidence, Id};
use crate::text::go::duration::format as span;
use crate::text::prose;

/// The number of causes and attempts, and the time that they cover.
fn verdict(account: &Diagnosis) -> String {
    let causes = match account.causes.len() {
        0 if !account.doubts.is_empty() => "Cannot tell".to_owned(),
        0 => "No cause found".to_owned(),
        count => prose::count(count, "cause"),
    };
    let count = |wanted: Outcome, word: &str| {
        let count = account
            .attempts
            .iter()
            .filter(|(attempt, _)| attempt.outcome == wanted)
            .count();
        (count > 0).then(|| format!("{count} {word}"))
    };
    let outcomes = [
        count(Outcome::Succeeded, "succeeded"),
        count(Outcome::TimedOut, "timed out"),
        count(Outcome::Failed, "failed"),
        count(Outcome::Unknown, "of unknown outcome"),
    ];
    let when = account.span.map(|(first, last)| {
        let end = match (day(first) == day(last), clock(first) == clock(last)) {
            (true, true) => String::new(),
            (true, false) => format!(" to {}", clock(last)),
            (false, _) => format!(" to {} {}", day(last), clock(last)),
        };
        format!(", {} {}{end} UTC", day(first), clock(first))
    });
    let outcomes = prose::list(outcomes.into_iter().flatten(), usize::MAX);
    let attempts = match account.attempts.len() {
        0 => String::new(),
        count => format!(" Of {}, {outcomes}.", prose::count(count, "attempt")),
    };
    let read = account.lines.map(|lines| {
        format!(
            ". Read {} and {}",
            prose::count(lines as usize, "line"),
            prose::count(account.scans as usize, "scan")
        )
    });
    format!(
        "{causes}{}{}.{attempts}",
        read.unwrap_or_default(),
        when.unwrap_or_default()
    )
}

/// What keeps us from telling comes first.
fn notes<'a>(account: &'a Diagnosis) -> impl Iterator<Item = &'a String> {
    account.doubts.iter().chain(&account.caveats)
}

fn day(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d").to_string()
}

fn clock(time: Timestamp) -> String {
    time.strftime("%H:%M:%S").to_string()
}

/// The lines that show a cause, under the name of their file. They are printable.
fn evidence(cause: &Cause) -> Vec<String> {
    let width = cause
        .evidence
        .iter()
        .map(|evidence| evidence.line.to_string().len())
        .max()
        .unwrap_or(0);
    let line = |evidence: &Arc<Evidence>| {
        let time = evidence
            .time
            .map(|time| clock(time) + " ")
            .unwrap_or_default();
        format!(
            "{:width$} | {time}{}",
            evidence.line,
            escape(&evidence.text)
        )
    };
    let files = cause.evidence.chunk_by(|one, other| one.file == other.file);
    files
        .flat_map(|lines| {
            iter::once(format!("--> {}", escape(&lines[0].file))).chain(lines.iter().map(line))
        })
        .collect()
}

fn remedies<'a>(account: &'a Diagnosis, cause: &Cause) -> Option<&'a Remedies> {
    if cause.kind == Kind::GoingRound {
        account.remedies.as_ref()
    } else {
        None
    }
}

/// The timers that the remedies rest on, and the time that each change would bring.
fn remedy_table(
    Remedies {
        what_ifs,
        failing,
        timing,
    }: &Remedies,
) -> String {
    format!(
        "Modelled with backoffs of {} to {} and a scan every {}:\n{}",
        span(timing.initial_backoff),
        span(timing.max_backoff),
        span(timing.scan_interval),
        fallback::table(what_ifs, *failing, timing)
    )
}

/// What to change, a sentence or two for each way.
fn help(account: &Diagnosis, cause: &Cause) -> Vec<String> {
    let (installer, id) = (
        Installer::of(account.autoscaler),
        cause.groups.first().map_or("", |id| id),
    );
    let hows = remedies(account, cause).into_iter().flat_map(
        |Remedies {
             what_ifs, timing, ..
         }| {
            what_ifs.iter().filter_map(move |what_if| {
                fallback::how(
                    what_if.change,
                    installer,
                    id,
                    account.autoscaler.cloud(),
                    timing,
                )
            })
        },
    );
    iter::once(cause.help.clone()).chain(hows).collect()
}

/// A row for each group, the preferred ones first. `None` unless some attempts have a time.
fn timeline(account: &Diagnosis, paint: Terminal) -> Option<String> {
    let timed = || {
        account
            .attempts
            .iter()
            .filter(|(attempt, _)| attempt.time.is_some())
    };
    let start = timed().filter_map(|(attempt, _)| attempt.time).min()?;
    let last = timed()
        .filter_map(|(attempt, _)| attempt.end().or(attempt.time))
        .max()?;
    let offset = |time: Option<Timestamp>| between(Some(start), time).unwrap_or(Duration::ZERO);

    let mut rows: IndexMap<(Option<i64>, &Id), Vec<Stretch>> = IndexMap::new();
    for (attempt, priority) in timed() {
        let Attempt {
            group,
            time,
            outcome,
            backoff,
            ..
        } = attempt;
        let (from, to) = (offset(*time), offset(attempt.end().or(*time)));
        let row = rows.entry((*priority, group)).or_default();
        row.push(Stretch {
            from,
            to,
            mark: Mark::Trying,
        });
        row.extend(backoff.map(|length| Stretch {
            from: to,
            to: to + length,
            mark: Mark::BackedOff,
        }));
        if *outcome == Outcome::Succeeded {
            row.push(Stretch {
                from: to,
                to,
                mark: Mark::Success,
            });
        }
    }
    rows.sort_by_cached_key(|(priority, _), _| Reverse(*priority));
    let names = Names::new(rows.keys().map(|(_, id)| &***id), account.cluster);
    let name = |(priority, id): (Option<i64>, &Id)| {
        names.of(id)
            + &priority
                .map(|number| format!(" ({number})"))
                .unwrap_or_default()
    };
    let rows = rows
        .into_iter()
        .map(|(group, stretches)| (name(group), stretches))
        .collect();
    let label = |time: Timestamp| {
        if day(start) == day(last) {
            clock(time)
        } else {
            time.strftime("%m-%d %H:%M").to_string()
        }
    };
    let timeline = Timeline {
        rows,
        end: offset(Some(last)),
        labels: [label(start), label(last)],
        steps: 1,
        success: "got a node",
    };
    (last > start).then(|| timeline.draw(paint))
}
