use super::{Report, timeline};
use crate::analysis::simulate::{Change, Outcome, Times, Verdict, WhatIf};
use crate::model::fleet::Platform;
use crate::report::terminal::{BOLD, Paint, columns, name_on_gce, paragraph, printable, short_id};
use crate::text::go::duration::format as span;
use crate::text::prose;

pub fn write(report: &Report, what_ifs: &[WhatIf], paint: Paint) -> String {
    let mut sections = vec![paint.with(BOLD, paragraph(&verdict(report), "").trim_end()) + "\n"];
    if report.scenario.failing().next().is_some() {
        sections.push(timeline::draw(report, paint));
    }
    if report.scenario.working().is_empty() {
        sections.push(paragraph(
            "What would fix it: add a group that can get machines, such as an On-Demand one, at a lower priority. Its maximum size must be above its minimum.",
            "",
        ));
    } else if report.scenario.failing().next().is_some() {
        sections.push(table(report, what_ifs));
        sections.push(
            what_ifs.iter().filter_map(|what_if| how(what_if.change, report)).map(|how| paragraph(how, "")).collect(),
        );
    }
    sections.push(paragraph(&format!("This is a model, run on {}.", printable(report.label)), ""));
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn verdict(Report { scenario, timing, outcome, within, .. }: &Report) -> String {
    let target = match scenario.working() {
        [] => return "The autoscaler never falls back: there is no group that can get machines.".to_owned(),
        [only] => short_id(only.id).into_owned(),
        several => format!("one of {}", prose::list(several.iter().map(|group| short_id(group.id)), 3)),
    };
    let failing = prose::count(scenario.failing().count(), "failing group");
    let premise = format!("With failures seen after {}, the autoscaler", span(timing.fails_after));
    let after = outcome.times.map(|times| format!(", after {}", range(times, true))).unwrap_or_default();
    let late = within
        .filter(|_| !outcome.is_within(*within))
        .map(|limit| format!(", which is not within {}", span(limit)))
        .unwrap_or_default();
    match outcome.verdict {
        Verdict::Always if scenario.failing().next().is_none() => {
            format!("The autoscaler always picks {target} at once: no failing group ranks as high.")
        }
        Verdict::Always => format!("{premise} always falls back to {target}{after}{late}."),
        Verdict::Sometimes => {
            format!("{premise} only sometimes falls back to {target}{after}; otherwise it keeps going round {failing}.")
        }
        Verdict::Never | Verdict::Undecided => format!(
            "{premise} never falls back to {target}: of {failing}, one is always out of its backoff again before the others have failed."
        ),
    }
}

fn range(Times { min, median, max }: Times, with_median: bool) -> String {
    match (min == max, with_median) {
        (true, _) => span(min),
        (false, true) => format!("{} to {} (median {})", span(min), span(max), span(median)),
        (false, false) => format!("{} to {}", span(min), span(max)),
    }
}

fn table(Report { timing, scenario, .. }: &Report, what_ifs: &[WhatIf]) -> String {
    let title = |time| {
        if time == timing.provision_time {
            format!("by timeout ({})", span(time))
        } else {
            format!("after {}", span(time))
        }
    };
    let mut rows = vec![
        ["Time to fall back, with failures seen".to_owned()]
            .into_iter()
            .chain(timing.failure_times().into_iter().map(title))
            .collect(),
    ];
    for WhatIf { change, outcomes } in what_ifs {
        let name = match change {
            Change::Nothing => "as things are".to_owned(),
            Change::OneGroup => format!("with 1 failing group instead of {}", scenario.blockers()),
            Change::ProvisionTime(time) => format!("with a provision time of {}", span(*time)),
            Change::InitialBackoff(time, None) => format!("with an initial backoff of {}", span(*time)),
            Change::InitialBackoff(time, Some(_)) => format!("with initial backoff and reset of {}", span(*time)),
        };
        rows.push([format!("  {name}")].into_iter().chain(outcomes.iter().map(cell)).collect());
    }
    columns(&rows).join("\n") + "\n"
}

fn cell(outcome: &Outcome) -> String {
    match (outcome.verdict, outcome.times) {
        (Verdict::Always, Some(times)) => range(times, false),
        (Verdict::Never, _) => "never".into(),
        (Verdict::Undecided, _) => "cannot tell".into(),
        _ => "sometimes".into(),
    }
}

/// How to make a change, and whether the platform can.
fn how(change: Change, report: &Report) -> Option<&'static str> {
    Some(match (change, report.platform) {
        (Change::Nothing, _) => return None,
        (Change::OneGroup, _) if report.scenario.failing().any(|group| name_on_gce(group.id).is_some()) => {
            "Fewer groups: kops can set this; on GCE each zone of a group counts as one, so keep fewer of either."
        }
        (Change::OneGroup, Some(Platform::HyperShift)) => {
            "Fewer groups: HyperShift has no mixed-instances policy, so keep fewer Spot pools."
        }
        (Change::OneGroup, _) => {
            "Fewer groups: kops can set this; list the machine types and subnets of all of them in one group's mixedInstancesPolicy."
        }
        (Change::ProvisionTime(_), Some(Platform::HyperShift)) => {
            "Provision time: set spec.autoscaling.maxNodeProvisionTime; a healthy node must still join within it."
        }
        (Change::ProvisionTime(_), _) => {
            "Provision time: kops can set this, as spec.clusterAutoscaler.maxNodeProvisionTime; a healthy node must still join within it."
        }
        (Change::InitialBackoff(..), Some(Platform::HyperShift)) => {
            "Initial backoff: HyperShift cannot set --initial-node-group-backoff-duration."
        }
        (Change::InitialBackoff(..), _) => {
            "Initial backoff: kops cannot set this; it is the autoscaler's flag --initial-node-group-backoff-duration."
        }
    })
}
