//! The outside world: files, git and the API server.

pub mod api;
pub mod git;
pub mod lines;
pub mod read;
pub mod rewrite;
pub mod walk;
pub mod write;
