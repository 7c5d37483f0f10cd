//! Draws a [`Timeline`] with characters. A *cell* is one character of a row, and stands for a slice
//! of time.

use std::time::Duration;

use crate::report::document::timeline::{Activity, Interval, Timeline, TimelineRow};
use crate::report::terminal::{DIM, GREEN, Terminal, YELLOW, escape};

const MAX_ROWS: usize = 12;
/// The last rows show the fallback, so this many of them are kept when rows have to be left out.
const LAST_ROWS_KEPT: usize = 3;
const MIN_CELLS: usize = 20;
/// A row also needs two spaces after its name, and one cell for what happens at the very end.
const ROW_OVERHEAD: usize = 3;

pub(crate) fn draw(timeline: &Timeline, page_width: usize, terminal: Terminal) -> String {
    let rows = visible_rows(&timeline.rows);
    let name_widths = rows.iter().map(|row| escape(&row.name).chars().count());
    let name_width = name_widths.max().unwrap_or(0);
    let axis = Axis::new(
        timeline,
        page_width.saturating_sub(name_width + ROW_OVERHEAD),
    );
    let margin = " ".repeat(name_width);

    let end_width = (axis.cells + 1).saturating_sub(timeline.start_label.len());
    let mut chart = format!(
        "{margin}  {}{:>end_width$}\n",
        timeline.start_label, timeline.end_label
    );
    for row in &rows {
        let cells = draw_cells(&axis.activities(&row.intervals), terminal);
        let line = format!("{:name_width$}  {cells}", escape(&row.name));
        chart.extend([line.trim_end(), "\n"]);
    }
    let omitted = timeline.rows.len() - rows.len();
    if omitted > 0 {
        chart += &format!("and {omitted} more\n");
    }
    let success = timeline.success_label;
    chart + &format!("{margin}  # trying   - backed off   * {success}\n")
}

/// Leaves out rows from the middle if there are too many.
fn visible_rows(rows: &[TimelineRow]) -> Vec<&TimelineRow> {
    if rows.len() <= MAX_ROWS {
        return rows.iter().collect();
    }
    let first = &rows[..MAX_ROWS - LAST_ROWS_KEPT];
    let last = &rows[rows.len() - LAST_ROWS_KEPT..];
    first.iter().chain(last).collect()
}

fn draw_cells(cells: &[Activity], terminal: Terminal) -> String {
    let mut drawn = String::new();
    for run in cells.chunk_by(|left, right| left == right) {
        drawn += &match run[0] {
            Activity::Idle => " ".repeat(run.len()),
            Activity::BackedOff => terminal.paint(DIM, "-".repeat(run.len())),
            Activity::Trying => terminal.paint(YELLOW, "#".repeat(run.len())),
            Activity::Success => terminal.paint(GREEN, "*".repeat(run.len())),
        };
    }
    drawn
}

/// Maps times to cells.
struct Axis {
    length: Duration,
    cells: usize,
}

impl Axis {
    fn new(timeline: &Timeline, available_cells: usize) -> Self {
        let mut cells = available_cells.max(MIN_CELLS);
        if timeline.steps <= cells {
            cells -= cells % timeline.steps.max(1);
        }
        Self {
            length: timeline.length,
            cells,
        }
    }

    fn cell_at(&self, time: Duration) -> usize {
        let cells = self.cells as u128;
        let cell = time.as_nanos() * cells / self.length.as_nanos().max(1);
        cell.min(cells) as usize
    }

    /// Returns the activity in each cell of a row.
    fn activities(&self, intervals: &[Interval]) -> Vec<Activity> {
        let mut cells = vec![Activity::Idle; self.cells + 1];
        for interval in intervals {
            // An attempt or a success is shown however short it is.
            let min_cells = usize::from(interval.activity != Activity::BackedOff);
            let start = self.cell_at(interval.start);
            let end = self.cell_at(interval.end).max(start + min_cells);
            for cell in &mut cells[start..end] {
                *cell = interval.activity.max(*cell);
            }
        }
        cells
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn interval(activity: Activity, start: u64, end: u64) -> Interval {
        Interval::new(
            activity,
            Duration::from_mins(start),
            Duration::from_mins(end),
        )
    }

    #[test]
    fn each_group_has_a_row_and_a_backoff_ends_with_the_axis() {
        let spot = TimelineRow {
            name: "spot".to_owned(),
            intervals: vec![
                interval(Activity::Trying, 0, 5),
                interval(Activity::BackedOff, 5, 30),
            ],
        };
        let on_demand = TimelineRow {
            name: "on-demand".to_owned(),
            intervals: vec![interval(Activity::Success, 10, 10)],
        };
        let timeline = Timeline {
            rows: vec![spot, on_demand],
            length: Duration::from_mins(10),
            start_label: "0".to_owned(),
            end_label: "10m".to_owned(),
            steps: 2,
            success_label: "chosen",
        };
        let expected = concat!(
            "           0                 10m\n",
            "spot       ##########----------\n",
            "on-demand                      *\n",
            "           # trying   - backed off   * chosen\n",
        );
        assert_eq!(draw(&timeline, 33, Terminal::PLAIN), expected);
    }
}
