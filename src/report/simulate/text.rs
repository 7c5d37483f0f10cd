use std::iter;
use std::time::Duration;

use indexmap::IndexMap;

use crate::analysis::simulate::{Attempt, Forecast, Outcome, Simulation, Verdict};
use crate::report::explain::present_state;
use crate::report::fallback::{self, Installer};
use crate::report::names::Names;
use crate::report::terminal::{BOLD, Terminal, columns, escape, paragraph};
use crate::report::timeline::{Mark, Stretch, Timeline};
use crate::text::go::duration::format as span;
use crate::text::prose;

/// Of a trial that goes on for ever, enough attempts to show the backoffs at their longest.
const ENDLESS_ATTEMPTS_PER_GROUP: usize = 5;
const MOST_ATTEMPTS: usize = 10_000;
const MOST_KINDS: usize = 20;

pub fn write(simulation: &Simulation, paint: Terminal) -> String {
    let (main, subject) = (simulation.main(), simulation.subject);
    let names = Names::new(
        simulation.groups.iter().map(|group| group.id),
        simulation.cluster.name.as_deref(),
    );
    let reason = if subject.why_no_scale_up().is_none() {
        subject.why_unused()
    } else {
        None
    };
    let lead = reason.map(|reason| {
        format!(
            "The priorities are not in use: {}. All groups are taken to tie. ",
            escape(&reason.to_string())
        )
    });
    let others = super::worse_off(simulation)
        .map(|kinds| format!(" There is no sure fallback for {}.", escape(&kinds)));
    let headline = [
        lead.unwrap_or_default(),
        verdict(simulation),
        others.unwrap_or_default(),
    ]
    .concat();
    let mut sections = vec![paint.with(BOLD, paragraph(&headline, "").trim_end()) + "\n"];

    let hindered = main
        .hindered()
        .map(|(group, hindrance)| format!("{} {hindrance}.", names.of(group.id)))
        .take(5);
    sections.push(
        hindered
            .chain(present_state(&main.fitting, &names))
            .map(|sentence| paragraph(&sentence, ""))
            .collect(),
    );
    if !main.failing.is_empty() && !main.working.is_empty() {
        sections.push(timeline(simulation, &names).draw(paint));
    }
    if simulation.forecasts.len() > 1 {
        sections.push(kinds(simulation, &names));
    }
    sections.extend(simulation.with_many_pods.map(|outcome| {
        let many = then(&outcome);
        paragraph(
            &format!(
                "Balancing is on. With many pods, similar groups are tried together, and {many}. One pod's node may \
                 go to a similar group of a lower tier."
            ),
            "",
        )
    }));
    sections.extend(advice(simulation));
    let left_out = prose::list(super::left_out(simulation), usize::MAX);
    sections.push(
        paragraph(
            &format!("This is a model, run on {}.", escape(&subject.label)),
            "",
        ) + &paragraph(&format!("Left out: {left_out}."), ""),
    );
    sections.retain(|section| !section.is_empty());
    sections.join("\n")
}

fn verdict(simulation: &Simulation) -> String {
    let Simulation {
        timing,
        within,
        subject,
        ..
    } = simulation;
    let Forecast {
        kind,
        fitting,
        failing,
        working,
        outcome,
        hazard,
        ..
    } = simulation.main();
    let whose = if simulation.forecasts.len() > 1 || kind.demand.is_given() {
        format!(" for {}", escape(&kind.demand.describe()))
    } else {
        String::new()
    };
    let ids = Names::new([], None);
    let target = match (&working[..], subject.why_no_scale_up()) {
        (_, Some(cause)) => {
            return format!(
                "The autoscaler never falls back, or scales up at all: {}.",
                escape(&cause)
            );
        }
        ([], _) if fitting.is_empty() => {
            return format!("The autoscaler never falls back{whose}: no group fits.");
        }
        ([], _) => {
            return format!(
                "The autoscaler never falls back{whose}: no group that fits can get machines."
            );
        }
        ([only], _) => ids.of(only.id),
        (several, _) => format!("one of {}", ids.list(several, 3)),
    };
    let count = prose::count(failing.len(), "failing group");
    let seen = if timing.fails_after.is_zero() {
        "at once".to_owned()
    } else {
        format!("after {}", span(timing.fails_after))
    };
    let premise = format!("With failures seen {seen}, the autoscaler");
    let times = outcome.times.map(|times| {
        let median = if times.min == times.max {
            String::new()
        } else {
            format!(" (median {})", span(times.median))
        };
        format!(", after {}{median}", fallback::range(times))
    });
    let late = within
        .filter(|_| !outcome.is_within(*within))
        .map(|limit| format!(", which is not within {}", span(limit)));
    let (times, late) = (times.unwrap_or_default(), late.unwrap_or_default());
    if let Some(hazard) = hazard {
        return format!(
            "{premise} only sometimes falls back to {target}{whose}{times}: {}.",
            escape(&hazard.to_string())
        );
    }
    match outcome.verdict {
        Verdict::Always if failing.is_empty() && simulation.main().hindered().next().is_some() => {
            format!(
                "The autoscaler always picks {target} at once{whose}, as it passes over each group that cannot grow."
            )
        }
        Verdict::Always if failing.is_empty() => {
            format!(
                "The autoscaler always picks {target} at once{whose}: nothing that fails ranks as high."
            )
        }
        Verdict::Always => format!("{premise} always falls back to {target}{whose}{times}{late}."),
        Verdict::Sometimes => format!(
            "{premise} only sometimes falls back to {target}{whose}{times}; otherwise it keeps going round {count}."
        ),
        Verdict::Never | Verdict::Undecided => {
            format!(
                "{premise} never falls back to {target}{whose}: of {count}, one is always out of its backoff again \
                 before the others have failed."
            )
        }
    }
}

