//! Runs a command's work on each cluster, and prints the one answer or, for `-A`, a row for each.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use futures_util::stream::{self, StreamExt};

use super::arguments::{Input, ReportFormat};
use super::console::Console;
use super::{Answer, as_diagnostic};
use crate::analysis::lint::Suppressions;
use crate::analysis::warnings::Warnings;
use crate::live::api;
use crate::model::cluster::{Cluster, InputConfigMap};
use crate::report::rows;
use crate::report::rows::{Body, Row, Status};
use crate::text::diagnostic::{Diagnostic, Kind, Severity};
use crate::text::prose;
use crate::workspace::discovery::{Assembly, Stopped};

pub const CLUSTER: &str = "{cluster}";
/// How many clusters are waited for at once. Each takes up to four open files, and macOS allows 256.
const CONNECTIONS: usize = 48;
/// A quicker run shows no progress.
const PATIENCE: Duration = Duration::from_millis(250);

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
    let Some(text) = path.to_str().filter(|text| text.contains(CLUSTER)) else {
        return Ok(path.to_owned());
    };
    let is_plain = |name: &str| {
        !name.starts_with(['.', '-'])
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte))
    };
    match cluster.name.as_deref() {
        Some(name) if is_plain(name) => Ok(text.replace(CLUSTER, name).into()),
        Some(name) => Err(Diagnostic::error(format!(
            "the name {} cannot stand for {CLUSTER}",
            prose::quote(name)
        ))
        .at(cluster.manifests.as_ref().map(|fleet| fleet.place.clone()))
        .help("a cluster's name has only letters, digits, dots and dashes")),
        None => Err(Diagnostic::error(format!(
            "{CLUSTER} needs a cluster's name, and the input has none"
        ))
        .help("name it with --cluster")),
    }
}

/// Starts a cluster's remarks, and gives the cluster unless it is stopped.
pub fn open(
    cluster: Result<Cluster, Stopped>,
    remarks: &mut Warnings,
) -> Result<Cluster, Diagnostic> {
    match cluster {
        Ok(cluster) => {
            remarks.extend(cluster.notices_of(Kind::Assumed));
            Ok(cluster)
        }
        Err(Stopped { mut errors, .. }) => {
            let last = errors.pop().expect("a cluster is stopped for a reason");
            remarks.extend(errors);
            Err(last)
        }
    }
}

pub fn name_of(cluster: &Result<Cluster, Stopped>) -> Option<String> {
    cluster.as_ref().map_or_else(
        |stopped| stopped.name.clone(),
        |cluster| cluster.name.clone(),
    )
}

/// In the order of the clusters. While one waits for its server the next is started, and one that fails stops no other.
pub fn run<T>(
    assembly: Assembly,
    suppressions: &Suppressions,
    console: &Console,
    work: impl AsyncFn(Cluster, &mut Warnings) -> Result<T>,
) -> Result<Vec<Done<T>>, Diagnostic> {
    console.say(assembly.warnings);
    let one = async |(index, cluster): (usize, Result<Cluster, Stopped>)| {
        let (name, mut remarks) = (name_of(&cluster), Warnings::new(suppressions));
        let result = match open(cluster, &mut remarks) {
            Ok(cluster) => work(cluster, &mut remarks).await.map_err(as_diagnostic),
            Err(error) => Err(error),
        };
        (
            index,
            Done {
                name,
                remarks: remarks.list,
                result,
            },
        )
    };
    let count = assembly.clusters.len();
    let mut results = stream::iter(assembly.clusters)
        .enumerate()
        .map(&one)
        .buffer_unordered(CONNECTIONS);
    api::wait(async {
        let (mut done, mut shown, start) = (BTreeMap::new(), None, Instant::now());
        while done.len() < count {
            if start.elapsed() >= PATIENCE && shown.replace(done.len()) != Some(done.len()) {
                console.progress(&format!(
                    "waiting for {} of {} ",
                    count - done.len(),
                    prose::count(count, "cluster")
                ));
            }
            done.extend(
                tokio::time::timeout(PATIENCE, results.next())
                    .await
                    .ok()
                    .flatten(),
            );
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
    format: ReportFormat,
    console: &Console,
    work: impl AsyncFn(Cluster, &mut Warnings) -> Result<Reply>,
) -> Result<Answer> {
    if input.all_clusters {
        keep_named(&mut assembly)?;
    }
    let mut all = run(
        assembly,
        &input.suppressions(input.project()),
        console,
        work,
    )?;
    if input.all_clusters {
        return as_rows(all, format, console);
    }
    let Done {
        remarks, result, ..
    } = all.swap_remove(0);
    console.remark(&remarks);
    match result? {
        Reply::Given { is_well, body, .. } => console
            .print(&body.into_text())
            .map(|()| Answer::of(is_well)),
        Reply::NotApplicable(reason) => bail!(reason),
    }
}

/// For `-A`: drops the files that belong to no cluster, and stops clusters that share a name.
pub fn keep_named(assembly: &mut Assembly) -> Result<()> {
    for strays in assembly
        .clusters
        .extract_if(.., |cluster| cluster.is_ok() && name_of(cluster).is_none())
        .flatten()
    {
        let note = |written: InputConfigMap| {
            Diagnostic::note("skipped this ConfigMap, as nothing tells which cluster it is for")
                .at(written.configmap.place)
                .help("move it beside its cluster's manifests, or name the file after the cluster")
        };
        assembly.warnings.extend(
            strays
                .configmaps
                .into_iter()
                .map(note)
                .chain(
                    strays
                        .unchecked_files
                        .into_iter()
                        .map(|gap| gap.diagnostic.at_most(Severity::Warning)),
                )
                .chain(strays.notices),
        );
    }
    if assembly.clusters.is_empty() {
        bail!(
            Diagnostic::error("-A found no cluster: the input has no kops or HyperShift manifest")
                .help("give the directory that holds them")
        );
    }
    for namesakes in assembly
        .clusters
        .chunk_by_mut(|a, b| name_of(a) == name_of(b))
        .filter(|namesakes| namesakes.len() > 1)
    {
        let error = Diagnostic::error("several clusters have this name")
            .help("take each by itself, with --cluster NAMESPACE/NAME");
        namesakes.iter_mut().for_each(|cluster| {
            *cluster = Err(Stopped {
                name: name_of(cluster),
                errors: vec![error.clone()],
            })
        });
    }
    Ok(())
}

fn as_rows(all: Vec<Done<Reply>>, format: ReportFormat, console: &Console) -> Result<Answer> {
    let mut rows = Vec::new();
    for Done {
        name,
        remarks,
        result,
    } in all
    {
        let cluster = name.unwrap_or_default();
        let of_cluster = |diagnostic: &Diagnostic| Diagnostic {
            message: format!("{cluster}: {diagnostic}"),
            ..diagnostic.clone()
        };
        console.remark(
            &remarks
                .iter()
                .map(|(diagnostic, rule)| (of_cluster(diagnostic), *rule))
                .collect::<Vec<_>>(),
        );
        let status = match result {
            Ok(Reply::Given {
                is_well,
                summary,
                body,
            }) => Status::Answered {
                is_well,
                summary,
                body,
            },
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
