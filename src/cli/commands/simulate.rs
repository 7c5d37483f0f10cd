//! `kops-priority simulate` predicts whether the autoscaler falls back to other node groups when
//! some cannot get machines.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::inspection::{self, Inspection};
use crate::analysis::evaluation::Evaluation;
use crate::analysis::lint::{self, Suppressions};
use crate::analysis::simulate::{Outage, Simulation, Timing, Verdict};
use crate::analysis::unavailable;
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::SimulateArgs;
use crate::cli::console::Console;
use crate::cli::each_cluster;
use crate::cli::exit::Exit;
use crate::model::kops_version::{self, KopsRange};
use crate::model::node_group::NodeGroup;
use crate::model::unchecked::Scope;
use crate::report::Printed;
use crate::report::clusters::Outcome;
use crate::text::diagnostic::Diagnostic;

pub(crate) fn run(args: &SimulateArgs, console: &Console) -> Result<Exit> {
    let workspace = inspection::open_workspace(&args.inspect)?;
    let inspection = Inspection::new(&args.inspect, &workspace, "simulate")?;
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
                .ok_or_else(|| cluster.no_payload_error("simulate"))?;
            report(args, &evaluation, warnings, console)
        },
    )
}

fn report(
    args: &SimulateArgs,
    evaluation: &Evaluation,
    warnings: &mut Warnings,
    console: &Console,
) -> Result<Outcome> {
    let groups = evaluation.groups();
    let unavailable_ids = match unavailable::group_ids(&args.unavailable, groups) {
        Ok(ids) => ids,
        // Skipping a cluster that has Spot groups would leave their fallback unchecked.
        Err(error) if groups.iter().any(NodeGroup::is_spot) => bail!(error),
        Err(reason) => return Ok(Outcome::Skipped(reason)),
    };
    let with_other_kops = Evaluation::with_other_kops(evaluation.cluster)?;
    let mut simulation = simulate(args, evaluation, &unavailable_ids, warnings.suppressions);
    if let Some(other) = &with_other_kops
        && let Some(assumed) = evaluation.cluster.guessed_kops_range()
    {
        let other = simulate(args, other, &unavailable_ids, warnings.suppressions);
        if other.is_worse_than(&simulation) {
            simulation = other;
            warnings.push(worse_case_note(assumed.other()));
        } else if simulation.is_worse_than(&other) {
            warnings.push(worse_case_note(assumed));
        }
    }
    if simulation.deciding_forecast().outcome.verdict == Verdict::Undecided {
        let message =
            "cannot tell: no trial fell back, but there are too many states to prove that none can";
        let help = "count on no fallback; a longer --node-group-backoff-reset-timeout lets the backoffs grow";
        bail!(Diagnostic::error(message).help(help));
    }
    let printed = Printed::new(&simulation, args.format, console.stdout);
    Ok(Outcome::Reported(
        printed.for_cluster(evaluation.cluster.name.as_deref()),
    ))
}

fn simulate<'a>(
    args: &SimulateArgs,
    evaluation: &'a Evaluation<'a>,
    unavailable_ids: &HashSet<&str>,
    suppressions: &Suppressions,
) -> Simulation<'a> {
    let autoscaler = evaluation.config.autoscaler;
    let mut timing = Timing::from_autoscaler(autoscaler);
    if let Some(fails_after) = args.fails_after {
        timing.fails_after = fails_after;
    }
    let outage = Outage {
        is_unavailable: &|group| unavailable_ids.contains(group.id),
        blocked_after_reclaim: lint::groups_with_spot_min_size(evaluation, suppressions),
        timing,
        seed: args.seed,
    };
    Simulation::new(evaluation, &outage, args.within)
}

fn worse_case_note(range: KopsRange) -> Diagnostic {
    let message =
        format!("the answer depends on the version of kops; this is the worse case, with {range}");
    Diagnostic::note(message).help(kops_version::HELP)
}