/// For the end of a sentence.
fn then(outcome: &Outcome) -> String {
    match (outcome.verdict, outcome.times) {
        (Verdict::Always, Some(times)) if !times.max.is_zero() => {
            format!("it falls back after {}", fallback::range(times))
        }
        (Verdict::Always, _) => "it falls back at once".to_owned(),
        (Verdict::Sometimes | Verdict::Undecided, _) => "it falls back only by chance".to_owned(),
        (Verdict::Never, _) => "it never falls back".to_owned(),
    }
}

fn timeline(simulation: &Simulation, names: &Names) -> Timeline {
    let Forecast {
        failing,
        working,
        shape,
        outcome,
        ..
    } = simulation.main();
    let most = if outcome.verdict == Verdict::Always {
        MOST_ATTEMPTS
    } else {
        (failing.len() * ENDLESS_ATTEMPTS_PER_GROUP).min(MOST_ATTEMPTS)
    };
    let (attempts, falls_back) = outcome.typical_attempts(shape, &simulation.timing, most);
    let end = attempts.last().map_or(Duration::ZERO, |last| last.failure);
    let mut rows: Vec<(String, Vec<Stretch>)> = failing
        .iter()
        .chain(working.iter().take(3))
        .map(|group| (names.of(group.id), Vec::new()))
        .collect();
    for &Attempt {
        group,
        start,
        failure,
        backed_off_until,
    } in &attempts
    {
        rows[group].1.extend([
            Stretch {
                from: start,
                to: failure,
                mark: Mark::Trying,
            },
            Stretch {
                from: failure,
                to: backed_off_until,
                mark: Mark::BackedOff,
            },
        ]);
    }
    if falls_back {
        rows[failing.len()].1.push(Stretch {
            from: end,
            to: end,
            mark: Mark::Success,
        });
    }
    let labels = [
        "0".to_owned(),
        span(end) + if falls_back { "" } else { " ..." },
    ];
    Timeline {
        rows,
        end,
        labels,
        steps: attempts.len(),
        success: "chosen",
    }
}

/// Kinds with the same answer share a row.
fn kinds(simulation: &Simulation, names: &Names) -> String {
    let mut answers: IndexMap<(String, String), Vec<String>> = IndexMap::new();
    for forecast in &simulation.forecasts {
        answers
            .entry((
                fallback::brief(&forecast.outcome),
                names.list(&forecast.working, 1),
            ))
            .or_default()
            .push(forecast.kind.demand.name());
    }
    let row = |((answer, to), pods): ((String, String), Vec<String>)| {
        vec![escape(&prose::list(pods, 2)).into_owned(), answer, to]
    };
    let (head, hidden) = (
        ["PODS", "FALLBACK", "TO"].map(str::to_owned).to_vec(),
        answers.len().saturating_sub(MOST_KINDS),
    );
    let lines = columns(
        &iter::once(head)
            .chain(answers.into_iter().take(MOST_KINDS).map(row))
            .collect::<Vec<_>>(),
    );
    lines
        .into_iter()
        .chain((hidden > 0).then(|| format!("and {hidden} more")))
        .map(|line| line + "\n")
        .collect()
}

fn advice(simulation: &Simulation) -> Vec<String> {
    let (main, timing) = (simulation.main(), &simulation.timing);
    if main.working.is_empty() && simulation.subject.why_no_scale_up().is_none() {
        let fix = "What would fix it: a group that these pods fit and that can get machines, such as an On-Demand \
            one, at a lower priority and with room to grow.";
        return vec![paragraph(fix, "")];
    }
    let Some(what_ifs) = simulation.advice() else {
        let other_case = |outcome: Outcome| {
            let (time, then) = (span(timing.provision_time), then(&outcome));
            paragraph(
                &format!(
                    "A machine that starts and never joins fails only after {time}. If they all do, {then}."
                ),
                "",
            )
        };
        return simulation
            .by_timeout()
            .map(other_case)
            .into_iter()
            .collect();
    };
    let (installer, id) = (
        Installer::of(simulation.subject.autoscaler),
        main.failing.first().map_or("", |group| group.id),
    );
    let hows = what_ifs.iter().filter_map(|what_if| {
        fallback::how(
            what_if.change,
            installer,
            id,
            simulation.subject.autoscaler.cloud(),
            timing,
        )
    });
    vec![
        fallback::table(&what_ifs, main.shape.blockers(), timing),
        hows.map(|how| paragraph(&how, "")).collect(),
    ]
}
