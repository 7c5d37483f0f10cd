//! One outside format each, read into the model or written from it.

pub mod configmaps;
pub mod contents;
pub mod guess;
pub mod installs;
pub mod locked_file;
pub mod logs;
pub mod manifests;
pub mod object;
mod spelling;
pub mod state;
pub mod template;
pub mod workloads;
