//! A picture of attempts and backoffs: a row for each group, and time from left to right.

use std::time::Duration;

use super::terminal::{DIM, GREEN, Terminal, WIDTH, YELLOW};

const MOST_ROWS: usize = 12;
const FEWEST_CELLS: usize = 20;

pub struct Timeline {
    /// Each with a printable name.
    pub rows: Vec<(String, Vec<Stretch>)>,
    pub end: Duration,
    /// For the two ends of the axis.
    pub labels: [String; 2],
    /// The axis is cut into a multiple of this many cells, where they fit, to keep the picture regular.
    pub steps: usize,
    /// What a `Mark::Success` is called.
    pub success: &'static str,
}

pub struct Stretch {
    pub from: Duration,
    pub to: Duration,
    pub mark: Mark,
}

/// Where several fall into one cell, the last of these is drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Nothing,
    BackedOff,
    Trying,
    Success,
}

impl Timeline {
    pub fn draw(&self, paint: Terminal) -> String {
        // The last rows are the fallback's, so those in the middle give way.
        let hidden = self.rows.len().saturating_sub(MOST_ROWS);
        let shown: Vec<_> = self
            .rows
            .iter()
            .enumerate()
            .filter(|(index, _)| !(MOST_ROWS - 3..MOST_ROWS - 3 + hidden).contains(index))
            .map(|(_, row)| row)
            .collect();
        let indent = shown
            .iter()
            .map(|(name, _)| name.chars().count())
            .max()
            .unwrap_or(0);
        let room = WIDTH.saturating_sub(indent + 3).max(FEWEST_CELLS);
        let cells = if self.steps > room {
            room
        } else {
            room - room % self.steps.max(1)
        };
        let cell_of = |time: Duration| {
            (time.as_nanos() * cells as u128 / self.end.as_nanos().max(1)).min(cells as u128)
                as usize
        };

        let [left, right] = &self.labels;
        let mut out = format!(
            "{:indent$}  {left}{right:>rest$}\n",
            "",
            rest = (cells + 1).saturating_sub(left.len())
        );
        for (name, stretches) in shown {
            let mut row = vec![Mark::Nothing; cells + 1];
            for &Stretch { from, to, mark } in stretches {
                let last = if mark == Mark::BackedOff {
                    cell_of(to).max(cell_of(from))
                } else {
                    cell_of(to).max(cell_of(from) + 1)
                };
                row[cell_of(from)..last]
                    .iter_mut()
                    .for_each(|cell| *cell = mark.max(*cell));
            }
            let runs = row.chunk_by(|a, b| a == b).map(|run| match run[0] {
                Mark::Nothing => " ".repeat(run.len()),
                Mark::BackedOff => paint.with(DIM, "-".repeat(run.len())),
                Mark::Trying => paint.with(YELLOW, "#".repeat(run.len())),
                Mark::Success => paint.with(GREEN, "*".repeat(run.len())),
            });
            out += format!("{name:indent$}  {}", runs.collect::<String>()).trim_end();
            out.push('\n');
        }
        if hidden > 0 {
            out += &format!("and {hidden} more\n");
        }
        out + &format!(
            "{:indent$}  # trying   - backed off   * {}\n",
            "", self.success
        )
    }
}
