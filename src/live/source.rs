//! What the options add to a cluster's files: a live copy, the running settings, and more groups.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use super::api::{Access, Connection, Kubeconfig, Target, TargetKind};
use super::fetch;
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::{AccessOptions, ClusterOptions, Input};
use crate::cli::each_cluster::{CLUSTER, fill_in, is_for_each};
use crate::formats::installs::deployment::Pods;
use crate::formats::state::{groups, saved, status};
use crate::io::read;
use crate::model::autoscaler::{Autoscaler, Layer};
use crate::model::cluster::{Cluster, Live, LiveSource};
use crate::model::configmap::{ConfigMap, NAME};
use crate::model::manifests::{ClusterManifests, Platform};
use crate::model::node_group::ListedGroup;
use crate::text::diagnostic::{Diagnostic, Kind, Result, Severity};
use crate::text::source::Source;

/// What the status ConfigMap provides, for messages.
pub const GROUP_IDS: &str = "the autoscaler's own group ids";

/// Opens connections, one for each cluster.
pub struct Connector<'a> {
    options: &'a AccessOptions,
    input: &'a Input,
    /// Read once, unless each cluster has its own.
    shared: OnceCell<Result<Kubeconfig>>,
}

impl<'a> Connector<'a> {
    pub fn new(options: &'a AccessOptions, input: &'a Input) -> Self {
        Self {
            options,
            input,
            shared: OnceCell::new(),
        }
    }

    pub async fn connect(
        &self,
        cluster: &Cluster,
        remarks: &mut Warnings<'_>,
    ) -> Result<Connection> {
        let AccessOptions {
            kubeconfig: path,
            context,
            in_cluster,
            request_timeout,
        } = self.options;
        if *in_cluster {
            return Connection::open(&Access::in_cluster()?, *request_timeout).await;
        }
        let chosen = path
            .as_deref()
            .filter(|path| is_for_each(path))
            .map(|path| Kubeconfig::load(Some(&fill_in(path, cluster)?)))
            .transpose()?;
        let kubeconfig = match &chosen {
            Some(chosen) => chosen,
            None => self
                .shared
                .get_or_init(|| Kubeconfig::load(path.as_deref()))
                .as_ref()
                .map_err(Clone::clone)?,
        };
        let context = context.as_ref().or(self
            .input
            .entry(cluster.entry.as_deref())
            .and_then(|entry| entry.context.as_ref()));
        let context = match context {
            Some(context) => fill_in(Path::new(context), cluster)?.display().to_string(),
            None => {
                // A kubeconfig with `{cluster}` in its path is this cluster's alone, even with -A.
                let may_use_current = !self.input.all_clusters || chosen.is_some();
                let choice = kubeconfig
                    .contexts()
                    .choose(&target(cluster, may_use_current))?;
                remarks.extend(choice.warning);
                choice.context.to_owned()
            }
        };
        Connection::open(&kubeconfig.access(&context)?, *request_timeout).await
    }
}

fn target(cluster: &Cluster, may_use_current: bool) -> Target<'_> {
    let fleet = cluster.manifests.as_ref();
    let names = cluster
        .name
        .iter()
        .chain(fleet.map(|fleet| &fleet.name))
        .chain(&cluster.entry);
    let names = names.map(String::as_str).collect();
    let kind = match fleet.map(ClusterManifests::platform) {
        Some(Platform::Kops) => TargetKind::Kops,
        Some(Platform::HyperShift) => TargetKind::HyperShift,
        None => TargetKind::NoManifests,
    };
    Target {
        names,
        kind,
        may_use_current,
    }
}

impl AccessOptions {
    /// For a run that connects to no cluster, in case the options suggest that the user expects it to.
    pub fn warning_if_unused(&self, help: &str) -> Option<Diagnostic> {
        self.names_a_cluster()
            .then(|| Diagnostic::warning("the cluster is not read").help(help))
    }
}

