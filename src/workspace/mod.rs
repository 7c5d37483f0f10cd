pub mod discovery;
pub mod editor;
pub mod git;
pub mod loader;
pub mod project;
pub mod revisions;
pub mod workloads;
