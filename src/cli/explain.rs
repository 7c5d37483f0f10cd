use anyhow::Result;

use super::console::Console;
use super::{Answer, gather};
use crate::analysis::explain::Ladder;
use crate::assemble::Selection;
use crate::cli::arguments::{Explain, ReportFormat};
use crate::model::ranking::Ranking;
use crate::report::explain::{json, markdown, text};

pub fn run(Explain { judged, format }: &Explain, console: &mut Console) -> Result<Answer> {
    let setup = gather::judged("explain", judged, Selection::Only, console)?.swap_remove(0);
    let subject = gather::in_effect("explain", &setup, console)?;
    let groups = setup.groups()?;
    let ranking = Ranking::new(&subject.payload.priorities, &groups)?;
    let ladder = Ladder::new(&subject.label, &ranking, setup.fleet.as_ref());
    console.print(&match format {
        ReportFormat::Text => text::write(&ladder, console.paint),
        ReportFormat::Json => json::write(&ladder),
        ReportFormat::Markdown => markdown::write(&ladder),
    })?;
    Ok(Answer::of(subject.payload.loads()))
}