impl ClusterOptions {
    /// Refuses options that would hold every cluster against what is one cluster's.
    pub fn check(&self, input: &Input) -> Result<()> {
        crate::workspace::options::refuse_stdin_twice(
            input.paths.iter().chain(&self.live).chain(&self.groups),
        )?;
        let AccessOptions {
            kubeconfig,
            context,
            ..
        } = &self.access;
        let is_one_context = context.as_ref().is_some_and(|name| !name.contains(CLUSTER))
            && !kubeconfig.as_deref().is_some_and(is_for_each);
        if !input.all_clusters {
            return Ok(());
        }
        let option = if self.live.as_deref().is_some_and(|path| !is_for_each(path)) {
            "--live"
        } else if !self.groups.iter().all(|path| is_for_each(path)) {
            "--groups"
        } else if is_one_context {
            "--context"
        } else if self.group.is_empty() {
            return Ok(());
        } else {
            return Err(
                Diagnostic::error("--group is about one cluster, so it cannot go with -A")
                    .help(format!("use --groups with {CLUSTER} in it")),
            );
        };
        Err(Diagnostic::error(format!(
            "with -A, {option} needs {CLUSTER} in it, or every cluster would get the same one"
        ))
        .help(format!("{CLUSTER} stands for each cluster's name")))
    }

    pub fn add_groups(&self, cluster: &mut Cluster, remarks: &mut Warnings) -> Result<()> {
        for path in &self.groups {
            let (groups, notes) = groups::read(&read::read(&fill_in(path, cluster)?)?)?;
            remarks.extend(notes);
            // Only AWS's answer describes nodes.
            let of_aws = groups
                .iter()
                .find(|group| group.nodes.is_some())
                .and_then(|group| group.place.clone());
            cluster.merge_settings(&Autoscaler {
                cloud: of_aws.map(|place| Layer::Cluster.at(place, "aws".to_owned())),
                ..Autoscaler::default()
            });
            cluster.listed_groups.extend(groups);
        }
        cluster
            .listed_groups
            .extend(self.group.iter().map(|id| ListedGroup::new(id, None)));
        Ok(())
    }

    /// The file that `--live` gives.
    pub fn saved_answer(&self, cluster: &Cluster) -> Result<Option<Arc<Source>>> {
        self.live
            .as_ref()
            .map(|path| read::read(&fill_in(path, cluster)?))
            .transpose()
    }
}

pub fn saved_copy(source: &Arc<Source>, cluster: &Cluster, remarks: &mut Warnings) -> Result<Live> {
    let (configmap, warnings) = saved::configmap(source, cluster.autoscaler.namespace())?;
    remarks.extend(warnings);
    Ok(Live {
        configmap,
        from: LiveSource::File(source.name.clone()),
    })
}

pub async fn fetched_copy(connection: &Connection, cluster: &Cluster) -> Result<Live> {
    let configmap = fetch::configmap(connection, cluster.autoscaler.namespace(), NAME).await?;
    Ok(Live {
        configmap,
        from: LiveSource::Context(connection.context.clone()),
    })
}

/// Adds the running Deployment's settings, and tells where its pods are.
pub async fn fetch_settings(
    connection: &Connection,
    cluster: &mut Cluster,
    remarks: &mut Warnings<'_>,
) -> Result<Option<Pods>> {
    let found = fetch::deployment(connection, cluster.autoscaler.namespace()).await;
    let Some((deployment, pods)) =
        unless_withheld(found, "the running autoscaler's settings", remarks)?.flatten()
    else {
        return Ok(None);
    };
    cluster.merge_settings(&deployment.autoscaler);
    Ok(Some(pods))
}

/// Adds the groups in the autoscaler's status, and gives that status.
pub async fn fetch_status(
    connection: &Connection,
    cluster: &mut Cluster,
    remarks: &mut Warnings<'_>,
) -> Result<Option<ConfigMap>> {
    let (namespace, name) = (
        cluster.autoscaler.namespace(),
        cluster.autoscaler.status_name(),
    );
    let found = fetch::configmap(connection, namespace, name)
        .await
        .and_then(|status| {
            let groups = status
                .as_ref()
                .map_or(Ok(Vec::new()), status::of_configmap)?;
            if groups.is_empty() {
                return Err(Diagnostic::error(format!(
                    "{namespace}/{name} is absent or names no group"
                ))
                .of_kind(Kind::Withheld));
            }
            Ok((groups, status))
        });
    let (groups, status) = unless_withheld(found, GROUP_IDS, remarks)?.unwrap_or_default();
    cluster.listed_groups.extend(groups);
    Ok(status)
}

/// Goes on, with a note, without what is forbidden or not there. Any other failure may hide a fault.
pub fn unless_withheld<T>(
    result: Result<T>,
    what: &str,
    remarks: &mut Warnings,
) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind == Kind::Withheld => {
            remarks.push(going_on_without(what, error));
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub fn going_on_without(what: &str, error: Diagnostic) -> Diagnostic {
    Diagnostic {
        message: format!("going on without {what}: {error}"),
        ..error.at_most(Severity::Note)
    }
}
