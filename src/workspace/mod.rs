//! Loads clusters from the user's files, and writes edits back to those files.
//!
//! A `Workspace` is what one command works on: its input options and the project file. It walks the
//! paths, `planner` makes a plan from the files that were found, and `discovery` loads that plan.

pub(crate) mod all_clusters;
pub(crate) mod discovery;
pub(crate) mod editor;
pub(crate) mod evidence;
pub(crate) mod fixes;
pub(crate) mod init;
pub(crate) mod names;
pub(crate) mod placeholder;
pub(crate) mod project;
pub(crate) mod revisions;
pub(crate) mod workloads;

mod git;
mod open;
mod options;
mod outputs;
mod planner;

pub(crate) use self::open::Workspace;
pub(crate) use self::options::{InputOptions, refuse_stdin_twice};
pub(crate) use self::outputs::forget_empty_outputs;
