//! A file that may be ours, and that we could not judge.

use std::sync::Arc;

use crate::text::diagnostic::{Diagnostic, Kind};
use crate::text::source::{Place, Provenance, Source};

#[derive(Clone)]
pub struct Gap {
    /// What it is, and what to do about it.
    pub diagnostic: Diagnostic,
    pub source: Arc<Source>,
    pub cause: GapCause,
    pub topic: Topic,
    /// The other files that go unjudged because of it.
    pub beneath: Vec<Arc<Source>>,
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
    pub fn new(
        source: &Arc<Source>,
        mut diagnostic: Diagnostic,
        cause: GapCause,
        topic: Topic,
    ) -> Self {
        // Excluding a manifest would render a ConfigMap without its groups, so we never suggest that.
        if let Provenance::Found { exclude, .. } = &source.provenance
            && topic != Topic::Manifests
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
            topic,
            beneath: Vec::new(),
        }
    }

    /// From a reader's error.
    pub fn of_error(source: &Arc<Source>, error: Diagnostic, topic: Topic) -> Self {
        let cause = if error.kind == Kind::Template {
            GapCause::Unfinished
        } else {
            GapCause::Broken
        };
        Self::new(source, error, cause, topic)
    }

    /// For something that may change the ConfigMap or the autoscaler's flags in a way that we do not follow.
    pub fn unjudged(place: &Place, reason: &str, help: &str) -> Self {
        let error = Diagnostic::error(format!("not judged: {reason}"))
            .at(place.clone())
            .help(help);
        Self::new(
            &place.source,
            error,
            GapCause::Unfinished,
            Topic::Configuration,
        )
    }

    pub fn is_broken(&self) -> bool {
        self.cause == GapCause::Broken
    }

    pub fn is_broken_manifest(&self) -> bool {
        self.topic == Topic::Manifests && self.is_broken()
    }
}

/// Help that names the command which prints what we would have to judge.
pub fn pipe_in(command: &str) -> String {
    format!("pipe `{command}` into `kops-priority check -`")
}
