//! What `why --fetch` reads from a cluster. Each part that is withheld from it is a note.

use super::api::Connection;
use super::fetch::Run;
use super::source::{going_on_without, unless_withheld};
use super::{api, fetch, source};
use crate::analysis::warnings::Warnings;
use crate::analysis::why::LogCollector;
use crate::formats::installs::deployment::Pods;
use crate::formats::state::events::Saved;
use crate::formats::state::{events, status};
use crate::model::cluster::Cluster;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::limits;

const LOG: &str = "a log of the autoscaler";

pub fn add(
    connection: &Connection,
    inquiry: &mut LogCollector,
    cluster: &mut Cluster,
    remarks: &mut Warnings,
) -> Result<()> {
    let (pods, events) = api::wait(objects(connection, cluster, remarks))??;
    inquiry.add(events, cluster);
    if inquiry.lines.is_none() {
        let errors = unless_withheld(read_logs(connection, &pods, inquiry), LOG, remarks)?;
        for error in errors.into_iter().flatten() {
            inquiry
                .doubts
                .push("A log of the autoscaler could not be read whole.".to_owned());
            remarks.push(going_on_without(LOG, error));
        }
        inquiry.doubts.dedup();
    }
    Ok(())
}

/// All but the logs.
async fn objects(
    connection: &Connection,
    cluster: &mut Cluster,
    remarks: &mut Warnings<'_>,
) -> Result<(Pods, Saved)> {
    let pods = source::fetch_settings(connection, cluster, remarks).await?;
    let namespace = cluster.autoscaler.namespace().to_owned();
    cluster.live = unless_withheld(
        source::fetched_copy(connection, cluster).await,
        "the priority ConfigMap",
        remarks,
    )?;
    let status = source::fetch_status(connection, cluster, remarks).await?;

    let list = match fetch::events(connection, None).await {
        Err(error) if error.kind == Kind::Withheld => fetch::events(connection, Some(&namespace))
            .await
            .inspect(|_| {
                remarks.push(going_on_without(
                    "the events of pods in other namespaces",
                    error,
                ))
            }),
        everywhere => everywhere,
    };
    let list = unless_withheld(list, "the autoscaler's events", remarks)?;
    let mut events = list
        .as_ref()
        .map(events::read)
        .transpose()?
        .unwrap_or_default();
    events
        .events
        .extend(status.as_ref().and_then(status::unhealthy_in));
    Ok((
        pods.unwrap_or(Pods {
            namespace,
            selector: String::new(),
        }),
        events,
    ))
}

/// Reads each log that it can, and gives the errors of the others.
fn read_logs(
    connection: &Connection,
    pods: &Pods,
    inquiry: &mut LogCollector,
) -> Result<Vec<Diagnostic>> {
    let containers = api::wait(fetch::containers(connection, pods))??;
    if containers.is_empty() {
        return Err(
            Diagnostic::error(format!("no pod in {} runs it", pods.namespace))
                .of_kind(Kind::Withheld)
                .help("name its namespace with --namespace, or give its log with --log"),
        );
    }
    let (mut logs, mut errors) = (Vec::new(), Vec::new());
    if containers.len() > limits::PODS {
        errors.push(Diagnostic::error(format!(
            "only {} of its {} pods are read",
            limits::PODS,
            containers.len()
        )));
    }
    for container in containers.iter().take(limits::PODS) {
        for run in container
            .has_restarted
            .then_some(Run::Previous)
            .into_iter()
            .chain([Run::Current])
        {
            let name = format!(
                "pod/{}{}",
                container.pod,
                if run == Run::Previous {
                    " (previous)"
                } else {
                    ""
                }
            );
            let stream = api::wait(fetch::log(
                connection,
                &pods.namespace,
                container,
                run,
                inquiry.since,
            ))?;
            match stream.and_then(|stream| inquiry.open(&name, Box::new(stream))) {
                Ok(log) => logs.push(log),
                Err(error) => errors.push(error),
            }
        }
    }
    errors.extend(
        LogCollector::in_order(logs)
            .into_iter()
            .filter_map(|log| inquiry.read(log).err()),
    );
    errors.dedup();
    Ok(errors)
}
