//! What `diff` prints.

pub mod json;
pub mod markdown;
pub mod text;

use crate::diff::{Change, Drift, Status};
use crate::diff::{Compared, Comparison};
use crate::model::cluster::LiveSource;
use crate::text::prose;

impl Comparison {
    pub fn summary(&self) -> String {
        match self.verdict(str::to_owned) {
            (word, _) if self.drift.status == Status::InSync => {
                format!("{word}: {} matches {}", self.live, self.desired)
            }
            (word, rest) => format!("{word}: {rest}"),
        }
    }

    /// The verdict's word and the rest of its line. `quote` sets off the user's name for the live side.
    fn verdict(&self, quote: impl Fn(&str) -> String) -> (&'static str, String) {
        let live = match &self.live {
            LiveSource::File(name) => quote(name),
            LiveSource::Context(name) => format!("context {}", quote(name)),
        };
        let Drift {
            status,
            patterns,
            groups,
            labels,
            annotations,
            ..
        } = &self.drift;
        let is_configmap = self.compared == Compared::ConfigMap;
        match status {
            Status::InSync => (
                "in sync",
                format!(
                    "{live} has the desired {}",
                    if is_configmap {
                        "priorities"
                    } else {
                        "weights"
                    }
                ),
            ),
            Status::Missing if is_configmap => {
                ("missing", format!("{live} has no priority ConfigMap"))
            }
            Status::Missing => ("missing", format!("{live} has none of the NodePools")),
            Status::Invalid => (
                "invalid",
                format!("the autoscaler ignores the ConfigMap of {live}"),
            ),
            Status::Drift => {
                let group = if is_configmap { "group" } else { "pool" };
                let counts = [
                    (patterns.len(), "pattern"),
                    (groups.len(), group),
                    (labels.len(), "label"),
                    (annotations.len(), "annotation"),
                ];
                let counts = prose::list(
                    counts
                        .into_iter()
                        .filter(|&(number, _)| number > 0)
                        .map(|(number, noun)| prose::count(number, noun)),
                    4,
                );
                (
                    "drift",
                    format!(
                        "{live} differs in {}",
                        if counts.is_empty() {
                            "the payload's text"
                        } else {
                            &counts
                        }
                    ),
                )
            }
        }
    }

    /// An invalid copy has no rules to show a diff of; its problems take that place.
    fn unified(&self, paint: super::terminal::Terminal) -> String {
        if self.drift.status == Status::Invalid {
            return String::new();
        }
        paint.unified(
            ("live", &self.drift.live_text),
            ("desired", &self.drift.desired_text),
        )
    }

    /// Each non-empty list of changes, under the name of what changes, with its values as text.
    fn tables(&self) -> Vec<(&'static str, Vec<Change<String>>)> {
        fn shown(changes: &[Change<impl ToString>]) -> Vec<Change<String>> {
            let text = |value: &Option<_>| value.as_ref().map(ToString::to_string);
            changes
                .iter()
                .map(
                    |Change {
                         name,
                         live,
                         desired,
                     }| Change {
                        name: name.clone(),
                        live: text(live),
                        desired: text(desired),
                    },
                )
                .collect()
        }
        let group = if self.compared == Compared::ConfigMap {
            "group"
        } else {
            "pool"
        };
        let all = [
            (group, shown(&self.drift.groups)),
            ("label", shown(&self.drift.labels)),
            ("annotation", shown(&self.drift.annotations)),
        ];
        all.into_iter()
            .filter(|(_, changes)| !changes.is_empty())
            .collect()
    }
}
