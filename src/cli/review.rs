use anyhow::{Result, bail};

use super::arguments::{self, ReportFormat};
use super::check::{self, Examined};
use super::console::Console;
use super::sides::Sides;
use super::{Answer, input};
use crate::analysis::lint::{self, Allowances};
use crate::analysis::review::{Effects, Review, State, Status};
use crate::assemble::Stopped;
use crate::model::cluster::Cluster;
use crate::report::review::{json, markdown, text};
use crate::text::diagnostic::Diagnostic;

pub fn run(arguments: &arguments::Review, console: &Console) -> Result<Answer> {
    let arguments::Review { input, base, base_path, fail_on, format } = arguments;
    input.require("review --base main")?;
    input::refuse_stdin_twice(input.paths.iter().chain(base_path))?;
    let Sides { base, head, hidden } = match base {
        Some(revision) => Sides::since(revision, input)?,
        None => Sides::beside(base_path, input)?,
    };
    let mut notes = head.assembly.warnings;
    let mut head = states(head.assembly.clusters, &head.allowances, &mut notes);
    head.iter_mut().for_each(|state| state.errors.extend(hidden.iter().cloned()));
    let base = match base {
        Ok(base) => states(base.assembly.clusters, &base.allowances, &mut Vec::new()),
        Err(error) => vec![State { errors: vec![error], ..State::default() }],
    };
    console.say(notes.into_iter().chain(head.iter().flat_map(|state| state.errors.clone())));
    let review = Review::new(base, head, fail_on.severity());
    if review.clusters.is_empty() {
        bail!(
            Diagnostic::error("nothing to review: the input has no manifest, priority ConfigMap or Helm values")
                .help("give the directory that holds them")
        );
    }
    console.print(&match format {
        ReportFormat::Text => text::write(&review, console.paint),
        ReportFormat::Json => json::write(&review),
        ReportFormat::Markdown => markdown::write(&review),
    })?;
    Ok(if review.count(Status::Error) > 0 { Answer::CannotTell } else { Answer::of(!review.is_worse()) })
}

fn states(clusters: Vec<Result<Cluster, Stopped>>, allowances: &Allowances, notes: &mut Vec<Diagnostic>) -> Vec<State> {
    let mut judge = |cluster: &Cluster| -> Result<Option<State>, Diagnostic> {
        let Examined { mut checked, broken, idle } = check::examine(cluster, allowances)?;
        notes.extend(allowances.apply(&mut checked.findings));
        lint::sort(&mut checked.findings);
        let errors = lint::bound(broken).into_iter().map(|finding| finding.diagnostic).collect();
        let is_nothing = idle.is_some() && checked.findings.is_empty() && cluster.fleet.is_none();
        let state =
            State { name: cluster.name.clone(), findings: checked.findings, errors, effects: Effects::of(cluster)? };
        Ok((!is_nothing).then_some(state))
    };
    let state = |cluster: Result<Cluster, Stopped>| {
        let judged =
            cluster.and_then(|own| judge(&own).map_err(|error| Stopped { name: own.name, errors: vec![error] }));
        judged.unwrap_or_else(|Stopped { name, errors }| Some(State { name, errors, ..State::default() }))
    };
    clusters.into_iter().filter_map(state).collect()
}
