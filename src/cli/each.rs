//! Runs a command's work on each cluster, and prints the one answer or, for `-A`, a row for each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{iter, mem, thread};

use anyhow::{Result, bail};

use super::arguments::{Input, ReportFormat};
use super::console::Console;
use super::remarks::Remarks;
use super::{Answer, as_diagnostic};
use crate::analysis::lint::Allowances;
use crate::assemble::{Assembly, Stopped};
use crate::model::cluster::{Cluster, Written};
use crate::report::rows::{self, Body, Row, Status};
use crate::text::diagnostic::{Diagnostic, Severity};
use crate::text::prose;

pub const CLUSTER: &str = "{cluster}";
/// How many clusters are waited for at once.
const CONNECTIONS: usize = 64;
/// A quicker run shows no progress.
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Concurrency {
    InTurn,
    /// For work that waits on the network.
    SideBySide,
}

/// What came of one cluster.
pub struct Done<T> {
    pub name: Option<String>,
    pub remarks: Vec<(Diagnostic, Option<&'static str>)>,
    pub result: Result<T, Diagnostic>,
}

/// A command's answer for one cluster.
pub enum Reply {
    Given {
        is_well: bool,
        summary: String,
        body: Body,
    },
    /// The command is not for this cluster. That is an error, unless it is only one of all.
    NotApplicable(Diagnostic),
}

pub fn is_for_each(path: &Path) -> bool {
    path.to_string_lossy().contains(CLUSTER)
}

/// A path with the cluster's name in place of `{cluster}`. That name never leads out of the path.
pub fn fill_in(path: &Path, cluster: &Cluster) -> Result<PathBuf, Diagnostic> {
    let Some(text) = path.to_str().filter(|text| text.contains(CLUSTER)) else { return Ok(path.to_owned()) };
    let is_plain = |name: &str| {
        !name.starts_with(['.', '-']) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
    };
    match cluster.name.as_deref() {
        Some(name) if is_plain(name) => Ok(text.replace(CLUSTER, name).into()),
        Some(name) => Err(Diagnostic::error(format!("the name {} cannot stand for {CLUSTER}", prose::quote(name)))
            .at(cluster.fleet.as_ref().map(|fleet| fleet.place.clone()))
            .help("a cluster's name has only letters, digits, dots and dashes")),
        None => Err(Diagnostic::error(format!("{CLUSTER} needs a cluster's name, and the input has none"))
            .help("name it with --cluster")),
    }
}

/// In the order of the clusters. One that fails stops no other.
pub fn run<T: Send>(
    assembly: Assembly,
    allowances: &Allowances,
    concurrency: Concurrency,
    console: &Console,
    work: impl Fn(Cluster, &mut Remarks) -> Result<T> + Sync,
) -> Vec<Done<T>> {
    console.say(assembly.warnings);
    let one = |cluster: Result<Cluster, Stopped>| {
        let mut remarks = Remarks::new(allowances);
        let (name, result) = match cluster {
            Ok(mut cluster) => {
                remarks.extend(mem::take(&mut cluster.caveats));
                (cluster.name.clone(), work(cluster, &mut remarks).map_err(as_diagnostic))
            }
            Err(Stopped { name, mut errors }) => {
                let last = errors.pop().expect("a cluster is stopped for a reason");
                remarks.extend(errors);
                (name, Err(last))
            }
        };
        Done { name, remarks: remarks.list, result }
    };
    match concurrency {
        Concurrency::InTurn => assembly.clusters.into_iter().map(one).collect(),
        Concurrency::SideBySide => side_by_side(assembly.clusters, console, one),
    }
}

fn side_by_side<C: Send, T: Send>(clusters: Vec<C>, console: &Console, work: impl Fn(C) -> T + Sync) -> Vec<T> {
    let (count, queue) = (clusters.len(), Mutex::new(clusters.into_iter().enumerate()));
    let (next, work) = (&|| queue.lock().expect("a panic ends the program").next(), &work);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in iter::repeat_n(sender, count.min(CONNECTIONS)) {
            scope.spawn(move || {
                iter::from_fn(next).try_for_each(|(index, cluster)| sender.send((index, work(cluster)))).is_ok()
            });
        }
        let (mut done, mut shown, start) = (BTreeMap::new(), None, std::time::Instant::now());
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok((index, result)) => drop(done.insert(index, result)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => break,
            }
            if start.elapsed() >= PATIENCE && shown.replace(done.len()) != Some(done.len()) {
                console.progress(&format!("waiting for {} of {} ", count - done.len(), prose::count(count, "cluster")));
            }
        }
        if shown.is_some() {
            console.progress("");
        }
        done.into_values().collect()
    })
}

