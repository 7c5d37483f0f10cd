//! A picture of one typical trial: a row per group, and time from left to right.

use std::time::Duration;

use super::Report;
use crate::analysis::simulate::Attempt;
use crate::report::terminal::{DIM, GREEN, Paint, WIDTH, YELLOW, short_id};
use crate::text::go::duration;

const MOST_ROWS: usize = 30;
const FEWEST_CELLS: usize = 20;
/// Of a trial that goes on for ever, enough attempts to show the backoffs at their longest.
const ENDLESS_ATTEMPTS_PER_GROUP: usize = 5;
const MOST_ATTEMPTS: usize = 10_000;

pub(super) fn draw(Report { scenario, timing, outcome, .. }: &Report, paint: Paint) -> String {
    let failing: Vec<_> = scenario.failing().take(MOST_ROWS).map(|group| short_id(group.id)).collect();
    let working: Vec<_> = scenario.working().iter().take(3).map(|group| short_id(group.id)).collect();
    let most = if outcome.times.is_some() { MOST_ATTEMPTS } else { failing.len() * ENDLESS_ATTEMPTS_PER_GROUP };
    let (attempts, falls_back) = scenario.timeline(timing, outcome, most);
    let end = attempts.last().map_or(Duration::ZERO, |last| last.failure);

    let indent = failing.iter().chain(&working).map(|name| name.chars().count()).max().unwrap_or(0);
    let room = WIDTH.saturating_sub(indent + 3).max(FEWEST_CELLS);
    // The same number of cells for each attempt, where they fit, keeps the picture regular.
    let cells = if attempts.len() > room { room } else { room - room % attempts.len().max(1) };
    let cell_of =
        |time: Duration| (time.as_nanos() * cells as u128 / end.as_nanos().max(1)).min(cells as u128) as usize;

    let mut rows = vec![vec![' '; cells]; failing.len()];
    for &Attempt { group, start, failure, backed_off_until } in
        attempts.iter().filter(|attempt| attempt.group < failing.len())
    {
        let (first, row) = (cell_of(start), &mut rows[group]);
        let last = cell_of(failure).max(first + 1);
        row[first..last].fill('#');
        row[last..cell_of(backed_off_until).max(last)].fill('-');
    }

    let end_label = duration::format(end) + if falls_back { "" } else { " ..." };
    let mut out = format!("{:indent$}  0{end_label:>cells$}\n", "");
    for (name, row) in failing.iter().zip(&rows) {
        let runs = row
            .chunk_by(|a, b| a == b)
            .map(|run| paint.with(if run[0] == '#' { YELLOW } else { DIM }, String::from_iter(run)));
        out += format!("{name:indent$}  {}", runs.collect::<String>()).trim_end();
        out.push('\n');
    }
    for (index, name) in working.iter().enumerate() {
        let mark =
            if falls_back && index == 0 { paint.with(GREEN, format_args!("{:cells$}*", "")) } else { String::new() };
        out += format!("{name:indent$}  {mark}").trim_end();
        out.push('\n');
    }
    let hidden = scenario.failing().count() + scenario.working().len() - failing.len() - working.len();
    if hidden > 0 {
        out += &format!("and {hidden} more\n");
    }
    out + &format!("{:indent$}  # trying   - backed off   * chosen\n", "")
}
