//! From the arguments to a `Cluster`: files, saved copies and the cluster.

use std::path::Path;

use anyhow::{Result, bail};

use super::console::Console;
use super::fetch;
use crate::analysis::lint;
use crate::analysis::lint::{Allowances, Case, Role};
use crate::assemble::{Assembled, Input, Selection};
use crate::cli::arguments;
use crate::formats::{groups, saved};
use crate::io::api::{Connection, Kubeconfig};
use crate::io::read;
use crate::model::cluster::{Cluster, Live, LiveSource, Origin, Subject};
use crate::model::configmap;
use crate::model::configmap::Extras;
use crate::model::fleet::ListedGroup;
use crate::model::generate::PatternStyle;
use crate::text::diagnostic::{Diagnostic, Severity};

/// The one cluster of the input.
pub fn one(input: &arguments::Input, console: &mut Console) -> Result<Cluster> {
    Ok(setups(input, Selection::Only, console)?.swap_remove(0))
}

fn setups(input: &arguments::Input, otherwise: Selection, console: &mut Console) -> Result<Vec<Cluster>> {
    let selection = input.cluster_name.as_deref().map_or(otherwise, Selection::Named);
    let mut files = Input::read(&input.paths, &mut console.pending)?;
    console.misread = lint::misread_input::findings(std::mem::take(&mut files.misread));
    console.allowances = Allowances::new(&input.allow);
    console.allowances.apply(&mut console.misread, &mut console.pending);
    let clusters = files.into_clusters(selection, &mut console.pending)?;
    let setup = |Assembled { fleet, configmaps }| {
        console.pending.extend(fleet.iter().flat_map(|fleet| fleet.caveats.iter().cloned()));
        Cluster {
            version: input
                .autoscaler_version
                .or(fleet.as_ref().map(|fleet| fleet.autoscaler.version))
                .unwrap_or_default(),
            style: match input.style {
                arguments::Style::Auto => PatternStyle::Auto,
                arguments::Style::Anchored => PatternStyle::Anchored,
                arguments::Style::Kops => PatternStyle::Kops,
            },
            namespace: input.namespace.clone(),
            fleet,
            configmaps,
            live: None,
            listed_groups: Vec::new(),
        }
    };
    Ok(clusters.into_iter().map(setup).collect())
}

/// Refuses to run without input, or to read standard input twice.
pub fn check_paths(
    command: &str,
    input: &arguments::Input,
    cluster: Option<&arguments::ClusterOptions>,
    needs_paths: bool,
) -> Result<()> {
    if needs_paths && input.paths.is_empty() {
        bail!(
            Diagnostic::error("no input")
                .help(format!("give files, directories or -, as in: kops-priority {command} cluster.yaml groups/"))
        );
    }
    let others = cluster.into_iter().flat_map(|cluster| cluster.live.iter().chain(&cluster.groups));
    if input.paths.iter().chain(others).filter(|path| *path == Path::new(read::STDIN)).count() > 1 {
        bail!(
            Diagnostic::error("standard input (-) can be read only once")
                .help("give the other one as a file, or as <(command)")
        );
    }
    Ok(())
}

/// The input of `check`, `explain` and `simulate`. A live copy and extra ids are about one cluster.
pub fn judged(
    command: &str,
    judged: &arguments::Judged,
    selection: Selection,
    console: &mut Console,
) -> Result<Vec<Cluster>> {
    let arguments::Judged { input, fetch, cluster } = judged;
    let has_live = *fetch || cluster.live.is_some();
    check_paths(command, input, Some(cluster), !has_live)?;
    let is_about_one = has_live || !cluster.group.is_empty() || !cluster.groups.is_empty();
    let mut setups = setups(input, if is_about_one { Selection::Only } else { selection }, console)?;

    let setup = &mut setups[0];
    setup.listed_groups = listed_groups(cluster)?;
    if let Some(path) = &cluster.live {
        setup.live = Some(saved_copy(path, setup, console)?);
    } else if *fetch {
        let connection = connect(input, cluster, setup, console)?;
        setup.live = Some(fetched_copy(&connection, setup)?);
        match status_ids(&connection, &setup.namespace) {
            Ok(ids) => setup.listed_groups.extend(ids),
            Err(error) => {
                let message = format!("going on without the autoscaler's own group ids: {error}");
                console.pending.push(Diagnostic { message, ..error.at_most(Severity::Note) });
            }
        }
    } else if cluster.context.is_some() || cluster.kubeconfig.is_some() {
        console.pending.push(Diagnostic::warning("the cluster is not read").help("add --fetch to judge its ConfigMap"));
    }
    Ok(setups)
}

