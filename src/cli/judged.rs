//! What `check`, `explain` and `simulate` do before they judge a cluster.

use super::arguments::JudgeOptions;
use crate::analysis::lint;
use crate::analysis::lint::CheckMode;
use crate::analysis::priority_config::{Origin, PriorityConfig};
use crate::analysis::warnings::Warnings;
use crate::formats::state::saved;
use crate::live::source;
use crate::live::source::Connector;
use crate::model::cluster::Cluster;
use crate::text::diagnostic::Result;
use crate::text::words;
use crate::workspace::discovery::{Assembly, Selection};
use crate::workspace::options;
use crate::workspace::workloads::Workloads;

impl JudgeOptions {
    /// The clusters in the files, and what completes each.
    pub fn load(&self, command: &str, selection: Selection) -> Result<(Assembly, Completer<'_>)> {
        let Self { input, cluster, .. } = self;
        options::refuse_stdin_twice(
            input
                .paths
                .iter()
                .chain(&cluster.live)
                .chain(&cluster.groups)
                .chain(&self.pod),
        )?;
        let has_live = self.fetch || cluster.live.is_some();
        if has_live {
            input.open_project().map(drop)
        } else {
            input.require(command)
        }?;
        cluster.check(input)?;
        let workloads = Workloads::new(input, &self.pod)?;
        let mut assembly = input.load(selection, Some(&self.settings))?;
        if !has_live {
            assembly.warnings.extend(
                cluster
                    .access
                    .warning_if_unused("add --fetch to judge its ConfigMap"),
            );
        }
        Ok((
            assembly,
            Completer {
                options: self,
                connector: Connector::new(&cluster.access, input),
                workloads,
            },
        ))
    }

    /// Do the options add anything that is one cluster's?
    pub fn adds_to_cluster(&self) -> bool {
        self.fetch
            || self.cluster.live.is_some()
            || !self.cluster.group.is_empty()
            || !self.cluster.groups.is_empty()
    }
}

/// Adds to a cluster all that is not in its files.
pub struct Completer<'a> {
    options: &'a JudgeOptions,
    connector: Connector<'a>,
    workloads: Workloads<'a>,
}

impl Completer<'_> {
    pub async fn complete(
        &self,
        mut cluster: Cluster,
        remarks: &mut Warnings<'_>,
    ) -> Result<Cluster> {
        let JudgeOptions {
            cluster: options,
            fetch,
            input,
            ..
        } = self.options;
        // With -A, what belongs to no cluster has no live copy.
        if cluster.name.is_none() && input.all_clusters {
            return Ok(cluster);
        }
        self.workloads.add_to(&mut cluster, input.project(), None)?;
        options.add_groups(&mut cluster, remarks)?;
        if let Some(source) = options.saved_answer(&cluster)? {
            cluster.merge_settings(&saved::autoscaler(&source)?);
            cluster.live = Some(source::saved_copy(&source, &cluster, remarks)?);
        }
        if *fetch {
            let connection = self.connector.connect(&cluster, remarks).await?;
            source::fetch_settings(&connection, &mut cluster, remarks).await?;
            cluster.live = Some(source::fetched_copy(&connection, &cluster).await?);
            source::fetch_status(&connection, &mut cluster, remarks).await?;
        }
        Ok(cluster)
    }
}

/// The priorities that the cluster gets.
pub fn in_effect<'a>(
    verb: &str,
    cluster: &'a Cluster,
    remarks: &mut Warnings,
) -> Result<PriorityConfig<'a>> {
    with_remarks(
        PriorityConfig::in_effect(cluster)?.ok_or_else(|| cluster.nothing_to(verb))?,
        cluster,
        remarks,
    )
}

/// Adds remarks if the subject does not load or is not used.
pub fn with_remarks<'a>(
    mut subject: PriorityConfig<'a>,
    cluster: &Cluster,
    remarks: &mut Warnings,
) -> Result<PriorityConfig<'a>> {
    if let Some(place) = subject
        .payload
        .placeholder()
        .and_then(|flaw| flaw.place.clone())
    {
        return Err(words::unrendered(place));
    }
    remarks.extend(
        subject
            .note_on_choice(cluster)
            .into_iter()
            .chain(subject.autoscaler.note_on_age()),
    );
    let errors = crate::analysis::warnings::load_errors(cluster, &subject)?;
    let groups = cluster.node_groups()?;
    let mut findings = crate::analysis::warnings::run_rules(
        cluster,
        &subject,
        &groups,
        CheckMode::InEffect,
        lint::ESSENTIAL,
    )?;
    findings.retain(|finding| {
        !errors
            .iter()
            .any(|error| error.diagnostic == finding.diagnostic)
    });
    remarks.warnings(findings);
    if !errors.is_empty() {
        let is_absent = subject.origin == Origin::Live && subject.configmap.is_none();
        subject.label += if is_absent {
            ", which is missing"
        } else {
            ", which does not load"
        };
    }
    remarks.errors(errors);
    Ok(subject)
}
