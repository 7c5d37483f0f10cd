use std::collections::HashSet;

use anyhow::{Result, bail};

use crate::analysis::evaluation::Evaluation;
use crate::analysis::lint;
use crate::analysis::simulate::{Outage, Simulation, Timing, Verdict};
use crate::cli::arguments::{ReportFormat, Simulate, SimulateFormat};
use crate::cli::console::Console;
use crate::cli::each_cluster::Reply;
use crate::cli::{Answer, each_cluster, judged};
use crate::model::node_group::NodeGroup;
use crate::model::priorities::Pattern;
use crate::model::unchecked::Scope;
use crate::report::rows::Body;
use crate::report::simulate::{json, summary, text};
use crate::text::diagnostic::Diagnostic;
use crate::text::prose;

pub fn run(arguments: &Simulate, console: &Console) -> Result<Answer> {
    let Simulate {
        judged,
        within,
        seed,
        ..
    } = arguments;
    let (assembly, completer) = judged.load("simulate", judged.input.selection())?;
    let format = match arguments.format {
        SimulateFormat::Text => ReportFormat::Text,
        SimulateFormat::Json => ReportFormat::Json,
    };
    each_cluster::answer(
        assembly,
        &judged.input,
        format,
        console,
        async |cluster, remarks| {
            let cluster = completer.complete(cluster, remarks).await?;
            remarks.require_judged(&cluster, Scope::Configuration)?;
            let subject = judged::in_effect("simulate", &cluster, remarks)?;
            let groups = cluster.node_groups()?;
            let unavailable = match unavailable(&arguments.unavailable, &groups) {
                Ok(ids) => ids,
                // Its Spot groups would go unjudged.
                Err(reason) if groups.iter().any(NodeGroup::is_spot) => bail!(reason),
                Err(reason) => return Ok(Reply::NotApplicable(reason)),
            };
            let evaluation = Evaluation::new(&cluster, subject.clone())?;
            let timing = Timing::of(subject.autoscaler);
            let timing = Timing {
                fails_after: arguments.fails_after.unwrap_or(timing.fails_after),
                ..timing
            };
            let stuck = lint::rules::spot_min_size::unallowed(
                &cluster,
                subject.autoscaler,
                &groups,
                remarks.suppressions,
            );
            let is_unavailable = &|group: &NodeGroup| unavailable.contains(group.id);
            let outage = Outage {
                is_unavailable,
                stuck,
                timing,
                seed: *seed,
            };
            let simulation = Simulation::new(&evaluation, &outage, *within);
            if simulation.main().outcome.verdict == Verdict::Undecided {
                let error = Diagnostic::error(
                    "cannot tell: no trial fell back, but there are too many states to prove that none can",
                );
                bail!(
                error.help("count on no fallback; a longer --node-group-backoff-reset-timeout lets the backoffs grow")
            );
            }
            let body = match format {
                ReportFormat::Json => Body::json(cluster.name.as_deref(), json::write(&simulation)),
                _ => Body::Text(text::write(&simulation, console.paint)),
            };
            Ok(Reply::Given {
                is_well: simulation.is_well(),
                summary: summary(&simulation),
                body,
            })
        },
    )
}

/// The ids of the groups that cannot get machines.
fn unavailable<'a>(
    patterns: &[Pattern],
    groups: &[NodeGroup<'a>],
) -> Result<HashSet<&'a str>, Diagnostic> {
    if groups.is_empty() {
        return Err(Diagnostic::error("no node group is known")
            .help("give the manifests, --group ID or --groups FILE"));
    }
    if patterns.is_empty() {
        let spot: HashSet<&str> = groups
            .iter()
            .filter(|group| group.is_spot())
            .map(|group| group.id)
            .collect();
        if spot.is_empty() {
            return Err(Diagnostic::error(
                "the input shows no Spot group; one that is half On-Demand or more past its base does not count",
            )
            .help("name the groups that cannot get machines with --unavailable REGEX"));
        }
        return Ok(spot);
    }
    let (all, mut ids) = (|| groups.iter().map(|group| group.id), HashSet::new());
    for pattern in patterns {
        let is_match = pattern.matcher();
        if !all().any(&is_match) {
            let error = Diagnostic::error(format!(
                "--unavailable {} matches no group",
                prose::quote(pattern.text())
            ));
            return Err(error.help(format!("the ids are {}", prose::list(all(), 10))));
        }
        ids.extend(all().filter(|id| is_match(id)));
    }
    Ok(ids)
}
