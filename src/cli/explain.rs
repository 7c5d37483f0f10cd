use anyhow::Result;

use super::arguments::{Explain, ReportFormat};
use super::console::Console;
use super::each::{self, Reply};
use super::remote::Connector;
use super::{Answer, judged};
use crate::analysis::explain::Ladder;
use crate::model::gap::Topic;
use crate::model::ranking::Ranking;
use crate::report::explain::{json, markdown, summary, text};
use crate::report::rows::Body;

pub fn run(Explain { judged, pod, format }: &Explain, console: &Console) -> Result<Answer> {
    let (input, pods) = (&judged.input, judged.pods(pod, console)?);
    let connector = Connector::new(&judged.cluster.access, input);
    each::answer(judged.load("explain", input.selection())?, input, *format, console, async |mut cluster, remarks| {
        remarks.require_judged(&cluster, Topic::Configuration)?;
        judged.complete(&mut cluster, &connector, remarks).await?;
        let subject = judged::in_effect("explain", &cluster, remarks)?;
        let groups = cluster.groups()?;
        let ranking = Ranking::new(subject.loaded(), &groups)?;
        let ladder = Ladder::new(&cluster, &subject, &ranking, &pods);
        let body = match format {
            ReportFormat::Text => Body::Text(text::write(&ladder, console.paint)),
            ReportFormat::Json => Body::json(cluster.name.as_deref(), json::write(&ladder)),
            ReportFormat::Markdown => Body::Text(markdown::write(&ladder)),
        };
        Ok(Reply::Given { is_well: subject.payload.loads(), summary: summary(&ladder), body })
    })
}
