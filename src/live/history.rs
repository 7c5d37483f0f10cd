//! What `why --fetch` reads from a cluster: the autoscaler's logs and events, as well as its current state. Each part
//! that we may not read is left out with a note.

use std::sync::Arc;

use super::api::{self, Connection};
use super::fetch::{self, Run};
use super::source::{self, LiveSource, going_on_without, optional};
use crate::analysis::warnings::Warnings;
use crate::analysis::why::LogCollector;
use crate::formats::installs::deployment::{Container, Pods};
use crate::formats::logs::Log;
use crate::formats::state::events::{self, Saved};
use crate::formats::state::status;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::{Diagnostic, Kind, Result};
use crate::text::limits;
use crate::text::source::Source;

const LOG: &str = "a log of the autoscaler";

/// This function is not `async`, because the collector reads each log as a blocking stream.
pub fn fetch(
    live: &LiveSource,
    collector: &mut LogCollector,
    cluster: &mut Cluster,
    warnings: &mut Warnings,
) -> Result<()> {
    let connection = api::wait(live.connect(cluster, warnings))??;
    let (pods, events) = api::wait(fetch_objects(&connection, cluster, warnings))??;
    collector.add(events, cluster);

    // A log that the user gave takes the place of the cluster's.
    if collector.lines.is_some() {
        return Ok(());
    }
    let errors =
        optional(read_logs(&connection, &pods, collector), LOG, warnings)?.unwrap_or_default();
    if !errors.is_empty() {
        collector
            .doubts
            .push("A log of the autoscaler could not be read whole.".to_owned());
    }
    warnings.extend(errors.into_iter().map(|error| going_on_without(LOG, error)));
    Ok(())
}

/// Adds the current state to the cluster, and returns where the autoscaler's pods are and its events.
async fn fetch_objects(
    connection: &Connection,
    cluster: &mut Cluster,
    warnings: &mut Warnings<'_>,
) -> Result<(Pods, Saved)> {
    let pods = source::add_running_settings(connection, cluster, warnings).await?;
    let configmap = source::fetch_configmap(connection, cluster).await;
    cluster.live = optional(configmap, "the priority ConfigMap", warnings)?;
    let status = source::add_status(connection, cluster, warnings).await?;

    let namespace = cluster.autoscaler.namespace().to_owned();
    let list = fetch_events(connection, &namespace, warnings).await;
    let mut saved = match optional(list, "the autoscaler's events", warnings)? {
        Some(list) => events::read(&list)?,
        None => Saved::default(),
    };
    saved
        .events
        .extend(status.as_ref().and_then(status::unhealthy_in));
    // Without the Deployment, any pod in the namespace may be the autoscaler.
    Ok((
        pods.unwrap_or(Pods {
            namespace,
            selector: String::new(),
        }),
        saved,
    ))
}

/// Events about pending pods are in those pods' namespaces, so we ask for all namespaces first.
async fn fetch_events(
    connection: &Connection,
    namespace: &str,
    warnings: &mut Warnings<'_>,
) -> Result<Arc<Source>> {
    match fetch::events(connection, None).await {
        Err(error) if error.kind == Kind::Withheld => {
            let list = fetch::events(connection, Some(namespace)).await?;
            warnings.push(going_on_without(
                "the events of pods in other namespaces",
                error,
            ));
            Ok(list)
        }
        result => result,
    }
}

/// Reads every log that it can, and returns the errors of the others.
fn read_logs(
    connection: &Connection,
    pods: &Pods,
    collector: &mut LogCollector,
) -> Result<Vec<Diagnostic>> {
    let containers = api::wait(fetch::containers(connection, pods))??;
    if containers.is_empty() {
        return Err(
            Diagnostic::error(format!("no pod in {} runs it", pods.namespace))
                .of_kind(Kind::Withheld)
                .help("name its namespace with --namespace, or give its log with --log"),
        );
    }
    let mut errors = Vec::new();
    if containers.len() > limits::PODS {
        errors.push(Diagnostic::error(format!(
            "only {} of its {} pods are read",
            limits::PODS,
            containers.len()
        )));
    }

    let mut logs = Vec::new();
    for container in containers.iter().take(limits::PODS) {
        let runs: &[Run] = if container.has_restarted {
            &[Run::Previous, Run::Current]
        } else {
            &[Run::Current]
        };
        for &run in runs {
            match open_log(connection, &pods.namespace, container, run, collector) {
                Ok(log) => logs.push(log),
                Err(error) => errors.push(error),
            }
        }
    }
    for log in LogCollector::in_order(logs) {
        errors.extend(collector.read(log).err());
    }
    errors.dedup();
    Ok(errors)
}

fn open_log<'a>(
    connection: &'a Connection,
    namespace: &str,
    container: &Container,
    run: Run,
    collector: &LogCollector,
) -> Result<Log<'a>> {
    let name = match run {
        Run::Current => format!("pod/{}", container.pod),
        Run::Previous => format!("pod/{} (previous)", container.pod),
    };
    let stream = api::wait(fetch::log(
        connection,
        namespace,
        container,
        run,
        collector.since,
    ))??;
    collector.open(&name, Box::new(stream))
}
