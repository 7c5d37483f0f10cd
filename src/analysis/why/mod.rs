//! Explains what the autoscaler did and why, from its log, its events and its status ConfigMap.
//!
//! The work has two steps:
//!
//! 1. A [`LogCollector`] reads the input and condenses it into a `history` of bounded size. The
//!    history records what happened, without knowing the priorities.
//! 2. [`Diagnosis::new`] compares the history with the user's `preferences` to find the `causes`,
//!    which are the reasons why pods did not get nodes from the preferred group.
//!
//! A diagnosis also has two kinds of notes. A *caveat* is a hint or an assumption, and does not
//! affect the exit code. A *doubt* is a reason why the input could be hiding a cause, so it turns
//! "no cause found" into "cannot tell".

mod causes;
mod caveats;
mod collector;
mod diagnosis;
mod doubts;
mod history;
mod preferences;
mod remedies;
mod retry_loop;

pub(crate) use self::causes::{Cause, CauseKind};
pub use self::collector::LogCollector;
pub use self::diagnosis::Diagnosis;
pub(crate) use self::history::{Attempt, Outcome, time_between};
pub(crate) use self::remedies::Remedies;
