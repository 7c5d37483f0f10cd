use anyhow::Result;

use super::console::Console;
use super::{Answer, fetch, gather, render};
use crate::analysis::diff::{Compare, Status};
use crate::analysis::lint::{Case, Role};
use crate::analysis::{diff, lint};
use crate::cli::arguments;
use crate::cli::arguments::{Diff, ReportFormat};
use crate::formats::saved;
use crate::io::read;
use crate::model::cluster::{Cluster, LiveSource};
use crate::model::configmap::{ConfigMap, Form};
use crate::model::fleet::Expander;
use crate::report::diff::{Compared, Report, json, markdown, text};

pub fn run(arguments: &Diff, console: &mut Console) -> Result<Answer> {
    gather::check_paths("diff", &arguments.input, Some(&arguments.cluster), true)?;
    let mut setup = gather::one(&arguments.input, console)?;
    setup.listed_groups = gather::listed_groups(&arguments.cluster)?;
    let report = if arguments.karpenter {
        node_pools(arguments, &setup, console)
    } else {
        configmap(arguments, &setup, console)
    }?;
    console.print(&match arguments.format {
        ReportFormat::Text => text::write(&report, console.paint),
        ReportFormat::Json => json::write(&report),
        ReportFormat::Markdown => markdown::write(&report),
    })?;
    Ok(Answer::of(report.drift.status == Status::InSync))
}

fn configmap(
    Diff { input, cluster, compare, metadata, .. }: &Diff,
    setup: &Cluster,
    console: &mut Console,
) -> Result<Report> {
    let desired = setup.desired()?;
    gather::insist_it_loads(setup, &desired, console)?;
    console.warnings(Case::new(setup, &desired, &[], Role::InEffect)?.findings(lint::ESSENTIAL));

    let live = match &cluster.live {
        Some(path) => gather::saved_copy(path, setup, console)?,
        None => gather::fetched_copy(&gather::connect(input, cluster, setup, console)?, setup)?,
    };
    let subject = setup.live_subject(&live)?;
    // Helm values stand for a ConfigMap only if the chart would write it.
    if matches!(live.configmap, Some(ConfigMap { form: Form::HelmValues(Expander::Other(_)), .. })) {
        console.warnings(Case::new(setup, &subject, &[], Role::Other)?.findings(lint::ESSENTIAL));
    }
    let compare = match compare {
        arguments::Compare::Rules => Compare::Rules,
        arguments::Compare::Groups => Compare::Groups,
        arguments::Compare::Text => Compare::Text,
    };
    let drift = diff::payloads(&subject, &desired, &setup.groups()?, &gather::extras(metadata), compare)?;
    let problems = if drift.status == Status::Invalid { lint::load_errors(setup, &subject)? } else { Vec::new() };
    Ok(Report { drift, live: live.from.clone(), compared: Compared::ConfigMap, problems })
}

fn node_pools(Diff { input, cluster, .. }: &Diff, setup: &Cluster, console: &mut Console) -> Result<Report> {
    let desired = render::weights(setup, console)?;
    let (weights, live) = if let Some(path) = &cluster.live {
        let source = read::read(path)?;
        (saved::node_pools(&source)?, LiveSource::File(source.name.clone()))
    } else {
        let connection = gather::connect(input, cluster, setup, console)?;
        (fetch::node_pools(&connection, desired.keys())?, LiveSource::Context(connection.context.clone()))
    };
    Ok(Report { drift: diff::weights(&weights, &desired), live, compared: Compared::NodePools, problems: Vec::new() })
}
