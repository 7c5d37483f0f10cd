use std::collections::HashSet;

use anyhow::{Result, bail};

use super::console::Console;
use super::{Answer, gather};
use crate::analysis::simulate::{Scenario, Timing, Verdict};
use crate::assemble::Selection;
use crate::cli::arguments::{Simulate, SimulateFormat, Timers};
use crate::model::cluster::Cluster;
use crate::model::fleet::Candidate;
use crate::model::priorities::Pattern;
use crate::model::ranking::Ranking;
use crate::report::simulate::{Report, json, text};
use crate::text::diagnostic::Diagnostic;
use crate::text::prose;

pub fn run(arguments: &Simulate, console: &mut Console) -> Result<Answer> {
    let Simulate { judged, within, seed, .. } = arguments;
    let setup = gather::judged("simulate", judged, Selection::Only, console)?.swap_remove(0);
    let subject = gather::in_effect("simulate", &setup, console)?;
    let groups = setup.groups()?;
    let unavailable = unavailable(&arguments.unavailable, &groups)?;
    let ranking = Ranking::new(&subject.payload.priorities, &groups)?;

    let scenario = Scenario::new(&ranking, |group| unavailable.contains(group.id));
    let timing = timing(&arguments.timers, &setup);
    let outcome = scenario.run(&timing, *seed);
    if outcome.verdict == Verdict::Undecided {
        let error =
            Diagnostic::error("cannot tell: no trial fell back, but there are too many states to prove that none can");
        bail!(error.help("count on no fallback; a longer --node-group-backoff-reset-timeout lets the backoffs grow"));
    }

    let platform = setup.fleet.as_ref().map(|fleet| fleet.platform);
    let loads = subject.payload.loads();
    let report = Report { label: &subject.label, loads, platform, scenario, timing, outcome, within: *within };
    console.print(&match arguments.format {
        SimulateFormat::Text => text::write(&report, &report.scenario.what_ifs(&timing, *seed), console.paint),
        SimulateFormat::Json => json::write(&report),
    })?;
    Ok(Answer::of(loads && outcome.is_within(*within)))
}

/// The ids of the groups that cannot get machines.
fn unavailable<'a>(patterns: &[Pattern], groups: &[Candidate<'a>]) -> Result<HashSet<&'a str>> {
    if groups.is_empty() {
        bail!(Diagnostic::error("no node group is known").help("give the manifests, --group ID or --groups FILE"));
    }
    if patterns.is_empty() {
        let spot: HashSet<&str> = groups.iter().filter(|group| group.is_spot()).map(|group| group.id).collect();
        if spot.is_empty() {
            bail!(
                Diagnostic::error("the input shows no Spot group; one with any On-Demand share does not count")
                    .help("name the groups that cannot get machines with --unavailable REGEX")
            );
        }
        return Ok(spot);
    }
    let (all, mut ids) = (|| groups.iter().map(|group| group.id), HashSet::new());
    for pattern in patterns {
        let is_match = pattern.matcher();
        if !all().any(&is_match) {
            let error = Diagnostic::error(format!("--unavailable {} matches no group", prose::quote(pattern.text())));
            bail!(error.help(format!("the ids are {}", prose::list(all(), 10))));
        }
        ids.extend(all().filter(|id| is_match(id)));
    }
    Ok(ids)
}

fn timing(timers: &Timers, setup: &Cluster) -> Timing {
    let defaults = Timing::of(setup, timers.max_node_provision_time);
    Timing {
        fails_after: timers.fails_after.unwrap_or(defaults.fails_after),
        scan_interval: timers.scan_interval.unwrap_or(defaults.scan_interval),
        initial_backoff: timers.initial_node_group_backoff_duration.unwrap_or(defaults.initial_backoff),
        max_backoff: timers.max_node_group_backoff_duration.unwrap_or(defaults.max_backoff),
        backoff_reset: timers.node_group_backoff_reset_timeout.unwrap_or(defaults.backoff_reset),
        ..defaults
    }
}
