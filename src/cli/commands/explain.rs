use anyhow::Result;

use crate::analysis::evaluation::Evaluation;
use crate::analysis::explain::Explanation;
use crate::cli::arguments::{Explain, ReportFormat};
use crate::cli::console::Console;
use crate::cli::each_cluster::Reply;
use crate::cli::{Answer, each_cluster, judged};
use crate::model::unchecked::Scope;
use crate::report::explain::{json, markdown, summary, text};
use crate::report::rows::Body;

pub fn run(Explain { judged, format }: &Explain, console: &Console) -> Result<Answer> {
    let (assembly, completer) = judged.load("explain", judged.input.selection())?;
    each_cluster::answer(
        assembly,
        &judged.input,
        *format,
        console,
        async |cluster, remarks| {
            let cluster = completer.complete(cluster, remarks).await?;
            remarks.require_judged(&cluster, Scope::Configuration)?;
            let subject = judged::in_effect("explain", &cluster, remarks)?;
            let evaluation = Evaluation::new(&cluster, subject.clone())?;
            let ladder = Explanation::new(&evaluation);
            let body = match format {
                ReportFormat::Text => Body::Text(text::write(&ladder, console.paint)),
                ReportFormat::Json => Body::json(cluster.name.as_deref(), json::write(&ladder)),
                ReportFormat::Markdown => Body::Text(markdown::write(&ladder)),
            };
            Ok(Reply::Given {
                is_well: subject.payload.loads(),
                summary: summary(&ladder),
                body,
            })
        },
    )
}
