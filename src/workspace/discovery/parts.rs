//! All that is not a manifest, as the tools would hand it to a cluster.

use std::sync::Arc;

use crate::formats::installs::helm::Values;
use crate::formats::parse_error;
use crate::model::autoscaler::{Autoscaler, Layer};
use crate::model::configmap::ConfigMap;
use crate::model::unchecked::{self, Scope, UncheckedFile};
use crate::text::source::{Located, Place, Source};

/// One object of one build, one release in one environment, or the reason why we do not know one.
#[derive(Clone, Default)]
pub(crate) struct Resource {
    pub(super) configmap: Option<ConfigMap>,
    pub(super) autoscaler: Option<Located<Autoscaler>>,
    pub(super) gap: Option<UncheckedFile>,
    /// The cluster that it names.
    pub(super) cluster_name: Option<String>,
    /// The files whose paths tell whose it is, the most telling first.
    pub(super) anchors: Vec<Arc<Source>>,
    /// The files that give it on a command line, in order.
    pub paths: Vec<Arc<Source>>,
}

impl Resource {
    pub(super) fn in_file(source: &Arc<Source>) -> Self {
        Self {
            anchors: vec![Arc::clone(source)],
            paths: vec![Arc::clone(source)],
            ..Self::default()
        }
    }

    pub(super) fn of_gap(gap: UncheckedFile) -> Self {
        Self {
            gap: Some(gap.clone()),
            paths: Vec::new(),
            ..Self::in_file(&gap.source)
        }
    }

    /// What the chart makes of the values in `files`. `command` would print that.
    pub(super) fn of_values(
        values: &Values,
        namespace: Option<Located<String>>,
        files: &[Arc<Source>],
        command: &str,
    ) -> Self {
        let (installed, error) = match values.chart_output(namespace) {
            Ok(installed) => (installed, None),
            Err(error) => (Default::default(), Some(error)),
        };
        let source = |place: Option<&Place>| Arc::clone(&place.unwrap_or(&values.place).source);
        let of_error = error.map(|error| {
            parse_error::to_unchecked(&source(error.place.as_ref()), error, Scope::Configuration)
        });
        let gap = values.unknown_reason.as_ref().map(|doubt| {
            UncheckedFile::unsupported(
                &doubt.place,
                &doubt.value,
                &unchecked::suggest_pipe(command),
            )
        });
        let part = Self {
            autoscaler: Some(Located {
                value: installed.0,
                place: values.place.clone(),
            }),
            configmap: installed.1,
            cluster_name: values.cluster_name.clone(),
            anchors: files.iter().rev().cloned().collect(),
            paths: files.to_vec(),
            gap: None,
        };
        part.beneath(gap.or(of_error), files)
    }

    pub(crate) fn gap(&self) -> Option<&UncheckedFile> {
        self.gap.as_ref()
    }

    pub(super) fn is_chart(&self) -> bool {
        self.autoscaler
            .as_ref()
            .and_then(|settings| settings.value.enabled.as_ref())
            .is_some_and(|runs| runs.layer == Layer::Helm)
    }

    /// What is left of it beneath a gap, if there is one: no claim.
    pub(super) fn beneath(self, gap: Option<UncheckedFile>, files: &[Arc<Source>]) -> Self {
        let Some(mut gap) = self.gap.clone().or(gap) else {
            return self;
        };
        gap.affected_files.extend(files.iter().cloned());
        let autoscaler = self.autoscaler.map(|Located { value, place }| Located {
            value: value.with_unknown_flags(),
            place,
        });
        Self {
            gap: Some(gap),
            configmap: None,
            autoscaler,
            ..self
        }
    }
}
