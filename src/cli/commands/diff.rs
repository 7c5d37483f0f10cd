use std::path::PathBuf;

use anyhow::Result;

use super::render;
use crate::analysis::lint;
use crate::analysis::lint::CheckMode;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::{CompareName, Diff, Input, ReportFormat};
use crate::cli::console::Console;
use crate::cli::each_cluster::Reply;
use crate::cli::{Answer, each_cluster};
use crate::diff;
use crate::diff::{Compare, Compared, Comparison, Status};
use crate::formats::state::saved;
use crate::io::read;
use crate::live::source::Connector;
use crate::live::{fetch, source};
use crate::model::cluster::{Cluster, LiveSource};
use crate::model::configmap::{Chart, ConfigMap, Form};
use crate::model::unchecked::Scope;
use crate::render::guards;
use crate::report::diff::{json, markdown, text};
use crate::report::rows::Body;
use crate::text::diagnostic::Diagnostic;
use crate::text::prose;
use crate::text::source::Located;

pub fn run(arguments: &Diff, console: &Console) -> Result<Answer> {
    let Diff {
        input,
        cluster: options,
        format,
        ..
    } = arguments;
    input.require("diff")?;
    options.check(input)?;
    let assembly = input.load(input.selection(), None)?;
    let connector = Connector::new(&options.access, input);
    each_cluster::answer(
        assembly,
        input,
        *format,
        console,
        async |mut cluster, remarks| {
            let is_from_manifests = arguments.karpenter || cluster.manifests_set_priorities();
            remarks.require_judged(
                &cluster,
                if is_from_manifests {
                    Scope::Manifests
                } else {
                    Scope::Configuration
                },
            )?;
            remarks.require_readable_priorities(&cluster)?;
            let has_desire = if arguments.karpenter {
                render::weighs_pools(&cluster)
            } else {
                cluster.has_priorities()
            };
            if input.all_clusters && !has_desire {
                for path in cluster
                    .output
                    .iter()
                    .map(|path| read::relative(path))
                    .chain(options.live.clone())
                {
                    if let Ok(path) = each_cluster::fill_in(&path, &cluster) {
                        guards::require_no_tiers_in(&path, input, &cluster)?;
                    }
                }
                return Ok(Reply::NotApplicable(Diagnostic::error(
                    "it sets no priority, and has no ConfigMap in the input",
                )));
            }
            options.add_groups(&mut cluster, remarks)?;
            let report = if arguments.karpenter {
                node_pools(arguments, &cluster, &connector, remarks).await?
            } else {
                configmap(arguments, &mut cluster, &connector, remarks).await?
            };
            let body = match format {
                ReportFormat::Text => Body::Text(text::write(&report, console.paint)),
                ReportFormat::Json => Body::json(cluster.name.as_deref(), json::write(&report)),
                ReportFormat::Markdown => Body::Text(markdown::write(&report)),
            };
            Ok(Reply::Given {
                is_well: report.drift.status == Status::InSync,
                summary: report.summary(),
                body,
            })
        },
    )
}

async fn configmap(
    arguments: &Diff,
    cluster: &mut Cluster,
    connector: &Connector<'_>,
    remarks: &mut Warnings<'_>,
) -> Result<Comparison> {
    let saved = arguments.cluster.saved_answer(cluster)?;
    if let Some(source) = &saved {
        cluster.merge_settings(&saved::autoscaler(source)?);
    }
    let desired = PriorityConfig::desired(cluster)?;
    remarks.insist_it_loads(cluster, &desired)?;
    guards::require_no_lost_tier(cluster, &desired, remarks)?;
    // Without any priority in the manifests, the hand-written ConfigMap is itself the desired copy.
    if desired.origin == Origin::Rendered && cluster.manifests_set_priorities() {
        guards::require_hand_written_imported(&arguments.input, cluster, None, remarks)?;
    }
    remarks.warnings(crate::analysis::warnings::run_rules(
        cluster,
        &desired,
        &[],
        CheckMode::InEffect,
        lint::ESSENTIAL,
    )?);

    let live = match saved {
        Some(source) => source::saved_copy(&source, cluster, remarks)?,
        None => source::fetched_copy(&connector.connect(cluster, remarks).await?, cluster).await?,
    };
    let subject = PriorityConfig::live(cluster, &live)?;
    // Helm values stand for a ConfigMap only if the chart would write it.
    if matches!(
        live.configmap,
        Some(ConfigMap {
            form: Form::HelmValues(Chart {
                writes: Some(Located { value: false, .. }),
                ..
            }),
            ..
        })
    ) {
        remarks.warnings(crate::analysis::warnings::run_rules(
            cluster,
            &subject,
            &[],
            CheckMode::Other,
            lint::ESSENTIAL,
        )?);
    }
    let compare = match arguments.compare {
        CompareName::Rules => Compare::Rules,
        CompareName::Groups => Compare::Groups,
        CompareName::Text => Compare::Text,
    };
    let drift = diff::payloads(
        &subject,
        &desired,
        &cluster.node_groups()?,
        &arguments
            .metadata
            .extras(arguments.input.entry(cluster.entry.as_deref())),
        compare,
    )?;
    let problems = if drift.status == Status::Invalid {
        crate::analysis::warnings::load_errors(cluster, &subject)?
    } else {
        Vec::new()
    };
    let desired = match desired.configmap {
        Some(_) => desired.label,
        None => manifests_source(&arguments.input, cluster),
    };
    Ok(Comparison {
        drift,
        desired,
        live: live.from.clone(),
        compared: Compared::ConfigMap,
        problems,
    })
}

async fn node_pools(
    arguments: &Diff,
    cluster: &Cluster,
    connector: &Connector<'_>,
    remarks: &mut Warnings<'_>,
) -> Result<Comparison> {
    let desired = render::weights(cluster, remarks)?;
    let (weights, live) = if let Some(source) = arguments.cluster.saved_answer(cluster)? {
        (
            saved::node_pools(&source)?,
            LiveSource::File(source.name.clone()),
        )
    } else {
        let connection = connector.connect(cluster, remarks).await?;
        (
            fetch::node_pools(&connection, desired.keys()).await?,
            LiveSource::Context(connection.context.clone()),
        )
    };
    Ok(Comparison {
        drift: diff::weights(&weights, &desired),
        desired: manifests_source(&arguments.input, cluster),
        live,
        compared: Compared::NodePools,
        problems: Vec::new(),
    })
}

/// Where a cluster's manifests came from: the paths on the command line, or those of its entry in the project file.
fn manifests_source(input: &Input, cluster: &Cluster) -> String {
    const MOST_PATHS: usize = 3;
    let names = |paths: &[PathBuf]| {
        let shown = paths
            .iter()
            .map(|path| read::name_of(path))
            .map(|name| if name.is_empty() { ".".into() } else { name });
        prose::list(shown, MOST_PATHS)
    };
    match (input.project(), input.entry(cluster.entry.as_deref())) {
        (Some(project), Some(entry)) => {
            format!(
                "{} ({})",
                names(&entry.files),
                read::name_of(&read::relative(&project.path))
            )
        }
        _ => names(&input.paths),
    }
}
