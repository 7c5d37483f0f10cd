//! Finds mistakes in a cluster's priorities and in the autoscaler's settings.
//!
//! A *rule* detects one kind of mistake and has a file of its own in [`rules`]. A *finding* is one
//! mistake that a rule reports. Users *allow* (suppress) a finding with `--allow`, in the project
//! file or with a comment.
//!
//! A cluster can have several *copies* of its priorities: the live ConfigMap, ConfigMaps in the
//! input, and the one that is generated from the manifests. The *copy in effect* is the one that
//! the cluster really gets.
//!
//! There are three entry points:
//!
//! - [`check`] runs every rule on every copy of one cluster.
//! - [`run`] runs the given rules on one copy.
//! - [`load_errors`] explains why the autoscaler would reject one copy.

mod cluster;
mod comments;
mod context;
mod finding;
mod flaws;
mod glob;
mod rule;
pub mod rules;
mod runner;
mod suppressions;

pub use cluster::{CheckResult, check};
pub use comments::allow_comments;
pub use context::CheckMode;
pub use finding::{Finding, sort, sort_and_truncate};
pub use rule::{Need, Rule};
pub use rules::ignored_priority::ignored_despite_karpenter_weights;
pub use rules::{ESSENTIAL, RULES};
pub use runner::{RunResult, groups_with_spot_min_size, load_errors, run};
pub use suppressions::Suppressions;
