//! What `why --fetch` reads from a cluster. Each part that it may not read is a note.

use super::inquiry::Inquiry;
use crate::cli::fetch::{self, Run};
use crate::cli::remarks::Remarks;
use crate::cli::remote::{self, going_on_without};
use crate::formats::deployment::Pods;
use crate::formats::events;
use crate::io::api::Connection;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::limits;

pub fn add(connection: &Connection, inquiry: &mut Inquiry, cluster: &mut Cluster, remarks: &mut Remarks) -> Result<()> {
    let pods = remote::fetch_settings(connection, cluster, remarks)?
        .unwrap_or_else(|| Pods { namespace: cluster.autoscaler.namespace().to_owned(), selector: String::new() });
    match remote::fetched_copy(connection, cluster) {
        Ok(live) => cluster.live = Some(live),
        Err(error) => remarks.push(going_on_without("the priority ConfigMap", error)),
    }
    remote::fetch_status(connection, cluster, remarks);

    let list = fetch::events(connection, None).or_else(|error| {
        let own = fetch::events(connection, Some(cluster.autoscaler.namespace()))?;
        remarks.push(going_on_without("the events of pods in other namespaces", error));
        Ok(own)
    });
    match list.and_then(|list| events::read(&list)) {
        Ok(told) => inquiry.add(told, cluster),
        Err(error) => remarks.push(going_on_without("the autoscaler's events", error)),
    }
    if !inquiry.has_log {
        let errors = read_logs(connection, &pods, inquiry).unwrap_or_else(|error| vec![error]);
        remarks.extend(errors.into_iter().map(|error| going_on_without("a log of the autoscaler", error)));
    }
    Ok(())
}

/// Reads each log that it can, and gives the errors of the others.
fn read_logs(connection: &Connection, pods: &Pods, inquiry: &mut Inquiry) -> Result<Vec<Diagnostic>> {
    let containers = fetch::containers(connection, pods)?;
    if containers.is_empty() {
        return Err(Diagnostic::error(format!("no pod in {} runs it", pods.namespace))
            .help("name its namespace with --namespace, or give its log with --log"));
    }
    let (mut logs, mut errors) = (Vec::new(), Vec::new());
    if containers.len() > limits::PODS {
        errors.push(Diagnostic::error(format!("only {} of its {} pods are read", limits::PODS, containers.len())));
    }
    for container in containers.iter().take(limits::PODS) {
        for run in container.has_restarted.then_some(Run::Previous).into_iter().chain([Run::Current]) {
            let name = format!("pod/{}{}", container.pod, if run == Run::Previous { " (previous)" } else { "" });
            let stream = fetch::log(connection, &pods.namespace, container, run, inquiry.since);
            match stream.and_then(|stream| inquiry.open(&name, Box::new(stream))) {
                Ok(log) => logs.push(log),
                Err(error) => errors.push(error),
            }
        }
    }
    errors.extend(Inquiry::in_order(logs).into_iter().filter_map(|log| inquiry.read(log).err()));
    errors.dedup();
    Ok(errors)
}
