//! What `check`, `explain` and `simulate` do before they judge a cluster.

use std::path::PathBuf;

use super::arguments::JudgeOptions;

use super::console::Console;
use super::input;
use super::remarks::Remarks;
use super::remote::{self, Connector};
use crate::analysis::lint::{self, Case, Role};
use crate::assemble::{Assembly, Selection};
use crate::formats::{pod, saved};
use crate::io::read;
use crate::model::cluster::{Cluster, Origin, Subject};
use crate::model::pod::Pod;
use crate::text::diagnostic::{Diagnostic, Result};
use crate::text::words;

impl JudgeOptions {
    pub fn pods(&self, files: &[PathBuf], console: &Console) -> Result<Vec<Pod>> {
        input::refuse_stdin_twice(
            self.input.paths.iter().chain(&self.cluster.live).chain(&self.cluster.groups).chain(files),
        )?;
        let mut all = Vec::new();
        for path in files {
            let (pods, unread) = pod::read(&read::read(path)?)?;
            all.extend(pods);
            console.say(unread);
        }
        Ok(all)
    }

    pub fn load(&self, command: &str, selection: Selection) -> Result<Assembly> {
        if !self.fetch && self.cluster.live.is_none() {
            self.input.require(command)?;
        } else {
            self.input.open_project()?;
        }
        self.cluster.check(&self.input)?;
        let mut assembly = self.input.load(selection, Some(&self.settings))?;
        if !self.fetch && self.cluster.live.is_none() && self.cluster.access.names_a_cluster() {
            assembly
                .warnings
                .push(Diagnostic::warning("the cluster is not read").help("add --fetch to judge its ConfigMap"));
        }
        Ok(assembly)
    }

    /// Do the options add anything that is one cluster's?
    pub fn adds_to_cluster(&self) -> bool {
        self.fetch || self.cluster.live.is_some() || !self.cluster.group.is_empty() || !self.cluster.groups.is_empty()
    }

    pub async fn complete(
        &self,
        cluster: &mut Cluster,
        connector: &Connector<'_>,
        remarks: &mut Remarks<'_>,
    ) -> Result<()> {
        self.cluster.add_groups(cluster, remarks)?;
        if let Some(source) = self.cluster.saved_answer(cluster)? {
            cluster.learn(&saved::autoscaler(&source)?);
            cluster.live = Some(remote::saved_copy(&source, cluster, remarks)?);
        }
        if self.fetch {
            let connection = connector.connect(cluster, remarks).await?;
            remote::fetch_settings(&connection, cluster, remarks).await?;
            cluster.live = Some(remote::fetched_copy(&connection, cluster).await?);
            remote::fetch_status(&connection, cluster, remarks).await?;
        }
        Ok(())
    }
}

/// The priorities that the cluster gets.
pub fn in_effect<'a>(verb: &str, cluster: &'a Cluster, remarks: &mut Remarks) -> Result<Subject<'a>> {
    with_remarks(cluster.in_effect()?.ok_or_else(|| cluster.nothing_to(verb))?, cluster, remarks)
}

/// Adds remarks if the subject does not load or is not used.
pub fn with_remarks<'a>(mut subject: Subject<'a>, cluster: &Cluster, remarks: &mut Remarks) -> Result<Subject<'a>> {
    if let Some(place) = subject.payload.placeholder().and_then(|flaw| flaw.place.clone()) {
        return Err(words::unrendered(place));
    }
    remarks.extend(cluster.note_on_choice(&subject).into_iter().chain(subject.autoscaler.note_on_age()));
    let errors = lint::load_errors(cluster, &subject)?;
    let groups = cluster.groups()?;
    let mut findings = Case::new(cluster, &subject, &groups, Role::InEffect)?.findings(lint::ESSENTIAL);
    findings.retain(|finding| !errors.iter().any(|error| error.diagnostic == finding.diagnostic));
    remarks.warnings(findings);
    if !errors.is_empty() {
        let is_absent = subject.origin == Origin::Live && subject.configmap.is_none();
        subject.label += if is_absent { ", which is missing" } else { ", which does not load" };
    }
    remarks.errors(errors);
    Ok(subject)
}
