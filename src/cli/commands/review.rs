use anyhow::{Result, bail};

use super::check;
use super::check::Examined;
use crate::analysis::lint;
use crate::analysis::review::{Review, Side, State, Status};
use crate::cli::arguments::ReportFormat;
use crate::cli::console::Console;
use crate::cli::{Answer, arguments};
use crate::model::cluster::Cluster;
use crate::report::review::{json, markdown, text};
use crate::text::diagnostic::Diagnostic;
use crate::workspace::discovery::Stopped;
use crate::workspace::options;
use crate::workspace::revisions::{Files, Sides};
use crate::workspace::workloads::Workloads;

pub fn run(arguments: &arguments::Review, console: &Console) -> Result<Answer> {
    let arguments::Review {
        input,
        base,
        base_path,
        pod,
        fail_on,
        format,
    } = arguments;
    input.require("review --base main")?;
    options::refuse_stdin_twice(input.paths.iter().chain(base_path).chain(pod))?;
    let workloads = Workloads::new(input, pod)?;
    let Sides { base, head, hidden } = match base {
        Some(revision) => Sides::since(revision, input, &workloads)?,
        None => Sides::beside(base_path, input, &workloads)?,
    };
    let mut notes = Vec::new();
    let mut head = judge(head, &mut notes);
    if head.states.is_empty() && !hidden.is_empty() {
        head.states.push(State::default());
    }
    head.states
        .iter_mut()
        .for_each(|state| state.errors.extend(hidden.iter().cloned()));
    let base = match base {
        Ok(base) => judge(base, &mut Vec::new()),
        Err(error) => Side {
            states: vec![State {
                errors: vec![error],
                ..State::default()
            }],
            ..Side::default()
        },
    };
    notes.extend(head.states.iter().flat_map(|state| state.errors.clone()));
    notes.dedup();
    console.say(notes);
    let review = Review::new(base, head, fail_on.severity());
    if review.clusters.is_empty() {
        bail!(
            Diagnostic::error(
                "nothing to review: the input has no manifest, priority ConfigMap or Helm values"
            )
            .help("give the directory that holds them")
        );
    }
    console.print(&match format {
        ReportFormat::Text => text::write(&review, console.paint),
        ReportFormat::Json => json::write(&review),
        ReportFormat::Markdown => markdown::write(&review),
    })?;
    Ok(if review.count(Status::Error) > 0 {
        Answer::CannotTell
    } else {
        Answer::of(!review.is_worse())
    })
}

fn judge(
    Files {
        assembly,
        suppressions,
        silencers,
    }: Files,
    notes: &mut Vec<Diagnostic>,
) -> Side {
    notes.extend(assembly.warnings);
    let mut examine = |cluster: Cluster| -> Result<Option<State>, Stopped> {
        let name = cluster.name.clone();
        let examined = check::examine(&cluster, &suppressions);
        let Examined {
            mut checked,
            broken,
            idle,
        } = examined.map_err(|error| Stopped {
            name: name.clone(),
            errors: vec![error],
        })?;
        notes.extend(suppressions.apply(&mut checked.findings));
        lint::sort(&mut checked.findings);
        let errors = lint::sort_and_truncate(broken)
            .into_iter()
            .map(|finding| finding.diagnostic)
            .collect();
        let is_nothing = idle.is_some()
            && checked.findings.is_empty()
            && cluster.manifests.is_none()
            && cluster.autoscalers_without_configmap.is_empty();
        Ok((!is_nothing).then_some(State {
            name,
            findings: checked.findings,
            errors,
            cluster: Some(cluster),
        }))
    };
    let state = |cluster: Result<Cluster, Stopped>| {
        cluster
            .and_then(&mut examine)
            .unwrap_or_else(|Stopped { name, errors }| {
                Some(State {
                    name,
                    errors,
                    ..State::default()
                })
            })
    };
    Side {
        states: assembly.clusters.into_iter().filter_map(state).collect(),
        silencers,
    }
}
