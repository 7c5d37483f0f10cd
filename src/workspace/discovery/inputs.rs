//! The files and resources that discovery has given to one cluster.

use super::parts::Resource;
use crate::model::autoscaler::DEFAULT_NAMESPACE;
use crate::model::manifests::ClusterManifests;
use crate::model::unchecked::UncheckedFile;
use crate::text::diagnostic::{Diagnostic, DiagnosticKind, Result};
use crate::text::prose;
use crate::text::source::Source;
use std::rc::Rc;
use std::sync::Arc;

/// One cluster's part of the input.
#[derive(Default)]
pub struct ClusterInputs {
    pub name: Option<String>,
    /// `--cluster` takes this too, for hosted clusters that share a name.
    pub full_name: String,
    pub fleet: Option<Result<ClusterManifests>>,
    pub manifest_files: Vec<Arc<Source>>,
    /// One that several clusters get is counted for each.
    pub parts: Vec<Rc<Resource>>,
    pub gaps: Vec<UncheckedFile>,
    pub notices: Vec<Diagnostic>,
}

impl ClusterInputs {
    fn fleet(&self) -> Option<&ClusterManifests> {
        self.fleet.as_ref()?.as_ref().ok()
    }

    pub(super) fn needs_autoscaler(&self) -> bool {
        let runs_addon = self
            .fleet()
            .and_then(|fleet| fleet.autoscaler.enabled.as_ref())
            .is_some_and(|runs| runs.value);
        !runs_addon && self.parts.iter().all(|part| part.autoscaler.is_none())
    }

    pub(super) fn needs_configmap(&self) -> bool {
        let has_own = self.fleet().is_some_and(|fleet| {
            fleet.sets_priorities() || fleet.kops_writes_configmap().is_some()
        });
        !has_own && self.parts.iter().all(|part| part.configmap.is_none())
    }

    /// For a part that a word in its path gave to this cluster, or kept from it.
    pub(super) fn note_guess(&mut self, part: &Resource, is_given: bool) {
        let (file, name) = (&part.anchors[0].name, prose::quote(&self.full_name));
        let help = "say whose it is in .kops-priority.yaml, which `kops-priority init` starts";
        if is_given {
            let warning = Diagnostic::warning(format!(
                "we take {file} to be for {name}, by a part of a name in its path"
            ));
            self.notices
                .push(warning.with_kind(DiagnosticKind::Assumption).help(help));
        }
        let namespace = part
            .autoscaler
            .as_ref()
            .and_then(|settings| settings.value.namespace.as_ref());
        if let Some(namespace) = namespace.filter(|namespace| namespace.value != DEFAULT_NAMESPACE)
        {
            let error = Diagnostic::error(format!(
                "cannot tell the namespace: only a part of a name tells whether {file} is for {name}"
            ));
            self.notices.push(
                error
                    .with_kind(DiagnosticKind::GuessedNamespace)
                    .at(namespace.place.clone())
                    .help(format!("pass --namespace, or {help}")),
            );
        }
    }

    /// Is there anything to judge, or to say? Settings alone are of no interest beside other clusters.
    pub fn is_empty(&self) -> bool {
        self.parts
            .iter()
            .all(|part| part.configmap.is_none() && part.gap.is_none())
            && self.gaps.len() + self.notices.len() == 0
    }
}
