//! Works out what a change does to each cluster, and whether that makes it worse.
//!
//! As in a pull request, the *base* is the repository before the change and the *head* is the repository after it. Each
//! of the two is a *side*. The caller loads and checks both sides, and [`Review::new`] compares them:
//!
//! 1. `pairing` finds the base and the head of each cluster, and `findings` drops the findings that both have.
//! 2. `effects` and `forecasts` work out what each side makes the autoscaler do.
//! 3. `difference` compares those, and `fields` finds the manifest fields that caused the differences.
//! 4. `exemptions` lists what the change newly ignores or allows, so that it cannot silence its own review unnoticed.

mod delta;
mod difference;
mod effects;
mod exemptions;
pub mod fields;
mod findings;
mod forecasts;
mod pairing;
mod snapshot;

pub use self::delta::Pair;
pub use self::difference::{Difference, Status};
use self::fields::FieldComparer;
pub use self::forecasts::Answer;
pub use self::snapshot::{Side, Silencer, State};
use crate::text::diagnostic::Severity;

/// The result of comparing the base with the head.
pub struct Review {
    /// The clusters are sorted by name. Files that belong to no cluster come last.
    pub clusters: Vec<Difference>,
}

impl Review {
    /// Compares two sides. A new finding makes a cluster worse if it is at least as severe as `fail_on`.
    pub fn new(mut base: Side, mut head: Side, fail_on: Severity) -> Self {
        let new_exemptions = exemptions::newly_added(&base.silencers, head.silencers);
        pairing::follow_renames(&mut base.states, &head.states);
        findings::drop_common(&mut base.states, &mut head.states);

        let may_hide_files = !new_exemptions.is_empty();
        let mut comparer = FieldComparer::default();
        let mut clusters: Vec<Difference> = pairing::pair_clusters(base.states, head.states)
            .into_iter()
            .map(|pair| Difference::new(pair, fail_on, may_hide_files, &mut comparer))
            .collect();
        exemptions::attach_to_clusters(&new_exemptions, &mut clusters);
        Self { clusters }
    }

    pub fn is_worse(&self) -> bool {
        self.clusters.iter().any(|cluster| cluster.is_worse)
    }

    /// Returns the number of clusters with this status.
    pub fn count(&self, status: Status) -> usize {
        self.clusters
            .iter()
            .filter(|cluster| cluster.status == status)
            .count()
    }
}
