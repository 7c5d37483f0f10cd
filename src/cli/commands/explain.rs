//! `kops-priority explain` shows how the priorities rank each cluster's node groups.

use anyhow::Result;

use super::inspection::{self, Inspection};
use crate::analysis::explain::Explanation;
use crate::cli::arguments::ExplainArgs;
use crate::cli::console::Console;
use crate::cli::each_cluster;
use crate::cli::exit::Exit;
use crate::model::kops_version;
use crate::model::unchecked::Scope;
use crate::report::Printed;
use crate::report::clusters::Outcome;
use crate::text::diagnostic::Diagnostic;

pub(crate) fn run(args: &ExplainArgs, console: &Console) -> Result<Exit> {
    let workspace = inspection::open_workspace(&args.inspect)?;
    let inspection = Inspection::new(&args.inspect, &workspace, "explain")?;
    let assembly = inspection.load(workspace.options.selection())?;

    each_cluster::report(
        assembly,
        &workspace,
        args.format,
        console,
        async |mut cluster, warnings| {
            inspection.complete(&mut cluster, warnings).await?;
            warnings.require_checked_files(&cluster, Scope::ManifestDetails)?;
            let evaluation = warnings
                .evaluate_in_effect(&cluster)?
                .ok_or_else(|| cluster.no_payload_error("explain"))?;
            if let Some(range) = cluster.guessed_kops_range() {
                let message = format!(
                    "this assumes {range}; with {}, the autoscaler sees other zones or taints",
                    range.other()
                );
                warnings.push(Diagnostic::note(message).help(kops_version::HELP));
            }
            let printed = Printed::new(&Explanation::new(&evaluation), args.format, console.stdout);
            Ok(Outcome::Reported(
                printed.for_cluster(cluster.name.as_deref()),
            ))
        },
    )
}
