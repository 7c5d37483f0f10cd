//! A file that may be ours, and that we could not judge.

use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::{Provenance, Source};

#[derive(Clone)]
pub struct Gap {
    /// What it is, and what to do about it.
    pub diagnostic: Diagnostic,
    pub source: Arc<Source>,
    pub cause: GapCause,
    pub topic: Topic,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GapCause {
    /// It may be sound, but is only a step on the way: a template, a patch, Terraform with unknown values.
    Unfinished,
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Manifests,
    /// A ConfigMap or the autoscaler's settings, on which the patterns that we generate do not depend.
    Configuration,
}

impl Gap {
    pub fn new(source: &Arc<Source>, diagnostic: Diagnostic, cause: GapCause, topic: Topic) -> Self {
        let Provenance::Found { exclude, .. } = &source.provenance else {
            return Self { diagnostic, source: Arc::clone(source), cause, topic };
        };
        let way_out = format!("leave it out with --exclude '{}'", exclude.replace('\'', r"'\''"));
        let help = match &diagnostic.help {
            Some(question) if question.ends_with('?') => format!("{question} If not, {way_out}"),
            Some(help) => format!("{help}; or {way_out}"),
            None => way_out,
        };
        Self { diagnostic: diagnostic.help(help), source: Arc::clone(source), cause, topic }
    }

    /// From a reader's error.
    pub fn of_error(source: &Arc<Source>, error: Diagnostic, topic: Topic) -> Self {
        let cause = if error.kind == Kind::Template { GapCause::Unfinished } else { GapCause::Broken };
        Self::new(source, error, cause, topic)
    }
}
