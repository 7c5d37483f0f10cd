//! A file that may be ours, and that we could not judge.

use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::{Place, Provenance, Source};

#[derive(Clone)]
pub struct UncheckedFile {
    /// What it is, and what to do about it.
    pub diagnostic: Diagnostic,
    pub source: Arc<Source>,
    pub cause: UncheckedCause,
    pub scope: Scope,
    /// The other files that go unjudged because of it.
    pub affected_files: Vec<Arc<Source>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UncheckedCause {
    /// It may be sound, but is only a step on the way: a template, a patch, Terraform with unknown values.
    Unfinished,
    Broken,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Manifests,
    /// A ConfigMap or the autoscaler's settings, on which the patterns that we generate do not depend.
    Configuration,
}

impl UncheckedFile {
    pub fn new(
        source: &Arc<Source>,
        mut diagnostic: Diagnostic,
        cause: UncheckedCause,
        topic: Scope,
    ) -> Self {
        // Excluding a manifest would render a ConfigMap without its groups, so we never suggest that.
        if let Provenance::Found { exclude, .. } = &source.provenance
            && topic != Scope::Manifests
        {
            let way_out = format!(
                "leave it out with --exclude '{}'",
                exclude.replace('\'', r"'\''")
            );
            diagnostic.help = Some(match diagnostic.help {
                Some(question) if question.ends_with('?') => {
                    format!("{question} If not, {way_out}")
                }
                Some(help) => format!("{help}; or {way_out}"),
                None => way_out,
            });
        }
        Self {
            diagnostic,
            source: Arc::clone(source),
            cause,
            scope: topic,
            affected_files: Vec::new(),
        }
    }

    /// From a reader's error.
    pub fn of_error(source: &Arc<Source>, error: Diagnostic, topic: Scope) -> Self {
        let cause = if error.kind == Kind::Template {
            UncheckedCause::Unfinished
        } else {
            UncheckedCause::Broken
        };
        Self::new(source, error, cause, topic)
    }

    /// For something that may change the ConfigMap or the autoscaler's flags in a way that we do not follow.
    pub fn unsupported(place: &Place, reason: &str, help: &str) -> Self {
        let error = Diagnostic::error(format!("not judged: {reason}"))
            .at(place.clone())
            .help(help);
        Self::new(
            &place.source,
            error,
            UncheckedCause::Unfinished,
            Scope::Configuration,
        )
    }

    pub fn is_broken(&self) -> bool {
        self.cause == UncheckedCause::Broken
    }

    pub fn is_broken_manifest(&self) -> bool {
        self.scope == Scope::Manifests && self.is_broken()
    }
}

/// Help that names the command which prints what we would have to judge.
pub fn pipe_in(command: &str) -> String {
    format!("pipe `{command}` into `kops-priority check -`")
}
