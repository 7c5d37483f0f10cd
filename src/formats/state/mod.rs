//! Reads the state of a running cluster, as the API server, `kubectl` or the AWS CLI prints it.
//!
//! There is one entry point for each way in which users supply that state:
//!
//! - [`saved`] reads the file given to `--live`, which stands in for the cluster.
//! - [`groups`] reads the file given to `--groups`, which lists node groups.
//! - [`events`] reads the autoscaler's events and status for `why`.
//!
//! Each of them detects the format of its input. The other modules parse one format each.

mod aws;
pub(crate) mod describe;
mod event_table;
pub(crate) mod events;
pub(crate) mod groups;
mod observation;
pub(crate) mod saved;
pub(crate) mod status;