pub fn listed_groups(cluster: &arguments::ClusterOptions) -> Result<Vec<ListedGroup>> {
    let mut ids = Vec::new();
    for path in &cluster.groups {
        ids.extend(groups::read(&read::read(path)?)?);
    }
    ids.extend(cluster.group.iter().map(|id| ListedGroup { id: id.clone(), place: None, max_size: None }));
    Ok(ids)
}

pub fn saved_copy(path: &Path, setup: &Cluster, console: &mut Console) -> Result<Live> {
    let source = read::read(path)?;
    Ok(Live {
        configmap: saved::configmap(&source, &setup.namespace, &mut console.pending)?,
        from: LiveSource::File(source.name.clone()),
    })
}

pub fn connect(
    input: &arguments::Input,
    cluster: &arguments::ClusterOptions,
    setup: &Cluster,
    console: &mut Console,
) -> Result<Connection> {
    let kubeconfig = Kubeconfig::load(cluster.kubeconfig.as_deref())?;
    let name = setup.fleet.as_ref().map(|fleet| fleet.name.as_str()).or(input.cluster_name.as_deref());
    let context = match cluster.context.as_deref().or(name.filter(|name| kubeconfig.has_context(name))) {
        Some(context) => context,
        None => {
            let (context, warning) = kubeconfig.current_context(name)?;
            console.pending.extend(warning);
            context
        }
    };
    Ok(Connection::open(&kubeconfig.access(context)?, cluster.request_timeout)?)
}

pub fn fetched_copy(connection: &Connection, setup: &Cluster) -> Result<Live> {
    Ok(Live {
        configmap: fetch::configmap(connection, &setup.namespace, configmap::NAME)?,
        from: LiveSource::Context(connection.context.clone()),
    })
}

fn status_ids(connection: &Connection, namespace: &str) -> Result<Vec<ListedGroup>, Diagnostic> {
    let ids = fetch::configmap(connection, namespace, groups::STATUS_NAME)?.map(|status| groups::of_configmap(&status));
    ids.filter(|ids| !ids.is_empty())
        .ok_or_else(|| Diagnostic::error(format!("{namespace}/{} is absent or names no group", groups::STATUS_NAME)))
}

pub fn extras(metadata: &arguments::Metadata) -> Extras {
    Extras {
        labels: metadata.label.iter().cloned().collect(),
        annotations: metadata.annotation.iter().cloned().collect(),
    }
}

/// Stops unless a payload that we are to write or to compare with loads.
pub fn insist_it_loads(setup: &Cluster, subject: &Subject, console: &mut Console) -> Result<()> {
    if !subject.payload.loads() {
        console.errors(&lint::load_errors(setup, subject)?);
        bail!("{} would not load", subject.label);
    }
    Ok(())
}

/// What the cluster gets, for `explain` and `simulate`. If it does not load, they are told why and
/// get what the autoscaler then has: no priorities.
pub fn in_effect<'a>(verb: &str, setup: &'a Cluster, console: &mut Console) -> Result<Subject<'a>> {
    let mut subject = setup.in_effect(&mut console.pending)?.ok_or_else(|| setup.nothing_to(verb))?;
    subject.refuse_template()?;
    let errors = lint::load_errors(setup, &subject)?;
    let groups = setup.groups()?;
    let mut findings = Case::new(setup, &subject, &groups, Role::InEffect)?.findings(lint::ESSENTIAL);
    findings.retain(|finding| !errors.iter().any(|error| error.diagnostic == finding.diagnostic));
    console.warnings(findings);
    console.errors(&errors);
    if !errors.is_empty() {
        subject.payload.priorities.tiers.clear();
        let is_absent = subject.origin == Origin::Live && subject.configmap.is_none();
        subject.label += if is_absent { ", which is missing" } else { ", which does not load" };
    }
    Ok(subject)
}
