//! The objects that we read from a cluster.

use std::sync::Arc;
use std::time::Duration;

use super::api;
use super::api::{Connection, Lookup, Stream};
use crate::formats::installs::deployment;
use crate::formats::installs::deployment::{Container, Deployment, Pods};
use crate::formats::manifests::karpenter;
use crate::formats::manifests::karpenter::LiveWeights;
use crate::formats::state::saved;
use crate::model::configmap::ConfigMap;
use crate::text::diagnostic::{Kind, Result};
use crate::text::source::Source;

/// `None` only if the API server says that this very ConfigMap does not exist.
pub async fn configmap(
    connection: &Connection,
    namespace: &str,
    name: &str,
) -> Result<Option<ConfigMap>> {
    let (collection, label) = (
        format!("/api/v1/namespaces/{namespace}/configmaps"),
        format!("{namespace}/{name}"),
    );
    match connection
        .object(&collection, name, &format!("the ConfigMap {label}"), &label)
        .await?
    {
        Lookup::Found(answer) => crate::formats::configmaps::configmap::of_answer(&answer, name)
            .map(Some)
            .ok_or_else(|| connection.not_an_api_server("something that is not the ConfigMap")),
        Lookup::NoObject => Ok(None),
        Lookup::NoPath => Err(connection
            .not_an_api_server("404 Not Found")
            .of_kind(Kind::Withheld)),
    }
}

/// The running autoscaler's Deployment, and where its pods are. It is looked for in `namespace`, then in all.
pub async fn deployment(
    connection: &Connection,
    namespace: &str,
) -> Result<Option<(Deployment, Pods)>> {
    let answer = connection
        .list(
            &format!("/apis/apps/v1/namespaces/{namespace}/deployments"),
            &format!("the Deployments in {namespace}"),
            "deployments",
        )
        .await?;
    let mut found = deployment::all_in(&answer)?;
    if found.is_empty() {
        // The right to list them everywhere is rare, and nothing is lost without it.
        match connection
            .list("/apis/apps/v1/deployments", "Deployments", "deployments")
            .await
        {
            Ok(all) => found = deployment::all_in(&all)?,
            Err(error) if error.kind == Kind::Withheld => {}
            Err(error) => return Err(error),
        }
    }
    if found.len() > 1 {
        found.retain(|(deployment, _)| {
            deployment
                .autoscaler
                .runs
                .as_ref()
                .is_some_and(|runs| runs.value)
                && deployment.autoscaler.namespace() == namespace
        });
        if found.len() != 1 {
            return Err(connection
                .failure("it runs several autoscalers")
                .help("pass --namespace for the one that you mean, or scale the other one to 0"));
        }
    }
    Ok(found.pop())
}

/// The containers that run the autoscaler.
pub async fn containers(
    connection: &Connection,
    Pods {
        namespace,
        selector,
    }: &Pods,
) -> Result<Vec<Container>> {
    let path = format!(
        "/api/v1/namespaces/{}/pods?labelSelector={}",
        api::escaped(namespace),
        api::escaped(selector)
    );
    deployment::containers_in(
        &connection
            .list(&path, &format!("the pods in {namespace}"), "pods")
            .await?,
    )
}

/// Which run of a container a log is of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Run {
    Current,
    Previous,
}

pub async fn log<'a>(
    connection: &'a Connection,
    namespace: &str,
    container: &Container,
    run: Run,
    since: Option<Duration>,
) -> Result<Stream<'a>> {
    let [namespace, pod, name] = [namespace, &container.pod, &container.name].map(api::escaped);
    let mut path =
        format!("/api/v1/namespaces/{namespace}/pods/{pod}/log?container={name}&timestamps=true");
    if run == Run::Previous {
        path += "&previous=true";
    }
    path.extend(since.map(|since| format!("&sinceSeconds={}", since.as_secs().max(1))));
    connection
        .stream(&path, &format!("pods/log in {namespace}"))
        .await
}

/// The autoscaler's events in one namespace, or in all.
pub async fn events(connection: &Connection, namespace: Option<&str>) -> Result<Arc<Source>> {
    let scope = namespace
        .map(|name| format!("/namespaces/{}", api::escaped(name)))
        .unwrap_or_default();
    let what = format!("the events in {}", namespace.unwrap_or("all namespaces"));
    connection
        .list(
            &format!("/api/v1{scope}/events?fieldSelector=source%3Dcluster-autoscaler"),
            &what,
            "events",
        )
        .await
}

/// The weights of those of the named pools that exist.
pub async fn node_pools<'a>(
    connection: &Connection,
    names: impl IntoIterator<Item = &'a String>,
) -> Result<LiveWeights> {
    let (collection, mut weights) = (
        format!("/apis/{}/nodepools", karpenter::API_VERSION),
        LiveWeights::new(),
    );
    for name in names {
        match connection
            .object(&collection, name, &format!("the NodePool {name}"), name)
            .await?
        {
            Lookup::Found(answer) => {
                let pool = saved::node_pools(&answer)
                    .ok()
                    .filter(|pools| pools.contains_key(name));
                weights.extend(pool.ok_or_else(|| {
                    connection.not_an_api_server("something that is not the NodePool")
                })?);
            }
            Lookup::NoObject => {}
            Lookup::NoPath => {
                let failure = connection.failure(format!(
                    "the cluster has no CRD for NodePools of {}",
                    karpenter::API_VERSION
                ));
                return Err(failure.help("install Karpenter, or check the context"));
            }
        }
    }
    Ok(weights)
}
