//! The checks that stop `render` and `diff` when the rendering would lose a priority.
//!
//! `render | kubectl apply` replaces the live ConfigMap, and nobody reads warnings in a pipeline, so these are errors.

use std::path::Path;

use super::lost_priorities;
use crate::analysis::lint::rules::duplicate_priority;
use crate::analysis::lint::{CheckMode, Finding};
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::analysis::warnings::Warnings;
use crate::cli::arguments::Input;
use crate::cli::suggestion;
use crate::formats::configmaps::previous_output::PreviousOutput;
use crate::formats::configmaps::rendered;
use crate::io::read;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::prose;

const WAY_THROUGH: &str = "if 0 is what you want, pass --allow missing-priority";

/// Fails if no group has a priority at all.
pub fn require_some_priority(
    input: &Input,
    cluster: &Cluster,
    previous: Option<&PreviousOutput>,
    remarks: &mut Warnings,
) -> Result<()> {
    let mut findings = remarks.not_allowed(lost_priorities::when_none_is_set(cluster));
    if findings.is_empty() {
        return Ok(());
    }
    // They all have the same message.
    findings.truncate(1);
    let source = match previous {
        _ if !cluster.configmaps.is_empty() => String::new(),
        Some(previous) if rendered::has_tiers(&previous.source.text) => live_option(previous),
        _ => " --fetch".to_owned(),
    };
    let help = format!(
        "to copy today's priorities into the manifests, run `{}{source}`, or set them by hand; {WAY_THROUGH}",
        import_command(input, cluster)
    );
    remarks.stop_at(with_help(findings, &help))
}

/// Fails if a hand-written ConfigMap, in the input or in the output file, has a priority that the manifests lack.
pub fn require_hand_written_imported(
    input: &Input,
    cluster: &Cluster,
    previous: Option<&PreviousOutput>,
    remarks: &mut Warnings,
) -> Result<()> {
    let mut stop_at = |findings: Vec<Finding>, source: &str| {
        if findings.is_empty() {
            return Ok(());
        }
        let import = import_command(input, cluster);
        let help = format!(
            "to copy the priorities into the manifests, run `{import}{source}`; {WAY_THROUGH}"
        );
        remarks.stop_at(with_help(findings, &help))
    };
    for written in &cluster.configmaps {
        stop_at(
            lost_priorities::in_hand_written(&written.configmap, cluster)?,
            "",
        )?;
    }
    if let Some(previous) = previous
        && let Some(configmap) = previous.configmap()
    {
        stop_at(
            lost_priorities::in_hand_written(&configmap, cluster)?,
            &live_option(previous),
        )?;
    }
    let output_path = previous.and_then(|previous| previous.source.path());
    for gap in cluster
        .unchecked_files
        .iter()
        .filter(|gap| gap.source.path() != output_path)
    {
        stop_at(lost_priorities::in_unreadable(gap, cluster), " --fetch")?;
    }
    Ok(())
}

/// Fails if the manifests set no priority and the cluster's file has tiers. `-A` would skip such a cluster, and a skip
/// must not pass for an all-clear.
pub fn require_no_tiers_in(path: &Path, input: &Input, cluster: &Cluster) -> Result<()> {
    if !path.is_file() || !rendered::has_tiers(&read::read(path)?.text) {
        return Ok(());
    }
    let name = read::name_of(path);
    let is_in_input = cluster
        .configmaps
        .iter()
        .any(|written| written.configmap.place.source.name == name);
    let source = if is_in_input {
        String::new()
    } else {
        format!(" --live {}", prose::shell_word(&name))
    };
    let help = format!(
        "to copy them into the manifests, run `{}{source}`; if the cluster needs no priorities, delete the file",
        import_command(input, cluster)
    );
    Err(Diagnostic::error(format!("{name} has priorities, but the manifests set none")).help(help))
}

/// Fails if one tier of a custom config replaces another that has the same number. `--style kops` shows what kops does.
pub fn require_no_lost_tier(
    cluster: &Cluster,
    subject: &PriorityConfig,
    remarks: &mut Warnings,
) -> Result<()> {
    if subject.origin != Origin::Rendered {
        return Ok(());
    }
    remarks.stop_at(crate::analysis::warnings::run_rules(
        cluster,
        subject,
        &[],
        CheckMode::Rendering,
        &[&duplicate_priority::RULE],
    )?)
}

fn with_help(mut findings: Vec<Finding>, help: &str) -> Vec<Finding> {
    for finding in &mut findings {
        finding.diagnostic.help = Some(help.to_owned());
    }
    findings
}

fn live_option(previous: &PreviousOutput) -> String {
    format!(" --live {}", prose::shell_word(&previous.source.name))
}

fn import_command(input: &Input, cluster: &Cluster) -> String {
    let name = if input.all_clusters {
        &cluster.name
    } else {
        &input.cluster_name
    };
    suggestion::import_command(&input.paths, name.as_deref())
}
