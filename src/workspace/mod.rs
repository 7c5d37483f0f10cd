//! The user's files, from the arguments to clusters and back to edited files.
//!
//! A `Workspace` is what one command works on: its input options and the project file. It walks the paths, and the
//! `loader` has `discovery` sort the files that were found into clusters.

pub mod all_clusters;
pub mod discovery;
pub mod editor;
pub mod evidence;
pub mod fixes;
pub mod init;
pub mod names;
pub mod placeholder;
pub mod project;
pub mod revisions;
pub mod workloads;

mod git;
mod loader;
mod open;
mod options;

pub use self::loader::forget_empty_outputs;
pub use self::open::Workspace;
pub use self::options::{InputOptions, refuse_stdin_twice};