/// Does the work and prints what came of it.
pub fn answer(
    mut assembly: Assembly,
    input: &Input,
    (concurrency, format): (Concurrency, ReportFormat),
    console: &Console,
    work: impl Fn(Cluster, &mut Remarks) -> Result<Reply> + Sync,
) -> Result<Answer> {
    if input.all_clusters {
        keep_named(&mut assembly)?;
    }
    let mut all = run(assembly, &Allowances::new(&input.allow), concurrency, console, work);
    if input.all_clusters {
        return as_rows(all, format, console);
    }
    let Done { remarks, result, .. } = all.swap_remove(0);
    console.remark(&remarks);
    match result? {
        Reply::Given { is_well, body, .. } => console.print(&body.into_text()).map(|()| Answer::of(is_well)),
        Reply::NotApplicable(reason) => bail!(reason),
    }
}

/// For `-A`: drops the files that belong to no cluster, and stops clusters that share a name.
pub fn keep_named(assembly: &mut Assembly) -> Result<()> {
    let name = |cluster: &Result<Cluster, Stopped>| {
        cluster.as_ref().map_or_else(|stopped| stopped.name.clone(), |cluster| cluster.name.clone())
    };
    for strays in assembly.clusters.extract_if(.., |cluster| cluster.is_ok() && name(cluster).is_none()).flatten() {
        let note = |written: Written| {
            Diagnostic::note("skipped this ConfigMap, as nothing tells which cluster it is for")
                .at(written.configmap.place)
                .help("move it beside its cluster's manifests, or name the file after the cluster")
        };
        assembly.warnings.extend(
            strays
                .written
                .into_iter()
                .map(note)
                .chain(strays.gaps.into_iter().map(|gap| gap.diagnostic.at_most(Severity::Warning)))
                .chain(strays.misread),
        );
    }
    if assembly.clusters.is_empty() {
        bail!(
            Diagnostic::error("-A found no cluster: the input has no kops or HyperShift manifest")
                .help("give the directory that holds them")
        );
    }
    for namesakes in assembly.clusters.chunk_by_mut(|a, b| name(a) == name(b)).filter(|namesakes| namesakes.len() > 1) {
        let error = Diagnostic::error("several clusters have this name")
            .help("take each by itself, with --cluster NAMESPACE/NAME");
        namesakes
            .iter_mut()
            .for_each(|cluster| *cluster = Err(Stopped { name: name(cluster), errors: vec![error.clone()] }));
    }
    Ok(())
}

fn as_rows(all: Vec<Done<Reply>>, format: ReportFormat, console: &Console) -> Result<Answer> {
    let mut rows = Vec::new();
    for Done { name, remarks, result } in all {
        let cluster = name.unwrap_or_default();
        let of_cluster =
            |diagnostic: &Diagnostic| Diagnostic { message: format!("{cluster}: {diagnostic}"), ..diagnostic.clone() };
        console.remark(&remarks.iter().map(|(diagnostic, rule)| (of_cluster(diagnostic), *rule)).collect::<Vec<_>>());
        let status = match result {
            Ok(Reply::Given { is_well, summary, body }) => Status::Answered { is_well, summary, body },
            Ok(Reply::NotApplicable(reason)) => {
                console.say([Diagnostic::note(format!("{cluster} is skipped: {reason}"))]);
                Status::Skipped(reason.message)
            }
            Err(error) => {
                console.say([of_cluster(&error)]);
                Status::Failed(error)
            }
        };
        rows.push(Row { cluster, status });
    }
    let answers = rows.iter().filter_map(|row| match row.status {
        Status::Answered { is_well, .. } => Some(Answer::of(is_well)),
        Status::Skipped(_) => None,
        Status::Failed(_) => Some(Answer::CannotTell),
    });
    // With every cluster skipped, nothing has been shown to be well.
    let answer = answers.max().unwrap_or(Answer::CannotTell);
    console.print(&match format {
        ReportFormat::Text => rows::text(rows, console.paint),
        ReportFormat::Json => rows::json(rows),
        ReportFormat::Markdown => rows::markdown(rows),
    })?;
    Ok(answer)
}
